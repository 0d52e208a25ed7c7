//! `verbatim eval`.

use std::io::Write;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::cases;
use crate::config::Config;
use crate::engine::{Engine, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The cases, one to a line: {"say": "...", "expect": ["ID"]}
    file: PathBuf,
    /// Print one line of JSON for each case
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
struct Case {
    #[serde(default)]
    say: String,
    /// Relative to the file of cases.
    audio: Option<PathBuf>,
    expect: Option<Vec<String>>,
}

pub async fn run(args: Args, config: Config) -> anyhow::Result<()> {
    let cases: Vec<(usize, Case)> = cases::read(&args.file)?;
    let engine = Engine::start(config, None).await?;
    let mut out = std::io::stdout();
    let (mut right, mut judged) = (0, 0);
    for (line, case) in cases {
        let mut session = Session::new(engine.clone(), false);
        let answer = match &case.audio {
            Some(audio) => session.ask_aloud(&args.file.with_file_name(audio)).await,
            None => session.ask(&case.say).await,
        };
        let answer = match answer {
            Ok(answer) => answer,
            Err(error) if args.json => {
                let refused = json!({ "heard": case.say, "outcome": null, "via": null, "ids": [], "text": "", "error": error.to_string() });
                writeln!(out, "{refused}")?;
                continue;
            }
            Err(error) => return Err(error.context(format!("{}:{line}", args.file.display()))),
        };
        let sorted =
            |ids: &[String]| ids.iter().cloned().collect::<std::collections::BTreeSet<_>>();
        let is_right =
            case.expect.as_deref().map(|expected| sorted(expected) == sorted(&answer.ids));
        judged += usize::from(is_right.is_some());
        right += usize::from(is_right == Some(true));
        if args.json {
            writeln!(out, "{}", serde_json::to_string(&answer)?)?;
        } else if is_right != Some(true) {
            writeln!(out, "line {line}: {:?} gave {:?}", answer.heard, answer.ids)?;
        }
    }
    if !args.json {
        writeln!(out, "{right} of {judged} right")?;
    }
    Ok(())
}
