use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::route::Context;

const STORE: &str = r#"
    fields = { price.type = "money", in_stock.type = "flag", vegan.type = "flag" }
    items.burrito = { name = "burrito", variants = { small.price = 6, large.price = 8 } }
    items.taco = { name = "taco", price = "2.50" }
    items.fries = { name = "fries", price = 3, vegan = true }
    items.lime_soda = { name = "lime soda", price = 2 }
    items.grape_soda = { name = "grape soda", price = 2 }
    items.flan = { name = "flan", price = 4, in_stock = false }
    items.patio = { name = "patio" }
    options.salsa = { values = ["red salsa", "green salsa"], items = ["burrito", "taco"] }
    options.meat = { values = ["double meat"], extra = { "double meat" = "1.25" }, items = ["burrito"] }
    options.guacamole = { values = ["guacamole"], aliases = { guacamole = ["guac"] } }
    options.reason.values = ["spilled", "stale"]
    actions.order = { options = ["salsa", "meat", "guacamole"], total = "price" }
    actions.refund = { asks = ["I want a refund for my {name}"], required = ["reason"] }
"#;

static PARTS: LazyLock<(Arc<Store>, Router, Vocabulary)> = LazyLock::new(|| {
    let store = Arc::new(Store::from_toml(STORE).unwrap());
    (store.clone(), Router::new(store.clone(), None).unwrap(), Vocabulary::new(&store))
});

/// What the last of some turns leads to, without the lines that every read-back has.
fn after(turns: &str) -> String {
    let (store, router, vocabulary) = &*PARTS;
    let counter = Counter { store, router, vocabulary };
    let (mut basket, mut told) = (None::<Basket>, String::new());
    for turn in turns.split(" / ") {
        let stage = basket.as_ref().map_or(Stage::Idle, Stage::Ordering);
        told = match counter.read(turn, stage, &Context::default()).map(|said| said.act) {
            Some(Act::Edit(edit)) => {
                let edited = counter.apply(basket.take(), edit);
                let lines = match basket.insert(edited).review(store) {
                    Review::Empty(lines) => lines,
                    Review::Ask(lines) => lines[1..].to_vec(),
                    Review::Ready(read_back) => read_back.lines().to_vec(),
                };
                let shown = lines
                    .iter()
                    .map(|line| if line.shown().starts_with("Sorry") { "!" } else { line.shown() });
                shown
                    .filter(|line| {
                        !line.starts_with("Here is your order") && !line.starts_with("That comes")
                    })
                    .collect::<Vec<_>>()
                    .join(" ")
            }
            other => format!("{other:?}"),
        };
    }
    told
}

