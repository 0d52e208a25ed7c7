//! How loading, memory and routing grow with the store. Memory is read from /proc, so it needs Linux.
//!
//!     cargo bench --bench scale [-- FACTS]
//!
//! With no count, it runs itself for 100,000 and 1,000,000 facts, each in a fresh process.

mod support;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context as _, ensure};
use verbatim::route::{Context, Router};
use verbatim::speech::{Embedder, Models};
use verbatim::store::Store;

const FACTS_AN_ITEM: usize = 5;
const TURNS: usize = 200;

const STORE: &str = r#"
    fields.price.type = "money"
    fields.in_stock.type = "flag"
    fields.weight = { type = "number", unit = "kg" }
    fields.aisle.type = "code"
    fields.description.type = "text"
    lines.hours = { say = "We never close.", asks = ["what are your hours", "when do you close"] }
    lines.emergency = { say = "Call 911.", safety = true, asks = ["call an ambulance"] }

    [[tables]]
    file = "items.csv"
    columns = { name = "Name", price = "Price", in_stock = "Stock", weight = "Kg", aisle = "Aisle", description = "About" }
"#;

/// A kind of question, its words, and the ID that it must get.
const QUESTIONS: [(&str, &str, &str); 5] = [
    ("by rule", "how much is the {name}", ".price"),
    ("by selector", "tell me what I'd be paying for the {name}", ".price"),
    ("near miss", "how much is the folding {name}", "fallback"),
    ("ambiguous", "how much is a hammer", "clarify"),
    ("search", "what is the cheapest thing under 3 kg", "best"),
];

fn main() -> anyhow::Result<()> {
    let Some(facts) = std::env::args().find_map(|argument| argument.parse::<usize>().ok()) else {
        for facts in ["100000", "1000000"] {
            ensure!(Command::new(std::env::current_exe()?).arg(facts).status()?.success());
        }
        return Ok(());
    };
    let (items, folder) = (facts / FACTS_AN_ITEM, tempfile::tempdir()?);
    let embedder = Arc::new(Embedder::load(&Models::new(None))?);
    embedder.embed(&[])?;
    write_store(folder.path(), 1)?;
    // The caches are warm, as at any start but the first.
    Router::new(Arc::new(Store::load(folder.path())?), Some(embedder.clone()))?;
    write_store(folder.path(), items)?;

    println!("{facts} facts");
    let store = measure("store", || Ok(Arc::new(Store::load(folder.path())?)))?;
    let router = measure("router", || Ok(Router::new(store, Some(embedder))?))?;
    for (kind, words, expected) in QUESTIONS {
        let mut times = Vec::new();
        let mut right = 0;
        for turn in 0..TURNS {
            let words = words.replace("{name}", &name(turn * items / TURNS));
            let start = Instant::now();
            let decision = router.select(&words, &Context::default());
            times.push(start.elapsed());
            right += usize::from(decision.lines[0].id().as_str().ends_with(expected));
        }
        let (median, slowest) = support::percentiles(&mut times);
        println!(
            "  {kind:12} median {median:7.3} ms, p99 {slowest:7.3} ms, {right} of {TURNS} as expected"
        );
    }
    Ok(())
}

fn measure<T>(what: &str, load: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let (before, start) = (resident_mib()?, Instant::now());
    let loaded = load()?;
    println!(
        "  {what:12} loads in {:.3} s, adds {:.1} MiB",
        start.elapsed().as_secs_f64(),
        resident_mib()? - before
    );
    Ok(loaded)
}

fn resident_mib() -> anyhow::Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kib =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
    Ok(kib.context("no VmRSS")?.parse::<f64>()? / 1024.0)
}

fn write_store(folder: &Path, items: usize) -> anyhow::Result<()> {
    let mut table = String::from("Name,Price,Stock,Kg,Aisle,About\n");
    for item in 0..items {
        let (price, stock) = (1 + item * 7919 % 900, ["yes", "no"][item % 7 / 6]);
        writeln!(
            table,
            "{},{price}.95,{stock},{},A{},a sturdy one from batch {item}",
            name(item),
            1 + item % 9,
            item % 40
        )?;
    }
    std::fs::write(folder.join("store.toml"), STORE)?;
    Ok(std::fs::write(folder.join("items.csv"), table)?)
}

/// A brand of its own for every ten items, so that the vocabulary grows with the store.
fn name(item: usize) -> String {
    let syllables = "ba ke di fo gu la me ni po ru sa te vi zo bru cla dre fli gro tan"
        .split(' ')
        .collect::<Vec<_>>();
    let brand: String =
        [1, 20, 400, 8000].iter().map(|place| syllables[item / 10 / place % 20]).collect();
    let finish = ["steel", "brass", "compact", "cordless", "oak", "chrome", "deluxe"][item % 7];
    let tool = [
        "hammer", "wrench", "drill", "ladder", "clamp", "lantern", "bucket", "chisel", "hinge",
        "kettle",
    ][item % 10];
    format!("{brand} {finish} {tool}")
}
