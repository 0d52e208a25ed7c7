//! Renders a store's clips ahead of need.

use super::{Clips, Error};
use crate::speech::Priority;
use crate::store::{Line, Store};

/// What a bake did.
#[derive(Debug, Default)]
pub struct Baked {
    /// Lines that have a clip now.
    pub ready: usize,
    /// Lines that have none, and why.
    pub failed: Vec<(Line, Error)>,
    /// Lines that the cache had no room for. They are rendered when they are asked for.
    pub left: usize,
}

impl Clips {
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
        for line in store.spoken_lines() {
            if room == 0 {
                baked.left += 1;
                continue;
            }
            match self.obtain(line.spoken(), priority).await {
                Ok(obtained) => {
                    obtained.saved?;
                    room = room.saturating_sub(obtained.clip.0.len() as u64);
                    baked.ready += 1;
                }
                Err(error) if error.is_about_the_text() => baked.failed.push((line, error)),
                Err(error) => return Err(error),
            }
            progress();
        }
        Ok(baked)
    }

    /// Removes the baked clips that no line of the store needs, and returns how many. It blocks.
    pub fn prune(&self, store: &Store) -> usize {
        self.0.disk.prune(&store.spoken_lines().map(|line| self.key(line.spoken())).collect())
    }
}
