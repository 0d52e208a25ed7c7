//! Names as a recogniser gets them wrong.

use super::*;

#[test]
fn a_misheard_name_is_matched_by_sound() {
    each(
        &KEYWORDS,
        "
        how much is a court auto => cortado.price
        how much is the leaf rayk => leaf_rake.price
        is the bury tart vegan => berry_tart.vegan
        how much is the by pass pruner => pruner.price
        how much is a large claypot => pot.large.price
        how much are the secaturs => pruner.price
        what's the prize of the spade => spade.price
        do you have why fi => wifi",
    );
}

#[test]
fn a_doubtful_match_is_asked_about() {
    each(
        &KEYWORDS,
        "how much is the lemon tray => lemon_tree.price\n how much is a large platter => fallback\n how much is a speed => \"Do you mean the spade?\"",
    );
}

#[test]
fn another_product_is_not_a_mishearing() {
    each(
        &KEYWORDS,
        "
        how much is the cherry tart => fallback
        is the potato plant in stock => fallback
        how much is a rose => fallback
        how much is the melon tree => fallback",
    );
}

#[test]
fn a_word_of_two_products_asks_which() {
    converse(
        &KEYWORDS,
        "
        how much is the chai => \"Which one do you mean: chai latte or chai tea?\"
        the tea => chai_tea.price",
    );
}
