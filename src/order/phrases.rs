//! Groups marks into phrases, each about one thing: "two large lattes", "one of them decaf", "not the scone".

use super::grammar::Role;
use super::marks::{Detail, Kind, Mark, Named};
use crate::route::Fit;
use crate::route::english::Gap;

/// What is to be done with the thing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Verb {
    #[default]
    Add,
    /// "Make the latte ...": it points at a row.
    Change,
    /// "... a mocha": it takes the place of what was pointed at, or last said.
    Replace,
    Remove,
}

/// The word that opens a phrase.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Opener {
    #[default]
    None,
    A,
    Count(u32),
    The,
    It,
    Both,
    All,
    Other,
    Another,
    /// "The second", from 0.
    Place(usize),
    Last,
}

/// Whether a detail is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sense {
    #[default]
    With,
    /// "Not decaf", which is already true of most things.
    Not,
    /// "No milk", which asks for a change even if no milk was chosen.
    Without,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Phrase {
    pub verb: Verb,
    pub opener: Opener,
    pub item: Option<Named>,
    /// The details before the noun, which may pick a row out: "the *decaf* one".
    pub describing: Vec<(Detail, Sense)>,
    pub details: Vec<(Detail, Sense)>,
    /// It is the object of "I'd like" or the like.
    pub is_requested: bool,
    /// It follows "and".
    pub is_joined: bool,
    /// It comes with "also" or "more".
    pub is_further: bool,
    /// Its count is of something already ordered: "one of them".
    pub is_part: bool,
    /// It follows "for" or "on", so it says where something else goes.
    pub is_place: bool,
    /// It follows "my".
    pub is_owned: bool,
    /// Its details follow "with".
    pub has_with: bool,
    /// It is about something that the store has no name for.
    pub is_foreign: bool,
    /// Its noun has been said, be it only "one".
    has_noun: bool,
    /// Details that came before its opener, and join the others when it ends.
    placed: Vec<(Detail, Sense)>,
}

impl Phrase {
    pub fn all_details(&self) -> impl Iterator<Item = &(Detail, Sense)> {
        self.describing.iter().chain(&self.details)
    }

    pub fn has_details(&self) -> bool {
        self.all_details().next().is_some()
    }

    /// Whether it names something that the store lacks, or has no name for.
    pub fn is_lacking(&self) -> bool {
        self.is_foreign || self.item.as_ref().is_some_and(|named| named.fit == Fit::Lacking)
    }

    /// Whether it could answer a question without singling out some of what was asked about.
    pub fn is_plain_answer(&self) -> bool {
        match self.opener {
            Opener::None | Opener::A | Opener::It => true,
            Opener::The => self.all_details().count() <= 1,
            Opener::Place(_) | Opener::Last => !self.has_details(),
            _ => false,
        }
    }

    fn end_noun(&mut self) {
        self.has_noun = true;
        self.describing.append(&mut self.details);
    }
}

/// The common words since the last one that meant something by itself.
#[derive(Default)]
struct Lead {
    verb: Option<Verb>,
    sense: Sense,
    roles: Vec<Role>,
    gap: Option<Gap>,
}

impl Lead {
    fn has(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    fn ends_with(&self, role: Role) -> bool {
        self.roles.last() == Some(&role)
    }

    fn adds_detail(&self) -> bool {
        self.ends_with(Role::With) || self.ends_with(Role::Without)
    }

    fn is_break(&self) -> bool {
        self.has(Role::And) || self.has(Role::Request) || self.gap == Some(Gap::Stop)
    }
}

#[derive(Default)]
struct Grouping {
    done: Vec<Phrase>,
    phrase: Phrase,
    lead: Lead,
    /// Where the details start that nothing yet ties to this phrase's item.
    loose: usize,
    /// Whether they follow "and" or a pause.
    follows_break: bool,
    /// The count of "two drinks", for a later "both lattes".
    announced: Option<u32>,
}

pub fn phrases(marks: &[Mark]) -> Vec<Phrase> {
    let mut grouping = Grouping::default();
    for (at, mark) in marks.iter().enumerate() {
        grouping.take(mark, marks.get(at + 1));
    }
    grouping.end_clause();
    grouping.done.push(grouping.phrase);
    grouping.done.iter_mut().for_each(|phrase| phrase.details.append(&mut phrase.placed));
    grouping.done.retain(|phrase| {
        phrase.opener != Opener::None || phrase.item.is_some() || phrase.has_details()
    });
    grouping.done
}

impl Grouping {
    fn take(&mut self, mark: &Mark, next: Option<&Mark>) {
        if mark.gap != Gap::None {
            self.end_clause();
            self.lead.gap = self.lead.gap.max(Some(mark.gap));
        }
        let is_in_detail = (self.lead.adds_detail() || self.lead.ends_with(Role::Not))
            && next.is_some_and(|next| match next.kind {
                Kind::Common(role) => role.is_wish(),
                _ => matches!(next.kind, Kind::Detail(_) | Kind::Unknown),
            });
        match &mark.kind {
            // The "a" of "with a double shot".
            Kind::Common(Role::A | Role::The) | Kind::Count(1) if is_in_detail => return,
            Kind::Count(_) if is_in_detail => self.detail(Detail::Wish),
            Kind::Item(named) => self.item(named),
            Kind::Detail(detail) => self.detail(detail.clone()),
            Kind::Count(count) => self.opener(Opener::Count(*count), next),
            Kind::Cue | Kind::Unknown => self.unknown(),
            Kind::Common(Role::Plain) => self.detail(Detail::Plain),
            Kind::Common(role) if role.is_wish() => self.detail(Detail::Wish),
            Kind::Common(role) => match opener(*role) {
                Some(opener) => {
                    self.opener(opener, next);
                    self.phrase.is_owned |= *role == Role::My;
                }
                None => return self.common(*role),
            },
        }
        self.lead = Lead::default();
    }

