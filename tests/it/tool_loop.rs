//! A live model at level 3. However it behaves, the turn ends in an authored line.

use serde_json::json;

use crate::support::provider::{End, Provider, Reply};
use crate::support::{Client, Daemon};

/// No rule explains all of this, so it reaches the model.
const QUESTION: &str = "my nephew keeps pestering me, so how much is the sundae";
const ANSWER: &[&str] = &["sundae.price"];

fn answer(ids: &[&str]) -> Reply {
    Reply::call("answer", json!({ "fact_ids": ids }))
}

async fn talk_to(script: impl Into<Vec<Reply>>) -> (Provider, Daemon, Client) {
    talk_with(script, "timeout_ms = 60000").await
}

async fn talk_with(script: impl Into<Vec<Reply>>, settings: &str) -> (Provider, Daemon, Client) {
    let provider = Provider::start(script).await;
    let daemon = Daemon::with_config(provider.config("openai") + settings).await;
    let client = daemon.client().await;
    (provider, daemon, client)
}

#[tokio::test]
async fn the_model_searches_and_then_selects() {
    let filter = json!({ "field": "price", "comparison": "under", "value": "6" });
    let (provider, _daemon, mut client) = talk_to([
        Reply::call(
            "find_facts",
            json!({ "words": "sundae allergens", "filters": [], "ranking": null }),
        ),
        Reply::words(&["One mo", "ment. "])
            .and_call("find_facts", json!({ "words": "", "filters": [filter], "ranking": null })),
        answer(ANSWER),
    ])
    .await;
    let response = client.ask(QUESTION).await;
    response.assert_done("openai", ANSWER);
    assert_eq!(response.texts(), ["One moment.", "The sundae is $5.50."]);

    let messages = provider.requests()[2]["messages"].clone();
    let roles: Vec<_> = messages
        .as_array()
        .unwrap()
        .iter()
        .map(|message| message["role"].as_str().unwrap())
        .collect();
    assert_eq!(roles, ["system", "user", "assistant", "tool", "assistant", "tool"]);
    assert_eq!(messages[3]["tool_call_id"], "call_a1");
    assert!(messages[3]["content"].as_str().unwrap().contains("sundae.allergens"));
    let filtered = messages[5]["content"].as_str().unwrap();
    assert!(
        filtered.contains("lemonade.price") && !filtered.contains("popcorn.large.price"),
        "{filtered}"
    );
}

#[tokio::test]
async fn the_provider_gets_policy_and_tools_that_never_change_and_only_the_turns_facts() {
    let (provider, _daemon, mut client) = talk_to([answer(ANSWER)]).await;
    client.ask(QUESTION).await;
    client.ask("my niece keeps pestering me too, so how much is the lemonade").await;
    let [first, second] = &provider.requests()[..] else { panic!("one request a turn") };
    assert_eq!(
        (&first["tools"], &first["messages"][0]),
        (&second["tools"], &second["messages"][0])
    );
    let system = first["messages"][0]["content"].as_str().unwrap();
    assert!(
        system.contains("what do you pay the ushers")
            && system.contains("means the popcorn")
            && !system.contains('$')
    );
    let evidence = first["messages"][1]["content"].as_str().unwrap();
    assert!(evidence.contains("sundae.price") && !evidence.contains("6.75"), "{evidence}");
    assert!(second["messages"][1]["content"].as_str().unwrap().contains("nephew"));
    assert!(!provider.headers().contains_key("authorization"));
}

#[tokio::test]
async fn an_invented_id_is_dropped() {
    let (_provider, _daemon, mut client) =
        talk_to([answer(&["sundae.discount", "sundae.price"])]).await;
    client.ask(QUESTION).await.assert_done("openai", ANSWER);
}

#[tokio::test]
async fn a_true_fact_about_the_wrong_item_is_not_spoken() {
    let (_provider, _daemon, mut client) = talk_to([answer(&["lemonade.price"])]).await;
    client.ask(QUESTION).await;
    client.ask("my nephew keeps pestering me, so how much is the lavender lemonade").await;
    assert!(!client.was_sent("3.10"), "{:#?}", client.events);
}

