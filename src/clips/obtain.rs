//! Gets a clip that is not in memory: from disk, or else by making it and checking it.

use std::path::PathBuf;

use futures_util::FutureExt;

use super::disk::{Disk, Key};
use super::voice::Voice;
use super::{Clip, Clips, Error, LONGEST_TEXT, lock};
use crate::audio::Sound;
use crate::speech::Priority;

#[derive(Clone)]
pub(super) struct Obtained {
    pub clip: Clip,
    /// A clip that could not be saved still answers the turn, but fails a bake.
    pub saved: Result<(), Error>,
    /// A recording that the voice had to stand in for, and why.
    pub bad_recording: Option<(String, Error)>,
}

impl Clips {
    /// The work runs as a task of its own, so an interrupted turn does not waste it.
    pub(super) async fn obtain(&self, spoken: &str, priority: Priority) -> Result<Obtained, Error> {
        if spoken.chars().count() > LONGEST_TEXT {
            return Err(Error::TooLong);
        }
        let key = self.key(spoken);
        let start = || {
            let (clips, spoken) = (self.clone(), spoken.to_owned());
            let task = tokio::spawn(async move {
                let obtained = clips.recorded_or_voiced(&spoken, priority).await;
                lock(&clips.0.underway).remove(&key);
                obtained
            });
            task.map(|ended| ended.unwrap_or_else(|cause| Err(Error::Voice(cause.to_string()))))
                .boxed()
                .shared()
        };
        let work = lock(&self.0.underway).entry(key).or_insert_with(start).clone();
        work.await
    }

    async fn recorded_or_voiced(
        &self,
        spoken: &str,
        priority: Priority,
    ) -> Result<Obtained, Error> {
        let mut bad_recording = None;
        if let Some(recording) = self.known().recordings.of(spoken) {
            let key = Key::new(&recording.identity, spoken);
            match self.cached(key, self.recorded(recording.path.clone(), spoken, priority)).await {
                Ok(obtained) => return Ok(obtained),
                Err(error) => bad_recording = Some((recording.path.display().to_string(), error)),
            }
        }
        let obtained = self.cached(self.voice_key(spoken), self.voiced(spoken, priority)).await?;
        Ok(Obtained { bad_recording, ..obtained })
    }

    /// Only a clip that passed its check is ever on disk.
    async fn cached(
        &self,
        key: Key,
        make: impl Future<Output = Result<Clip, Error>>,
    ) -> Result<Obtained, Error> {
        if let Some(clip) = self.on_disk(move |disk| disk.read(key)).await? {
            return Ok(Obtained { clip, saved: Ok(()), bad_recording: None });
        }
        if let Some(error) = lock(&self.0.refused).get(&key) {
            return Err(error.clone());
        }
        let clip = make.await.inspect_err(|error| {
            if error.is_about_the_text() {
                lock(&self.0.refused).put(key, error.clone());
            }
        })?;
        let copy = clip.clone();
        let saved = self.on_disk(move |disk| disk.write(key, &copy)).await?;
        Ok(Obtained {
            clip,
            saved: saved.map_err(|cause| Error::Disk(cause.to_string())),
            bad_recording: None,
        })
    }

    async fn recorded(
        &self,
        path: PathBuf,
        spoken: &str,
        priority: Priority,
    ) -> Result<Clip, Error> {
        let sound = self.0.workers.run(priority, move || Sound::read(&path)).await?;
        self.checked(sound.map_err(|cause| Error::Recording(cause.to_string()))?, spoken, priority)
            .await
    }

    async fn voiced(&self, spoken: &str, priority: Priority) -> Result<Clip, Error> {
        let mut take = 0;
        loop {
            let sound = self.0.voice.render(spoken, take, priority).await?;
            take += 1;
            if !self.known().reads_back {
                self.0.voice.rest();
            }
            match self.checked(sound, spoken, priority).await {
                Err(Error::Misheard(_)) if take < Voice::TAKES => {}
                checked => return checked,
            }
        }
    }

    /// Trims and levels a sound, and gives it back as a clip if it is heard to say `spoken`.
    pub async fn checked(
        &self,
        sound: Sound,
        spoken: &str,
        priority: Priority,
    ) -> Result<Clip, Error> {
        let (known, models, spoken) = (self.known(), self.0.models.clone(), spoken.to_owned());
        let check = move || {
            let clip = Clip::master(&sound)?;
            known.ear.check(&*models.recognizer()?, &clip, &spoken)?;
            Ok(clip)
        };
        self.0.workers.run(priority, check).await?
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Disk) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let inner = self.0.clone();
        let done = tokio::task::spawn_blocking(move || work(&inner.disk)).await;
        done.map_err(|cause| Error::Disk(cause.to_string()))
    }
}
