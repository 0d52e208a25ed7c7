//! The samples that reach rodio's mixer.

use std::time::Instant;

use rodio::mixer::{MixerSource, mixer};
use rodio::{ChannelCount, SampleRate};
use serde_json::json;
use verbatim::audio::{Speaker, from_pcm};

use crate::support::{Daemon, Setup};

async fn daemon_on_a_mixer() -> (Daemon, MixerSource) {
    let (mixer, output) = mixer(ChannelCount::MIN, SampleRate::new(Speaker::RATE).unwrap());
    (Setup { speaker: Some(Speaker::on_mixer(&mixer)), ..Setup::default() }.start().await, output)
}

async fn clip(daemon: &Daemon, id: &str) -> Vec<f32> {
    let line = daemon.engine.snapshot().store.line(id).unwrap();
    from_pcm(&daemon.engine.clips().get(line.spoken()).await.unwrap().pcm())
}

/// Pulls this many samples, and checks that only silence follows them.
#[track_caller]
fn assert_plays_only(output: &mut MixerSource, expected: &[f32]) {
    assert!(output.take(expected.len()).eq(expected.iter().copied()), "other samples played");
    assert!(output.take(50_000).all(|sample| sample == 0.0), "more samples played");
}

#[tokio::test]
async fn of_a_wrong_price_only_the_correction_is_played() {
    let (daemon, mut output) = daemon_on_a_mixer().await;
    let mut client = daemon.client().await;
    client
        .send(json!({ "type": "transcript", "text": "how much is the sundae", "route": false }))
        .await;
    client.draft("Five dollars.", true).await;
    client.until("response.done").await;
    assert_plays_only(&mut output, &clip(&daemon, "sundae.price").await);
}

#[tokio::test]
async fn after_an_interruption_only_the_next_answer_is_played() {
    let (daemon, mut output) = daemon_on_a_mixer().await;
    let mut client = daemon.client().await;
    client.ask("where can I park").await;
    assert!(output.by_ref().take(8000).eq(clip(&daemon, "parking").await.into_iter().take(8000)));
    client.send(json!({ "type": "interrupt" })).await;
    client.until("flush").await;
    client.ask("how much is the sundae").await;
    assert_plays_only(&mut output, &clip(&daemon, "sundae.price").await);
}

#[tokio::test]
async fn a_safety_line_is_played_to_its_end_whoever_interrupts() {
    let (daemon, mut output) = daemon_on_a_mixer().await;
    let both = [clip(&daemon, "sundae.allergens").await, clip(&daemon, "parking").await].concat();
    let (mut client, mut other) = (daemon.client().await, daemon.client().await);
    client.ask("does the sundae contain nuts").await;
    client.send(json!({ "type": "interrupt" })).await;
    other.send(json!({ "type": "interrupt" })).await;
    other.until("flush").await;
    assert!(client.ask("where can I park").await.all("flush").is_empty());
    assert_plays_only(&mut output, &both);
}

#[tokio::test]
async fn a_shutdown_waits_for_the_answer_to_be_heard() {
    let (mut daemon, _output) = daemon_on_a_mixer().await;
    daemon.client().await.ask("how much is the sundae").await;
    let samples = clip(&daemon, "sundae.price").await.len();
    let began = Instant::now();
    daemon.shut_down();
    daemon.served.await.unwrap().unwrap();
    assert!(began.elapsed().as_secs_f64() >= samples as f64 / f64::from(Speaker::RATE));
}
