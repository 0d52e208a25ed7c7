use super::*;

fn errors(toml: &str) -> Vec<String> {
    Store::from_toml(toml).unwrap_err().0.iter().map(Problem::to_string).collect()
}

fn shown(store: &Store, id: &str) -> Option<String> {
    store.line(id).map(|line| line.shown().to_owned())
}

#[test]
fn every_type_has_a_shown_and_a_spoken_form() {
    let rows = [
        ("money", "4.95", "$4.95", "four dollars and ninety-five cents"),
        ("number", "3.11", "3.11", "three point one one"),
        ("time", "17:30:00", "5:30 PM", "five thirty PM"),
        ("date", "2027-03-11", "March 11, 2027", "March eleventh, twenty twenty-seven"),
        ("phone", "'555-0132'", "555-0132", "five five five, zero one three two"),
        ("code", "'02139'", "02139", "zero two one three nine"),
        ("list", "['milk', 'egg', 'soy']", "milk, egg and soy", "milk, egg and soy"),
        ("text", "'12 steps'", "12 steps", "twelve steps"),
    ];
    for (kind, value, shown, spoken) in rows {
        let toml = format!(
            "fields.x = {{ type = '{kind}', say = '{{name}}: {{x}}' }}\nitems.a = {{ name = 'It', x = {value} }}"
        );
        let line = Store::from_toml(&toml).unwrap().line("a.x").unwrap();
        assert_eq!(
            (line.shown(), line.spoken()),
            (&*format!("It: {shown}"), &*format!("It: {spoken}"))
        );
    }
}

#[test]
fn flags_choices_empty_lists_and_units_use_their_own_lines() {
    let store = Store::from_toml(
        r#"
        fields.vegan = { type = "flag", say = "The {name} is vegan.", say_no = "The {name} is not vegan." }
        fields.allergens = { type = "list", say_none = "None are listed for the {name}.", safety = true }
        fields.roast = { type = "choice", values = ["Dark", "Light"] }
        fields.caffeine = { type = "number", unit = "mg", say = "The {name} has {caffeine} mg of caffeine." }
        items.latte = { name = "latte", vegan = false, allergens = "none", roast = "dark", caffeine = 95 }
        pronounce.Latte = "lah-tay"
        "#,
    )
    .unwrap();
    assert_eq!(shown(&store, "latte.vegan").unwrap(), "The latte is not vegan.");
    assert_eq!(shown(&store, "latte.roast").unwrap(), "The roast for the latte is Dark.");
    assert_eq!(shown(&store, "latte.allergens").unwrap(), "None are listed for the latte.");
    assert!(store.line("latte.allergens").unwrap().is_safety());
    assert_eq!(
        store.line("latte.caffeine").unwrap().spoken(),
        "The lah-tay has ninety-five milligrams of caffeine."
    );
}

#[test]
fn a_value_that_all_variants_share_belongs_to_the_item() {
    let store = Store::from_toml(
        r#"
        fields = { price.type = "money", weight.type = "number", depth.type = "number" }
        [items.pot]
        name = "pot"
        price = 3
        variants.small = { weight = 2, depth = 9 }
        variants.extra_large = { weight = 2, price = 8 }
        [lines.offer]
        say = "Pots start at {pot.small.price}."
        "#,
    )
    .unwrap();
    let ids: Vec<_> = store.facts().map(|fact| store.id(fact)).collect();
    assert_eq!(ids, ["pot.small.price", "pot.extra_large.price", "pot.weight", "pot.small.depth"]);
    assert_eq!(shown(&store, "pot.extra_large.price").unwrap(), "The extra large pot is $8.00.");
    assert_eq!(shown(&store, "offer").unwrap(), "Pots start at $3.00.");
    assert_eq!((store.line("pot.price"), store.line("pot.small.weight")), (None, None));
}

#[test]
fn one_load_reports_every_mistake_with_its_line_and_its_fix() {
    let found = errors(
        r#"version = 1
        curency = "USD"
        fields.price = { type = "money", say = "It is {price}." }
        fields.size = { type = "choice" }
        fields.color = { type = "colour" }
        items.pot = { price = "3" }
        items.pan = { name = "pan", price = "3", variants.big.price = "4" }
        lines.offer = { say = "Only {pot.prise}!" }
        lines.wifi = { say = "Yes.", rules = ["\bwifi\b", "(wifi"] }
        lines."a.b".say = "Hello."
        actions.order.options = ["milk"]
        "#,
    );
    let expected = [
        (2, "did you mean `currency`"),
        (3, "add {name}"),
        (4, "add values"),
        (5, "expected one of `money`"),
        (6, "add name"),
        (7, "would never be said"),
        (8, "did you mean `pot.price`"),
        (9, "not a regular expression"),
        (9, "use single quotes"),
        (10, "write `a_b`"),
        (11, "not an option"),
    ];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (found, (line, fix)) in found.iter().zip(expected) {
        assert!(
            found.starts_with(&format!("store.toml:{line}: ")) && found.contains(fix),
            "{found}"
        );
    }
    assert!(errors("version = 2")[0].contains("upgrade"));
}

