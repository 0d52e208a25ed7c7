use std::fs;

use super::*;
use crate::audio::{Sound, from_pcm, to_pcm, wav};
use crate::speech::Recognizer;
use crate::speech::testing::say;

fn open(folder: &Path) -> Clips {
    Clips::open(folder, &VoiceConfig::default(), Models::new(None), Workers::new()).unwrap()
}

/// Clips that can only read, since their folder of models is empty.
fn open_voiceless(folder: &Path) -> Clips {
    let models = Models::new(Some(folder.into()));
    Clips::open(folder, &VoiceConfig::default(), models, Workers::new()).unwrap()
}

#[tokio::test]
async fn a_clip_is_rendered_once_and_found_again_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let clips = open(folder.path());
    let text = "It costs two dollars.";
    assert_eq!(clips.ready(text), None);
    let (first, second) = tokio::try_join!(clips.get(text), clips.get(text)).unwrap();
    assert_eq!(first.pcm().as_ptr(), second.pcm().as_ptr());
    assert!((20_000..60_000).contains(&first.samples()));
    assert!(from_pcm(&first.pcm()).iter().any(|&sample| sample > 0.2));
    assert_eq!(clips.ready(text).unwrap(), first);

    let restarted = open_voiceless(folder.path());
    assert_eq!(restarted.get(text).await.unwrap(), first);
    assert!(matches!(restarted.get("It costs ten dollars.").await, Err(Error::Voice(_))));
}

#[tokio::test]
async fn an_unwritable_cache_fails_a_bake_but_no_answer() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cache"), "not a folder").unwrap();
    let clips = open(folder.path());
    assert!(clips.get("Hello.").await.is_ok());
    let baked = clips.bake(&Store::from_toml(SHOP).unwrap(), Priority::Live, || ()).await;
    assert!(matches!(baked, Err(Error::Disk(_))));
}

#[tokio::test]
async fn free_is_not_taken_for_a_figure_nor_a_figure_for_free() {
    let folder = tempfile::tempdir().unwrap();
    let clips = open(folder.path());
    let check = async |said, meant| {
        let sound = Sound { samples: say(said), rate: Recognizer::RATE };
        clips.checked(sound, meant, Priority::Live).await.is_ok()
    };
    assert!(check("The north lift is step free.", "The north lift is step free.").await);
    assert!(!check("The second ride is three.", "The second ride is free.").await);
}

#[test]
fn a_wrong_voice_is_refused_at_the_start() {
    for config in ["name = 'alloy'", "name = 'en_US-../..-x'", "speed = 0.0"] {
        let config = toml::from_str(config).unwrap();
        let opened = Clips::open(Path::new("clips"), &config, Models::new(None), Workers::new());
        assert!(matches!(opened, Err(Error::Config(_))));
    }
}

const SHOP: &str = r#"
    fields.price.type = "money"
    items.kite = { name = "kite", price = "9.50" }
"#;

fn speech(text: &str) -> Vec<u8> {
    wav(&to_pcm(&say(text)), Recognizer::RATE)
}

#[tokio::test]
async fn a_recording_plays_only_while_it_says_what_the_line_says() {
    let folder = tempfile::tempdir().unwrap();
    let recording = folder.path().join("kite.wav");
    fs::write(&recording, speech("The kite is nine dollars and fifty cents.")).unwrap();
    fs::write(folder.path().join("kite.txt"), "The kite is $9.50.\n").unwrap();
    // With no voice to stand in, only the recording can answer.
    let config = VoiceConfig { url: Some(speech_server(&[]).await), ..VoiceConfig::default() };
    let clips = Clips::open(folder.path(), &config, Models::new(None), Workers::new()).unwrap();
    let price = async |store: &Store| {
        clips.follow(store, []);
        clips.get(store.line("kite.price").unwrap().spoken()).await
    };
    assert!(price(&Store::from_toml(SHOP).unwrap()).await.is_ok());

    let dearer = Store::from_toml(&SHOP.replace("9.50", "12.50")).unwrap();
    assert!(price(&dearer).await.is_err());
    assert!(clips.unused_recordings()[0].contains("kite.wav"));
    // Mending the text does not mend the sound.
    fs::write(folder.path().join("kite.txt"), "The kite is $12.50.").unwrap();
    assert!(price(&dearer).await.is_err());
    assert_eq!(clips.prune(&dearer), 1);
    assert!(recording.exists());
}

/// An OpenAI-compatible server that says these texts in turn, whatever it is asked, and then fails.
async fn speech_server(takes: &[&str]) -> String {
    let stream = |text: &&str| {
        // A server that streams does not know the lengths when it writes the header.
        let mut file = speech(text);
        [4, 40].into_iter().for_each(|at| file[at..at + 4].fill(0xff));
        file
    };
    let takes = Arc::new(Mutex::new(takes.iter().map(stream).collect::<Vec<_>>().into_iter()));
    let speak = async move |request: String| {
        let request: serde_json::Value = serde_json::from_str(&request).unwrap();
        assert!(request["input"].is_string() && request["response_format"] == "wav");
        lock(&takes).next().ok_or(axum::http::StatusCode::INTERNAL_SERVER_ERROR)
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let routes = axum::Router::new().route("/v1/audio/speech", axum::routing::post(speak));
    tokio::spawn(axum::serve(listener, routes).into_future());
    url
}

#[tokio::test]
async fn a_wrong_take_is_rendered_again_and_four_never_play() {
    let (right, wrong) = ("The gate is not open.", "The gate is open.");
    let url = speech_server(&[wrong, right, wrong, wrong, wrong, wrong]).await;
    let config = VoiceConfig { url: Some(url), name: "any".into(), ..VoiceConfig::default() };
    let folder = tempfile::tempdir().unwrap();
    let clips = Clips::open(folder.path(), &config, Models::new(None), Workers::new()).unwrap();
    assert!(clips.get(right).await.is_ok());
    for _ in 0..2 {
        let error = clips.get("The gate is never open.").await.unwrap_err().to_string();
        assert!(error.contains("The gate is open") && error.contains("[pronounce]"), "{error}");
    }
    assert_eq!(fs::read_dir(folder.path().join("cache")).unwrap().count(), 1);
}
