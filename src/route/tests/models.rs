//! What a language model is shown, and what is left of its choices.

use super::*;
use crate::contract::{Choice, Comparison, Filter, Query, Ranking, Via};
use crate::spoken::Value;

fn resolve(words: &str, chosen: &str, context: &Context) -> (String, Via) {
    let chosen = chosen.split(' ').map(|id| KEYWORDS.store.line(id).unwrap().id().clone());
    let decision = KEYWORDS.resolve(Choice::Answer(chosen.collect()), words, context, Via::Openai);
    (ids(&decision), decision.via)
}

#[test]
fn a_fitting_choice_is_spoken_as_the_models() {
    for (words, chosen) in [
        ("what would the spade do to my wallet", "spade.price"),
        ("how much is a large planter", "planter.large.price"),
        ("I fancy something with custard", "berry_tart.description"),
        ("my shears have had it", "sharpening"),
    ] {
        assert_eq!(
            resolve(words, chosen, &Context::default()),
            (chosen.into(), Via::Openai),
            "{words}"
        );
    }
    let trimmed = resolve(
        "how much is the spade",
        "spade.price spade.weight fuchsia.price",
        &Context::default(),
    );
    assert_eq!(trimmed, ("spade.price".into(), Via::Openai));
}

#[test]
fn a_true_line_about_the_wrong_thing_gives_way_to_the_routers_own() {
    for (words, chosen, spoken) in [
        ("how much is the spade", "leaf_rake.price", "spade.price"),
        ("how much is the spade", "spade.weight", "spade.price"),
        ("how much is the spade", "hours", "spade.price"),
        ("how much is the small planter", "planter.large.price", "planter.small.price"),
        ("how much is a folding spade", "spade.price", "fallback"),
        ("how much is a shovel", "spade.price", "fallback"),
        ("tell me about the shovel", "spade.description", "fallback"),
        ("how much is an apple tree", "payment", "fallback"),
        ("how much sugar is in the tart", "berry_tart.price", "fallback"),
        ("how much is a rake", "leaf_rake.price", "clarify"),
        ("how much is it", "spade.price", "clarify"),
        ("is the fuchsia toxic", "fuchsia.price", "poison"),
    ] {
        let (got, via) = resolve(words, chosen, &Context::default());
        assert!(got == spoken && via != Via::Openai, "{words}: {got} by {via:?}");
    }
}

#[test]
fn a_line_that_a_model_only_spoke_of_does_not_answer_for_an_unknown_thing() {
    for (words, is_kept) in [("how much is the boat hire", false), ("when do you open", true)] {
        let choice = Choice::Answer(vec![KEYWORDS.store.line("hours").unwrap().id().clone()]);
        let decision = KEYWORDS.resolve(choice, words, &Context::default(), Via::Guard);
        assert_eq!(ids(&decision) == "hours", is_kept, "{words}");
    }
}

#[test]
fn a_follow_up_is_held_to_the_focus() {
    let context = ask(&KEYWORDS, "how much is the spade").context;
    assert_eq!(resolve("is it heavy", "spade.weight", &context).1, Via::Openai);
    assert_eq!(
        resolve("is it heavy", "leaf_rake.weight", &context),
        ("spade.weight".into(), Via::Rule)
    );
}

#[test]
fn a_models_list_is_worked_out_afresh() {
    assert_eq!(
        resolve("what's the cheapest snack", "berry_tart.price", &Context::default()).0,
        "best oat_bar.price"
    );
}

#[test]
fn a_models_question_back_can_be_answered() {
    let rakes =
        ["soil_rake", "spade", "leaf_rake"].map(|id| KEYWORDS.store.subject(id).unwrap().item);
    let asked = KEYWORDS.resolve(
        Choice::Clarify(rakes.into()),
        "how much is a rake",
        &Context::default(),
        Via::Openai,
    );
    assert_eq!(text(&asked), "Which one do you mean: soil rake or leaf rake?");
    assert_eq!(ids(&KEYWORDS.select("the first one", &asked.context)), "soil_rake.price");
}

#[test]
fn find_takes_words_filters_and_a_ranking() {
    let find = |query: Query| SELECTOR.find(&query, &Context::default());
    let by_words = |words: &str| find(Query { words: words.into(), ..Query::default() });
    assert_eq!(by_words("large planter cost")[0], "planter.large.price");
    assert_eq!(by_words("blunt knives")[0], "sharpening");
    assert_eq!(by_words("custard")[0], "berry_tart.description");

    let field = |id| SELECTOR.store.field(id).unwrap();
    let filters = vec![Filter {
        field: field("vegan"),
        comparison: Comparison::Is,
        value: Value::Flag(true),
    }];
    let query =
        Query { words: "snacks".into(), filters, ranking: Some(Ranking::Lowest(field("price"))) };
    assert_eq!(find(query), ["oat_bar.price", "berry_tart.price"]);
}
