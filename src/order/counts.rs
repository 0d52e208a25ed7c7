//! What becomes of the rows that a phrase is about: they are changed, counted, shared out, copied or removed.

use super::basket::Row;
use super::edit::Editor;
use super::phrases::{Opener, Phrase, Sense, Verb};

impl Editor<'_> {
    pub(super) fn act_on(&mut self, rows: Vec<usize>, mut phrase: Phrase) {
        let is_counted = matches!(phrase.opener, Opener::Count(_));
        if self.is_ambiguous(&rows, &phrase) {
            if phrase.has_details() || phrase.verb == Verb::Remove || is_counted {
                self.basket.unplaced = Some(phrase);
                self.turn_to(Vec::new());
            }
            return;
        }
        let last = *rows.last().expect("a phrase is about some row");
        let rest = self.rest.unwrap_or(last);
        let is_part = phrase.has_details() || phrase.is_part && phrase.verb == Verb::Change;
        match (phrase.verb, phrase.opener) {
            // "Take off the oat milk" leaves the latte.
            (Verb::Remove, _) if phrase.details.iter().any(|(detail, _)| !detail.is_variant()) => {
                phrase.details.iter_mut().for_each(|(_, sense)| *sense = Sense::Without);
                rows.iter().for_each(|&at| self.describe(at, &phrase));
            }
            (Verb::Remove, _) => self.remove(&rows, &phrase),
            (_, Opener::Count(count)) if is_part => self.share(rest, count, &phrase),
            (_, Opener::Count(count)) => self.count(&rows, count, &phrase),
            (Verb::Add, Opener::A) if self.is_another(last, &phrase) => {
                self.share(rest, 1, &phrase)
            }
            (Verb::Add, Opener::A) if is_part && self.waiting_after(last).is_some() => {
                self.share(last, 1, &phrase)
            }
            (_, Opener::Place(_)) if self.basket.rows[last].quantity > Some(1) => {
                phrase.is_part = true;
                self.share(last, 1, &phrase);
            }
            (_, Opener::Another) if self.has_unshared() => self.share(rest, 1, &phrase),
            (_, Opener::Another) => self.copy(last, 1, &phrase),
            (Verb::Add, Opener::Other) if self.is_sharing && self.rest.is_none() => {
                self.basket.note(None)
            }
            _ => {
                rows.iter().for_each(|&at| self.describe(at, &phrase));
                self.current = Some(rows);
            }
        }
    }

    /// Whether a phrase about one thing fits several rows of earlier turns.
    fn is_ambiguous(&self, rows: &[usize], phrase: &Phrase) -> bool {
        let first = &self.basket.rows[rows[0]];
        let is_one_item = rows.iter().all(|&at| self.basket.rows[at].items() == first.items());
        let means_all = match phrase.opener {
            Opener::Both | Opener::All => true,
            Opener::The => phrase.verb == Verb::Remove && is_one_item,
            _ => false,
        };
        rows.len() > 1 && !means_all && !self.is_sharing && !first.is_recent
    }

    /// "A small latte and a large" is two lattes, and "a latte with oat milk and a double shot" is one.
    fn is_another(&self, at: usize, phrase: &Phrase) -> bool {
        let is_parallel = self.basket.rows[at].is_recent
            && !self.had_with
            && !phrase.has_with
            && !phrase.is_further;
        phrase.is_joined
            && phrase.has_details()
            && (self.has_unshared() || is_parallel || self.contradicts(at, phrase))
    }

    fn has_unshared(&self) -> bool {
        self.is_sharing && self.rest.is_some()
    }

    fn remove(&mut self, rows: &[usize], phrase: &Phrase) {
        let fits = |at: &usize| phrase.all_details().all(|(detail, _)| self.has(*at, detail));
        for at in rows.iter().copied().filter(fits).collect::<Vec<_>>() {
            let quantity = &mut self.basket.rows[at].quantity;
            *quantity = Some(match phrase.opener {
                Opener::Count(count) => quantity.unwrap_or(0).saturating_sub(count),
                Opener::A => quantity.unwrap_or(0).saturating_sub(1),
                _ => 0,
            });
        }
        self.turn_to(Vec::new());
    }

    /// A count with no details: "make it three", "two more", or the idle one of "one for me".
    fn count(&mut self, rows: &[usize], count: u32, phrase: &Phrase) {
        let row = &self.basket.rows[rows[0]];
        let is_aside = phrase.verb == Verb::Add
            && row.is_recent
            && row.quantity.is_some()
            && !(phrase.is_part && rows.len() > 1);
        if phrase.is_further || phrase.is_joined && !row.is_recent {
            self.copy(rows[0], count, phrase);
        } else if is_aside {
            self.basket.left_out |= Some(count) > row.quantity;
        } else {
            self.recount(rows, count, phrase);
        }
    }

    pub(super) fn recount(&mut self, rows: &[usize], count: u32, phrase: &Phrase) {
        for &at in rows {
            self.basket.rows[at].quantity = Some(count);
            self.describe(at, phrase);
        }
    }

    /// "One decaf": some of a row, or if that is all spoken for, more of the same item.
    fn share(&mut self, from: usize, count: u32, phrase: &Phrase) {
        let row = &self.basket.rows[from];
        let quantity = row.quantity.unwrap_or(count);
        let is_list = self.had_with && !phrase.has_with;
        let is_unshared =
            if row.is_recent { quantity == 1 && !is_list } else { Some(from) != self.asked };
        let is_beyond = if self.is_sharing {
            self.rest.is_none()
        } else {
            let differs = is_unshared || self.contradicts(from, phrase);
            phrase.is_joined && differs || count > quantity && row.is_recent
        };
        if phrase.verb == Verb::Add && !phrase.is_part && (phrase.is_further || is_beyond) {
            return self.copy(from, count, phrase);
        }
        let next = self.waiting_after(from);
        let taken = if next.is_some() { count.min(quantity) } else { count };
        let part = Row { quantity: Some(taken), ..row.clone() };
        let left = (count < quantity).then(|| {
            self.push(Row { quantity: Some(quantity - count), is_recent: true, ..part.clone() })
        });
        self.rest = left.or(next);
        self.group.extend(self.rest);
        self.basket.rows[from] = part;
        self.describe(from, phrase);
        (self.current, self.is_sharing) = (Some(vec![from]), true);
        if let Some(next) = next.filter(|_| taken < count) {
            self.share(next, count - taken, phrase);
        }
    }

    /// The next row that waits for the same answer, so that "two small, one large" is shared over it.
    fn waiting_after(&self, from: usize) -> Option<usize> {
        let rows = &self.basket.rows;
        let is_waiting = |row: &Row| !row.is_settled() && row.subjects == rows[from].subjects;
        let is_answering = self.asked.is_some_and(|asked| asked <= from) && !rows[from].is_recent;
        (from + 1..rows.len()).find(|&at| is_answering && is_waiting(&rows[at]))
    }

    /// More of a row's item: just like it, unless the phrase says how.
    fn copy(&mut self, of: usize, count: u32, phrase: &Phrase) {
        let mut row = Row { quantity: Some(count), ..self.basket.rows[of].clone() };
        if phrase.has_details() {
            row.options.clear();
        }
        let at = self.push(row);
        self.describe(at, phrase);
        self.turn_to(vec![at]);
    }

    pub(super) fn push(&mut self, row: Row) -> usize {
        self.basket.rows.push(row);
        self.basket.rows.len() - 1
    }
}
