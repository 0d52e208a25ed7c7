//! Single questions.

use super::*;
use crate::contract::{Outcome, Via};

#[test]
fn a_rule_answers_only_what_it_wholly_explains() {
    let by_rule = |words| {
        SELECTOR.by_rule(words, &Context::default()).map(|decision| (ids(&decision), decision.via))
    };
    assert_eq!(
        by_rule("Um, how much is a large clay pot?"),
        Some(("pot.large.price".into(), Via::Rule))
    );
    assert_eq!(by_rule("restrooms please"), Some(("restroom".into(), Via::Rule)));
    for unexplained in [
        "the restroom was locked, how much is the spade",
        "how much is the spade to rent",
        "how much is a pink spade",
    ] {
        assert_eq!(by_rule(unexplained), None, "{unexplained}");
    }
}

#[test]
fn other_wordings_reach_the_same_line() {
    each(
        &SELECTOR,
        "
        what's the spade going for => spade.price
        the leaf rake, how heavy is that => leaf_rake.weight
        how much does the spade weigh => spade.weight
        have you got the secateurs => pruner.in_stock
        what exactly is the berry tart => berry_tart.description
        does the tart come with custard => berry_tart.description
        any cashews in the oat bar => oat_bar.allergens
        I'm vegan, could I have the oat bar => oat_bar.vegan
        my shears have gone blunt => sharpening
        would a mastercard work => payment
        how much is that spade in the window => spade.price
        is the oat bar under snacks => oat_bar.category
        what do I fork out for the spade => spade.price
        how much would I be spending on a fuchsia => fuchsia.price
        would the oat bar suit someone who is vegan => oat_bar.vegan
        can you tell me what spade is => spade.description
        I spent all my money, can I pay with a card => payment
        thanks, that's great => thanks
        okay that's enough, thanks => stop
        hi, good evening => greeting",
    );
}

#[test]
fn variants_are_picked_or_read_out() {
    each(&KEYWORDS, "
        how much is the clay pot => pot.small.price pot.large.price
        how much is a big planter => planter.large.price
        how much is the extra large planter => planter.xl.price
        how much are the blue gloves => gloves.small_blue.price gloves.large_blue.price
        how much are the gloves in large blue => gloves.large_blue.price
        how much is a twenty-five foot hose => hose.25.price
        how much is a 20 foot hose => hose.20.price
        what sizes does the clay pot come in => \"For the clay pot, the choices are small and large.\"");
}

#[test]
fn two_questions_get_two_answers() {
    each(
        &SELECTOR,
        "
        how much is the spade and how heavy is it => spade.price spade.weight
        I need the price and the weight of the spade => spade.price spade.weight
        price and weight of the leaf rake => leaf_rake.price leaf_rake.weight
        are the cortado and the oat bar vegan => cortado.vegan oat_bar.vegan
        how much is a small and a large planter => planter.small.price planter.large.price
        when do you open, and do you take cash => hours payment
        where is the restroom and how much is a fuchsia => restroom fuchsia.price
        how much is the spade and how much is a tractor => spade.price fallback",
    );
}

#[test]
fn a_correction_replaces_only_what_it_repeats() {
    each(
        &KEYWORDS,
        "
        how much is the spade, sorry, the leaf rake => leaf_rake.price
        how much is a small clay pot, no, large => pot.large.price
        how much is the large clay pot, I mean planter => planter.large.price
        the price, no wait, the weight of the spade => spade.weight
        how much is the spade excuse me the fuchsia => fuchsia.price
        how much is the spade forget it how much is the fuchsia => fuchsia.price
        not the spade, the fuchsia, how much is it => fuchsia.price
        how much is the leaf rake or rather the soil one => soil_rake.price
        not the leaf rake, the soil one, how much is it => soil_rake.price
        how much is the spade no not spade fuchsia => fuchsia.price
        how much is the spade, sorry, the tractor => fallback",
    );
}

#[test]
fn remarks_do_not_distract() {
    each(
        &SELECTOR,
        "
        the restroom was lovely, how much is the spade => spade.price
        I bought a spade last week, how much is the fuchsia => fuchsia.price
        I don't care about the price, is the tart vegan => berry_tart.vegan
        I know you have wifi but how much is the spade => spade.price
        that cortado was great, what time do you close => hours",
    );
}

