//! Threads for inference, outside tokio.
//!
//! Each priority has its own threads and its own bounded queue. Background threads run at a lower
//! priority of the operating system, so a live turn takes the cores from them even in mid-job.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use rten::{RunOptions, ThreadPool};
use thread_priority::{ThreadPriority, set_current_thread_priority};
use tokio::sync::oneshot;

use super::{Error, Result};

/// The models are too small to gain from more threads than this in one job.
const MAX_THREADS_A_JOB: usize = 4;
/// The workers are behind when this many live jobs wait, and the last to begin had waited this
/// long. Either alone can come of a short burst, or of one slow job.
const BEHIND_JOBS: usize = 4;
const BEHIND_MILLISECONDS: u64 = 250;

/// What a job is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    /// Someone is waiting for the result.
    Live,
    /// A transcript of unfinished speech, which is the first thing to go under load.
    Partial,
    /// A clip that nobody has asked for yet.
    Bake,
}

type Job = Box<dyn FnOnce() + Send>;

/// A handle on the inference threads, which end when the last clone is dropped.
#[derive(Debug, Clone)]
pub struct Workers {
    live: Queue,
    partial: Queue,
    bake: Queue,
}

#[derive(Debug, Clone)]
struct Queue {
    jobs: SyncSender<Job>,
    backlog: Arc<Backlog>,
}

#[derive(Debug, Default)]
struct Backlog {
    jobs: AtomicUsize,
    last_wait_milliseconds: AtomicU64,
}

impl Workers {
    /// Starts as many workers as suit this machine.
    pub fn new() -> Self {
        let teams = cores().div_ceil(MAX_THREADS_A_JOB);
        Self {
            // One more than the cores need, so that a long job does not hold up a short one.
            // A full queue is a wait of some seconds: past that, refusing is kinder.
            live: start("live", teams + 1, 256, None),
            partial: start("partial", teams, 1, Some(40)),
            bake: start("bake", 1, 16, Some(20)),
        }
    }

    /// Queues `job` now, and returns its result. Dropping the future skips a job that has not begun.
    ///
    /// # Errors
    /// [`Error::Busy`] at once if the queue is full, and [`Error::Inference`] if the job panics.
    pub fn run<T, F>(
        &self,
        priority: Priority,
        job: F,
    ) -> impl Future<Output = Result<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce() -> T + Send + 'static,
    {
        let queue = match priority {
            Priority::Live => &self.live,
            Priority::Partial => &self.partial,
            Priority::Bake => &self.bake,
        };
        let (sender, result) = oneshot::channel();
        let queued = queue.push(move || {
            if !sender.is_closed() {
                let _ = sender.send(job());
            }
        });
        async move {
            queued?;
            result.await.map_err(|_| Error::inference("the job panicked"))
        }
    }

    /// Whether live jobs come faster than they are done.
    pub fn is_behind(&self) -> bool {
        let backlog = &self.live.backlog;
        backlog.jobs.load(Relaxed) >= BEHIND_JOBS
            && backlog.last_wait_milliseconds.load(Relaxed) >= BEHIND_MILLISECONDS
    }
}

impl Queue {
    fn push(&self, job: impl FnOnce() + Send + 'static) -> Result<()> {
        let (backlog, queued) = (self.backlog.clone(), Instant::now());
        backlog.jobs.fetch_add(1, Relaxed);
        let counted = move || {
            backlog.jobs.fetch_sub(1, Relaxed);
            backlog.last_wait_milliseconds.store(queued.elapsed().as_millis() as u64, Relaxed);
            job()
        };
        self.jobs.try_send(Box::new(counted)).map_err(|_| {
            self.backlog.jobs.fetch_sub(1, Relaxed);
            Error::Busy
        })
    }
}

impl Default for Workers {
    fn default() -> Self {
        Self::new()
    }
}

/// `standing` is a priority from 0 to 99, on which ordinary threads have about 50.
fn start(name: &str, threads: usize, queue: usize, standing: Option<u8>) -> Queue {
    let (sender, jobs) = sync_channel(queue);
    let jobs = Arc::new(Mutex::new(jobs));
    for _ in 0..threads {
        let jobs = jobs.clone();
        let worker = thread::Builder::new().name(name.into()).spawn(move || work(&jobs, standing));
        worker.expect("the system can start a thread");
    }
    Queue { jobs: sender, backlog: Arc::default() }
}

fn work(jobs: &Mutex<Receiver<Job>>, standing: Option<u8>) {
    if let Some(standing) = standing.and_then(|standing| standing.try_into().ok()) {
        // Where the system refuses, the work is still right, and only less polite.
        let _ = set_current_thread_priority(ThreadPriority::Crossplatform(standing));
    }
    let next = || jobs.lock().ok()?.recv().ok();
    while let Some(job) = next() {
        let _ = catch_unwind(AssertUnwindSafe(job));
    }
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// The threads that help the current one with a model's arithmetic. Each caller has its own, which
/// inherit its priority: in a shared pool a live job could wait behind stolen background work.
pub(super) fn helpers() -> Arc<ThreadPool> {
    thread_local!(static HELPERS: OnceCell<Arc<ThreadPool>> = const { OnceCell::new() });
    let start = || Arc::new(ThreadPool::with_num_threads(cores().min(MAX_THREADS_A_JOB)));
    HELPERS.with(|helpers| helpers.get_or_init(start).clone())
}

/// Options that run an `rten` model on this thread's helpers.
pub(super) fn run_options() -> Option<RunOptions> {
    Some(RunOptions::default().with_thread_pool(Some(helpers())))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[tokio::test]
    async fn a_live_job_does_not_wait_for_baking() {
        let workers = Workers::new();
        let (release, released) = channel();
        let baking = workers.run(Priority::Bake, move || released.recv().unwrap());
        workers.run(Priority::Live, move || release.send(7).unwrap()).await.unwrap();
        assert_eq!(baking.await.unwrap(), 7);
    }

    #[tokio::test]
    async fn a_full_queue_refuses_at_once() {
        let workers = Workers::new();
        let (_release, released) = channel::<()>();
        let _stuck = workers.run(Priority::Bake, move || released.recv());
        let mut queued: Vec<_> = (0..40).map(|_| workers.run(Priority::Bake, || ())).collect();
        assert!(matches!(queued.pop().unwrap().await, Err(Error::Busy)));
    }

    #[tokio::test]
    async fn they_are_behind_only_while_jobs_that_have_waited_long_are_left() {
        let workers = Workers::new();
        let gate = Arc::new(std::sync::RwLock::new(()));
        let (gate, is_behind) = (&gate, || workers.is_behind());
        let job = |_| {
            let (gate, watcher) = (gate.clone(), workers.clone());
            workers.run(Priority::Live, move || gate.read().is_ok() && watcher.is_behind())
        };
        let jobs: Vec<_> = {
            let _closed = gate.write().unwrap();
            let jobs = (0..100).map(job).collect();
            assert!(!is_behind());
            thread::sleep(std::time::Duration::from_millis(BEHIND_MILLISECONDS));
            jobs
        };
        let seen = futures_util::future::try_join_all(jobs).await.unwrap();
        assert!(seen.contains(&true) && !is_behind());
    }

    #[tokio::test]
    async fn a_panic_fails_its_job_alone() {
        let workers = Workers::new();
        assert!(workers.run(Priority::Bake, || panic!("broken")).await.is_err());
        assert_eq!(workers.run(Priority::Bake, || 1).await.unwrap(), 1);
    }
}
