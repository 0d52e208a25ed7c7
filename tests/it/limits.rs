//! Past a limit the refusal is clear, and other conversations go on.

use std::time::Duration;

use futures_util::SinkExt;
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use crate::support::Daemon;

#[tokio::test]
async fn turns_past_the_rate_are_refused() {
    let daemon =
        Daemon::with_config("model.kind = 'keywords'\ndialog.max_turns_a_minute = 2").await;
    let mut client = daemon.client().await;
    client.ask("where can I park").await;
    client.ask("where can I park").await;
    for frame in [
        json!({ "type": "transcript", "text": "hello" }),
        json!({ "type": "tap", "id": "parking" }),
        json!({ "type": "draft", "text": "Hi.", "final": true }),
    ] {
        client.send(frame).await;
        assert_eq!(client.event().await["code"], "too_fast");
    }
    daemon.client().await.ask("where can I park").await.assert_done("rule", &["parking"]);
}

#[tokio::test]
async fn safety_lines_cannot_be_queued_without_end() {
    let daemon = Daemon::start().await;
    let mut client = daemon.listener().await;
    for _ in 0..1500 {
        client.say("call an ambulance").await;
        if client.event().await["code"] == "too_fast" {
            return;
        }
        client.response().await;
    }
    panic!("an hour of speech was queued");
}

#[tokio::test]
async fn a_client_that_stops_reading_is_disconnected_and_slows_nobody() {
    let daemon = Daemon::with_config("model.kind = 'keywords'\nserver.write_timeout_s = 1").await;
    let (mut deaf, mut other) = (daemon.listener().await, daemon.client().await);
    deaf.ask("where can I park").await;
    let tap = Message::text(json!({ "type": "tap", "id": "parking" }).to_string());
    while deaf.socket.send(tap.clone()).await.is_ok() {
        other.ask("how much is the sundae").await.assert_done("rule", &["sundae.price"]);
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    assert!(daemon.get("/metrics").await.1.contains("verbatim_connections 1"));
}
