//! One conversation: inputs in, effects out. It has no socket, clock or thread.
//!
//! Give each [`Input`] to [`Dialog::handle`] with the time, carry out what [`Dialog::poll_effect`]
//! yields, and send [`Input::Tick`] at [`Dialog::deadline`]. `turn` decides what to say, `reply`
//! guards a model's own words, and `outbox` says it all in order. `order` takes an order, and
//! `approval` holds the only path by which one is executed.

mod approval;
mod io;
mod layout;
mod limits;
mod order;
#[cfg(test)]
mod order_simulation;
mod outbox;
mod recap;
mod reload;
mod reply;
mod screen;
#[cfg(test)]
mod simulation;
mod snapshot;
mod speech;
mod timers;
mod turn;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use approval::Approved;
pub use io::{Audio, Effect, Input, Question, Responder, Task, Thought, Ticket, Utterance};
pub use recap::{Recap, Told};
pub use snapshot::Snapshot;
pub use speech::Speech;
pub use timers::DialogConfig;

use self::limits::TurnRate;
use self::order::Orders;
use self::outbox::Outbox;
use self::recap::Tally;
use self::timers::{Timer, Timers};
use self::turn::{Asked, Phase, Turn};
use crate::protocol::{ActionStatus, ClientMessage, ErrorCode, ResponseId, ServerMessage, TurnId};
use crate::route::Context;

/// Two minutes of talk, and more than the selector reads.
const MOST_TRANSCRIPT_CHARACTERS: usize = 2000;
/// Enough for a follow-up. Each one more is sent to the provider with every turn.
const REMEMBERED_TURNS: usize = 3;

/// The state of one conversation.
pub struct Dialog {
    snapshot: Arc<Snapshot>,
    config: DialogConfig,
    responder: Responder,
    now: Instant,
    timers: Timers,
    turn_rate: TurnRate,
    outbox: Outbox,
    context: Context,
    orders: Orders,
    turn: Turn,
    /// The turns before this one, oldest first.
    earlier: VecDeque<Turn>,
    /// The words of a user who has not finished, and whether the daemon is to answer them.
    partial: Option<(String, bool)>,
    last_response: ResponseId,
    tally: Option<Tally>,
    /// The one task whose result is awaited. Any other's is stale.
    task: Ticket,
}

impl Dialog {
    /// A new conversation. Unless it is `voiced`, lines are sent as text alone.
    pub fn new(
        snapshot: Arc<Snapshot>,
        config: DialogConfig,
        responder: Responder,
        voiced: bool,
        now: Instant,
    ) -> Self {
        Self {
            snapshot,
            config,
            responder,
            now,
            timers: Timers::default(),
            turn_rate: TurnRate::default(),
            outbox: Outbox::new(voiced),
            context: Context::default(),
            orders: Orders::default(),
            turn: Turn::default(),
            earlier: VecDeque::new(),
            partial: None,
            last_response: ResponseId::default(),
            tally: None,
            task: Ticket::default(),
        }
    }

    /// Takes the next thing that happened.
    pub fn handle(&mut self, now: Instant, input: Input) {
        self.now = now;
        while let Some(timer) = self.timers.take_due(now) {
            self.expire(timer);
        }
        // A noisy room must not keep the last customer's conversation alive.
        let is_noise = matches!(input, Input::Speech(Speech::Started | Speech::Wordless));
        let is_activity = !is_noise && !matches!(input, Input::Tick | Input::StoreChanged(_));
        match input {
            Input::Client(message) => self.receive(message),
            Input::Speech(speech) => self.hear_speech(speech),
            Input::Thought(task, thought) if task == self.task => self.consider(thought),
            Input::Rendered(ticket, audio) => {
                self.outbox.rendered(ticket, audio, &self.snapshot.store, now)
            }
            Input::StoreChanged(snapshot) => self.change_store(snapshot),
            Input::Executed(proposal, status) => self.executed(proposal, status),
            Input::Close => {
                self.interrupt();
                self.forget_order();
            }
            Input::Thought(..) | Input::Tick => {}
        }
        self.tell_results();
        self.resume_draft();
        self.outbox.advance(now);
        self.settle_once_heard();
        if is_activity {
            let idle = Duration::from_secs(self.config.idle_s.into());
            self.timers.set(Timer::Idle, self.outbox.quiet_at(now) + idle);
        }
    }

    /// The next thing to do.
    pub fn poll_effect(&mut self) -> Option<Effect> {
        self.outbox.effects.pop_front()
    }

    /// When to send [`Input::Tick`].
    pub fn deadline(&self) -> Option<Instant> {
        self.timers.next()
    }

