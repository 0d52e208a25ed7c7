//! Orders over the socket, with no webhook: the journal and `action.result` are the delivery.

use serde_json::{Value as Json, json};

use crate::support::provider::{Provider, Reply};
use crate::support::{Client, Daemon, STORE, Setup};

const ACTIONS: &str = r#"
[options.sauce]
values = ["fudge sauce", "cherry sauce"]
extra = { "fudge sauce" = "0.45" }
items = ["sundae"]

[actions.order]
options = ["sauce"]
total = "price"

[actions.usher]
asks = ["send an usher", "I need an usher"]
"#;

pub fn store() -> String {
    format!("{STORE}{ACTIONS}")
}

pub fn confirm(proposal: &Json, approve: bool) -> Json {
    json!({ "type": "confirm", "proposal": proposal["proposal"], "approve": approve })
}

async fn shop() -> Daemon {
    Setup { store: store(), ..Setup::default() }.start().await
}

async fn shop_with(script: impl Into<Vec<Reply>>) -> (Provider, Daemon, Client) {
    let provider = Provider::start(script).await;
    let config = provider.config("openai") + "timeout_ms = 60000";
    let daemon = Setup { store: store(), config, ..Setup::default() }.start().await;
    let client = daemon.client().await;
    (provider, daemon, client)
}

