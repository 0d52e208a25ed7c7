//! Speech over the socket, from the microphone and from files. The user has the daemon's own voice.

use futures_util::SinkExt;
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;
use verbatim::audio::{Microphone, from_pcm, to_pcm, wav};
use verbatim::clips::Clip;
use verbatim::protocol::ServerMessage;

use crate::support::{Client, Daemon, STORE, Setup, verbatim};

async fn speech(daemon: &Daemon, text: &str) -> Vec<u8> {
    daemon.engine.clips().get(text).await.unwrap().pcm().into()
}

fn silence(milliseconds: usize) -> Vec<u8> {
    vec![0; 2 * (milliseconds * Clip::RATE as usize / 1000)]
}

async fn caller(daemon: &Daemon) -> Client {
    let mut client = Client::connect(daemon.url("?rate_in=22050")).await.unwrap();
    send(&mut client, &silence(300)).await;
    client
}

/// In frames that end in the middle of a sample.
async fn send(client: &mut Client, pcm: &[u8]) {
    for frame in pcm.chunks(881) {
        client.socket.send(Message::binary(frame.to_vec())).await.unwrap();
    }
}

async fn speak(client: &mut Client, daemon: &Daemon, text: &str, pause: usize) {
    send(client, &[speech(daemon, text).await, silence(pause)].concat()).await;
}

#[tokio::test]
async fn a_spoken_question_is_answered_in_speech() {
    let daemon = Daemon::start().await;
    let mut client = caller(&daemon).await;
    speak(&mut client, &daemon, "How much is a large popcorn?", 100).await;
    let response = client.response().await;
    response.assert_done("rule", &["popcorn.large.price"]);
    assert_eq!(response.events[0]["type"], "speech.started");
    let transcripts = response.all("transcript");
    assert_eq!(transcripts[0]["final"], false);
    let last = transcripts.last().unwrap();
    assert_eq!(
        (&last["final"], &last["text"]),
        (&json!(true), &json!("How much is a large popcorn?"))
    );
    assert!(response.pcm.len() > 40_000);
}

#[tokio::test]
async fn a_shutdown_hears_out_a_question_that_has_begun() {
    let mut daemon = Daemon::start().await;
    let mut client = caller(&daemon).await;
    let question = [speech(&daemon, "How much is a large popcorn?").await, silence(900)].concat();
    let (first, rest) = question.split_at(question.len() / 4);
    send(&mut client, first).await;
    client.until("speech.started").await;
    daemon.shut_down();
    assert_eq!(daemon.get("/healthz").await.0, 503);
    send(&mut client, rest).await;
    client.response().await.assert_done("rule", &["popcorn.large.price"]);
    assert!(matches!(client.frame().await, Message::Close(_)));
}

#[tokio::test]
async fn speech_that_resumes_after_an_answer_is_joined() {
    let daemon = Daemon::start().await;
    let mut client = caller(&daemon).await;
    let (first, second) = ("How much is the popcorn?", "And the lemonade?");
    let (first, second) = (speech(&daemon, first).await, speech(&daemon, second).await);
    send(&mut client, &[first, silence(250), second, silence(1_500)].concat()).await;
    client.response().await;
    let response = client.response().await;
    let heard = response.all("transcript").last().unwrap()["text"].to_string();
    assert!(heard.contains("popcorn") && heard.contains("lemonade"), "{heard}");
}

#[tokio::test]
async fn a_pause_inside_a_number_does_not_end_the_turn() {
    let daemon = Daemon::start().await;
    let mut client = caller(&daemon).await;
    let (first, second) =
        (speech(&daemon, "My order is four one").await, speech(&daemon, "seven.").await);
    send(&mut client, &[first, silence(730), second, silence(1_500)].concat()).await;
    let response = client.response().await;
    let heard = response.all("transcript").last().unwrap()["text"].to_string().to_lowercase();
    assert!(heard.contains("order") && (heard.contains('7') || heard.contains("seven")), "{heard}");
}

#[tokio::test]
async fn speech_stops_an_answer_but_not_a_safety_line() {
    let daemon = Daemon::start().await;
    for (question, flushes) in [("is there parking", 1), ("call an ambulance", 0)] {
        let stop = speech(&daemon, "Stop talking.").await;
        let mut client = caller(&daemon).await;
        client.ask(question).await;
        send(&mut client, &stop[..2 * 22_050 * 150 / 1000]).await;
        client.until("speech.started").await;
        client.send(json!({ "type": "nothing" })).await;
        client.until("error").await;
        assert_eq!(client.events.iter().filter(|event| event["type"] == "flush").count(), flushes);
    }
}

