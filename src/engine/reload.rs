//! Keeps the snapshot and its clips current, as files are edited and as facts come and go with time.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use tokio::time::sleep;

use super::{Engine, derive};
use crate::dialog::Snapshot;
use crate::guard::stock_phrases;
use crate::speech::Priority;
use crate::store::{Problems, Store};

/// Polling sees what file events miss: network folders, and swapped links.
const POLL: Duration = Duration::from_millis(150);
/// Files must be unchanged for this long, so that one being written is not read.
const SETTLE: Duration = Duration::from_millis(400);
/// The snapshot for a coming moment is built this early, to be in place on time.
const LEAD: Duration = Duration::from_secs(10);

/// Each file's path, and if it is there, its size and time.
pub(super) type Stamp = Vec<(PathBuf, Option<(u64, SystemTime)>)>;

impl Engine {
    /// Reloads the store and bakes its clips, for as long as the future is polled.
    pub async fn keep_current(self: Arc<Self>) {
        tokio::join!(self.follow_store(), self.keep_ready_to_hear(), self.bake_each_snapshot());
    }

    async fn bake_each_snapshot(&self) {
        let mut snapshots = self.snapshot.subscribe();
        loop {
            let snapshot = snapshots.borrow_and_update().clone();
            let bake = async {
                let store = &snapshot.store;
                self.status().start_bake(self.clips.count(store));
                let ended =
                    self.clips.bake(store, Priority::Bake, || self.status().note_clip()).await;
                self.status().end_bake(&ended);
                match ended {
                    Ok(baked) => tracing::info!(
                        ready = baked.ready,
                        failed = baked.failed.len(),
                        "baked the clips"
                    ),
                    Err(error) => tracing::warn!(
                        "baking stopped, so clips are made as they are needed: {error}"
                    ),
                }
                std::future::pending::<()>().await;
            };
            tokio::select! {
                _ = snapshots.changed() => {}
                () = bake, if self.config.bake => {}
            }
        }
    }

    async fn follow_store(self: &Arc<Self>) {
        let mut loaded = self.first_stamp.clone();
        // The tables that a broken store names are watched too, since mending them mends it.
        let mut also_watched = Vec::new();
        let mut upcoming: Option<Arc<Snapshot>> = None;
        loop {
            let due = self.snapshot().store.valid_until();
            let wait = due.map_or(Duration::MAX, |due| {
                Timestamp::now().duration_until(due).try_into().unwrap_or_default()
            });
            if let Some(due) = due.filter(|_| wait <= LEAD && upcoming.is_none()) {
                let current = self.snapshot();
                upcoming = self
                    .build(move || current.store.at(due.max(Timestamp::now())))
                    .await
                    .ok()
                    .flatten();
            }
            if wait.is_zero()
                && let Some(snapshot) = upcoming.take()
            {
                self.swap(snapshot);
                continue;
            }
            sleep(if upcoming.is_some() { POLL.min(wait) } else { POLL }).await;

            let stamp = self.stamp(&also_watched);
            let is_settled = |(_, file): &(_, Option<(u64, SystemTime)>)| {
                file.is_none_or(|(_, time)| time.elapsed().map_or(true, |age| age >= SETTLE))
            };
            if stamp == loaded || !stamp.iter().all(is_settled) {
                continue;
            }
            let folder = self.config.store.clone();
            let built = self.build(move || Store::load(&folder)).await;
            if self.stamp(&also_watched) != stamp {
                continue;
            }
            loaded = stamp;
            self.status().note_load(built.as_ref().err());
            self.metrics.store_broken.set(built.is_err().into());
            match built {
                Ok(None) => {}
                Ok(Some(snapshot)) => {
                    upcoming = None;
                    self.swap(snapshot);
                }
                Err(error) => {
                    tracing::error!("the last good store keeps serving, because {error:#}");
                    self.metrics.store_reload_failures.inc();
                    let problems = error
                        .downcast_ref::<Problems>()
                        .into_iter()
                        .flat_map(|problems| &problems.0);
                    also_watched = problems.map(|problem| problem.file.clone()).collect();
                    also_watched.dedup();
                    loaded = self.stamp(&also_watched);
                }
            }
        }
    }

    /// The snapshot of a store, or `None` if it is the one in use.
    async fn build(
        self: &Arc<Self>,
        load: impl FnOnce() -> Result<Store, Problems> + Send + 'static,
    ) -> anyhow::Result<Option<Arc<Snapshot>>> {
        let engine = self.clone();
        let build = move || {
            let store = load()?;
            engine.clips.follow(&store, stock_phrases());
            let is_new = store.version() != engine.snapshot().store.version();
            is_new
                .then(|| derive(store, engine.embedder.clone(), engine.config.model.level))
                .transpose()
        };
        tokio::task::spawn_blocking(build).await?
    }

    fn swap(&self, snapshot: Arc<Snapshot>) {
        tracing::info!(version = snapshot.store.version(), "the store changed");
        self.metrics.store_reloads.inc();
        self.snapshot.send_replace(snapshot);
    }

    fn stamp(&self, also_watched: &[PathBuf]) -> Stamp {
        let snapshot = self.snapshot();
        stamp(
            &self.config.store,
            snapshot.store.files().chain(also_watched.iter().map(PathBuf::as_path)),
        )
    }
}

pub(super) fn stamp<'a>(folder: &Path, more: impl IntoIterator<Item = &'a Path>) -> Stamp {
    let listing = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let paths: BTreeSet<_> = listing
        .filter(|path| Store::may_read(path))
        .chain(more.into_iter().map(PathBuf::from))
        .collect();
    let stamp = |path: PathBuf| {
        let file = path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        (path, file)
    };
    paths.into_iter().map(stamp).collect()
}
