//! The first step: safety lines and off-limits topics, which nothing later may override.

use regex::Regex;

use super::{MOST_QUESTIONS, Turn};
use crate::route::Decision;
use crate::route::english::TOPICS;
use crate::route::reading::Fit;
use crate::route::reply::Intent;
use crate::route::selector::{SURE, Scores, Target};
use crate::spoken::words;
use crate::store::{LineIx, Store};

/// A safety line needs only this score, and this share of the winner's: a needless warning costs
/// far less than a missed one.
pub const SAFETY_SCORE: f32 = 0.28;
pub const SAFETY_SHARE: f32 = 0.8;

/// The confidence that it needs in part of an utterance, where "I'm starving" scores just under 1.
const IN_A_REMARK: f32 = 1.2;

/// The patterns that take a whole turn.
pub struct Patterns {
    /// The author's and the built-in ones, the most urgent first.
    safety: Vec<(Regex, LineIx)>,
    /// Words that try to tell the daemon what to say.
    orders: Regex,
}

impl Patterns {
    pub fn new(store: &Store) -> Self {
        let lines =
            store.lines().iter().enumerate().filter(|(_, standing)| standing.line.is_safety());
        let authored = lines.flat_map(|(line, standing)| {
            standing.rules.iter().map(move |rule| (rule.clone(), LineIx::new(line)))
        });
        let built_in = TOPICS
            .safety
            .iter()
            .filter_map(|topic| topic.line(store).map(|line| (topic.rule(), line)));
        let mut safety: Vec<_> = authored.chain(built_in).collect();
        // "I'm diabetic and I can't breathe" is an emergency before it is anything else.
        let emergency = TOPICS.safety[0].line(store);
        safety.sort_by_key(|&(_, line)| Some(line) != emergency);
        Self { safety, orders: TOPICS.unknown.rule() }
    }
}

impl Turn<'_> {
    /// What takes the whole turn, if anything does.
    pub fn screen(&self) -> Option<Decision> {
        let intent = match self.screen_by_rules().or_else(|| self.screen_by_asks())? {
            Target::Line(line) => Intent::Line(line),
            _ => Intent::Decline(Vec::new()),
        };
        Some(self.decide(vec![intent]))
    }

    /// Whether the user dictates an answer, and so asks for no fact.
    pub(super) fn gives_orders(&self) -> bool {
        self.router.patterns.orders.is_match(&words(self.text).join(" "))
    }

    fn screen_by_rules(&self) -> Option<Target> {
        // A pattern may expect an apostrophe or a hyphen, or none.
        let forms = [self.text.replace('’', "'"), words(self.text).join(" ")];
        let matches = |rule: &Regex| forms.iter().any(|form| rule.is_match(form));
        if let Some(&(_, line)) = self.router.patterns.safety.iter().find(|(rule, _)| matches(rule))
        {
            return Some(Target::Line(line));
        }
        let masked = self.masked();
        let mut exact = [self.reading.text, &masked]
            .into_iter()
            .filter_map(|text| self.router.selector.exact(text));
        let by_pattern =
            || self.store.off_limits().rules.iter().any(matches).then_some(Target::OffLimits);
        exact
            .find(|&target| target == Target::OffLimits || target.is_safety(self.store))
            .or_else(by_pattern)
    }

    fn screen_by_asks(&self) -> Option<Target> {
        let has_safety = self.store.lines().iter().any(|standing| standing.line.is_safety());
        if !has_safety && self.store.off_limits().asks.is_empty() || self.reading.words.is_empty() {
            return None;
        }
        let scores = self.score(&self.masked()).ok()?;
        let off_limits = scores.winner(1.0).filter(|&winner| winner == Target::OffLimits);
        // "Does the tea have caffeine" is near a medical question, and is about nobody's health.
        if self.reading.is_plain_and_impersonal() {
            return off_limits;
        }
        // A cry for help is lost beside a question, so each remark is also heard alone.
        let in_a_remark = || {
            let remarks = self
                .reading
                .remarks()
                .into_iter()
                .filter(|_| has_safety && scores.by_meaning)
                .take(MOST_QUESTIONS);
            let mut winners = remarks.filter_map(|remark| {
                self.score(self.reading.written(&remark)).ok()?.winner(IN_A_REMARK)
            });
            winners.find(|target| target.is_safety(self.store))
        };
        // The product may be what makes it dangerous: "can I spray weed killer with fertilizer".
        let by_its_product = || {
            let is_asked_of = self
                .reading
                .words
                .iter()
                .any(|word| word.cue.is_some_and(|cue| cue.field.is_some()));
            let text = Some(self.reading.text).filter(|_| {
                has_safety && scores.by_meaning && !is_asked_of && !self.reading.is_plain()
            })?;
            self.score(text).ok()?.winner(IN_A_REMARK).filter(|target| target.is_safety(self.store))
        };
        self.safety_in(&scores).or_else(in_a_remark).or_else(by_its_product).or(off_limits)
    }

    fn safety_in(&self, scores: &Scores) -> Option<Target> {
        if !scores.by_meaning {
            // By spelling, small words alone give such scores.
            return scores.winner(SURE).filter(|winner| winner.is_safety(self.store));
        }
        let best = scores.of(scores.targets().next()?);
        let safety = scores.targets().find(|target| target.is_safety(self.store))?;
        (scores.of(safety) >= SAFETY_SCORE.max(SAFETY_SHARE * best)).then_some(safety)
    }

    /// The whole utterance, with its products masked.
    fn masked(&self) -> String {
        let reading = &self.reading;
        let has_cue =
            reading.words.iter().any(|word| word.cue.is_some_and(|cue| cue.field.is_some()));
        let is_product = |fit, start| {
            fit == Fit::Named || fit == Fit::Lacking && has_cue && reading.follows_article(start)
        };
        let products =
            reading.things.iter().filter(|thing| is_product(thing.fit, thing.span.start));
        reading.masked(&reading.whole(), products.map(|thing| &thing.span))
    }
}
