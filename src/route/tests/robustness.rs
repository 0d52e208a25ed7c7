//! Whatever is said, the cascade ends in a line.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::contract::{Choice, Query, Via};

const PIECES: &str = "how much|how many|what|what's|which|is|are|do you have|can I|the|a|of|in|with|and|or|no|not|sorry|um|if I|it|one|\
    second|last|both|yes|large|blue|25|$4.50|twenty|under|cheapest|most|any|vegan|price|milk|free|spade|rake|clay|pot|gloves|chai|\
    claypot|court|auto|why fi|hours|tools|sizes|,|?|...|—|é|日本|'|{name}|I'd";

fn utterance() -> impl Strategy<Value = String> {
    let pieces = select(PIECES.split('|').collect::<Vec<_>>());
    let gaps = select(vec![" ", " ", " ", " ", "", "-"]);
    prop::collection::vec((pieces, gaps), 0..10)
        .prop_map(|pieces| pieces.iter().flat_map(|&(piece, gap)| [piece, gap]).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_turn_has_a_line_and_real_chips(turns in prop::collection::vec(utterance(), 1..4)) {
        let mut context = Context::default();
        let choice = Choice::Answer(vec![KEYWORDS.store.line("spade.price").unwrap().id().clone()]);
        for words in turns {
            let found = KEYWORDS.find(&Query { words: words.clone(), ..Query::default() }, &context);
            prop_assert!(!KEYWORDS.resolve(choice.clone(), &words, &context, Via::Openai).lines.is_empty());
            let decision = KEYWORDS.select(&words, &context);
            prop_assert!(!decision.lines.is_empty());
            prop_assert!(decision.chips.iter().chain(&found).all(|id| KEYWORDS.store.line(id.as_str()).is_some()));
            context = decision.context;
        }
    }
}