    /// Whether a turn is under way, or has left effects that are yet to be polled.
    pub fn is_busy(&self) -> bool {
        self.is_mid_turn() || !self.outbox.effects.is_empty()
    }

    /// Whether a turn is under way, or has lines left to send.
    fn is_mid_turn(&self) -> bool {
        !matches!(self.turn.phase, Phase::Over)
            || self.outbox.unsent() > 0
            || self.partial.is_some()
    }

    /// All that the last turn meant to say, heard or not.
    pub fn said(&self) -> &[Utterance] {
        &self.turn.said
    }

    /// The snapshot that the conversation runs on.
    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }

    /// What the conversation is about.
    pub fn context(&self) -> &Context {
        &self.context
    }

    fn receive(&mut self, message: ClientMessage) {
        match message {
            ClientMessage::Transcript { text, is_final, route } => self.hear(text, is_final, route),
            ClientMessage::Draft { text, is_final, turn } => {
                self.receive_draft(text, is_final, turn)
            }
            ClientMessage::Tap { id } if self.snapshot.router.tap(&id, &self.context).is_none() => {
                self.refuse(ErrorCode::UnknownId, "the store has no fact or line with that ID");
            }
            ClientMessage::Tap { id } => {
                if self.admits_turn() {
                    self.begin(Asked::Tap(id));
                }
            }
            ClientMessage::Confirm { proposal, approve } => self.confirm(&proposal, approve),
            ClientMessage::Played { response, line, ms } => {
                let heard = Duration::try_from_secs_f64(ms / 1000.0).unwrap_or_default();
                self.outbox.played(response, line, heard, self.now);
            }
            // Hearing acts on it, and reports what comes of it as `Speech`.
            ClientMessage::AudioEnd => {}
            ClientMessage::Interrupt => {
                self.interrupt();
                self.outbox.confirm_silence(self.now);
            }
            ClientMessage::Reset => {
                self.interrupt();
                self.forget();
            }
        }
    }

    fn hear(&mut self, text: String, is_final: bool, route: bool) {
        if !text.contains(char::is_alphanumeric) {
            return self
                .refuse(ErrorCode::EmptyTranscript, "the transcript is empty: it has no words");
        } else if text.chars().count() > MOST_TRANSCRIPT_CHARACTERS {
            let message =
                format!("a transcript has at most {MOST_TRANSCRIPT_CHARACTERS} characters");
            return self.refuse(ErrorCode::TooLarge, message);
        } else if is_final && !self.admits_turn() {
            return;
        }
        // A slow recogniser may still confirm the words that our own deadline answered.
        if self.turn.closed_by_deadline
            && crate::spoken::words(&text) == crate::spoken::words(self.turn.words())
        {
            self.turn.closed_by_deadline = !is_final;
            return;
        }
        self.interrupt();
        self.send_transcript(text.clone(), is_final);
        if is_final {
            self.begin(if route { Asked::Words(text) } else { Asked::WordsForClient(text) });
        } else {
            self.partial = Some((text, route));
            self.timers.set(
                Timer::Transcript,
                self.now + Duration::from_millis(self.config.transcript_ms.into()),
            );
        }
    }

    fn send_transcript(&mut self, text: String, is_final: bool) {
        self.outbox.send(ServerMessage::Transcript { turn: self.next_turn(), text, is_final });
    }

    fn expire(&mut self, timer: Timer) {
        match timer {
            Timer::Transcript => {
                if let Some((text, route)) = self.partial.take() {
                    self.hear(text, true, route);
                    self.turn.closed_by_deadline = true;
                }
            }
            Timer::Draft => self.give_up_on_draft(),
            Timer::Proposal => self.end_proposal(ActionStatus::Void),
            Timer::Heard => self.settle_once_heard(),
            Timer::Idle if self.is_mid_turn() => {
                self.timers.set(Timer::Idle, self.now + Duration::from_secs(1))
            }
            Timer::Idle => self.forget(),
        }
    }

    /// The next customer inherits nothing.
    fn forget(&mut self) {
        self.settle();
        self.forget_order();
        self.outbox.effects.push_back(Effect::Forget);
        self.context = Context::default();
        self.turn = Turn { id: self.turn.id, ..Turn::default() };
        self.earlier.clear();
        self.partial = None;
    }

    fn next_turn(&self) -> TurnId {
        self.turn.id.next()
    }

    fn refuse(&mut self, code: ErrorCode, message: impl Into<String>) {
        self.outbox.send(ServerMessage::error(code, message));
    }
}
