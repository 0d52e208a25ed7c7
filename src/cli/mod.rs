//! The commands, one to a file. Results go to standard output, and logs to standard error.

mod ask;
mod bake;
mod cases;
mod check;
mod completions;
mod contract;
#[cfg(feature = "devices")]
mod devices;
mod eval;
mod guard;
mod init;
mod report;
mod schema;
mod serve;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use crate::config::{self, Config};

/// A voice daemon that only ever speaks a fact in the store's own words.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// The configuration [default: config/verbatim.toml, if it exists]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The store's folder [default: store]
    #[arg(long, global = true, value_name = "DIR")]
    store: Option<PathBuf>,
    /// The folder of recordings and baked clips [default: clips]
    #[arg(long, global = true, value_name = "DIR")]
    clips: Option<PathBuf>,
    /// A folder that already holds the model files [default: download to the user's cache]
    #[arg(long, global = true, value_name = "DIR", env = "VERBATIM_MODELS")]
    models: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the daemon
    Serve(serve::Args),
    /// Take one turn
    Ask(ask::Args),
    /// Write a starter store and configuration
    Init(init::Args),
    /// Validate the store, and report every error at once
    Check(check::Args),
    /// Render the clip of every line, check each by ear, and remove stale ones
    Bake,
    /// List the microphones and speakers
    #[cfg(feature = "devices")]
    Devices,
    /// Judge a model's words against the store, and explain each verdict
    Guard(guard::Args),
    /// Route each case in a file, each in a new conversation
    Eval(eval::Args),
    /// Print the intents, tool schemas, cascade, store shape and prompt
    Contract,
    /// Sum up the turn records
    Report(report::Args),
    /// Print the JSON Schema of the protocol, the store or the configuration
    Schema(schema::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Cli {
    fn config(&self) -> anyhow::Result<Config> {
        let default_path = Some(Path::new(config::DEFAULT_PATH)).filter(|path| path.exists());
        let mut config =
            self.config.as_deref().or(default_path).map_or(Ok(Config::default()), Config::read)?;
        config.store = self.store.clone().unwrap_or(config.store);
        config.clips = self.clips.clone().unwrap_or(config.clips);
        config.models = self.models.clone().or(config.models);
        Ok(config)
    }

    async fn run(self) -> anyhow::Result<()> {
        // A broken configuration stops only the commands that use it.
        let config = self.config();
        match self.command {
            Command::Serve(args) => serve::run(args, config?).await,
            Command::Ask(args) => ask::run(args, config?).await,
            Command::Init(args) => init::run(args),
            Command::Check(args) => check::run(args, config?).await,
            Command::Bake => bake::run(&config?).await,
            Command::Guard(args) => guard::run(&config?, args),
            Command::Eval(args) => eval::run(args, config?).await,
            Command::Contract => contract::run(&config?),
            Command::Report(args) => report::run(args, &config?),
            Command::Schema(args) => schema::run(args),
            Command::Completions(args) => completions::run(args),
            #[cfg(feature = "devices")]
            Command::Devices => devices::run(),
        }
    }
}

/// Runs the command in the process's arguments.
#[tokio::main]
pub async fn main() -> ExitCode {
    let cli = Cli::parse();
    // Libraries log whole frames at their finer levels, and frames hold users' words.
    let filter = EnvFilter::try_from_env("VERBATIM_LOG")
        .unwrap_or_else(|_| EnvFilter::new("warn,verbatim=info"));
    let stderr = std::io::stderr;
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(stderr)
        .with_ansi(stderr().is_terminal())
        .init();
    match cli.run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let reader_left = error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|e| e.kind() == std::io::ErrorKind::BrokenPipe);
            if !reader_left {
                eprintln!("error: {error:#}");
            }
            ExitCode::FAILURE
        }
    }
}
