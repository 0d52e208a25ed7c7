//! The time that a verdict takes, on a store folder (default: `store`) and on 100,000 facts.
//!
//!     cargo bench --bench guard -- [STORE]

mod support;

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use serde_json::json;
use verbatim::guard::{Guard, Stream, stock_phrases};
use verbatim::store::Store;

const SENTENCES: usize = 2000;

fn main() -> anyhow::Result<()> {
    let folder = support::arguments().pop().unwrap_or("store".into());
    measure(Store::load(folder.as_ref())?);
    measure(large_store()?);
    Ok(())
}

/// 20,000 items with five facts each.
fn large_store() -> anyhow::Result<Store> {
    const SYLLABLES: [&str; 12] =
        ["ba", "ko", "mi", "ru", "sel", "ta", "vo", "ne", "dor", "fi", "lu", "gan"];
    let item = |n: usize| {
        let brand: String =
            [1, 12, 144, 1728].iter().map(|place| SYLLABLES[n / place % 12]).collect();
        let item = json!({
            "name": format!("{brand} lamp"),
            "price": format!("{}.{:02}", 5 + n % 300, n % 100),
            "weight": 1 + n % 40,
            "in_stock": !n.is_multiple_of(3),
            "shelf": format!("S{n}"),
            "maker": format!("{brand} works"),
        });
        (brand, item)
    };
    Ok(Store::from_json(&json!({
        "fields": {
            "price": { "type": "money" },
            "weight": { "type": "number", "unit": "kg" },
            "in_stock": { "type": "flag" },
            "shelf": { "type": "code" },
            "maker": { "type": "text" },
        },
        "items": (0..20_000).map(item).collect::<serde_json::Map<_, _>>(),
    }))?)
}

fn measure(store: Store) {
    let store = Arc::new(store);
    let began = Instant::now();
    let guard = Guard::new(store.clone());
    let facts: Vec<_> = store.facts().collect();
    println!("{} facts, indexed in {:.1?}", facts.len(), began.elapsed());

    let spread = (0..SENTENCES).map(|n| facts[n * 7919 % facts.len()]);
    let turns: Vec<_> = spread
        .filter_map(|fact| Some((store.name(fact.subject), store.fact_line(fact)?)))
        .collect();
    let stock: Vec<_> = stock_phrases().collect();
    for kind in ["true, written", "true, spoken", "wrong", "harmless"] {
        let (mut verdicts, mut openings) = (Vec::new(), Vec::new());
        for (n, (name, line)) in turns.iter().enumerate() {
            let heard = format!("what can you tell me about the {name}");
            let text = match kind {
                "true, written" => line.shown().into(),
                "true, spoken" => line.spoken().into(),
                "wrong" => {
                    format!("I believe the {name} is nine hundred dollars and five cents today.")
                }
                _ => stock[n % stock.len()].into(),
            };
            let began = Instant::now();
            let mut stream = Stream::new(&guard, &heard, &[]);
            openings.push(began.elapsed());
            let began = Instant::now();
            black_box((stream.push(&text), stream.finish()));
            verdicts.push(began.elapsed());
        }
        let (median, slow) = support::percentiles(&mut verdicts);
        let (opening, _) = support::percentiles(&mut openings);
        println!(
            "  {kind:<14} median {:5.1} µs, 99th percentile {:5.1} µs; the user's words, once a turn, {:.1} µs",
            median * 1000.0,
            slow * 1000.0,
            opening * 1000.0,
        );
    }
}