fn journal(daemon: &Daemon) -> Vec<Json> {
    let path = daemon.engine.config().actions.journal.join("actions-000001.jsonl");
    std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn statuses(client: &Client) -> Vec<&Json> {
    client
        .events
        .iter()
        .filter(|event| event["type"] == "action.result")
        .map(|event| &event["status"])
        .collect()
}

fn proposing(items: Json) -> Reply {
    Reply::call("propose_action", json!({ "action": "order", "items": items, "left_out": false }))
}

#[tokio::test]
async fn an_order_is_completed_changed_and_approved() {
    let daemon = shop().await;
    let mut client = daemon.client().await;
    let asked = client.ask("can I get a popcorn and two sundaes, one with fudge").await;
    assert_eq!(asked.texts()[1], "For the popcorn, would you like small or large?");
    client.ask("small").await;
    let changed = client.ask("Yes, but make it large.").await;
    assert_eq!(
        changed.texts().join(" "),
        "Here is your order. 1 large popcorn. 1 sundae: fudge sauce. 1 sundae. That comes to $18.20. Shall I go ahead?"
    );
    client.ask("how much is the lemonade").await.assert_done("rule", &["lemonade.price"]);
    assert!(journal(&daemon).is_empty());

    assert_eq!(client.ask("yes").await.texts(), ["Your order is placed. Thank you."]);
    client.ask("yes").await;
    assert_eq!(statuses(&client), ["void", "done"]);
    let [entry] = &journal(&daemon)[..] else { panic!("one action was approved") };
    assert_eq!(entry["items"], changed.all("proposal")[0]["items"]);
}

#[tokio::test]
async fn thanks_neither_approves_an_order_nor_sounds_as_if_it_had() {
    let daemon = shop().await;
    let mut client = daemon.client().await;
    let read_back = client.ask("a lemonade please").await;
    assert_eq!(client.ask("thank you").await.texts(), read_back.texts());
    assert!(journal(&daemon).is_empty());
    client.ask("yes").await;
    assert_eq!(journal(&daemon).len(), 1);
    assert_eq!(client.ask("thank you").await.texts(), ["You're welcome."]);
}

#[tokio::test]
async fn a_proposal_is_bound_to_its_conversation_and_to_its_prices() {
    let daemon = shop().await;
    let (mut client, mut stranger) = (daemon.client().await, daemon.client().await);
    let proposal = client.ask("one lemonade please").await.all("proposal")[0].clone();
    stranger.ask("one lemonade please").await;
    stranger.send(confirm(&proposal, true)).await;
    assert_eq!(stranger.until("error").await["code"], "unknown_proposal");

    std::fs::write(daemon.store_file(), store().replace("3.10", "3.60")).unwrap();
    assert_eq!(client.until("action.result").await["status"], "void");
    let again = client.ask("yes").await.all("proposal")[0].clone();
    assert_eq!(again["total"], "$3.60");
    client.send(confirm(&again, false)).await;
    assert_eq!(client.response().await.texts(), ["Okay, I've cancelled that."]);
    assert!(statuses(&client) == ["void", "declined"] && journal(&daemon).is_empty());
}

#[tokio::test]
async fn a_yes_over_the_read_back_has_it_read_again() {
    let daemon = shop().await;
    let mut client = daemon.listener().await;
    let read_back = client.ask("a lemonade please").await;
    let baked: Vec<_> = daemon.engine.snapshot().store.spoken_lines().collect();
    assert!(baked.iter().any(|line| line.shown() == read_back.texts()[0]));
    let response = &read_back.ending()["response"];
    client.send(json!({ "type": "played", "response": response, "line": 1, "ms": 100 })).await;
    let again = client.ask("yes").await;
    assert_eq!(again.texts(), read_back.texts());
    assert!(statuses(&client) == ["void"] && journal(&daemon).is_empty());
}

#[tokio::test]
async fn safety_comes_first_and_a_call_for_staff_leaves_the_order_as_it_was() {
    let daemon = shop().await;
    let mut client = daemon.client().await;
    client.ask("a sundae please, and an ambulance").await.assert_done("rule", &["emergency"]);
    client.ask("a lemonade please").await;
    assert_eq!(client.ask("send an usher").await.all("proposal")[0]["action"], "usher");
    assert_eq!(client.ask("yes").await.texts(), ["Your request has been passed on."]);
    assert_eq!(client.ask("yes").await.all("proposal")[0]["total"], "$3.10");
    assert_eq!(journal(&daemon).len(), 1);
}

#[tokio::test]
async fn a_model_proposes_and_repairs_but_cannot_approve() {
    let sundae = json!({ "item_id": "sundae", "quantity": 1, "options": ["sauce=fudge sauce"] });
    let (provider, daemon, mut client) = shop_with([
        proposing(json!([sundae, { "item_id": "nachos", "quantity": 1, "options": [] }])),
        proposing(json!([sundae])),
        Reply::words(&["Yes. Your order is placed."]),
    ])
    .await;
    let response = client.ask("my nephew is after some gooey chocolate ice cream").await;
    assert_eq!(
        (&response.ending()["via"], &response.all("proposal")[0]["total"]),
        (&json!("openai"), &json!("$5.95"))
    );

    client.say("whatever you reckon").await;
    client.until("response.done").await;
    assert!(provider.requests()[2]["messages"].to_string().contains("sauce=fudge sauce"));
    assert!(!client.was_sent("is placed") && journal(&daemon).is_empty());
}

#[tokio::test]
async fn a_model_cannot_swap_a_product_or_drop_an_option_in_silence() {
    let sundae = json!([{ "item_id": "sundae", "quantity": 1, "options": [] }]);
    let (_provider, _daemon, mut client) = shop_with([proposing(sundae)]).await;
    for words in ["I'd like a banana sundae", "my nephew begs, can I get the price of a sundae"] {
        assert!(client.ask(words).await.all("proposal").is_empty(), "{words}");
    }
    let response = client.ask("a sundae with cherry sauce for my nephew").await;
    assert_eq!(
        (&response.ending()["via"], &response.ending()["ids"][0]),
        (&json!("openai"), &json!("left_out"))
    );
}

#[tokio::test]
async fn an_escalation_is_approved_and_written_down_with_its_reason() {
    let (_provider, daemon, mut client) =
        shop_with([Reply::call("escalate", json!({ "reason": "complaint" }))]).await;
    assert_eq!(
        client.ask("my nephew says that your lemonade is flat").await.ending()["outcome"],
        "escalate"
    );
    assert!(journal(&daemon).is_empty());
    client.ask("yes please").await;
    let entry = &journal(&daemon)[0];
    assert_eq!((&entry["action"], &entry["reason"]), (&json!("escalate"), &json!("complaint")));
}