#[test]
fn json_has_the_same_shape() {
    let json = serde_json::json!({ "fields": { "price": { "type": "money" } }, "items": { "pot": { "name": "pot", "price": 4.1 } } });
    assert_eq!(shown(&Store::from_json(&json).unwrap(), "pot.price").unwrap(), "The pot is $4.10.");
}

const TIMED: &str = r#"
    timezone = "America/Chicago"
    fields.price.type = "money"
    items.pie = { name = "pie", price = { value = 4, source = "the baker", date = 2027-03-01, expires = 2027-03-12 } }
    items.ale = { name = "ale", price = [{ value = 3, window = "fri 22:00-01:00" }, { value = 5 }] }
    lines.offer.say = "Pie is {pie.price}."
    hours = { open = ["mon-fri 9 AM to 5 PM", "sat 20:00-02:00"], holidays = { "12-24" = "09:00-12:00", "2027-03-15" = "closed" } }
"#;

fn at(local: &str) -> Store {
    let zone = jiff::tz::TimeZone::get("America/Chicago").unwrap();
    Store::from_toml(TIMED).unwrap().at(zone.to_timestamp(local.parse().unwrap()).unwrap()).unwrap()
}

#[test]
fn an_expired_fact_is_unknown_and_so_is_a_line_that_quotes_it() {
    let (before, after) = (at("2027-03-12T23:59"), at("2027-03-13T00:00"));
    assert_eq!(shown(&before, "offer").unwrap(), "Pie is $4.00.");
    assert_eq!(
        before.source(before.entry("pie.price").unwrap()).unwrap().name.as_deref(),
        Some("the baker")
    );
    assert_eq!(before.valid_until(), Some("2027-03-13T06:00Z".parse().unwrap()));
    assert_eq!((after.line("pie.price"), after.line("offer")), (None, None));
    assert_ne!(before.version(), after.version());
}

#[test]
fn a_weekly_window_may_run_past_midnight() {
    for (time, price) in [
        ("2027-03-12T21:59", "$5"),
        ("2027-03-12T22:00", "$3"),
        ("2027-03-13T00:59", "$3"),
        ("2027-03-13T01:00", "$5"),
    ] {
        assert!(shown(&at(time), "ale.price").unwrap().contains(price), "{time}");
    }
}

#[test]
fn open_now_knows_the_week_and_the_holidays() {
    for (time, expected) in [
        ("2027-03-11T08:00", "We're closed now. We open today at 9 AM."),
        ("2027-03-11T16:59", "We're open now, until 5 PM."),
        ("2027-03-11T17:00", "We're closed now. We open tomorrow at 9 AM."),
        ("2027-03-07T01:00", "We're open now, until 2 AM."),
        ("2027-03-14T12:00", "We're closed now. We open on Tuesday at 9 AM."),
        ("2027-12-24T10:00", "We're open now, until 12 PM."),
    ] {
        assert_eq!(shown(&at(time), "open_now").unwrap(), expected, "{time}");
    }
}

#[test]
fn a_window_that_may_lack_its_pm_is_refused() {
    let store = |window| Store::from_toml(&format!("hours.open = '{window}'"));
    for window in ["9:00-5:00", "mon 09:00-5:30", "1:00-5:00 PM"] {
        assert!(store(window).unwrap_err().to_string().contains("9 AM to 5 PM"), "{window}");
    }
    for window in ["7:00-22:00", "22:00-2:00", "11:00-02:00", "9:00-5:00 PM", "11 AM to 2 AM"] {
        assert!(store(window).is_ok(), "{window}");
    }
}

#[test]
fn json_that_would_lose_something_is_refused() {
    for (items, fix) in [
        (r#""a": {"name": "ale"}, "a": {"name": "pie"}"#, "s.json:2: keep one `a`"),
        (r#""a": {"name": "ale", "lot": "1", "lot": "2"}"#, "s.json:2: keep one `lot`"),
        (r#""a": {"name": "ale", "lot": 1.10}"#, "put it in quotes"),
        (r#""a": {"name": "ale", "hops": [" "]}"#, "an entry is empty"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let fields = r#""fields": {"lot": {"type": "code"}, "hops": {"type": "list"}}"#;
        let json = format!("{{{fields},\n\"items\": {{{items}}}}}");
        std::fs::write(folder.path().join("s.json"), json).unwrap();
        let problems = Store::load(folder.path()).unwrap_err().to_string();
        assert!(problems.contains(fix), "{problems}");
    }
}

#[test]
fn a_character_that_only_looks_right_is_named() {
    for (toml, cause) in
        [("currency\u{a0}= 'USD'", "no-break space"), ("currency = “USD”", "curly quotes")]
    {
        let error = Store::from_toml(toml).unwrap_err().to_string();
        assert!(error.contains("store.toml:1: ") && error.contains(cause), "{error}");
    }
}
