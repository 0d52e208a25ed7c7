//! The first step: safety lines and off-limits topics, which nothing later may override.

use regex::Regex;

use super::Turn;
use crate::route::english::TOPICS;
use crate::route::reading::Fit;
use crate::route::reply::Intent;
use crate::route::selector::{Scores, Target};
use crate::spoken::words;
use crate::store::{LineIx, Store};

/// A safety line needs only this score, and this share of the winner's: a needless warning costs
/// far less than a missed one.
const SAFETY_SCORE: f32 = 0.25;
const SAFETY_SHARE: f32 = 0.8;

/// The safety lines' patterns: the author's, and then the built-in ones.
pub struct SafetyRules(Vec<(Regex, LineIx)>);

impl SafetyRules {
    pub fn new(store: &Store) -> Self {
        let safety =
            store.lines().iter().enumerate().filter(|(_, standing)| standing.line.is_safety());
        let authored = safety.flat_map(|(line, standing)| {
            standing.rules.iter().map(move |rule| (rule.clone(), LineIx::new(line)))
        });
        let built_in = TOPICS
            .safety
            .iter()
            .filter_map(|topic| topic.line(store).map(|line| (topic.rule(), line)));
        let mut rules: Vec<_> = authored.chain(built_in).collect();
        // "I'm diabetic and I can't breathe" is an emergency before it is anything else.
        let emergency = TOPICS.safety[0].line(store);
        rules.sort_by_key(|&(_, line)| Some(line) != emergency);
        Self(rules)
    }
}

impl Turn<'_> {
    /// What takes the whole turn, if anything does.
    pub fn screen(&self) -> Option<Intent> {
        let target = self.screen_by_rules().or_else(|| self.screen_by_asks())?;
        Some(if let Target::Line(line) = target {
            Intent::Line(line)
        } else {
            Intent::Decline(Vec::new())
        })
    }

    fn screen_by_rules(&self) -> Option<Target> {
        // A pattern may expect an apostrophe or a hyphen, or none.
        let forms = [self.text.replace('’', "'"), words(self.text).join(" ")];
        let matches = |rule: &Regex| forms.iter().any(|form| rule.is_match(form));
        let safety = self
            .router
            .safety
            .0
            .iter()
            .find(|(rule, _)| matches(rule))
            .map(|&(_, line)| Target::Line(line));
        let exact = || {
            [self.reading.text, &self.masked()]
                .into_iter()
                .filter_map(|text| self.router.selector.exact(text))
                .find(|&target| self.is_screened(target))
        };
        safety.or_else(exact).or_else(|| {
            self.store.off_limits().rules.iter().any(matches).then_some(Target::OffLimits)
        })
    }

    fn screen_by_asks(&self) -> Option<Target> {
        let has_safety = self.store.lines().iter().any(|standing| standing.line.is_safety());
        if !has_safety && self.store.off_limits().asks.is_empty() || self.reading.words.is_empty() {
            return None;
        }
        let scores = self.score(&self.masked())?;
        let whole = self
            .safety_in(&scores)
            .or_else(|| scores.winner(1.0).filter(|&target| target == Target::OffLimits));
        // A cry for help beside a question is lost in the whole, so each remark is heard alone.
        let remarks =
            self.reading.remarks().into_iter().filter(|_| has_safety).take(super::MOST_QUESTIONS);
        let mut alone = remarks.filter_map(|remark| {
            self.score(self.reading.written(&remark))?.winner(super::lines::SURE)
        });
        whole
            .filter(|target| target.is_safety(self.store))
            .or_else(|| alone.find(|target| target.is_safety(self.store)))
            .or(whole)
    }

    fn safety_in(&self, scores: &Scores) -> Option<Target> {
        let best = scores.of(scores.targets().next()?);
        let safety = scores.targets().find(|target| target.is_safety(self.store))?;
        (scores.of(safety) >= SAFETY_SCORE.max(SAFETY_SHARE * best)).then_some(safety)
    }

    fn is_screened(&self, target: Target) -> bool {
        target == Target::OffLimits || target.is_safety(self.store)
    }

    /// The whole utterance, with its items masked.
    fn masked(&self) -> String {
        let named = self.reading.things.iter().filter(|thing| thing.fit == Fit::Named);
        self.reading.masked(
            &self.reading.whole(),
            &named.map(|thing| thing.span.clone()).collect::<Vec<_>>(),
        )
    }
}