#[tokio::test]
async fn an_answer_that_comes_back_as_echo_starts_no_turn() {
    let daemon = Daemon::start().await;
    let mut client = caller(&daemon).await;
    let answer = client.ask("is there parking").await;
    send(&mut client, &[&answer.pcm[..20_000], &silence(1_500)].concat()).await;
    speak(&mut client, &daemon, "How much is the lemonade?", 900).await;
    client.response().await.assert_done("rule", &["lemonade.price"]);
}

#[tokio::test]
async fn the_button_or_a_stream_that_stops_ends_the_turn() {
    let daemon = Daemon::start().await;
    let mut client = caller(&daemon).await;
    client.send(json!({ "type": "audio.end" })).await;
    assert_eq!(client.event().await["code"], "empty_transcript");
    for presses_button in [true, false] {
        speak(&mut client, &daemon, "Tell me the price of the lemonade and", 0).await;
        if presses_button {
            client.send(json!({ "type": "audio.end" })).await;
        }
        assert_eq!(client.response().await.ending()["ids"], json!(["lemonade.price"]));
    }
    assert!(Client::connect(daemon.url("?rate_in=10")).await.is_err());
}

#[tokio::test]
async fn a_wake_phrase_opens_the_conversation() {
    let config = "model.kind = 'keywords'\nhearing.wake_phrase = 'hey usher'";
    let daemon = Daemon::with_config(config).await;
    let mut client = caller(&daemon).await;
    speak(&mut client, &daemon, "How much is the sundae?", 1_000).await;
    speak(&mut client, &daemon, "Hey usher, how much is the lemonade?", 1_000).await;
    client.response().await.assert_done("rule", &["lemonade.price"]);
    assert!(!client.was_sent("sundae"));
    speak(&mut client, &daemon, "How much is the sundae?", 1_000).await;
    client.response().await.assert_done("rule", &["sundae.price"]);
}

#[tokio::test]
async fn a_misheard_name_is_matched_by_sound_and_a_shared_one_is_asked_about() {
    let store = r#"
        fields.price.type = "money"
        items.cortado = { name = "cortado", price = "4" }
        items.hot = { name = "chai latte", price = "5" }
        items.iced = { name = "chai frappe", price = "6" }
    "#;
    let daemon = Setup { store: store.into(), ..Setup::default() }.start().await;
    let mut client = caller(&daemon).await;
    speak(&mut client, &daemon, "How much is the court auto?", 1_000).await;
    assert_eq!(client.response().await.ending()["ids"], json!(["cortado.price"]));
    speak(&mut client, &daemon, "How much is the chai?", 1_000).await;
    assert_eq!(client.response().await.ending()["outcome"], "clarify");
}

#[tokio::test]
async fn the_microphone_is_heard_and_lost_frames_void_an_utterance() {
    let daemon = Daemon::start().await;
    let (microphone, socket) = Microphone::new(None, false);
    let (sender, mut events) = tokio::sync::mpsc::unbounded_channel();
    let on_event =
        move |event: &ServerMessage| drop(sender.send(serde_json::to_value(event).unwrap()));
    tokio::spawn(daemon.engine.clone().converse(microphone, on_event));

    let mut capture = socket.plug(Clip::RATE, 1).unwrap();
    let question = [silence(600), speech(&daemon, "How much is the lemonade?").await, silence(900)];
    let question = from_pcm(&question.concat());
    for (loses_frames, ending) in [(true, "error"), (false, "response.done")] {
        let (first, second) = question.split_at(question.len() * 2 / 5);
        capture.push(first);
        if loses_frames {
            capture.lose();
        }
        capture.push(second);
        let mut event = json!({});
        while event["type"] != "error" && event["type"] != "response.done" {
            event = events.recv().await.unwrap();
        }
        assert_eq!(event["type"], ending, "{event}");
    }
}

#[tokio::test]
async fn ask_and_eval_hear_files() {
    let daemon = Daemon::start().await;
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    let question =
        [silence(2_000), speech(&daemon, "How much is the lemonade?").await, silence(3_000)];
    write("question.wav", &wav(&question.concat(), Clip::RATE));
    write("silence.wav", &wav(&to_pcm(&[0.0; 9_000]), 8_000));
    write("cases.jsonl", br#"{"audio": "question.wav", "expect": ["lemonade.price"]}"#);
    write("store.toml", STORE.as_bytes());
    let run = |arguments: &[&str]| {
        let output =
            verbatim(folder.path()).args(arguments).args(["--store", "."]).output().unwrap();
        String::from_utf8(if output.status.success() { output.stdout } else { output.stderr })
            .unwrap()
    };
    assert_eq!(run(&["ask", "--audio", "question.wav"]), "The lemonade is $3.10.\n");
    assert!(run(&["ask", "--audio", "silence.wav"]).contains("no words were heard in silence.wav"));
    assert!(run(&["ask", "--audio", "store.toml"]).contains("WAV, FLAC, MP3 or Ogg"));
    assert!(run(&["eval", "cases.jsonl"]).contains("1 of 1 right"));
}
