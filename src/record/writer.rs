//! Writes records on a thread of its own, so that no turn waits for the disk or fails with it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;

use super::Record;

/// Seconds of traffic at the highest rate. Past it, records are dropped and answers go on.
const MOST_WAITING: usize = 8192;
/// Retention removes whole files, so each holds at most this share of the limit, and one day.
const FILES_IN_LIMIT: u64 = 16;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// Records gather for this long, so that a turn does not pay for waking the thread.
const GATHER: Duration = Duration::from_millis(50);

/// `[records]`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RecordConfig {
    /// Whether the daemon writes records.
    pub enabled: bool,
    /// Their folder.
    pub dir: PathBuf,
    /// Whether the user's words are kept.
    pub keep_words: bool,
    /// Files older than this are removed.
    pub keep_days: u32,
    /// The oldest files are removed to stay under this size.
    pub max_mib: u32,
}

impl Default for RecordConfig {
    fn default() -> Self {
        Self {
            enabled: true,
            dir: "records".into(),
            keep_words: false,
            keep_days: 30,
            max_mib: 256,
        }
    }
}

/// Whose records a file holds.
#[derive(Clone, Copy, Debug)]
pub enum Series {
    /// The daemon's.
    Turns,
    /// Those of `eval --record`.
    Eval,
}

impl Series {
    fn prefix(self) -> &'static str {
        match self {
            Self::Turns => "turns-",
            Self::Eval => "eval-",
        }
    }

    /// The series' files in a folder, oldest first.
    pub fn files(self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let is_ours = |name: &str| {
            name.strip_prefix(self.prefix())
                .is_some_and(|rest| rest.starts_with('2') && rest.ends_with(".jsonl"))
        };
        let entries = folder
            .read_dir()?
            .flatten()
            .filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.sort();
        Ok(files)
    }
}

/// Takes records. Dropping it waits until they are written.
pub struct Recorder {
    keeps_words: bool,
    queue: Option<SyncSender<Box<Record>>>,
    thread: Option<JoinHandle<()>>,
}

impl Recorder {
    /// Starts the thread. No file is made until there is a record for it.
    pub fn start(config: &RecordConfig, series: Series) -> Self {
        let (queue, records) = sync_channel(MOST_WAITING);
        let writer = Writer { config: config.clone(), series, file: None };
        Self {
            keeps_words: config.keep_words,
            queue: Some(queue),
            thread: Some(thread::spawn(move || writer.run(&records))),
        }
    }

    /// Queues a record, without its words unless the owner opted in. Returns whether there was room.
    pub fn write(&self, mut record: Record) -> bool {
        record.prose.take_if(|_| !self.keeps_words);
        self.queue.as_ref().is_some_and(|queue| queue.try_send(Box::new(record)).is_ok())
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.queue = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Writer {
    config: RecordConfig,
    series: Series,
    /// The open file, when it was made, and its size.
    file: Option<(File, Instant, u64)>,
}

impl Writer {
    fn run(mut self, records: &Receiver<Box<Record>>) {
        let mut is_failing = false;
        self.prune();
        loop {
            let first = match records.recv_timeout(DAY / 24) {
                Ok(record) => record,
                Err(RecvTimeoutError::Disconnected) => return,
                // Words must expire on a kiosk that nobody talks to, too.
                Err(RecvTimeoutError::Timeout) => {
                    self.prune();
                    continue;
                }
            };
            thread::sleep(GATHER);
            let batch = std::iter::once(first).chain(records.try_iter().take(MOST_WAITING));
            let written = self.append(&batch.map(|record| record.into_line()).collect::<String>());
            if let (Err(error), false) = (&written, is_failing) {
                tracing::error!(
                    "records are lost until {} can be written: {error}",
                    self.config.dir.display()
                );
            }
            is_failing = written.is_err();
        }
    }

    /// Each start and each failure begins a new file, so a torn line can only be a file's last.
    fn append(&mut self, lines: &str) -> io::Result<()> {
        let limit = self.most_bytes() / FILES_IN_LIMIT;
        let open = self.file.take().filter(|(_, made, size)| made.elapsed() < DAY && *size < limit);
        let (mut file, made, size) = match open {
            Some(open) => open,
            None => (self.create()?, Instant::now(), 0),
        };
        file.write_all(lines.as_bytes())?;
        self.file = Some((file, made, size + lines.len() as u64));
        Ok(())
    }

    fn create(&self) -> io::Result<File> {
        fs::create_dir_all(&self.config.dir)?;
        self.prune();
        let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3f");
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let name = format!("{}{time}-{}.jsonl", self.series.prefix(), std::process::id());
        options.create(true).append(true).open(self.config.dir.join(name))
    }

    fn most_bytes(&self) -> u64 {
        u64::from(self.config.max_mib) << 20
    }

    /// Removes files that are too old, and the oldest of the rest until a new one has room.
    fn prune(&self) {
        let mut total = self.most_bytes() / FILES_IN_LIMIT;
        for path in self.series.files(&self.config.dir).unwrap_or_default().iter().rev() {
            let Ok(file) = path.metadata() else { continue };
            let age = file.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default();
            total += file.len();
            if total > self.most_bytes()
                || age > DAY * self.config.keep_days.max(1)
                || (file.len() == 0 && age > GATHER * 20)
            {
                let _ = fs::remove_file(path);
            }
        }
    }
}