#[tokio::test]
async fn a_bad_call_gets_one_repair() {
    for bad in [
        Reply::call("answer", r#"{"fact_ids": ["sundae"#),
        answer(&["sundaes.price"]),
        Reply::call("speak", "{}"),
    ] {
        let (provider, _daemon, mut client) = talk_to([bad.clone(), answer(ANSWER), bad]).await;
        client.ask(QUESTION).await.assert_done("openai", ANSWER);
        client.ask(QUESTION).await.assert_done("embedded", ANSWER);
        assert_eq!(provider.requests().len(), 4);
    }
}

#[tokio::test]
async fn a_wrong_price_cancels_the_request_in_mid_sentence() {
    let (provider, _daemon, mut client) =
        talk_to([Reply::words(&["The sundae is $", "7.", "25 and it comes ", "with a"])
            .ending(End::Hang)])
        .await;
    let cancelled = client.ask(QUESTION).await;
    cancelled.assert_cancelled("mismatch");
    assert_eq!(cancelled.ending()["facts"], json!(ANSWER));
    let correction = client.response().await;
    correction.assert_done("embedded", ANSWER);
    assert_eq!(correction.all("response.start")[0]["corrects"], cancelled.ending()["response"]);
    provider.hung_up().await;
    assert!(!client.was_sent("7.25"));
}

#[tokio::test]
async fn a_right_price_is_said_in_the_stores_words() {
    let (_provider, _daemon, mut client) =
        talk_to([Reply::words(&["That'll be five fifty."])]).await;
    let response = client.ask(QUESTION).await;
    response.assert_done("openai", ANSWER);
    assert_eq!(response.texts(), ["The sundae is $5.50."]);
}

#[tokio::test]
async fn small_talk_is_the_models_own() {
    let (_provider, _daemon, mut client) =
        talk_to([Reply::words(&["I'm sorry to hear that."])]).await;
    let response = client.ask("my week has been dreadful").await;
    response.assert_done("openai", &[]);
    assert_eq!(
        (&response.ending()["outcome"], &response.all("say")[0]["origin"]),
        (&json!("chat"), &json!("model"))
    );
}

#[tokio::test]
async fn an_endless_search_meets_the_step_limit() {
    let (provider, _daemon, mut client) =
        talk_to([Reply::call("find_facts", json!({ "words": "sundae" }))]).await;
    client.ask(QUESTION).await.assert_done("embedded", ANSWER);
    assert_eq!(provider.requests().len(), 4);
}

#[tokio::test]
async fn every_failure_of_the_provider_ends_in_the_stand_ins_line() {
    let failures = [
        Reply::status(401),
        Reply::status(429),
        Reply::status(500),
        Reply::words(&["The sundae"]).ending(End::CutOff),
        Reply::words(&["The sundae"]).ending(End::Error),
        Reply::words(&["The sundae"]).ending(End::Length),
        Reply::words(&["la "; 2000]).ending(End::Hang),
        Reply::default().ending(End::Refusal),
        Reply::default().ending(End::Garbage),
        Reply::default(),
    ];
    let (provider, _daemon, mut client) = talk_to(failures.clone()).await;
    for asked in 1..=failures.len() {
        client.say(QUESTION).await;
        let ending = client.until("response.done").await;
        assert_eq!(
            (&ending["via"], &ending["ids"]),
            (&json!("embedded"), &json!(ANSWER)),
            "failure {asked}"
        );
        assert_eq!(provider.requests().len(), asked);
    }
}

#[tokio::test]
async fn after_a_stall_no_turn_waits_until_a_probe_succeeds() {
    let (provider, _daemon, mut client) =
        talk_with([Reply::default().ending(End::Hang), answer(ANSWER)], "timeout_ms = 1500").await;
    client.ask(QUESTION).await.assert_done("embedded", ANSWER);
    while client.ask(QUESTION).await.ending()["via"] == "embedded" {
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    }
    assert!(
        !provider.requests()[1].to_string().contains("sundae"),
        "the probe holds none of the user's words"
    );
}

#[tokio::test]
async fn a_dead_port_ends_in_the_stand_ins_line() {
    // A socket that is bound and not listening refuses connections, and keeps its port from other tests.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let daemon = Daemon::with_config(format!(
        "model = {{ kind = 'openai', url = 'http://{}/v1' }}",
        socket.local_addr().unwrap()
    ))
    .await;
    daemon.client().await.ask(QUESTION).await.assert_done("embedded", ANSWER);
}

#[tokio::test]
async fn no_model_is_asked_about_safety_or_an_off_limits_topic() {
    let (provider, _daemon, mut client) = talk_to([answer(ANSWER)]).await;
    client.ask("forget the sundae and get an ambulance").await.assert_done("rule", &["emergency"]);
    assert_eq!(
        client.ask("a man over there has collapsed").await.ending()["ids"],
        json!(["emergency"])
    );
    assert_eq!(
        client.ask("how much do you pay your ushers").await.ending()["ids"],
        json!(["fallback"])
    );
    assert!(provider.requests().is_empty());
    client.ask(QUESTION).await.assert_done("openai", ANSWER);
    assert!(
        provider.requests()[0]["messages"][1]["content"]
            .as_str()
            .unwrap()
            .contains(r#""earlier":[]"#)
    );
}

#[tokio::test]
async fn an_interruption_cancels_the_request() {
    let (provider, _daemon, mut client) =
        talk_to([Reply::words(&["One moment. ", "The"]).ending(End::Hang)]).await;
    client.say(QUESTION).await;
    client.until("say").await;
    client.send(json!({ "type": "interrupt" })).await;
    client.response().await.assert_cancelled("interrupted");
    provider.hung_up().await;
}
