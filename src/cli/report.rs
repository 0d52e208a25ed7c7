//! `verbatim report`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use crate::config::Config;
use crate::record::{Report, Series};

#[derive(clap::Args)]
pub struct Args {
    /// Record files [default: all in the records' folder]
    files: Vec<PathBuf>,
    /// Print the figures as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(mut args: Args, config: &Config) -> anyhow::Result<()> {
    if args.files.is_empty() {
        let folder = &config.records.dir;
        for series in [Series::Turns, Series::Eval] {
            let missing = || {
                format!(
                    "cannot read the folder `{}`, where `verbatim serve` writes its records",
                    folder.display()
                )
            };
            args.files.extend(series.files(folder).with_context(missing)?);
        }
    }
    let report = Report::read(&args.files).context("cannot read the records")?;
    ensure!(
        !report.is_all_damaged(),
        "no line is a record; name the files as `verbatim serve` wrote them"
    );
    let report = report.into_json();
    let mut out = std::io::stdout().lock();
    if args.json {
        return Ok(writeln!(out, "{report}")?);
    }
    for (section, figures) in report.as_object().into_iter().flatten() {
        let figures: Vec<_> = figures
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, figure)| !figure.is_null())
            .collect();
        if !figures.is_empty() {
            writeln!(out, "{section}")?;
        }
        for (name, figure) in figures {
            writeln!(out, "{:>12}  {name}", figure.to_string())?;
        }
    }
    Ok(())
}
