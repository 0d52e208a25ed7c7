//! Renders a store's clips ahead of need.

use super::{Clips, Error};

use crate::speech::Priority;
use crate::store::Store;

/// What a bake did.
#[derive(Debug, Default)]
pub struct Baked {
    /// Lines that have a clip now.
    pub ready: usize,
    /// What went wrong with which line or recording.
    pub failed: Vec<(String, Error)>,
    /// Lines that the cache had no room for. They are rendered when they are asked for.
    pub left: usize,
}

/// One thing that a store can say.
pub(super) struct Text {
    /// A line's ID. A phrase for a model to use has none.
    id: Option<String>,
    pub shown: String,
    pub spoken: String,
}

/// The store's lines, and then the phrases that a model is steered toward.
pub(super) fn texts(store: &Store, phrases: Vec<String>) -> impl Iterator<Item = Text> {
    let lines = store.spoken_lines().map(|line| Text {
        id: Some(line.id().to_string()),
        shown: line.shown().into(),
        spoken: line.spoken().into(),
    });
    let phrases = store.phrases().iter().cloned().chain(phrases);
    lines.chain(phrases.map(|shown| Text { id: None, spoken: store.speak(&shown), shown }))
}

impl Clips {
    /// How many clips a store has.
    pub fn count(&self, store: &Store) -> usize {
        self.texts(store).count()
    }

    fn texts(&self, store: &Store) -> impl Iterator<Item = Text> {
        texts(store, self.known().phrases.clone())
    }

    /// Makes sure that every line of the store has its clip on disk, calling `progress` after each.
    /// Dropping the future stops it, and a later bake carries on from there. A daemon bakes at
    /// [`Priority::Bake`], where live turns go first.
    ///
    /// # Errors
    /// When the voice or the disk fails, so that no other line would fare better.
    pub async fn bake(
        &self,
        store: &Store,
        priority: Priority,
        mut progress: impl FnMut(),
    ) -> Result<Baked, Error> {
        let mut baked = Baked::default();
        let mut room = self.0.disk.room();
        for Text { id, shown, spoken } in self.texts(store) {
            if room == 0 {
                baked.left += 1;
                continue;
            }
            match self.obtain(&spoken, priority).await {
                Ok(obtained) => {
                    obtained.saved?;
                    room = room.saturating_sub(obtained.clip.0.len() as u64);
                    baked.ready += 1;
                    baked.failed.extend(obtained.bad_recording);
                }
                Err(error) if error.is_about_the_text() => {
                    baked.failed.push((
                        format!("{} {shown:?}", id.as_deref().unwrap_or("the phrase")),
                        error,
                    ));
                }
                Err(error) => return Err(error),
            }
            progress();
        }
        Ok(baked)
    }

    /// Removes the baked clips that the store does not need, and returns how many. It blocks.
    pub fn prune(&self, store: &Store) -> usize {
        let keys = |text: Text| [self.key(&text.spoken), self.voice_key(&text.spoken)];
        self.0.disk.prune(&self.texts(store).flat_map(keys).collect())
    }
}
