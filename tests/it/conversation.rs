//! Ordinary turns, with no live model.

use futures_util::future::join_all;
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;
use verbatim::audio::from_pcm;

use crate::support::Daemon;

#[tokio::test]
async fn a_question_gets_the_stores_line_and_its_speech() {
    let daemon = Daemon::start().await;
    let response = daemon.listener().await.ask("How much is a large popcorn?").await;
    response.assert_done("rule", &["popcorn.large.price"]);
    let kinds: Vec<_> =
        response.events.iter().map(|event| event["type"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["transcript", "response.start", "show", "say", "response.done"]);
    assert_eq!(response.texts(), ["The large popcorn is $6.75."]);
    assert_eq!(response.all("show")[0]["cards"][0]["value"], "$6.75");
    let samples = from_pcm(&response.pcm);
    assert_eq!(response.all("say")[0]["samples"], samples.len());
    assert!(samples.len() > 22_050 && samples.iter().any(|sample| sample.abs() > 0.1));
}

#[tokio::test]
async fn the_embedded_selector_is_the_default() {
    let daemon = Daemon::with_config("").await;
    daemon
        .client()
        .await
        .ask("is there somewhere nearby to leave the car")
        .await
        .assert_done("embedded", &["parking"]);
}

#[tokio::test]
async fn a_follow_up_keeps_the_item_and_repeat_says_it_again() {
    let daemon = Daemon::start().await;
    let mut client = daemon.client().await;
    client.ask("how much is the small popcorn").await;
    assert_eq!(client.ask("and the large one?").await.texts(), ["The large popcorn is $6.75."]);
    assert_eq!(client.ask("say that again").await.texts(), ["The large popcorn is $6.75."]);
    client.send(json!({ "type": "reset" })).await;
    assert_eq!(client.ask("say that again").await.ending()["ids"], json!(["repeat"]));
    assert_ne!(client.ask("how much is it").await.ending()["outcome"], "answer");
}

#[tokio::test]
async fn a_lost_user_gets_chips_that_can_be_tapped() {
    let daemon = Daemon::start().await;
    let mut client = daemon.client().await;
    let guide = client.ask("what can I ask").await;
    assert_eq!(guide.ending()["outcome"], "guide");
    let chips = guide.all("show")[0]["chips"].as_array().unwrap().clone();
    assert!((3..=4).contains(&chips.len()), "{chips:?}");
    for chip in chips {
        client.send(json!({ "type": "tap", "id": chip["id"] })).await;
        client.response().await.assert_done("tap", &[chip["id"].as_str().unwrap()]);
    }
    assert_eq!(client.ask("who won the tennis").await.ending()["outcome"], "fallback");
}

#[tokio::test]
async fn partial_transcripts_with_no_final_one_meet_our_own_deadline() {
    let daemon = Daemon::with_config("model.kind = 'keywords'\ndialog.transcript_ms = 300").await;
    let mut client = daemon.client().await;
    client
        .send(json!({ "type": "transcript", "text": "how much is the lemonade", "final": false }))
        .await;
    client.response().await.assert_done("rule", &["lemonade.price"]);
    // The late final one is not a second question.
    client.say("How much is the lemonade?").await;
    client.ask("how much is the sundae").await.assert_done("rule", &["sundae.price"]);
}

#[tokio::test]
async fn conversations_share_nothing() {
    let daemon = Daemon::start().await;
    let talk = async |number: usize| {
        let item = ["sundae", "lemonade"][number % 2];
        let mut client = daemon.client().await;
        client.ask(&format!("how much is the {item}")).await;
        assert_eq!(
            client.ask("how much is it").await.ending()["ids"],
            json!([format!("{item}.price")])
        );
    };
    join_all((0..50).map(talk)).await;
    assert!(
        daemon
            .get("/metrics")
            .await
            .1
            .contains(r#"verbatim_turns_total{outcome="answer",via="rule"} 100"#)
    );
}

#[tokio::test]
async fn a_shutdown_fails_the_health_check_and_finishes_the_turn_under_way() {
    let mut daemon = Daemon::start().await;
    let mut client = daemon.client().await;
    assert_eq!(daemon.get("/healthz").await.0, 200);
    client.draft("Hello", false).await;
    client.until("response.start").await;
    daemon.shut_down();
    assert_eq!(daemon.get("/healthz").await.0, 503);
    client.draft(" there!", true).await;
    client.response().await.assert_done("draft", &[]);
    assert!(matches!(client.frame().await, Message::Close(_)));
    drop(client);
    daemon.served.await.unwrap().unwrap();
}
