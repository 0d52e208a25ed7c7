//! Several turns. Each conversation goes the same way with the selector and with keywords.

use super::*;

#[track_caller]
fn both(script: &str) {
    converse(&KEYWORDS, script);
    converse(&SELECTOR, script);
}

#[test]
fn a_follow_up_changes_one_thing_at_a_time() {
    both(
        "
        how much is the small clay pot => pot.small.price
        and the large one? => pot.large.price
        what about the planter => planter.large.price
        and the spade => spade.price
        how heavy is it => spade.weight
        say that again => repeat
        tell me about it => spade.description

        how much are the small red gloves => gloves.small_red.price
        and in blue? => gloves.small_blue.price
        and in medium? => fallback",
    );
}

#[test]
fn a_correction_may_come_a_turn_later() {
    both(
        "
        how much is the leaf rake => leaf_rake.price
        no, I meant the soil one => soil_rake.price
        sorry, the spade, and how heavy is it => spade.price spade.weight",
    );
}

#[test]
fn both_subjects_of_a_double_question_stay_in_focus() {
    both(
        "
        how much are the spade and the leaf rake => spade.price leaf_rake.price
        how heavy are they => spade.weight leaf_rake.weight",
    );
}

#[test]
fn it_never_reaches_past_a_change_of_subject() {
    both(
        "
        is the cortado vegan => cortado.vegan
        how much is a cherry tart => fallback
        how much is it => \"Which item do you mean?\"
        the oat bar => oat_bar.price
        how much is a tractor => fallback

        is the cortado vegan => cortado.vegan
        do you have soy milk => fallback

        how much is the spade => spade.price
        how much is it to hire a digger => fallback",
    );
}

#[test]
fn a_clarifying_question_takes_any_kind_of_answer() {
    for (answer, reply) in [
        ("the second one", "soil_rake.price"),
        ("the last one please", "soil_rake.price"),
        ("leaf", "leaf_rake.price"),
        ("both", "leaf_rake.price soil_rake.price"),
        ("how heavy is the first one", "leaf_rake.weight"),
        ("when do you open", "hours"),
    ] {
        both(&format!(
            "how much is a rake => \"Which one do you mean: leaf rake or soil rake?\"\n{answer} => {reply}"
        ));
    }
    both("
        how much are the gloves => \"Which one do you mean: small red, small blue, large red or large blue?\"
        the third one => gloves.large_red.price

        how much are the gloves => clarify
        small blue => gloves.small_blue.price

        how much is a lemon => clarify
        yes please => lemon_tree.price

        the spade => \"What would you like to know about the spade?\"
        the price => spade.price");
}

#[test]
fn what_there_is_can_be_listed_and_picked_from() {
    both("
        what kinds of rakes do you have => \"We have the leaf rake and soil rake.\"
        how much is the second one => soil_rake.price

        do you have fuchsias => \"We have the fuchsia.\"
        how much are they => fuchsia.price
        do you sell tractors => fallback

        what tools do you sell => \"We have 7, among them the spade, leaf rake, soil rake, clay pot and hose.\"
        which snacks contain peanuts => \"We have the oat bar.\"");
}

#[test]
fn searches_are_computed_and_own_up_to_unknown_values() {
    both("
        any vegan snacks for under five dollars? => \"We have the oat bar.\"
        what allergens are in it => oat_bar.allergens
        any snacks under $2.50 => \"We have nothing like that.\"
        which drinks are not vegan => \"We have the cortado and chai latte.\"
        which plants are under ten dollars => \"I know of the fuchsia. There may be others.\"

        what's the cheapest tool => \"That would be the small clay pot. The small clay pot is $4.00.\"
        and the spade? => spade.price
        what's your most expensive plant => \"Of those that I have figures for, that would be the lemon tree. The lemon tree is $45.00.\"");
}

#[test]
fn free_of_is_never_inferred() {
    both(
        "
        which snacks are peanut free => fallback

        do you have anything without wheat => fallback

        any snacks that don't contain peanuts => fallback",
    );
}