/// Each row is `turn / turn => what it leads to`.
#[track_caller]
fn check(rows: &str) {
    let rows = crate::spoken::rows(rows).map(|row| row.split_once(" => ").unwrap());
    let misses = rows.filter(|(turns, expected)| after(turns) != *expected);
    let misses: Vec<_> = misses.map(|(turns, _)| format!("{turns} => {}", after(turns))).collect();
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn items_counts_and_options_are_read_however_they_are_arranged() {
    check("
        may I have a taco and some fries => 1 taco. 1 fries.
        half a dozen tacos please => 6 tacos.
        I'll take 2 large burritos with green and double meat => 2 large burritos: green salsa and double meat.
        three tacos, one red and the rest with guac => 1 taco: red salsa. 2 tacos: guacamole.
        two tacos, one with guacamole and one not => 1 taco: guacamole. 1 taco.
        a small burrito and a large => 1 small burrito. 1 large burrito.
        two small and one large burrito please => 2 small burritos. 1 large burrito.
        a taco and a small burrito, both with red salsa => 1 taco: red salsa. 1 small burrito: red salsa.
        I want two things. Both tacos, one should be red and the other isn't => 1 taco: red salsa. 1 taco.
        Getter lime soda => 1 lime soda.
        a taco, sorry, I mean a lime soda => 1 lime soda.
        a large bureeto with gwacamole please => 1 large burrito: guacamole.
    ");
}

#[test]
fn what_is_open_is_asked_for() {
    check("
        a burrito please => For the burrito, would you like small or large?
        two burritos / one small one big => 1 small burrito. 1 large burrito.
        can I get a soda => Which one do you mean: lime soda or grape soda?
        can I get a soda / the second one => 1 grape soda.
        can I get a soda / lime => 1 lime soda.
        a taco with mango salsa please => For the taco, would you like red salsa or green salsa?
        I'd like tacos => How many tacos would you like?
        ninety tacos please => I can take at most 20. How many tacos would you like?
        ninety tacos please / nine => 9 tacos.
        a taco and a small burrito / with green salsa => Which item is that for?
        a taco and a small burrito / with green salsa / the taco => 1 taco: green salsa. 1 small burrito.
    ");
}

#[test]
fn one_answer_settles_each_row_that_its_question_fits() {
    check("
        two burritos, one with guac / large => 1 large burrito: guacamole. 1 large burrito.
        two burritos, one with guac / the second one => 1 large burrito: guacamole. 1 large burrito.
        two burritos, one with guac / one small one large => 1 small burrito: guacamole. 1 large burrito.
        two burritos, one with guac / a small and a large => 1 small burrito: guacamole. 1 large burrito.
        two burritos, one with guac / a large => 1 large burrito: guacamole. 1 large burrito.
        three burritos, one red, one green / two small one large => 1 small burrito: red salsa. 1 small burrito: green salsa. 1 large burrito.
        two burritos, one with guac / one large / small => 1 large burrito: guacamole. 1 small burrito.
        a burrito with guac and a small burrito / large => 1 large burrito: guacamole. 1 small burrito.
        two sodas please, one with guac / lime => 1 lime soda: guacamole. 1 lime soda.
        two tacos with salsa, one with guac / red => 1 taco: red salsa and guacamole. 1 taco: red salsa.
    ");
}

#[test]
fn an_order_can_be_changed() {
    check(
        "
        a small burrito and fries / yes, but make it large => 1 large burrito. 1 fries.
        a taco / and a taco => 2 tacos.
        a taco / and fries, thanks, bye => 1 taco. 1 fries.
        two tacos / make it three / remove one => 2 tacos.
        a taco and fries / take the taco off => 1 fries.
        a taco with red salsa / change the red to green => 1 taco: green salsa.
        a taco with red salsa / no salsa => 1 taco.
        a taco and fries / swap the taco for a lime soda => 1 lime soda. 1 fries.
        two tacos / change one of them to a small burrito => 1 small burrito. 1 taco.
        a taco / start over, I want fries => 1 fries.
    ",
    );
}

#[test]
fn nothing_is_left_out_in_silence() {
    check(
        "
        a taco and a flan => ! The flan is out of stock. 1 taco.
        a taco with double meat => ! I can't do double meat for the taco. 1 taco.
        a large taco please => ! The taco only comes one way. 1 taco.
        I want a taco with onions => ! Part of what you asked for with the taco is left out. 1 taco.
        a taco without salsa => ! Part of what you asked for with the taco is left out. 1 taco.
        I want fries and a fish taco with red salsa => ! 1 fries.
        I want a taco and a milkshake => ! 1 taco.
    ",
    );
}

#[test]
fn questions_remarks_and_other_products_are_not_orders() {
    check(
        "
        can I get the price of a taco => None
        where can I get a taco => None
        is a taco with red salsa vegan => None
        I dropped my taco => None
        I had a taco with red salsa => None
        I don't want a taco => None
        can I get a fish taco => None
        can I get the taco calories => None
        I'd like a box of tacos => None
        I'd like the patio => None
        a taco or fries => None
    ",
    );
}

#[test]
fn an_options_values_are_named_only_for_a_question_about_them() {
    let (store, router, vocabulary) = &*PARTS;
    let choices = |text| Counter { store, router, vocabulary }.choices(text);
    assert_eq!(
        choices("what salsas do you have").unwrap().shown(),
        "You can ask for red salsa or green salsa."
    );
    assert_eq!(choices("do you have a recipe for salsa"), None);
}

#[test]
fn only_a_bare_yes_is_a_yes() {
    check(
        "
        a taco / Yes please, that's all. => Some(Yes { firm: true })
        a taco / okay => Some(Yes { firm: false })
        a taco / no thanks => Some(No)
        a taco / never mind => Some(Cancel)
    ",
    );
    for words in [
        "yes but",
        "yes, um",
        "yes, wait",
        "yes I think",
        "not correct",
        "yes no",
        "yes, is it vegan",
        "yes blorp",
        "is that correct",
    ] {
        assert!(!after(&format!("a taco / {words}")).contains("Yes"), "{words}");
    }
}

#[test]
fn another_action_is_found_by_its_own_words() {
    check("
        can I get a refund on this taco => For the taco, would you like spilled or stale?
        I need a refund / the fries / they were stale => Here is your request: refund. 1 fries: stale.
    ");
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_jumble_of_words_panics(
        words in prop::collection::vec(prop::sample::select(
            "a the one two 99999999999 0 other both another it second last of for to and , . / / make remove no not with \
             instead more want taco tacos burrito soda flan patio red salsa large guac zorp é".split(' ').collect::<Vec<_>>()
        ), 1..30),
    ) {
        after(&format!("two burritos and a taco / {}", words.join(" ")));
    }
}
