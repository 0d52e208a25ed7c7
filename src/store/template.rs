//! An author's sentence with `{slots}` in it.

use crate::spoken::spell_out;

/// A piece of text as it is shown and as it is spoken.
#[derive(Clone, Debug, Default)]
pub(super) struct Forms {
    pub shown: String,
    pub spoken: String,
}

impl Forms {
    /// Free text, whose figures are spelled out.
    pub fn of_text(text: &str) -> Self {
        let core = text.trim();
        let (before, after) = text.split_once(core).unwrap_or_default();
        Self { shown: text.to_owned(), spoken: format!("{before}{}{after}", spell_out(core)) }
    }

    pub fn push(&mut self, more: &Forms) {
        self.shown.push_str(&more.shown);
        self.spoken.push_str(&more.spoken);
    }

    /// Joins parts as a person would: "a, b and c".
    pub fn listed(parts: &[Forms], last_word: &str) -> Self {
        let mut list = Self::default();
        for (position, part) in parts.iter().enumerate() {
            match position {
                0 => {}
                _ if position + 1 == parts.len() => {
                    list.push(&Self::of_text(&format!(" {last_word} ")))
                }
                _ => list.push(&Self::of_text(", ")),
            }
            list.push(part);
        }
        list
    }
}

#[derive(Debug)]
enum Piece {
    Text(Forms),
    Slot(String),
}

#[derive(Debug)]
pub(super) struct Template(Vec<Piece>);

/// A template for a computed answer, and the ID that its lines report.
#[derive(Debug)]
pub(super) struct Named {
    pub id: super::FactId,
    pub template: Template,
    pub safety: bool,
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut pieces = Vec::new();
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if !text.contains(char::is_alphanumeric) {
            return Err("there is nothing to say; write a sentence".into());
        }
        let mut rest = text.as_str();
        while let Some(open) = rest.find(['{', '}']) {
            let slot = rest[open..].strip_prefix('{').and_then(|tail| tail.split_once('}'));
            let Some((slot, tail)) = slot.filter(|(slot, _)| !slot.contains('{')) else {
                return Err("a brace has no partner; write a slot as {name}".into());
            };
            pieces.push(Piece::Text(Forms::of_text(&rest[..open])));
            pieces.push(Piece::Slot(slot.trim().to_owned()));
            rest = tail;
        }
        pieces.push(Piece::Text(Forms::of_text(rest)));
        Ok(Self(pieces))
    }

    pub fn slots(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Slot(slot) => Some(slot.as_str()),
            Piece::Text(_) => None,
        })
    }

    /// Fills every slot, or gives `None` if one has no value.
    pub fn fill(&self, mut value_of: impl FnMut(&str) -> Option<Forms>) -> Option<Forms> {
        let mut filled = Forms::default();
        for piece in &self.0 {
            match piece {
                // A value that is a whole sentence brings its own full stop.
                Piece::Text(text)
                    if text.shown == "." && filled.shown.ends_with(['.', '!', '?']) => {}
                Piece::Text(text) => filled.push(text),
                Piece::Slot(slot) => filled.push(&value_of(slot)?),
            }
        }
        Some(filled)
    }
}
