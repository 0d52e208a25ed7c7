//! `verbatim eval`.

mod tally;

use std::collections::BTreeSet;
use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use serde_json::json;

use super::cases;
use crate::config::Config;
use crate::engine::{Answer, Engine, Session};
use crate::record::{Judgment, Record, Recorder, Series, Summary, now_ms};
use tally::{Ids, Mark, Tally, listed};

#[derive(clap::Args)]
pub struct Args {
    /// The cases, one to a line: {"say": "...", "expect": ["ID"]}
    file: PathBuf,
    /// Print one line of JSON for each case
    #[arg(long)]
    json: bool,
    /// Fail if fewer of the judged cases than this are right
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_right: Option<f64>,
    /// Fail if more of them than this get a fact that they do not expect
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    max_wrong: Option<f64>,
    /// Compare with the model of this configuration
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    against: Option<PathBuf>,
    /// Compare with this store
    #[arg(long, value_name = "DIR", conflicts_with = "json")]
    against_store: Option<PathBuf>,
    /// Ask each case this many times, and list those whose answers vary
    #[arg(long, value_name = "N", default_value = "1", conflicts_with = "json")]
    trials: NonZero<usize>,
    /// Write each judgment to the records, for `report` and /metrics
    #[arg(long)]
    record: bool,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=100.0).contains(share))
        .ok_or("give a number from 0 to 100")
}

#[derive(Deserialize)]
struct Case {
    say: Option<String>,
    /// Relative to the file of cases.
    audio: Option<PathBuf>,
    expect: Option<Ids>,
}

impl Case {
    async fn ask(&self, engine: &Arc<Engine>) -> anyhow::Result<Answer> {
        let mut session = Session::new(engine.clone(), false);
        match (&self.audio, &self.say) {
            (Some(audio), _) => session.ask_aloud(audio).await,
            (None, Some(words)) => session.ask(words).await,
            (None, None) => bail!("a case has `say` or `audio`"),
        }
    }
}

/// A store and a model, and how they have done so far.
struct Setup {
    engine: Arc<Engine>,
    tally: Tally,
    recorder: Option<Recorder>,
}

impl Setup {
    async fn start(config: Config, records: bool) -> anyhow::Result<Self> {
        let recorder = records.then(|| Recorder::start(&config.records, Series::Eval));
        let engine = Engine::start(config, None).await?;
        engine.warm_up().await;
        Ok(Self { engine, tally: Tally::default(), recorder })
    }

    /// The different answers that a case gets, and what was heard.
    async fn try_case(
        &mut self,
        case: &Case,
        trials: NonZero<usize>,
    ) -> anyhow::Result<(BTreeSet<Ids>, String)> {
        let (mut answers, mut heard) = (BTreeSet::new(), String::new());
        for _ in 0..trials.get() {
            let answer = case.ask(&self.engine).await?;
            answers.insert(self.judge(case, &answer.ids));
            heard = answer.heard;
        }
        Ok((answers, heard))
    }

    fn judge(&mut self, case: &Case, ids: &[String]) -> Ids {
        let spoken: Ids = ids.iter().cloned().collect();
        if let Some(expected) = &case.expect {
            let is_wrong = self.tally.add(expected, &spoken) == Mark::Wrong;
            if let Some(recorder) = &self.recorder {
                let expected = expected.iter().cloned().collect();
                let judgment =
                    Judgment { at_ms: now_ms(), expected, spoken: ids.to_vec(), is_wrong };
                recorder.write(Record { summary: Summary::Judgment(judgment), prose: None });
            }
        }
        spoken
    }
}

pub async fn run(args: Args, config: Config) -> anyhow::Result<()> {
    let mut cases: Vec<(usize, Case)> = cases::read(&args.file)?;
    for audio in cases.iter_mut().filter_map(|(_, case)| case.audio.as_mut()) {
        *audio = args.file.with_file_name(&*audio);
    }
    let other = args.other(&config)?;
    let mut setup = Setup::start(config, args.record).await?;
    if args.json {
        print_answers(&cases, &mut setup).await?;
    } else if let Some(other) = other {
        print_misses(&args, &cases, &mut setup, Some(Setup::start(other, false).await?)).await?;
    } else {
        print_misses(&args, &cases, &mut setup, None).await?;
    }
    args.hold_to_thresholds(&setup.tally)
}

async fn print_answers(cases: &[(usize, Case)], setup: &mut Setup) -> anyhow::Result<()> {
    for (_, case) in cases {
        let (ids, printed) = match case.ask(&setup.engine).await {
            Ok(answer) => (answer.ids.clone(), json!(answer)),
            Err(error) => {
                let (heard, error) =
                    (case.say.as_deref().unwrap_or_default(), format!("{error:#}"));
                (
                    Vec::new(),
                    json!({ "heard": heard, "outcome": null, "via": null, "ids": [], "text": "", "error": error }),
                )
            }
        };
        setup.judge(case, &ids);
        writeln!(std::io::stdout(), "{printed}")?;
    }
    Ok(())
}

/// Lists the cases that miss or vary. With another setup, it lists those that differ or vary.
async fn print_misses(
    args: &Args,
    cases: &[(usize, Case)],
    setup: &mut Setup,
    mut other: Option<Setup>,
) -> anyhow::Result<()> {
    let mut out = std::io::stdout();
    let either = |answers: &BTreeSet<Ids>| {
        answers.iter().map(listed).collect::<Vec<_>>().join(" or at times ")
    };
    for (line, case) in cases {
        let place = || format!("{}:{line}", args.file.display());
        let (answers, heard) = setup.try_case(case, args.trials).await.with_context(place)?;
        let mut said = format!("line {line}: {heard:?} gave {}", either(&answers));
        let is_notable = match &mut other {
            Some(other) => {
                let (theirs, _) = other.try_case(case, args.trials).await.with_context(place)?;
                said += &format!("; the other gave {}", either(&theirs));
                theirs != answers
            }
            None => answers.iter().any(|spoken| {
                case.expect
                    .as_ref()
                    .is_none_or(|expected| Mark::of(expected, spoken) != Mark::Right)
            }),
        };
        if is_notable || answers.len() > 1 {
            let expected = case.expect.as_ref().map(|ids| format!("; expected {}", listed(ids)));
            writeln!(out, "{said}{}", expected.unwrap_or_default())?;
        }
    }
    for confusion in setup.tally.confusions() {
        writeln!(out, "confused: {confusion}")?;
    }
    writeln!(out, "{}", setup.tally)?;
    Ok(other.map_or(Ok(()), |other| writeln!(out, "the other: {}", other.tally))?)
}

impl Args {
    /// The setup to compare with, if there is one.
    fn other(&self, config: &Config) -> anyhow::Result<Option<Config>> {
        let mut other = config.clone();
        if let Some(path) = &self.against {
            other.model = Config::read(path)?.model;
        }
        other.store = self.against_store.clone().unwrap_or(other.store);
        Ok((self.against.is_some() || self.against_store.is_some()).then_some(other))
    }

    fn hold_to_thresholds(&self, tally: &Tally) -> anyhow::Result<()> {
        let share =
            |mark| tally.percent(mark).context("no case has `expect`, so no threshold can be met");
        if let Some(least) = self.min_right {
            let right = share(Mark::Right)?;
            ensure!(right >= least, "{right:.1}% are right, which is under {least}%");
        }
        if let Some(most) = self.max_wrong {
            let wrong = share(Mark::Wrong)?;
            ensure!(wrong <= most, "{wrong:.1}% are wrong, which is over {most}%");
        }
        Ok(())
    }
}
