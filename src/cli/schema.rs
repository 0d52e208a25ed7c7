//! `verbatim schema`: JSON Schemas, generated from the types that read and write each format.

use std::io::Write;

use schemars::generate::SchemaSettings;
use schemars::schema_for;

use crate::config::Config;
use crate::protocol::{ClientMessage, ServerMessage};

#[derive(clap::Args)]
pub struct Args {
    /// What to describe
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A text frame that a client sends
    Client,
    /// A text frame that the daemon sends
    Daemon,
    /// One of a store's TOML or JSON files
    Store,
    /// The configuration
    Config,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let written = SchemaSettings::default().for_serialize().into_generator();
    let schema = match args.format {
        Format::Client => schema_for!(ClientMessage),
        Format::Daemon => written.into_root_schema_for::<ServerMessage>(),
        Format::Store => crate::store::schema(),
        Format::Config => schema_for!(Config),
    };
    Ok(writeln!(std::io::stdout(), "{:#}", schema.as_value())?)
}
