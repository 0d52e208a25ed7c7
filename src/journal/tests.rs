use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::file::{Approval, Entry, Journal};
use crate::protocol::ProposalId;

fn approved(key: &str) -> Entry {
    let approval = json!({ "key": key, "approved_at": "2027-01-02T10:00:00Z", "action": "order", "items": [], "text": "Café." });
    Entry::Approved {
        deliver: true,
        approval: serde_json::from_value::<Approval>(approval).unwrap(),
    }
}

fn owed(journal: &Journal) -> Vec<&str> {
    journal.undelivered().map(|approval| approval.key.0.as_str()).collect()
}

#[test]
fn a_tail_torn_at_any_byte_loses_only_what_was_never_acknowledged() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("actions-000001.jsonl");
    let mut journal = Journal::open(folder.path()).unwrap();
    journal.append(approved("a")).unwrap();
    let first = fs::read(&path).unwrap().len();
    journal.append(approved("b")).unwrap();
    drop(journal);
    let whole = fs::read(&path).unwrap();
    for length in first..whole.len() {
        fs::write(&path, &whole[..length]).unwrap();
        Journal::open(folder.path()).unwrap().append(approved("c")).unwrap();
        assert_eq!(owed(&Journal::open(folder.path()).unwrap()), ["a", "c"]);
    }
}

#[test]
fn old_files_are_deleted_and_what_is_owed_is_carried_on() {
    let folder = TempDir::new().unwrap();
    let mut journal = Journal::open(folder.path()).unwrap();
    journal.append(approved("owed")).unwrap();
    for number in 0..400 {
        journal.append(approved(&number.to_string())).unwrap();
        journal.append(Entry::Delivered { key: ProposalId(number.to_string()) }).unwrap();
    }
    drop(journal);
    assert!(!folder.path().join("actions-000001.jsonl").exists());
    assert_eq!(folder.path().read_dir().unwrap().count(), 17);
    assert_eq!(owed(&Journal::open(folder.path()).unwrap()), ["owed"]);
}

#[test]
fn a_journal_that_is_in_use_or_of_a_later_version_is_refused() {
    let folder = TempDir::new().unwrap();
    let refusal = || format!("{:#}", Journal::open(folder.path()).err().unwrap());
    let journal = Journal::open(folder.path()).unwrap();
    assert!(refusal().contains("another daemon"));
    drop(journal);
    fs::write(folder.path().join("actions-000001.jsonl"), "{\"version\":2}\n").unwrap();
    assert!(refusal().contains("upgrade"));
}
