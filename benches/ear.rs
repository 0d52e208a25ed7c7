//! How well the check by ear tells right clips from wrong ones: `cargo bench --bench ear [-- SEED]`.
//!
//! Each of 200 lines is rendered once, with no second take. The clip is checked against its own
//! line, and against the same line with one value or negation changed.

use anyhow::Result;
use serde_json::{Value as Json, json};
use verbatim::audio::Sound;
use verbatim::clips::{Clips, VoiceConfig};
use verbatim::speech::{Delivery, Models, Piper, Priority, Workers};
use verbatim::store::Store;

const LINES: usize = 200;
const NAMES: &str = "walnut loaf, garden hose, day pass, Okinawa soba, Bellweather kettle, gnocchi bowl, \
    desk lamp, harbour cruise, quinoa salad, rain jacket, Zephyr scooter, yoga class, cordless drill, \
    tiramisu, window seat, fishing permit, Nguyen room, brioche bun, storage locker";
const ALLERGENS: [&str; 8] =
    ["milk", "peanuts", "sesame", "wheat", "egg", "soy", "shellfish", "mustard"];
const DAYS: [&str; 5] = ["Monday", "Tuesday", "Thursday", "Saturday", "Sunday"];

fn fields() -> Json {
    json!({
        "price": { "type": "money", "say": "The {name} is {price}." },
        "weight": { "type": "number", "unit": "kg", "say": "The {name} weighs {weight}." },
        "cold": { "type": "number", "unit": "degrees", "say": "Keep the {name} at {cold}." },
        "count": { "type": "number", "say": "We have sold the {name} {count} times." },
        "starts": { "type": "time", "say": "The {name} is ready at {starts}." },
        "until": { "type": "date", "say": "The {name} is on offer until {until}." },
        "phone": { "type": "phone", "say": "For the {name}, call {phone}." },
        "code": { "type": "code", "say": "The code for the {name} is {code}." },
        "stocked": { "type": "flag", "say": "The {name} is in stock.", "say_no": "The {name} is not in stock." },
        "returns": { "type": "flag", "say": "You can return the {name}.", "say_no": "You can't return the {name}." },
        "allergens": { "type": "list", "say": "The {name} contains {allergens}." },
        "day": { "type": "choice", "values": DAYS, "say": "The {name} comes in on {day}." },
    })
}

/// A value of a field, and another that differs in one place.
fn values(field: &str, random: &mut impl FnMut(usize) -> usize) -> [Json; 2] {
    let (a, b, c, step) = (random(9_000), random(9_000), random(9_000), 1 + random(3));
    let changed = random(2);
    [0, step].map(|step| {
        let (a, b) = (a + step * changed, b + step * (1 - changed));
        match field {
            "price" => json!(format!("{}.{:02}", a % [9, 30, 400][c % 3], b % 20 * 5)),
            "weight" => json!(format!("{}.{}", a % 20, b % 10)),
            "cold" if changed == 0 => json!((c % 25 + 1) as i32 * if step == 0 { -1 } else { 1 }),
            "cold" | "count" => json!((a + b) % if field == "cold" { 40 } else { 3_000 }),
            "starts" => json!(format!("{:02}:{:02}", a % 22 + 1, b % 4 * 15)),
            "until" => json!(format!("{}-{:02}-{:02}", 2030 + c % 9, a % 12 + 1, b % 28 + 1)),
            "phone" => json!(format!("{}-555-01{:02}", 200 + a % 700, b % 100)),
            "code" => json!(format!("{:03}{:02}", a % 1_000, b % 100)),
            "allergens" => json!([ALLERGENS[a % 4], ALLERGENS[4 + b % 4]]),
            "day" => json!(DAYS[(a + b) % 5]),
            _ => json!((c % 2 == 0) == (step == 0)),
        }
    })
}

#[tokio::main]
async fn main() -> Result<()> {
    let mut seed: u64 = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1);
    let mut random = |below: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % below
    };
    let (fields, names) = (fields(), NAMES.split(", ").collect::<Vec<_>>());
    let (mut items, mut ids) = ([json!({}), json!({})], Vec::new());
    for (line, field) in fields
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.keys())
        .cycle()
        .take(LINES)
        .enumerate()
    {
        let name = line % names.len();
        for (items, value) in items.iter_mut().zip(values(field, &mut random)) {
            items[format!("item{name}")]["name"] = json!(names[name]);
            items[format!("item{name}")][field] = value;
        }
        ids.push(format!("item{name}.{field}"));
    }
    let [right, changed] =
        items.map(|items| Store::from_json(&json!({ "fields": fields, "items": items })));
    let (right, changed) = (right?, changed?);

    let (models, folder) = (Models::new(None), tempfile::tempdir()?);
    let piper = Piper::load(&models, Piper::DEFAULT_VOICE)?;
    let clips = Clips::open(folder.path(), &VoiceConfig::default(), models, Workers::new())?;
    clips.follow(&right, []);
    let (mut passed, mut caught) = (0, 0);
    for id in &ids {
        let [right, changed] =
            [&right, &changed].map(|store| store.line(id).expect("the line was made"));
        let samples =
            piper.speak(right.spoken(), Delivery { length: 1.0, variation: 0.0, speaker: 0 })?;
        let sound = Sound { samples, rate: piper.rate() };
        match clips.checked(sound.clone(), right.spoken(), Priority::Live).await {
            Ok(_) => passed += 1,
            Err(error) => println!("refused {:?}: {error}", right.shown()),
        }
        match clips.checked(sound, changed.spoken(), Priority::Live).await {
            Ok(_) => println!("took {:?} for {:?}", right.shown(), changed.shown()),
            Err(_) => caught += 1,
        }
    }
    println!("{passed} of {LINES} right clips passed, and {caught} of {LINES} changed ones failed");
    Ok(())
}
