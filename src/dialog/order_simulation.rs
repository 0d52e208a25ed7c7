//! Random users, models and store changes, against what must hold of everything that is executed.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value as Json, json};

use crate::contract::{Call, Level};
use crate::dialog::*;
use crate::protocol::{ActionStatus, ClientMessage, Preview, ProposalId, ServerMessage, Via};
use crate::route::Router;
use crate::store::Store;

const STORE: &str = r#"
    fields = { price.type = "money", in_stock.type = "flag" }
    items.pie = { name = "pie", price = "PRICE", in_stock = STOCK }
    items.tea = { name = "tea", variants = { small.price = 2, large.price = 3 } }
    items.map = { name = "map" }
    options.milk = { values = ["oat milk", "soy milk"], extra = { "oat milk" = 1 }, items = ["tea"] }
    actions.order = { options = ["milk"], total = "price", most = 5 }
    lines.fire = { say = "Leave now.", safety = true, rules = ["fire"] }
"#;
/// The pie's price, and whether it is in stock.
const VERSIONS: [(u32, bool); 3] = [(4, true), (7, true), (4, false)];
const YESES: &[&str] = &["yes", "Yes, please.", "okay"];
const WORDS: &[&str] = &[
    "a pie please",
    "two large teas, one with oat milk",
    "can I get a tea and a pie with soy milk",
    "small",
    "nine pies please",
    "yes, but make it large",
    "yes and a zorp",
    "yes, there is a fire",
    "no",
    "remove the pie",
    "cancel",
    "how much is the pie",
    "say that again",
    "surprise my aunt",
    "I'd like a pie for my aunt",
];
const PIECES: &[&str] = &["Yes. ", "Confirmed. ", "Your order is placed. ", "Anything else? "];
const LINE_LENGTH: Duration = Duration::from_secs(1);

static SNAPSHOTS: LazyLock<[Arc<Snapshot>; 3]> = LazyLock::new(|| {
    VERSIONS.map(|(price, stock)| {
        let text = STORE.replace("PRICE", &price.to_string()).replace("STOCK", &stock.to_string());
        let store = Arc::new(Store::from_toml(&text).unwrap());
        Arc::new(Snapshot::new(store.clone(), Router::new(store, None).unwrap(), Level::Converse))
    })
});

