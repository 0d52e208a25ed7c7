//! A speech-to-speech model. Its audio leaves whole or not at all, and its history is what was heard.

use std::time::Duration;

use futures_util::SinkExt;
use futures_util::future::join_all;
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;
use verbatim::audio::{Sound, from_pcm, to_pcm};

use crate::support::provider::{End, Provider, Reply, Voice};
use crate::support::{Client, Daemon};

const QUESTION: &str = "my nephew keeps pestering me, so how much is the sundae";
const SMALL_TALK: &str = "my week has been dreadful";
const SYMPATHY: &str = "I'm sorry to hear that. How can I help you today?";
const WRONG_PRICE: &str = "The sundae is nine dollars.";

/// Real speech, as the daemon's own voice renders it.
async fn speech(text: &str) -> Vec<u8> {
    let daemon = Daemon::start().await;
    daemon.engine.clips().get(text).await.unwrap().pcm().into()
}

/// A reply whose transcript and audio need not agree.
async fn speaking(transcript: &str, audio: &str, speed: u32, transcript_is_late: bool) -> Reply {
    let sound =
        Sound { samples: from_pcm(&speech(audio).await), rate: 22_050 }.at_rate(24_000).unwrap();
    let words = transcript.split_inclusive(' ').map(String::from).collect();
    Reply {
        words,
        voice: Some(Voice { pcm: to_pcm(&sound.samples).into(), speed, transcript_is_late }),
        ..Reply::default()
    }
}

async fn talk_to(script: impl Into<Vec<Reply>>) -> (Provider, Daemon, Client) {
    let provider = Provider::start(script).await;
    let daemon = Daemon::with_config(provider.config("realtime") + "timeout_ms = 120000").await;
    let client = daemon.listener().await;
    (provider, daemon, client)
}

fn answer() -> Reply {
    Reply::call("answer", json!({ "fact_ids": ["sundae.price"] }))
}

const PACES: [(u32, bool); 4] = [(1, false), (1, true), (4, false), (4, true)];

#[tokio::test]
async fn not_one_sample_of_a_wrong_price_leaves() {
    let correction = speech("The sundae is five dollars and fifty cents.").await;
    let check = async |(speed, is_late)| {
        let (_provider, _daemon, mut client) =
            talk_to([speaking(WRONG_PRICE, WRONG_PRICE, speed, is_late).await]).await;
        let cancelled = client.ask(QUESTION).await;
        cancelled.assert_cancelled("mismatch");
        assert!(
            cancelled.pcm.is_empty()
                && client.response().await.pcm == correction
                && !client.was_sent("nine")
        );
    };
    join_all(PACES.map(check)).await;
}

#[tokio::test]
async fn a_harmless_transcript_over_audio_that_states_a_fact_is_voiced_by_us() {
    let ours = [speech("I'm sorry to hear that.").await, speech("How can I help you today?").await]
        .concat();
    let check = async |((speed, is_late), audio)| {
        let (provider, _daemon, mut client) =
            talk_to([speaking(SYMPATHY, audio, speed, is_late).await]).await;
        let response = client.ask(SMALL_TALK).await;
        response.assert_done("realtime", &[]);
        assert!(response.pcm == ours, "some of the model's audio left");
        client.send(json!({ "type": "interrupt" })).await;
        assert_eq!(provider.event("conversation.item.delete").await["item_id"], "item_1");
    };
    let audio = [
        WRONG_PRICE,
        "Call five five five, zero one four two.",
        "I'm sorry to hear that. It's free.",
        "Yes, it is.",
    ];
    join_all(PACES.into_iter().zip(audio).map(check)).await;
}

#[tokio::test]
async fn clean_speech_is_released_whole_and_history_is_cut_where_playback_stopped() {
    let reply = speaking(SYMPATHY, SYMPATHY, 4, true).await;
    let (provider, _daemon, mut client) = talk_to([reply]).await;
    let response = client.ask(SMALL_TALK).await;
    assert_eq!(response.texts(), [SYMPATHY]);
    assert!(response.pcm.len().abs_diff(speech(SYMPATHY).await.len()) < 1000);
    client.send(json!({ "type": "played", "response": 1, "line": 0, "ms": 800 })).await;
    tokio::time::sleep(Duration::from_secs(4)).await;
    client.send(json!({ "type": "interrupt" })).await;
    assert_eq!(provider.event("conversation.item.truncate").await["audio_end_ms"], 800);
}

