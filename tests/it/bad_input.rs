//! Bad frames get an error that names the cause, and harm no conversation.

use futures_util::SinkExt;
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use crate::support::Daemon;

#[tokio::test]
async fn each_bad_frame_names_its_cause_and_the_conversation_goes_on() {
    let transcript =
        |text: &str| json!({ "type": "transcript", "text": text, "final": true }).to_string();
    let frames = [
        ("{\"type\": ".to_owned(), "bad_json", "not valid JSON"),
        (format!("{{\"type\": \"reset\", \"x\": {}", "[".repeat(9000)), "bad_json", "recursion"),
        (json!({ "type": "sing" }).to_string(), "unknown_type", "sing"),
        (json!({ "type": "transcript" }).to_string(), "bad_message", "text"),
        (json!({ "text": "hello" }).to_string(), "bad_message", "type"),
        (transcript(" \n"), "empty_transcript", "empty"),
        (transcript(&"word ".repeat(500)), "too_large", "2000 characters"),
        (transcript(&"word ".repeat(50_000)), "too_large", "65536 bytes"),
        (json!({ "type": "tap", "id": "sundae.discount" }).to_string(), "unknown_id", "no fact"),
    ];
    let daemon = Daemon::start().await;
    let mut client = daemon.client().await;
    client.ask("how much is the sundae").await;
    for (frame, code, cause) in frames {
        client.socket.send(Message::text(frame)).await.unwrap();
        let error = client.event().await;
        assert!(
            error["code"] == code && error["message"].as_str().unwrap().contains(cause),
            "{code}: {error}"
        );
    }
    client.ask("how much is it").await.assert_done("rule", &["sundae.price"]);
}

#[tokio::test]
async fn a_frame_too_large_to_read_ends_only_its_own_connection() {
    let daemon = Daemon::start().await;
    let (mut sender, mut bystander) = (daemon.client().await, daemon.client().await);
    // A masked text frame's header that announces a gigabyte.
    let header = [&[0x81, 0xff][..], &(1u64 << 30).to_be_bytes(), &[0; 4]].concat();
    tokio::io::AsyncWriteExt::write_all(sender.socket.get_mut(), &header).await.unwrap();
    assert_eq!(sender.event().await["code"], "too_large");
    assert!(matches!(sender.frame().await, Message::Close(_)));
    bystander.ask("where can I park").await.assert_done("rule", &["parking"]);
}

#[tokio::test]
async fn an_endless_draft_is_cut_off() {
    let daemon = Daemon::start().await;
    let mut client = daemon.client().await;
    client.draft(&"Hello. ".repeat(2000), false).await;
    let response = client.response().await;
    response.assert_cancelled("error");
    assert_eq!(response.all("error")[0]["code"], "too_large");
    assert_eq!(client.response().await.ending()["ids"], json!(["fallback"]));
}
