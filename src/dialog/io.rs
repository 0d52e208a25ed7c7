//! What goes into a dialog, and what comes out.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use super::{Approved, Recap, Snapshot, Speech};
use crate::contract::{Exchange, Request, Selection, Via};
use crate::guard::Cleared;
use crate::protocol::{ActionStatus, ClientMessage, ProposalId, ServerMessage};
use crate::route::{Context, Decision};
use crate::store::{Line, Store};

/// Something that happened.
pub enum Input {
    /// A client's frame.
    Client(ClientMessage),
    /// What the daemon's own hearing reports.
    Speech(Speech),
    /// Progress of an [`Effect::Think`].
    Thought(Ticket, Thought),
    /// The result of an [`Effect::Render`]. `None` if the line cannot be voiced.
    Rendered(Ticket, Option<Audio>),
    /// The result of an [`Effect::Execute`].
    Executed(ProposalId, ActionStatus),
    /// A new snapshot is in use.
    StoreChanged(Arc<Snapshot>),
    /// The deadline has come.
    Tick,
    /// The client has gone.
    Close,
}

/// Something to do.
#[derive(Debug)]
pub enum Effect {
    /// Send an event.
    Send(ServerMessage),
    /// Play the audio of the `say` that was just sent.
    Play {
        /// The samples.
        audio: Audio,
        /// Whether they must be played to their end.
        is_safety: bool,
    },
    /// Find or make the audio for this spoken text.
    Render(Ticket, String),
    /// Start slow work on a question, in place of any earlier work.
    Think(Ticket, Task, Question),
    /// Drop the work in hand, and with it any request to a provider.
    StopThinking,
    /// Carry an action out, even if the client has gone.
    Execute(Approved),
    /// A turn is over, and it is known how much of it was heard.
    Settle(Box<Recap>),
    /// A new conversation begins: drop what a provider holds of the last.
    Forget,
}

/// Ties a result to the effect that asked for it, so that a late one is dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ticket(u64);

impl Ticket {
    pub(super) fn renew(&mut self) -> Self {
        self.0 += 1;
        *self
    }
}

/// Work that needs inference or a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Look for a safety line or an off-limits topic. Ends in `Decided` or `Passed`.
    Screen,
    /// Route without a live model. Ends in `Decided`.
    Select,
    /// Screen, and then ask the live model. Ends in `Decided`, `Finished` or `Failed`.
    Converse,
}

/// The user's words, and what is needed to understand them.
#[derive(Clone, Debug)]
pub struct Question {
    /// The words.
    pub words: String,
    /// Their sound at 16 kHz, if the daemon heard them itself.
    pub speech: Option<Arc<[f32]>>,
    /// What the conversation is about.
    pub context: Context,
    /// The last few turns, as far as they were heard.
    pub earlier: Vec<Exchange>,
    /// The order that the user is putting together.
    pub order: Option<Request>,
}

/// Progress of a [`Task`].
#[derive(Debug)]
pub enum Thought {
    /// The router decided.
    Decided(Decision),
    /// Neither a safety line nor an off-limits topic takes the turn.
    Passed,
    /// The next piece of the model's own words.
    Words(String),
    /// The whole reply in the model's own voice, and what our recogniser hears in it.
    Voice(Audio, String),
    /// The model ended its reply, perhaps with a selection.
    Finished(Via, Option<Selection>),
    /// The model gave no usable reply.
    Failed,
}

/// What answers the questions that no rule explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Responder {
    /// The embedded selector, or keywords.
    Selector,
    /// A live model that writes.
    Text,
    /// A live model that speaks.
    Speech,
}

/// Mono 16-bit little-endian samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Audio {
    /// The samples' bytes.
    pub pcm: Bytes,
    /// Samples a second.
    pub rate: u32,
}

impl Audio {
    /// How many samples there are.
    pub fn samples(&self) -> usize {
        self.pcm.len() / 2
    }

    pub(super) fn duration(&self) -> Duration {
        Duration::from_secs(self.samples() as u64) / self.rate
    }
}

/// All that can be said. Only the store makes a [`Line`], and only the guard a [`Cleared`].
#[derive(Clone, Debug)]
pub enum Utterance {
    /// The store's words.
    Store(Line),
    /// A model's words, which state no fact.
    Model(Vec<Cleared>),
    /// The same in the model's own voice, in which our recogniser heard no fact either.
    Voice(Vec<Cleared>, Audio),
}

impl Utterance {
    /// The store's line, if it is one.
    pub fn line(&self) -> Option<&Line> {
        match self {
            Self::Store(line) => Some(line),
            Self::Model(_) | Self::Voice(..) => None,
        }
    }

    /// The text for a screen.
    pub fn shown(&self) -> String {
        match self {
            Self::Store(line) => line.shown().to_owned(),
            Self::Model(sentences) | Self::Voice(sentences, _) => {
                sentences.iter().map(Cleared::text).collect::<Vec<_>>().join(" ")
            }
        }
    }

    /// The text for a voice.
    pub fn spoken(&self, store: &Store) -> String {
        self.line().map_or_else(|| store.speak(&self.shown()), |line| line.spoken().to_owned())
    }

    pub(super) fn is_safety(&self) -> bool {
        self.line().is_some_and(Line::is_safety)
    }

    /// Whether another snapshot would not say this. A computed line is never taken to still hold.
    pub(super) fn is_void_in(&self, store: &Store) -> bool {
        self.line().is_some_and(|line| store.line(line.id().as_str()).as_ref() != Some(line))
    }
}