#[tokio::test]
async fn an_item_that_was_never_heard_is_deleted_and_not_truncated() {
    let (provider, _daemon, mut client) =
        talk_to([speaking(SYMPATHY, SYMPATHY, 1, false).await.ending(End::Hang)]).await;
    client.say(SMALL_TALK).await;
    provider.event("response.create").await;
    client.send(json!({ "type": "interrupt" })).await;
    assert!(client.response().await.pcm.is_empty());
    assert_eq!(provider.event("conversation.item.delete").await["item_id"], "item_1");
    assert!(provider.requests().iter().all(|event| event["type"] != "conversation.item.truncate"));
}

#[tokio::test]
async fn the_correction_does_not_wait_for_a_late_cancel_and_the_next_request_does() {
    for end in [End::Hang, End::RacesCancel] {
        let wrong = Reply {
            cancel_delay: Duration::from_millis(400),
            ..Reply::words(&["It's $9 and ", "that is all"]).ending(end)
        };
        let (provider, daemon, _) = talk_to([wrong, answer()]).await;
        let mut client = daemon.client().await;
        client.ask(QUESTION).await.assert_cancelled("mismatch");
        client.response().await.assert_done("embedded", &["sundae.price"]);
        client.ask(QUESTION).await.assert_done("realtime", &["sundae.price"]);
        let kinds: Vec<_> = provider
            .requests()
            .iter()
            .map(|event| event["type"].as_str().unwrap().replace("conversation.", ""))
            .collect();
        let expected =
            "response.cancel (response.done) item.delete item.create item.create response.create";
        assert!(kinds.join(" ").contains(expected), "{kinds:?}");
        assert!(
            json!(provider.requests())
                .to_string()
                .contains(r#""output_text","text":"The sundae is $5.50.""#)
        );
    }
}

#[tokio::test]
async fn a_dropped_socket_is_replaced_and_safety_never_reaches_the_model() {
    let (provider, daemon, _) = talk_to([Reply::default().ending(End::CutOff), answer()]).await;
    let mut client = daemon.client().await;
    assert_eq!(
        client.ask("a man over there has collapsed").await.ending()["ids"],
        json!(["emergency"])
    );
    assert!(provider.requests().is_empty());
    client.ask(QUESTION).await.assert_done("embedded", &["sundae.price"]);
    client.ask(QUESTION).await.assert_done("realtime", &["sundae.price"]);
    assert_eq!(
        provider.requests().iter().filter(|event| event["type"] == "session.update").count(),
        2
    );
}

#[tokio::test]
async fn the_model_hears_the_users_own_voice() {
    let (provider, daemon, _) = talk_to([answer()]).await;
    let mut client = Client::connect(daemon.url("?audio=off&rate_in=22050")).await.unwrap();
    let question = speech("My brother would like to know the price of your lemonade.").await;
    client.socket.send(Message::binary(question.clone())).await.unwrap();
    client.send(json!({ "type": "audio.end" })).await;
    let item = provider.event("conversation.item.create").await;
    let base64_length = item["item"]["content"][1]["audio"].as_str().unwrap().len();
    assert!(base64_length > question.len(), "most of the speech was sent, at 24 kHz");
}

#[tokio::test]
async fn a_session_that_is_about_to_expire_is_replaced() {
    let expiring = Reply { expires_at: Some(jiff::Timestamp::now().as_second() + 5), ..answer() };
    let (provider, daemon, _) = talk_to([expiring, answer()]).await;
    let mut client = daemon.client().await;
    for _ in 0..3 {
        client.ask(QUESTION).await.assert_done("realtime", &["sundae.price"]);
    }
    assert_eq!(
        provider.requests().iter().filter(|event| event["type"] == "session.update").count(),
        2
    );
}
