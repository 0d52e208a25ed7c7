use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value as Json, json};

use super::*;

/// What version 1 wrote. Every later version must still read it.
const VERSION_1: &str = include_str!("../../tests/fixtures/records-v1.jsonl");

fn sample(position: usize) -> Record {
    Record::read(VERSION_1.lines().nth(position).unwrap()).unwrap()
}

#[test]
fn each_kind_is_unique_has_a_closed_schema_and_rejects_junk() {
    let registry = Summary::registry();
    assert_eq!(
        registry.iter().map(|(kind, _)| kind).collect::<BTreeSet<_>>().len(),
        registry.len()
    );
    for (kind, schema) in registry {
        assert_eq!(schema.get("additionalProperties"), Some(&json!(false)), "{kind}");
        let line = VERSION_1
            .lines()
            .find(|line| line.starts_with(&format!("{{\"kind\":\"{kind}\"")))
            .expect(kind);
        assert_eq!(Record::read(line).unwrap().into_line().trim_end(), line);
        let with = |key: &str, value: Json| {
            let mut envelope: Json = serde_json::from_str(line).unwrap();
            envelope["summary"][key] = value;
            Record::read(&envelope.to_string())
        };
        assert_eq!(with("words", json!("my card number")), Err(Unread::Damaged), "{kind}");
        assert_eq!(with("at_ms", json!("noon")), Err(Unread::Damaged), "{kind}");
        assert_eq!(
            Record::read(&line.replace("_version\":1", "_version\":2")),
            Err(Unread::Newer),
            "{kind}"
        );
    }
}

#[test]
fn a_summary_with_words_in_it_becomes_a_stand_in() {
    let Summary::Turn(mut turn) = sample(1).summary else { panic!("it is a turn") };
    turn.lines[0].id = Some("my card number".into());
    let line = Record { summary: Summary::Turn(turn), prose: Some("my card".into()) }.into_line();
    assert!(
        matches!(Record::read(&line).unwrap().summary, Summary::Invalid(invalid) if invalid.of == "turn")
    );
    assert!(!line.contains("card"));
}

#[test]
fn words_are_written_only_with_the_opt_in() {
    for keep_words in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let config =
            RecordConfig { dir: folder.path().into(), keep_words, ..RecordConfig::default() };
        assert!(Recorder::start(&config, Series::Turns).write(sample(1)));
        let written = fs::read_to_string(&Series::Turns.files(folder.path()).unwrap()[0]).unwrap();
        assert_eq!((written.lines().count(), written.contains("nachos")), (1, keep_words));
    }
}

#[test]
fn retention_removes_old_and_excess_records_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: usize, days: u64| {
        fs::write(folder.path().join(name), vec![b'\n'; bytes]).unwrap();
        let time = std::time::SystemTime::now() - std::time::Duration::from_secs(days * 86_400);
        fs::File::options()
            .write(true)
            .open(folder.path().join(name))
            .unwrap()
            .set_modified(time)
            .unwrap();
    };
    write("notes.jsonl", 10, 90);
    write("turns-2001.jsonl", 600_000, 3);
    write("turns-2002.jsonl", 600_000, 2);
    write("turns-2003.jsonl", 10, 31);
    drop(Recorder::start(
        &RecordConfig { dir: folder.path().into(), max_mib: 1, ..RecordConfig::default() },
        Series::Turns,
    ));
    let left: BTreeSet<_> =
        folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["notes.jsonl".into(), "turns-2002.jsonl".into()].into());
}

#[test]
fn a_report_counts_the_failures_apart_and_survives_a_torn_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{VERSION_1}{}", &VERSION_1[..90])).unwrap();
    let report = Report::read(&[file.path().into()]).unwrap().into_json();
    assert_eq!(
        report["failures"],
        json!({ "schema": 0, "provider": 1, "uncertain": 0, "wrong_judgment": 1 })
    );
    assert_eq!(report["rates"], json!({ "repair": 0.5, "decline": 0.5, "cancel": 0.5 }));
    assert_eq!(
        (&report["tokens"]["per_success"], &report["latency_ms"]["p99"]),
        (&json!(624.0), &json!(6010.5))
    );
    assert_eq!(
        (&report["unanswered"], &report["unread"]["damaged"]),
        (&json!({ "do you sell nachos": 1 }), &json!(1))
    );
}
