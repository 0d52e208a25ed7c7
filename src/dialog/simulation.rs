//! Random orders of events, on simulated time, against what must always hold.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::contract::{Choice, Level};
use crate::guard::Verdict;
use crate::protocol::{Origin, Via};
use crate::route::Router;
use crate::store::Store;

const STORE: &str = r#"
    fields.price.type = "money"
    fields.allergens = { type = "list", safety = true }
    items.pie = { name = "pie", price = "PRICE", allergens = ["egg"] }
    items.tea = { name = "tea", variants = { small.price = 2, large.price = 3 } }
    lines.fire = { say = "Leave now.", safety = true, rules = ["fire"] }
"#;
const PIE_PRICES: [&str; 2] = ["4.10", "4.20"];
const WORDS: &[&str] = &[
    "how much is the pie",
    "what allergens are in the pie",
    "there is a fire",
    "and the large tea",
    "say that again",
    "my aunt wonders how much the pie is",
    "stop",
    "who won the race",
    "",
];
const PIECES: &[&str] = &[
    "Hello! ",
    "The pie is ",
    "$4.10. ",
    "$9",
    ".99 each. ",
    "Yes. ",
    "Bonjour. ",
    "One moment. ",
    "It's on us. ",
];
const LINE_LENGTH: Duration = Duration::from_secs(1);

static SNAPSHOTS: LazyLock<[Arc<Snapshot>; 2]> = LazyLock::new(|| {
    PIE_PRICES.map(|price| {
        let store = Arc::new(Store::from_toml(&STORE.replace("PRICE", price)).unwrap());
        Arc::new(Snapshot::new(store.clone(), Router::new(store, None).unwrap(), Level::Converse))
    })
});

#[derive(Clone, Debug)]
enum Event {
    Client(ClientMessage),
    /// The model writes a piece.
    Write(&'static str),
    /// The task in hand ends: with a choice, with none, or in failure.
    Finish(u8),
    Render {
        succeeds: bool,
    },
    Swap,
    Wait(u64),
}

fn event() -> impl Strategy<Value = Event> {
    let transcript = |(text, is_final, route): (&str, _, _)| ClientMessage::Transcript {
        text: text.into(),
        is_final,
        route,
    };
    let draft = |(text, is_final): (&str, _)| ClientMessage::Draft {
        text: text.into(),
        is_final,
        turn: None,
    };
    let played =
        |(response, line, ms)| ClientMessage::Played { response: ResponseId(response), line, ms };
    let other = vec![
        ClientMessage::Interrupt,
        ClientMessage::Reset,
        ClientMessage::Tap { id: "pie.price".into() },
    ];
    prop_oneof![
        4 => (select(WORDS), prop::bool::weighted(0.8), prop::bool::weighted(0.7)).prop_map(transcript).prop_map(Event::Client),
        3 => (select(PIECES), prop::bool::weighted(0.3)).prop_map(draft).prop_map(Event::Client),
        1 => (1..6u64, 0..2u32, -10.0..1500.0).prop_map(played).prop_map(Event::Client),
        1 => select(other).prop_map(Event::Client),
        3 => select(PIECES).prop_map(Event::Write),
        3 => (0..3u8).prop_map(Event::Finish),
        6 => prop::bool::weighted(0.9).prop_map(|succeeds| Event::Render { succeeds }),
        1 => Just(Event::Swap),
        2 => select(vec![10, 400, 3000, 40_000]).prop_map(Event::Wait),
    ]
}

/// The engine's part, and a client that checks what it gets.
struct World {
    dialog: Dialog,
    now: Instant,
    version: usize,
    task: Option<(Ticket, Task, Question)>,
    render: Option<Ticket>,
    open: Option<ResponseId>,
    last_started: ResponseId,
}

impl World {
    fn apply(&mut self, event: Event) {
        match (event, self.task.clone()) {
            (Event::Client(message), _) => self.handle(Input::Client(message)),
            (Event::Write(piece), Some((ticket, Task::Converse, _))) => {
                self.handle(Input::Thought(ticket, Thought::Words(piece.into())))
            }
            (Event::Finish(how), Some((ticket, task, Question { words, context, .. }))) => {
                let Snapshot { router, store, .. } = &*SNAPSHOTS[self.version];
                let choice = Choice::Answer(vec![store.line("pie.price").unwrap().id().clone()]);
                let thought = match (task, router.screen(&words, &context), how) {
                    (Task::Select, ..) => Thought::Decided(router.select(&words, &context)),
                    (_, Some(screened), _) => Thought::Decided(screened),
                    (Task::Screen, ..) => Thought::Passed,
                    (.., 0) => Thought::Failed,
                    _ => Thought::Finished(Via::Openai, (how == 1).then(|| choice.into())),
                };
                self.task = None;
                self.handle(Input::Thought(ticket, thought));
            }
            (Event::Render { succeeds }, _) => {
                let audio =
                    Audio { pcm: vec![0; 200 * LINE_LENGTH.as_secs() as usize].into(), rate: 100 };
                if let Some(ticket) = self.render.take() {
                    self.handle(Input::Rendered(ticket, succeeds.then_some(audio)));
                }
            }
            (Event::Swap, _) => {
                self.version ^= 1;
                self.handle(Input::StoreChanged(SNAPSHOTS[self.version].clone()));
            }
            (Event::Wait(ms), _) => {
                let until = self.now + Duration::from_millis(ms);
                for ticks in 0.. {
                    let Some(deadline) =
                        self.dialog.deadline().filter(|deadline| *deadline <= until)
                    else {
                        break;
                    };
                    assert!(ticks < 100, "a timer fires without end");
                    self.now = self.now.max(deadline);
                    self.handle(Input::Tick);
                }
                self.now = until;
            }
            (Event::Write(_) | Event::Finish(_), _) => {}
        }
    }

