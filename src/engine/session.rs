//! One conversation: gives a dialog its clock, its clips and its slow work.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

use super::hearing::Hearing;
use super::playout::Voice;
use super::recap::{self, Work};
use super::think::Thinker;
use super::{Engine, RateIn};
use crate::clips::Clip;
use crate::dialog::{
    Approved, Audio, Dialog, Effect, Input, Question, Recap, Snapshot, Task, Ticket, Utterance,
};
use crate::model::{Link, Model};
use crate::protocol::{self, ActionStatus, ClientMessage, ServerMessage, Via};
use crate::store::Store;

/// Results that may wait for the dialog. Past this, a fast model waits for a slow client.
const MOST_WAITING_RESULTS: usize = 16;

/// What a transport sends to its client.
#[derive(Debug)]
pub enum Output {
    /// An event.
    Event(ServerMessage),
    /// The samples of the last `say`.
    Audio(Bytes),
}

/// One conversation. Dropping it stops its work.
pub struct Session {
    pub(super) engine: Arc<Engine>,
    dialog: Dialog,
    snapshots: watch::Receiver<Arc<Snapshot>>,
    sends_audio: bool,
    voice: Option<Voice>,
    results: mpsc::Receiver<Box<Input>>,
    result_sender: mpsc::Sender<Box<Input>>,
    thinking: JoinSet<()>,
    rendering: JoinSet<()>,
    /// The line to a duplex model, from the first turn that needs it.
    link: Option<Arc<dyn Link>>,
    work: Work,
    /// From the first audio on, so that a conversation in text carries none of it.
    hearing: Option<Box<Hearing>>,
    rate_in: RateIn,
    sends_recaps: bool,
}

impl Session {
    /// Starts a conversation. Without `sends_audio`, it yields events only.
    pub fn new(engine: Arc<Engine>, sends_audio: bool) -> Self {
        let voice = engine.playout.as_ref().map(|playout| playout.voice());
        Self::with_voice(engine, sends_audio, voice)
    }

    /// Starts a conversation that yields events only, and stays off the daemon's speaker too.
    pub fn silent(engine: Arc<Engine>) -> Self {
        Self::with_voice(engine, false, None)
    }

    fn with_voice(engine: Arc<Engine>, sends_audio: bool, voice: Option<Voice>) -> Self {
        let mut snapshots = engine.snapshot.subscribe();
        let snapshot = snapshots.borrow_and_update().clone();
        let voiced = sends_audio || voice.is_some();
        let (result_sender, results) = mpsc::channel(MOST_WAITING_RESULTS);
        Self {
            dialog: Dialog::new(
                snapshot,
                engine.config.dialog,
                engine.responder(),
                voiced,
                Instant::now(),
            )
            .with_outlet(unguessable_id(), engine.config.actions.webhook.is_some()),
            thinking: JoinSet::new(),
            rendering: JoinSet::new(),
            link: None,
            work: Work::default(),
            hearing: None,
            rate_in: RateIn::default(),
            sends_recaps: false,
            engine,
            snapshots,
            sends_audio,
            voice,
            results,
            result_sender,
        }
    }

    /// The first event of a connection.
    pub fn ready(&self) -> ServerMessage {
        let store = self.dialog.snapshot().store.version().to_owned();
        let selector = if self.engine.embedder.is_some() { Via::Embedded } else { Via::Keywords };
        let model = self.engine.live.as_ref().map_or(selector, |live| live.via);
        ServerMessage::Ready { protocol: protocol::VERSION, rate: Clip::RATE, store, model }
    }

    /// Sets whether each turn is followed by a `recap` event.
    pub fn with_recaps(mut self, sends_recaps: bool) -> Self {
        self.sends_recaps = sends_recaps;
        self
    }

    /// What the last turn said, and the store that it ran on.
    pub fn said(&self) -> (&Store, &[Utterance]) {
        (&self.dialog.snapshot().store, self.dialog.said())
    }

    /// Takes a client's frame.
    pub fn receive(&mut self, message: ClientMessage) {
        match message {
            ClientMessage::AudioEnd => self.hearing().end(),
            ClientMessage::Reset => self.hearing = None,
            _ => {}
        }
        self.handle(Input::Client(message));
    }

    /// Sets the rate of the audio that it will be given.
    pub fn hearing_at(mut self, rate: RateIn) -> Self {
        self.rate_in = rate;
        self
    }

    /// Takes the next piece of the user's audio: mono, 16-bit and little-endian.
    pub fn hear(&mut self, pcm: &[u8]) {
        self.hearing().push(pcm);
    }

    /// Says that some of the user's audio was lost here.
    pub fn lose_audio(&mut self) {
        self.hearing().gap();
    }

    fn hearing(&mut self) -> &mut Hearing {
        self.hearing
            .get_or_insert_with(|| Box::new(Hearing::new(self.engine.clone(), self.rate_in)))
    }

    /// Whether a turn is under way, from the first sound of its question.
    pub fn is_busy(&self) -> bool {
        self.dialog.is_busy() || self.hearing.as_deref().is_some_and(Hearing::is_mid_speech)
    }