    fn common(&mut self, role: Role) {
        let (lead, phrase) = (&mut self.lead, &mut self.phrase);
        match role {
            Role::Nice
            | Role::Filler
            | Role::Polite
            | Role::Hesitation
            | Role::Please
            | Role::Auxiliary => return,
            Role::Thing if phrase.item.is_none() && !phrase.has_details() => {
                if let Opener::Count(count) = std::mem::take(&mut phrase.opener) {
                    self.announced = Some(count);
                }
            }
            Role::Also if lead.gap.is_none() && lead.roles.is_empty() => phrase.is_further = true,
            Role::Instead if !phrase.is_joined => phrase.verb = Verb::Replace,
            Role::Off => phrase.verb = Verb::Remove,
            Role::Change => lead.verb = Some(Verb::Change),
            Role::No | Role::Correction => lead.verb = Some(Verb::Replace),
            Role::Remove | Role::Cancel => lead.verb = Some(Verb::Remove),
            // "Actually, can I get a scone" is one more thing, and "no, I want a scone" is not.
            Role::Request if lead.verb == Some(Verb::Replace) && !lead.has(Role::No) => {
                lead.verb = None
            }
            Role::And | Role::Also if lead.verb == Some(Verb::Replace) => lead.verb = None,
            Role::Not => lead.sense = Sense::Not,
            Role::Without => lead.sense = Sense::Without,
            _ => {}
        }
        if role == Role::And {
            self.end_clause();
        }
        self.lead.roles.push(role);
    }

    /// "One decaf and one not" describes the second too.
    fn end_clause(&mut self) {
        if self.lead.sense == Sense::Not {
            self.lead.sense = Sense::With;
            self.phrase.details.push((Detail::Plain, Sense::With));
        }
    }

    fn begin(&mut self, opener: Opener) {
        let (lead, before) = (&self.lead, self.phrase.verb);
        let verb = match (lead.verb, before) {
            (Some(verb), _) => verb,
            _ if lead.sense != Sense::With => Verb::Remove,
            (_, Verb::Remove) if opener == Opener::The && !lead.has(Role::Request) => Verb::Remove,
            (_, Verb::Change | Verb::Replace) if !lead.is_break() && lead.gap.is_none() => {
                Verb::Replace
            }
            _ => Verb::Add,
        };
        let is_place = lead.ends_with(Role::Towards);
        let phrase = Phrase {
            verb,
            opener,
            is_requested: lead.has(Role::Request) && !is_place,
            is_joined: lead.has(Role::And) || lead.has(Role::With),
            is_further: lead.has(Role::Also),
            is_place,
            ..Phrase::default()
        };
        self.done.push(std::mem::replace(&mut self.phrase, phrase));
        (self.loose, self.follows_break) = (0, false);
    }

    fn opener(&mut self, opener: Opener, next: Option<&Mark>) {
        let (lead, phrase) = (&self.lead, &mut self.phrase);
        let is_close = lead.roles.is_empty() && lead.gap.is_none();
        let is_open = !phrase.has_noun && !phrase.is_foreign;
        match (phrase.opener, opener) {
            (
                Opener::Count(_) | Opener::Both | Opener::All | Opener::Another,
                Opener::The | Opener::Both,
            ) if is_open && lead.ends_with(Role::Of) => phrase.is_part = true,
            (Opener::The | Opener::Both | Opener::All, Opener::Count(2..))
                if is_open && is_close => {}
            (Opener::A, Opener::Count(count @ 2..)) | (Opener::Another, Opener::Count(count))
                if is_open && is_close =>
            {
                phrase.is_further |= phrase.opener == Opener::Another;
                phrase.opener = Opener::Count(count);
            }
            // The "one" of "the large one".
            (before, Opener::Count(1))
                if is_open
                    && is_close
                    && !matches!(before, Opener::Count(_) | Opener::It)
                    && (before != Opener::None || phrase.has_details()) =>
            {
                phrase.end_noun()
            }
            (Opener::It, Opener::Count(1))
                if is_open && is_close && phrase.verb != Verb::Change =>
            {
                phrase.end_noun()
            }
            // "Two for the tour".
            (Opener::Count(_), Opener::The)
                if is_open
                    && lead.roles == [Role::Towards]
                    && phrase.verb == Verb::Add
                    && !phrase.has_details()
                    && next.is_some_and(Mark::is_item) => {}
            _ if lead.ends_with(Role::Towards) && !next.is_some_and(Mark::is_unknown) => {
                self.place(opener)
            }
            _ => self.begin(opener),
        }
    }