    fn handle(&mut self, input: Input) {
        self.dialog.handle(self.now, input);
        while let Some(effect) = self.dialog.poll_effect() {
            match effect {
                Effect::Send(event) => self.check(&event),
                Effect::Render(ticket, _) => self.render = Some(ticket),
                Effect::Think(ticket, task, question) => self.task = Some((ticket, task, question)),
                _ => {}
            }
        }
    }

    fn check(&mut self, event: &ServerMessage) {
        let frame = serde_json::to_string(event).unwrap();
        assert!(!frame.contains("$9") && !frame.contains(PIE_PRICES[self.version ^ 1]), "{frame}");
        match event {
            ServerMessage::ResponseStart { response, .. } => {
                assert_eq!(
                    (self.open.replace(*response), self.last_started.next()),
                    (None, *response)
                );
                self.last_started = *response;
            }
            ServerMessage::Say { response, origin, text, .. } => {
                assert_eq!(self.open, Some(*response));
                let verdict = SNAPSHOTS[self.version].guard.judge(text, "thanks", &[]).verdict;
                assert!(*origin == Origin::Store || verdict == Verdict::Clean, "{frame}");
            }
            ServerMessage::ResponseDone { response, .. }
            | ServerMessage::ResponseCancelled { response, .. } => {
                assert_eq!(self.open.take(), Some(*response));
            }
            _ => {}
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_response_ends_once_and_nothing_wrong_or_old_is_sent(
        responder in select(vec![Responder::Selector, Responder::Text, Responder::Speech]),
        voiced in prop::bool::weighted(0.8),
        events in prop::collection::vec(event(), 1..60),
    ) {
        let now = Instant::now();
        let dialog = Dialog::new(SNAPSHOTS[0].clone(), DialogConfig::default(), responder, voiced, now);
        let mut world = World { dialog, now, version: 0, task: None, render: None, open: None, last_started: ResponseId(0) };
        let wind_down = [Event::Finish(2), Event::Render { succeeds: true }, Event::Wait(3000)];
        events.into_iter().chain(wind_down.into_iter().cycle().take(180)).for_each(|event| world.apply(event));
        prop_assert!(world.open.is_none() && !world.dialog.is_busy() && world.dialog.deadline().is_none());
    }
}