    /// Waits for the next output. It is safe to cancel.
    pub async fn next(&mut self) -> Output {
        loop {
            if let Some(output) = self.try_next() {
                return output;
            }
            let deadline = self.dialog.deadline();
            let input = tokio::select! {
                Ok(()) = self.snapshots.changed() => Input::StoreChanged(self.snapshots.borrow_and_update().clone()),
                Some(result) = self.results.recv() => *result,
                () = Hearing::progress(self.hearing.as_deref_mut()) => Input::Tick,
                () = tokio::time::sleep_until(deadline.unwrap_or_else(Instant::now).into()), if deadline.is_some() => Input::Tick,
            };
            self.handle(input);
        }
    }

    /// The next output, if it needs no waiting.
    pub fn try_next(&mut self) -> Option<Output> {
        loop {
            let Some(effect) = self.dialog.poll_effect() else {
                let speech = self.hearing.as_mut()?.poll(&self.dialog)?;
                self.handle(Input::Speech(speech));
                continue;
            };
            match effect {
                Effect::Send(event) => {
                    self.engine.metrics.count(&event);
                    self.engine.record_action(&event);
                    if let (ServerMessage::Flush, Some(voice)) = (&event, &self.voice) {
                        voice.flush();
                    }
                    return Some(Output::Event(event));
                }
                Effect::Play { audio, is_safety } => {
                    if let Some(voice) = &self.voice {
                        voice.play(&audio, is_safety);
                    }
                    if self.sends_audio {
                        return Some(Output::Audio(audio.pcm));
                    }
                }
                Effect::Render(ticket, spoken) => self.render(ticket, spoken),
                Effect::Think(ticket, task, question) => self.think(ticket, task, question),
                Effect::StopThinking => self.thinking.abort_all(),
                Effect::Execute(approved) => self.execute(approved),
                Effect::Settle(recap) => {
                    let event = self.settle(*recap);
                    if self.sends_recaps {
                        return Some(Output::Event(event));
                    }
                }
                Effect::Forget => self.link = None,
            }
        }
    }

    fn think(&mut self, ticket: Ticket, task: Task, question: Question) {
        if let Some(Model::Duplex(duplex)) = self.engine.live.as_ref().map(|live| &live.model) {
            self.link.get_or_insert_with(|| duplex.open().into());
        }
        let thinker = Thinker {
            engine: self.engine.clone(),
            snapshot: self.dialog.snapshot().clone(),
            question: Arc::new(question),
            results: self.result_sender.clone(),
            link: self.link.clone(),
            work: self.work.clone(),
            ticket,
        };
        self.thinking = JoinSet::new();
        self.thinking.spawn(thinker.run(task));
    }

    /// The work is a task of its own, so it outlives an interruption and the connection.
    fn execute(&mut self, approved: Approved) {
        let (proposal, preview) = approved.into_parts();
        let Some(executor) = self.engine.executor.get() else {
            return self.handle(Input::Executed(proposal, ActionStatus::Failed));
        };
        let (engine, results, action) =
            (self.engine.clone(), self.result_sender.clone(), preview.action.clone());
        let status = executor.execute(proposal.clone(), preview);
        tokio::spawn(async move {
            let status = status.await;
            if results.send(Box::new(Input::Executed(proposal.clone(), status))).await.is_err() {
                engine.record_action(&ServerMessage::ActionResult { proposal, action, status });
            }
        });
    }

    fn settle(&mut self, recap: Recap) -> ServerMessage {
        if let Some(link) = &self.link {
            link.settle(recap::heard(&recap));
        }
        self.engine.record_turn(&self.dialog.snapshot().store, recap, &self.work)
    }

    pub(super) fn handle(&mut self, input: Input) {
        // A swap comes before anything else, so that an old fact is never sent after it.
        if self.snapshots.has_changed().unwrap_or(false) {
            let snapshot = self.snapshots.borrow_and_update().clone();
            self.dialog.handle(Instant::now(), Input::StoreChanged(snapshot));
        }
        self.dialog.handle(Instant::now(), input);
    }

    fn render(&mut self, ticket: Ticket, spoken: String) {
        let audio = |clip: Clip| Audio { pcm: clip.pcm(), rate: Clip::RATE };
        if let Some(clip) = self.engine.clips.ready(&spoken) {
            return self.handle(Input::Rendered(ticket, Some(audio(clip))));
        }
        let (clips, results) = (self.engine.clips.clone(), self.result_sender.clone());
        self.rendering = JoinSet::new();
        self.rendering.spawn(async move {
            let clip = clips
                .get(&spoken)
                .await
                .inspect_err(|error| tracing::error!("a line cannot be voiced: {error}"));
            let _ = results.send(Box::new(Input::Rendered(ticket, clip.ok().map(audio)))).await;
        });
    }
}

impl Drop for Session {
    /// The last turn is recorded too. What is already on the daemon's speaker plays on.
    fn drop(&mut self) {
        self.dialog.handle(Instant::now(), Input::Close);
        while let Some(effect) = self.dialog.poll_effect() {
            match effect {
                Effect::Settle(recap) => drop(self.settle(*recap)),
                Effect::Execute(approved) => self.execute(approved),
                Effect::Send(event) => self.engine.record_action(&event),
                _ => {}
            }
        }
    }
}

fn unguessable_id() -> String {
    let random = ring::rand::generate::<[u8; 12]>(&ring::rand::SystemRandom::new());
    hex::encode(random.expect("the system has a source of randomness").expose())
}
