//! `verbatim init`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use crate::store::{Store, table};

const DEMO_STORE: [(&str, &str); 2] = [
    ("store/garden.toml", include_str!("../../store/garden.toml")),
    ("store/tea-room.csv", include_str!("../../store/tea-room.csv")),
];
const CONFIG: (&str, &str) =
    (crate::config::DEFAULT_PATH, include_str!("../../config/verbatim.toml"));
const IGNORED: (&str, &str) = ("clips/.gitignore", "/cache\n");

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write into
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Build the store around this table (.csv, .tsv or .xlsx), in place of the demo
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The currency of the table's prices
    #[arg(long, value_name = "CODE", default_value = "USD", requires = "from")]
    currency: String,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let store = args.dir.join("store");
    if Store::documents_in(&store).is_ok() {
        bail!(
            "{} already holds a store, and nothing was written; name another folder",
            store.display()
        );
    }
    let mut out = std::io::stdout().lock();
    let mut files: Vec<(PathBuf, Vec<u8>)> = Vec::new();
    if let Some(from) = &args.from {
        let survey = table::survey(from, &args.currency.to_uppercase(), args.currency.parse()?)?;
        for (header, role) in &survey.mapped {
            writeln!(out, "mapped `{header}` to {role}")?;
        }
        for (header, reason) in &survey.skipped {
            writeln!(out, "skipped `{header}`: {reason}")?;
        }
        files
            .push((Path::new("store").join(from.file_name().unwrap_or_default()), fs::read(from)?));
        files.push(("store/store.toml".into(), survey.toml.into()));
    } else {
        files.extend(DEMO_STORE.map(|(path, text)| (path.into(), text.into())));
    }
    let is_taken = |(path, bytes): &&(PathBuf, Vec<u8>)| {
        fs::read(args.dir.join(path)).is_ok_and(|there| there != *bytes)
    };
    if let Some((path, _)) = files.iter().find(is_taken) {
        bail!(
            "{} already exists, and nothing was written; name another folder",
            args.dir.join(path).display()
        );
    }
    files.extend([CONFIG, IGNORED].map(|(path, text)| (path.into(), text.into())));
    for (path, bytes) in files
        .iter()
        .map(|(path, bytes)| (args.dir.join(path), bytes))
        .filter(|(path, _)| !path.exists())
    {
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(&args.dir))
                .and_then(|()| fs::write(&path, bytes))
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
        writeln!(out, "wrote {}", path.display())?;
    }
    super::check::summarise(&Store::load(&store)?, &mut out)?;
    Ok(writeln!(out, "next, run `verbatim serve` in {}", args.dir.display())?)
}