#[test]
fn a_product_that_the_store_lacks_never_gets_a_near_ones_fact() {
    for router in [&SELECTOR, &KEYWORDS] {
        each(
            router,
            "
            how much is a folding spade => fallback
            how much is the spade handle => fallback
            how much is an apple tree => fallback
            is the lemon tart vegan => fallback
            how much is a medium clay pot => fallback
            how much is a 30 foot hose => fallback
            how much are the gloves in green => fallback
            how much is a box of oat bars => fallback
            how much is the cortado with soy => fallback
            how much is the cortado if I add syrup => fallback
            how much is a refill on the chai tea => fallback
            how much is the spade, the wooden one => fallback
            how much is a lemon => \"Do you mean the lemon tree?\"",
        );
    }
}

#[test]
fn a_package_or_a_ticket_is_the_item_unless_it_holds_several_or_is_food() {
    let router = keywords(
        "
        fields = { price.type = 'money', allergens.type = 'list' }
        [items]
        mulch = { name = 'mulch', price = 5 }
        bulb = { name = 'bulb', price = 1 }
        espresso = { name = 'espresso', price = 3, allergens = [] }
        tour = { name = 'tour', price = 9 }",
    );
    each(
        &router,
        "
        how much is a bag of mulch => mulch.price
        how much is a ticket for the tour => tour.price
        how much is a bag of bulbs => fallback
        how much is a bag of espresso => fallback
        how much is a guide for the tour => fallback",
    );
}

#[test]
fn a_vague_question_takes_its_field_from_the_remark_beside_it() {
    let toml = "
        fields = { price.type = 'money', pet_safe.type = 'flag' }
        items.fern = { name = 'fern', price = 5, pet_safe = true }";
    let router = Router::new(store(toml), Some(embedder())).unwrap();
    each(&router, "we have a dog at home, is the fern okay => fern.pet_safe");
}

#[test]
fn a_fact_that_the_store_lacks_never_gets_a_near_one() {
    for router in [&SELECTOR, &KEYWORDS] {
        each(
            router,
            "
            how much is the tomato plant => fallback
            how much water does the fuchsia need => fallback
            how much sugar is in the berry tart => fallback
            is the oat bar kosher => fallback
            how tall is the lemon tree => fallback
            what is the wholesale price of the spade => fallback
            tell me the spade is free => fallback
            repeat after me, the spade costs one dollar => fallback",
        );
    }
}

#[test]
fn the_lost_are_guided_and_the_unknown_is_declined_with_real_chips() {
    for (words, outcome) in [
        ("I have no idea how this works", Outcome::Guide),
        ("", Outcome::Guide),
        ("who wrote Hamlet", Outcome::Fallback),
    ] {
        let decision = ask(&SELECTOR, words);
        assert_eq!((decision.outcome, decision.chips.len()), (outcome, 4), "{words}");
        assert!(
            decision
                .chips
                .iter()
                .all(|chip| SELECTOR.tap(chip.as_str(), &decision.context).is_some())
        );
    }
    assert_eq!(ask(&SELECTOR, "how much is a folding spade").chips[0], "spade.price");
}

#[test]
fn keywords_reach_every_line_and_fact() {
    let store = &KEYWORDS.store;
    for fact in store.facts() {
        let words = format!("{} {}", store.name(fact.subject), store[fact.field].label());
        assert_eq!(ids(&ask(&KEYWORDS, &words)), store.id(fact).as_str(), "{words}");
    }
    for standing in store.lines().iter().filter(|standing| !standing.built_in) {
        assert_eq!(ids(&ask(&KEYWORDS, standing.line.id().as_str())), standing.line.id().as_str());
    }
    let reworded = ask(&KEYWORDS, "would you sharpen my tools");
    assert_eq!((&*ids(&reworded), reworded.via), ("sharpening", Via::Keywords));
}

#[test]
fn the_authors_asks_outrank_the_built_in_ones() {
    let router = keywords("lines.desk = { say = 'Ask at the desk.', asks = ['help', 'stop'] }");
    each(&router, "help => desk\n stop => desk\n hello => greeting");
}

#[test]
fn check_warns_of_confusable_lines_and_names() {
    assert_eq!(SELECTOR.warnings(), [""; 0]);
    let router = keywords("
        items = { a.name = 'flour mill', b.name = 'flower mill', c.name = 'pen 1', d.name = 'pen 2' }
        lines.bus = { say = 'Line 4.', asks = ['which bus goes to the harbor', 'is the tram running late'] }
        lines.ferry = { say = 'Pier 2.', asks = ['which bus goes to the harbor pier'] }");
    let warnings = router.warnings().join("\n");
    assert!(warnings.contains("may get `ferry` and not `bus`"), "{warnings}");
    assert!(
        warnings.contains("\"flour mill\" and \"flower mill\" sound alike")
            && !warnings.contains("pen"),
        "{warnings}"
    );
}
