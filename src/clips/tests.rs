use std::fs;

use super::*;
use crate::audio::from_pcm;
use crate::store::Store;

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
    let baked = clips.bake(&Store::from_toml("").unwrap(), Priority::Live, || ()).await;
    assert!(matches!(baked, Err(Error::Disk(_))));
}

#[test]
fn a_wrong_voice_is_refused_at_the_start() {
    for config in ["name = 'alloy'", "name = 'en_US-../..-x'", "speed = 0.0"] {
        let config = toml::from_str(config).unwrap();
        let opened = Clips::open(Path::new("clips"), &config, Models::new(None), Workers::new());
        assert!(matches!(opened, Err(Error::Config(_))));
    }
}