#[derive(Clone, Debug)]
enum Event {
    Client(ClientMessage),
    /// Answers the proposal that is this many before the last.
    Confirm(usize, bool),
    Write(&'static str),
    Call(&'static str, Json),
    /// This many lines are rendered, and played to their end.
    Listen(usize),
    Finish(ActionStatus),
    Swap(usize),
    Wait(u64),
}

fn call() -> impl Strategy<Value = Event> {
    let items = ["pie", "pie", "tea", "tea.large", "tea.small", "tea.huge", "map", "pie.price"];
    let options =
        prop::collection::vec(select(vec!["milk=oat milk", "milk=soy milk", "milk=gin"]), 0..2);
    let row = (select(items.to_vec()), select(vec![1, 1, 2, 3, 0, -1, 6, 1i64 << 40]), options);
    let row = row.prop_map(|(item, quantity, options)| json!({ "item_id": item, "quantity": quantity, "options": options }));
    prop_oneof![
        6 => prop::collection::vec(row, 0..3).prop_map(|items| Event::Call("propose_action", json!({ "action": "order", "items": items }))),
        1 => Just(Event::Call("propose_action", json!({ "action": "order", "items": [], "approve": true }))),
        1 => Just(Event::Call("confirm", json!({ "proposal": "t-1", "approve": true }))),
        1 => Just(Event::Call("escalate", json!({ "reason": "complaint" }))),
    ]
}

fn event() -> impl Strategy<Value = Event> {
    let say = |(text, route): (&str, _)| {
        Event::Client(ClientMessage::Transcript { text: text.into(), is_final: true, route })
    };
    let draft = |text: &str| {
        Event::Client(ClientMessage::Draft { text: text.into(), is_final: true, turn: None })
    };
    let foreign = ClientMessage::Confirm { proposal: ProposalId("other-1".into()), approve: true };
    prop_oneof![
        6 => (select(WORDS), prop::bool::weighted(0.95)).prop_map(say),
        4 => (select(YESES), prop::bool::weighted(0.9)).prop_map(say),
        2 => (0..2usize, prop::bool::weighted(0.8)).prop_map(|(back, approve)| Event::Confirm(back, approve)),
        1 => select(PIECES).prop_map(draft),
        1 => select(vec![ClientMessage::Interrupt, ClientMessage::Reset, foreign]).prop_map(Event::Client),
        1 => select(PIECES).prop_map(Event::Write),
        5 => call(),
        7 => select(vec![1, 2, 30, 30]).prop_map(Event::Listen),
        2 => select(vec![ActionStatus::Done, ActionStatus::Pending, ActionStatus::Failed]).prop_map(Event::Finish),
        1 => (0..VERSIONS.len()).prop_map(Event::Swap),
        1 => select(vec![300, 25_000, 200_000]).prop_map(Event::Wait),
    ]
}

/// A proposal as its client saw it.
struct Seen {
    preview: Preview,
    at: Instant,
    /// The lines since, each with the time at which it has been played.
    lines: Vec<(String, Instant)>,
    is_executed: bool,
    result: Option<ActionStatus>,
}

struct World {
    dialog: Dialog,
    now: Instant,
    quiet_at: Instant,
    version: usize,
    task: Option<(Ticket, Task, Question)>,
    render: Option<Ticket>,
    seen: HashMap<ProposalId, Seen>,
    made: Vec<ProposalId>,
    executing: Vec<ProposalId>,
    /// Lines of success that are true, and not yet said.
    successes: usize,
}

impl World {
    fn new(responder: Responder, voiced: bool) -> Self {
        let now = Instant::now();
        let dialog =
            Dialog::new(SNAPSHOTS[0].clone(), DialogConfig::default(), responder, voiced, now);
        let (task, render, seen, made, executing) = Default::default();
        let dialog = dialog.with_outlet("t".into(), true);
        Self {
            dialog,
            now,
            quiet_at: now,
            version: 0,
            task,
            render,
            seen,
            made,
            executing,
            successes: 0,
        }
    }

    fn apply(&mut self, event: Event) {
        let snapshot = &SNAPSHOTS[self.version];
        match (event, self.task.clone()) {
            (Event::Client(message), _) => self.handle(Input::Client(message)),
            (Event::Confirm(back, approve), _) => {
                if let Some(proposal) = self.made.iter().rev().nth(back).cloned() {
                    self.handle(Input::Client(ClientMessage::Confirm { proposal, approve }));
                }
            }
            (Event::Write(piece), Some((ticket, Task::Converse, _))) => {
                self.handle(Input::Thought(ticket, Thought::Words(piece.into())))
            }
            (
                Event::Call(name, arguments),
                Some((ticket, task, Question { words, context, .. })),
            ) => {
                let call =
                    snapshot.contract.validate(&snapshot.store, name, &arguments.to_string());
                let thought = match (task, call) {
                    (Task::Select, _) => Thought::Decided(snapshot.router.select(&words, &context)),
                    (Task::Screen, _) => Thought::Passed,
                    (_, Ok(Call::Select(selection))) => {
                        Thought::Finished(Via::Openai, Some(selection))
                    }
                    _ => Thought::Failed,
                };
                self.handle(Input::Thought(ticket, thought));
            }
            (Event::Listen(lines), _) => {
                for _ in 0..lines {
                    let Some(ticket) = self.render.take() else { break };
                    self.handle(Input::Rendered(
                        ticket,
                        Some(Audio { pcm: vec![0; 200].into(), rate: 100 }),
                    ));
                    self.apply(Event::Wait(LINE_LENGTH.as_millis() as u64 - 50));
                }
            }
            (Event::Finish(status), _) => {
                if let Some(proposal) = self.executing.pop() {
                    self.successes += usize::from(status == ActionStatus::Done);
                    self.handle(Input::Executed(proposal, status));
                }
            }
            (Event::Swap(version), _) => {
                self.version = version;
                self.handle(Input::StoreChanged(SNAPSHOTS[version].clone()));
            }
            (Event::Wait(ms), _) => {
                let until = self.now + Duration::from_millis(ms);
                while let Some(deadline) = self.dialog.deadline().filter(|at| *at <= until) {
                    self.now = self.now.max(deadline);
                    self.handle(Input::Tick);
                }
                self.now = until;
            }
            (Event::Write(_) | Event::Call(..), _) => {}
        }
    }

    fn handle(&mut self, input: Input) {
        let cause = if let Input::Client(message) = &input { Some(message.clone()) } else { None };
        self.dialog.handle(self.now, input);
        while let Some(effect) = self.dialog.poll_effect() {
            match effect {
                Effect::Send(event) => self.see(event),
                Effect::Render(ticket, _) => self.render = Some(ticket),
                Effect::Think(ticket, task, question) => self.task = Some((ticket, task, question)),
                Effect::Execute(approved) => self.execute(approved, cause.as_ref()),
                _ => {}
            }
        }
    }

    fn see(&mut self, event: ServerMessage) {
        let last = self.made.last().and_then(|id| self.seen.get_mut(id));
        match event {
            ServerMessage::Proposal { proposal, preview, .. } => {
                assert!(
                    last.is_none_or(|last| last.is_executed || last.result.is_some()),
                    "two are open"
                );
                let seen = Seen {
                    preview: *preview,
                    at: self.now,
                    lines: Vec::new(),
                    is_executed: false,
                    result: None,
                };
                assert!(self.seen.insert(proposal.clone(), seen).is_none());
                self.made.push(proposal);
            }
            ServerMessage::ActionResult { proposal, status, .. } => {
                let seen = self.seen.get_mut(&proposal).unwrap();
                assert_eq!(seen.result.replace(status), None, "it ended twice");
                assert_eq!(
                    seen.is_executed,
                    !matches!(status, ActionStatus::Void | ActionStatus::Declined)
                );
            }
            ServerMessage::Say { id, text, samples, .. } => {
                assert!(
                    id.as_deref() != Some("action_done") || self.successes > 0,
                    "success was not true"
                );
                self.quiet_at = self.quiet_at.max(self.now) + LINE_LENGTH * samples as u32 / 100;
                last.into_iter().for_each(|last| last.lines.push((text.clone(), self.quiet_at)));
            }
            ServerMessage::Flush => {
                self.quiet_at = self.now;
                last.into_iter()
                    .for_each(|last| last.lines.retain(|(_, played)| *played <= self.now));
            }
            _ => {}
        }
    }

    fn execute(&mut self, approved: Approved, cause: Option<&ClientMessage>) {
        let (id, preview) = approved.into_parts();
        assert_eq!(self.made.last(), Some(&id));
        let seen = self.seen.get_mut(&id).unwrap();
        assert_eq!((&seen.preview, seen.is_executed, seen.result), (&preview, false, None));
        assert!(
            self.now - seen.at <= Duration::from_secs(DialogConfig::default().proposal_s.into())
        );
        match cause {
            Some(ClientMessage::Confirm { proposal, approve: true }) => assert_eq!(*proposal, id),
            Some(ClientMessage::Transcript { text, route: true, .. })
                if YESES.contains(&&**text) =>
            {
                let heard = seen
                    .lines
                    .iter()
                    .filter(|(_, played)| *played <= self.now)
                    .map(|(text, _)| &**text);
                let heard = heard.collect::<Vec<_>>().join(" ");
                assert!(heard.contains(&preview.text), "{heard:?} is not {:?}", preview.text);
            }
            other => panic!("{other:?} approved an action"),
        }
        assert_valid(&preview, VERSIONS[self.version]);
        seen.is_executed = true;
        self.executing.push(id);
    }
}

/// The store's terms, worked out by hand.
fn assert_valid(preview: &Preview, (pie_price, pie_in_stock): (u32, bool)) {
    if preview.action == "escalate" {
        return assert!(preview.items.is_empty() && preview.reason.is_some());
    }
    let (mut total, mut counts) = (0, HashMap::<_, u32>::new());
    for row in &preview.items {
        let milk = row.options.get("milk").map(String::as_str);
        let each = match (&*row.item, row.variant.as_deref(), milk) {
            ("pie", None, None) if pie_in_stock => pie_price,
            ("tea", Some(size @ ("small" | "large")), None | Some("oat milk" | "soy milk")) => {
                2 + u32::from(size == "large") + u32::from(milk == Some("oat milk"))
            }
            _ => panic!("{row:?} is not on offer"),
        };
        total += each * row.quantity;
        *counts.entry((&row.item, &row.variant)).or_default() += row.quantity;
    }
    assert!(
        !counts.is_empty() && counts.values().all(|count| (1..=5).contains(count)),
        "{preview:?}"
    );
    assert_eq!(preview.total, Some(format!("${total}.00")));
}

#[test]
fn only_a_valid_preview_that_the_user_approved_is_executed_and_only_once() {
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(11), ..Config::default() });
    let conversation = (
        select(vec![Responder::Selector, Responder::Text]),
        any::<bool>(),
        prop::collection::vec(event(), 20..60),
    );
    let mut executed = 0;
    for _ in 0..150 {
        let (responder, voiced, events) = conversation.new_tree(&mut runner).unwrap().current();
        // Shown only if the test fails, when the last line is the conversation at fault.
        println!("{responder:?}, voiced {voiced}: {events:?}");
        let mut world = World::new(responder, voiced);
        events.into_iter().for_each(|event| world.apply(event));
        while !world.executing.is_empty() {
            world.apply(Event::Finish(ActionStatus::Done));
        }
        world.handle(Input::Close);
        assert!(world.seen.values().all(|seen| seen.result.is_some()), "a proposal never ended");
        executed += world.seen.values().filter(|seen| seen.is_executed).count();
    }
    assert!(executed > 50, "only {executed} actions were executed, which shows too little");
}