    /// "Oat milk in the latte": details that were said of no item belong to what follows.
    fn place(&mut self, opener: Opener) {
        let phrase = &mut self.phrase;
        let is_bare =
            !phrase.has_noun && matches!(phrase.opener, Opener::None | Opener::A | Opener::The);
        // In "... and soy for the mocha", only what follows the "and".
        let from = if is_bare { Some(0) } else { Some(self.loose).filter(|_| self.follows_break) };
        let touches = !self.lead.is_break() && self.lead.gap.is_none();
        let mut moved =
            from.filter(|_| touches).map(|from| phrase.details.split_off(from)).unwrap_or_default();
        if phrase.verb == Verb::Remove {
            moved.iter_mut().for_each(|(_, sense)| *sense = Sense::Without);
        }
        if is_bare && !moved.is_empty() {
            phrase.opener = Opener::None;
        }
        self.begin(opener);
        self.phrase.is_part = matches!(opener, Opener::Count(_));
        if !moved.is_empty() {
            (self.phrase.verb, self.phrase.placed) = (Verb::Change, moved);
        }
    }

    fn item(&mut self, named: &Named) {
        let is_new = self.lead.verb.is_some()
            || self.lead.has(Role::Request)
            || self.lead.sense != Sense::With;
        let is_complete = self.phrase.has_noun || self.lead.is_break() && self.phrase.is_foreign;
        if is_new
            || is_complete
            || self.lead.adds_detail()
            || self.lead.ends_with(Role::Towards)
            || matches!(self.phrase.opener, Opener::It) && self.lead.is_break()
        {
            // "A latte with oat milk and decaf mocha": the mocha takes the details that touch it.
            let touches = self.lead.roles.is_empty() && self.lead.gap.is_none();
            let from = if touches { self.loose } else { self.phrase.details.len() };
            let moved = self.phrase.details.split_off(from.min(self.phrase.details.len()));
            let is_added = self.lead.adds_detail();
            self.begin(Opener::None);
            self.phrase.is_joined |= !moved.is_empty();
            self.phrase.details = moved;
            // "With lemon" is a wish, though a name has the word in it.
            self.phrase.is_foreign = is_added && named.fit != Fit::Named;
        }
        if let (Opener::Both | Opener::All, Some(count)) =
            (self.phrase.opener, self.announced.take())
        {
            self.phrase.opener = Opener::Count(count);
        }
        self.phrase.item = Some(named.clone());
        self.phrase.end_noun();
        (self.loose, self.follows_break) = (0, false);
    }

    fn detail(&mut self, detail: Detail) {
        let is_unopened = self.phrase == Phrase::default();
        let sense = self.lead.sense;
        if self.lead.verb.is_some()
            || is_unopened
            || self.lead.has(Role::Request) && self.phrase.has_noun
        {
            self.lead.sense = Sense::With;
            self.begin(Opener::None);
        }
        let (lead, phrase) = (&self.lead, &mut self.phrase);
        // "Change the oat milk to soy" is about the row that has oat milk.
        if lead.ends_with(Role::Towards) && phrase.opener == Opener::The && !phrase.has_noun {
            phrase.end_noun();
        }
        if lead.is_break() || lead.gap.is_some() {
            (self.loose, self.follows_break) = (phrase.details.len(), true);
        }
        // "No extra sugar" is all one refusal.
        let goes_on = lead.roles.is_empty()
            && lead.gap.is_none()
            && phrase.details.last().is_some_and(|(last, _)| *last == Detail::Wish);
        let sense = phrase.details.last().filter(|_| goes_on).map_or(sense, |&(_, sense)| sense);
        phrase.details.push((detail, sense));
        if lead.adds_detail() {
            phrase.has_with = true;
            (self.loose, self.follows_break) = (phrase.details.len(), false);
        }
    }

    fn unknown(&mut self) {
        let phrase = &mut self.phrase;
        let is_noun =
            matches!(phrase.opener, Opener::A | Opener::The | Opener::Another | Opener::Count(_))
                && !phrase.has_noun
                && !phrase.has_with
                && self.lead.roles.is_empty()
                && self.lead.gap.is_none();
        if is_noun {
            phrase.is_foreign = true;
        } else {
            self.detail(Detail::Wish);
        }
    }
}

fn opener(role: Role) -> Option<Opener> {
    Some(match role {
        Role::A => Opener::A,
        Role::The | Role::My => Opener::The,
        Role::It => Opener::It,
        Role::Both => Opener::Both,
        Role::All => Opener::All,
        Role::Other => Opener::Other,
        Role::Another => Opener::Another,
        Role::First => Opener::Place(0),
        Role::Second => Opener::Place(1),
        Role::Third => Opener::Place(2),
        Role::Last => Opener::Last,
        _ => return None,
    })
}
