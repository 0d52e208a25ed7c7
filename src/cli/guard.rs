//! `verbatim guard`.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::json;

use super::cases;
use crate::config::Config;
use crate::guard::{Guard, Judgement, Verdict};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// A JSON Lines file of cases, or one sentence in quotes
    #[arg(value_name = "FILE or SENTENCE", allow_hyphen_values = true)]
    input: String,
    /// What the user said before the sentence
    #[arg(long, value_name = "WORDS", default_value = "")]
    heard: String,
    /// The ID of an item that the conversation is about
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    focus: Vec<String>,
    /// Print one JSON object a case
    #[arg(long)]
    json: bool,
}

#[derive(Default, Deserialize)]
struct Case {
    #[serde(default)]
    id: serde_json::Value,
    text: String,
    heard: Option<String>,
    focus: Option<Vec<String>>,
    store: Option<serde_json::Value>,
    expect: Option<Verdict>,
}

pub fn run(config: &Config, args: Args) -> anyhow::Result<()> {
    let path = Path::new(&args.input);
    // A mistyped file name must be an error, not a sentence.
    let has_extension = path
        .extension()
        .is_some_and(|e| ["json", "jsonl", "ndjson", "txt"].iter().any(|known| e == *known));
    let is_file = path.exists() || has_extension;
    let cases: Vec<(usize, Case)> = if is_file {
        cases::read(path)?
    } else {
        ensure!(!args.input.trim().is_empty(), "the sentence is empty");
        vec![(1, Case { text: args.input.clone(), ..Case::default() })]
    };

    let needs_store = cases.iter().any(|(_, case)| case.store.is_none());
    let shared = needs_store.then(|| Store::load(&config.store)).transpose()?.map(with_guard);
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    let (mut labelled, mut as_expected) = (0, 0);
    for (line, case) in &cases {
        let place = || if is_file { format!("{}:{line}", args.input) } else { "--focus".into() };
        let own = case.store.as_ref().map(Store::from_json).transpose().with_context(place)?;
        let (store, guard) = own
            .map(with_guard)
            .or_else(|| shared.clone())
            .expect("one of the two stores is loaded");
        let subject = |id: &String| {
            store.subject(id).with_context(|| format!("{}: the store has no item `{id}`", place()))
        };
        let focus: Vec<_> = case
            .focus
            .as_ref()
            .unwrap_or(&args.focus)
            .iter()
            .map(subject)
            .collect::<Result<_, _>>()?;

        let heard = case.heard.as_ref().unwrap_or(&args.heard);
        let judgements = guard.judge_each(&case.text, heard, &focus);
        let verdict =
            judgements.iter().map(|judgement| judgement.verdict).max().unwrap_or(Verdict::Unclear);
        labelled += usize::from(case.expect.is_some());
        as_expected += usize::from(case.expect == Some(verdict));
        if args.json {
            writeln!(out, "{}", as_json(case, verdict, &judgements))?;
        } else {
            if is_file {
                let id = case.id.as_str().map_or_else(place, String::from);
                let miss = case
                    .expect
                    .filter(|expected| *expected != verdict)
                    .map(|expected| format!(", expected {expected}"));
                writeln!(out, "{id}: {verdict}{}", miss.unwrap_or_default())?;
            }
            explain(&mut out, &store, &case.text, &judgements)?;
        }
    }
    if labelled > 0 && !args.json {
        writeln!(out, "{as_expected} of {labelled} as expected")?;
    }
    Ok(out.flush()?)
}

fn with_guard(store: Store) -> (Arc<Store>, Arc<Guard>) {
    let store = Arc::new(store);
    (store.clone(), Arc::new(Guard::new(store)))
}

fn as_json(case: &Case, verdict: Verdict, judgements: &[Judgement]) -> serde_json::Value {
    let voiced: Vec<_> = judgements
        .iter()
        .filter(|judgement| judgement.cleared.is_some())
        .map(|judgement| &case.text[judgement.span.clone()])
        .collect();
    let claims: Vec<_> = judgements.iter().flat_map(|judgement| &judgement.claims).collect();
    json!({ "id": case.id, "verdict": verdict, "voiced": voiced, "claims": claims })
}

fn explain(
    out: &mut impl Write,
    store: &Store,
    text: &str,
    judgements: &[Judgement],
) -> std::io::Result<()> {
    for Judgement { verdict, span, claims, .. } in judgements {
        // The debug form keeps a model's control characters away from the terminal.
        writeln!(out, "  {verdict:<12}{:?}", &text[span.clone()])?;
        if *verdict == Verdict::Unclear {
            writeln!(out, "    no claim was read, and it is not a known pleasantry or question")?;
        }
        for claim in claims {
            writeln!(out, "    {:?}: {}", claim.said, claim.reason)?;
            for line in claim.facts.iter().filter_map(|id| store.line(id.as_str())) {
                writeln!(out, "      {}: {}", line.id(), line.shown())?;
            }
        }
    }
    Ok(())
}
