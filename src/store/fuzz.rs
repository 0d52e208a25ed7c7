//! Damaged stores load or give errors, and never panic. Set `PROPTEST_CASES` for a longer run.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::Store;

const FILES: [(&str, &[u8]); 5] = [
    ("garden.toml", include_bytes!("../../store/garden.toml")),
    ("tea-room.csv", include_bytes!("../../store/tea-room.csv")),
    ("menu.xlsx", include_bytes!("../../tests/fixtures/menu.xlsx")),
    ("more.json", br#"{"tables": [{"file": "shop.csv", "format": "woocommerce"}, {"file": "menu.xlsx", "columns": {"name": "Item Name", "variant": "Size", "price": "Price"}}],
        "items": {"ale": {"name": "ale", "price": [{"value": 3, "window": "fri 22:00-01:00", "expires": "2999-01-01"}, {"value": 5}]}}}"#),
    ("shop.csv", b"ID,SKU,Name,Published,Date sale price ends,Sale price,Regular price,Stock,Parent,Attribute 1 value(s),Description\n\
        1,s,Sock,1,,,,,,\"a, b\",<p>Warm &amp; dry.</p>\n2,,Sock - a,1,2999-01-01 23:59:59,4,6,-1,s,a,\n3,,Sock - b,1,,,7,2,id:1,b,\n"),
];
const SPLICES: &[&str] = &[
    "",
    "\"",
    ",",
    ";",
    "\n",
    "{",
    "}",
    "[",
    "]",
    ".",
    "=",
    "-",
    ":",
    "é",
    "İ",
    "\u{feff}",
    "\0",
    "0",
    "1e99",
    "9999-12-31",
    "99999999999999999999999999999",
    "0.0000000000000000000000000001",
    "{name}",
    "{ale.price}",
    "24:00",
    "none",
    "id:2",
    "s",
];

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("PROPTEST_CASES").map_or(60, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_damaged_store_never_panics(file in 0..FILES.len(), edits in prop::collection::vec((any::<Index>(), 0..6usize, select(SPLICES)), 0..4)) {
        let folder = tempfile::tempdir().unwrap();
        FILES.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        let mut bytes = FILES[file].1.to_vec();
        for (at, removed, splice) in &edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + removed), splice.bytes());
        }
        fs::write(folder.path().join(FILES[file].0), bytes).unwrap();
        match Store::load(folder.path()) {
            Ok(store) => prop_assert!(store.spoken_lines().all(|line| !line.shown().is_empty())),
            Err(problems) => prop_assert!(!edits.is_empty() && !problems.0.is_empty(), "{problems}"),
        }
    }
}
