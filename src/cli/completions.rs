//! `verbatim completions`.

use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    // The generator panics if its writer fails, as standard output does when its reader leaves.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "verbatim", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
