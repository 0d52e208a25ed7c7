//! The journal on disk: numbered files of JSON Lines, of which only the last is written to.
//!
//! A new file starts with the approvals that are still undelivered, so the last one is all that a
//! restart has to read, and old ones can be deleted.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::protocol::{Preview, ProposalId};

/// The version of the journal's lines and of the webhook's body.
const VERSION: u32 = 1;
/// About eight thousand orders.
const FILE_BYTES: u64 = if cfg!(test) { 4096 } else { 4 << 20 };
const KEPT_FILES: u64 = 16;
/// Past this many, the webhook is not coming back soon, and customers are better told so.
const MOST_UNDELIVERED: usize = 1000;

/// An action that a person approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub key: ProposalId,
    pub approved_at: String,
    #[serde(flatten)]
    pub preview: Preview,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Entry {
    Approved {
        /// Whether it is owed to a webhook.
        deliver: bool,
        #[serde(flatten)]
        approval: Approval,
    },
    Delivered {
        key: ProposalId,
    },
    Refused {
        key: ProposalId,
    },
    Abandoned {
        key: ProposalId,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

impl<T: Serialize> Versioned<T> {
    pub fn json(content: T) -> String {
        serde_json::to_string(&Self { version: VERSION, content }).expect("it is plain data")
    }
}

pub struct Journal {
    folder: PathBuf,
    number: u64,
    /// The bytes of the last file that are whole entries. A crash or a failed write may leave more.
    length: u64,
    /// How many of those were carried over from the file before.
    carried: u64,
    undelivered: IndexMap<ProposalId, Approval>,
    /// Held until the process ends, however it ends.
    _lock: File,
}

impl Journal {
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        Self::read(folder)
            .with_context(|| format!("cannot use the journal in {}", folder.display()))
    }

    fn read(folder: &Path) -> anyhow::Result<Self> {
        fs::create_dir_all(folder)?;
        sync_folder(&folder.join(".."))?;
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock().context("another daemon has it; give each its own actions.journal")?;
        let number = numbers(folder)?.into_iter().max();
        let mut journal = Self {
            folder: folder.into(),
            number: number.unwrap_or(0),
            length: 0,
            carried: 0,
            undelivered: IndexMap::new(),
            _lock: lock,
        };
        if number.is_none() {
            journal.start_file()?;
        }
        let bytes = fs::read(journal.path(journal.number))?;
        // A last line with no end was never acknowledged.
        for line in
            bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"))
        {
            journal.length += line.len() as u64;
            let version = serde_json::from_slice::<Versioned<serde_json::Value>>(line)
                .map(|line| line.version);
            ensure!(
                !version.is_ok_and(|version| version > VERSION),
                "a later Verbatim wrote it; upgrade this one"
            );
            match serde_json::from_slice::<Versioned<Entry>>(line) {
                Ok(line) => journal.account_for(line.content),
                Err(_) => tracing::error!(
                    "the journal has a damaged line, which ends at byte {}",
                    journal.length
                ),
            }
        }
        Ok(journal)
    }

    pub fn undelivered(&self) -> impl Iterator<Item = &Approval> {
        self.undelivered.values()
    }

    /// Returns once the entry is on the disk. After an error, it is as if it had never been written.
    pub fn append(&mut self, entry: Entry) -> anyhow::Result<()> {
        let is_owed = matches!(entry, Entry::Approved { deliver: true, .. });
        ensure!(
            !is_owed || self.undelivered.len() < MOST_UNDELIVERED,
            "{MOST_UNDELIVERED} actions wait for the webhook already"
        );
        let mut file = self.without_torn_tail()?;
        if self.length - self.carried >= FILE_BYTES {
            self.start_file()?;
            file = self.without_torn_tail()?;
        }
        let line = Versioned::json(&entry) + "\n";
        if let Err(error) = file.write_all(line.as_bytes()).and_then(|()| file.sync_data()) {
            // If this fails too, the next append tries again.
            let _ = file.set_len(self.length).and_then(|()| file.sync_data());
            return Err(error.into());
        }
        self.length += line.len() as u64;
        self.account_for(entry);
        Ok(())
    }

    /// The last file, opened anew so that one which has been deleted is an error and not a void.
    fn without_torn_tail(&self) -> io::Result<File> {
        let file = OpenOptions::new().append(true).open(self.path(self.number))?;
        if file.metadata()?.len() > self.length {
            file.set_len(self.length)?;
        }
        Ok(file)
    }

    fn account_for(&mut self, entry: Entry) {
        match entry {
            Entry::Approved { deliver: true, approval } => {
                drop(self.undelivered.insert(approval.key.clone(), approval))
            }
            Entry::Approved { .. } => {}
            Entry::Delivered { key } | Entry::Refused { key } | Entry::Abandoned { key } => {
                drop(self.undelivered.shift_remove(&key))
            }
        }
    }

    /// The next file appears whole or not at all.
    fn start_file(&mut self) -> io::Result<()> {
        let owed = self
            .undelivered()
            .map(|approval| Entry::Approved { deliver: true, approval: approval.clone() });
        let lines: String = owed.map(|entry| Versioned::json(entry) + "\n").collect();
        let draft = self.folder.join("next");
        let mut file = File::create(&draft)?;
        file.write_all(lines.as_bytes())?;
        file.sync_all()?;
        fs::rename(draft, self.path(self.number + 1))?;
        (self.number, self.length, self.carried) =
            (self.number + 1, lines.len() as u64, lines.len() as u64);
        sync_folder(&self.folder)?;
        let old =
            numbers(&self.folder)?.into_iter().filter(|number| number + KEPT_FILES <= self.number);
        old.into_iter().try_for_each(|number| fs::remove_file(self.path(number)))
    }

    fn path(&self, number: u64) -> PathBuf {
        self.folder.join(format!("actions-{number:06}.jsonl"))
    }
}

fn numbers(folder: &Path) -> io::Result<Vec<u64>> {
    let number = |entry: fs::DirEntry| {
        entry.file_name().to_str()?.strip_prefix("actions-")?.strip_suffix(".jsonl")?.parse().ok()
    };
    Ok(folder.read_dir()?.flatten().filter_map(number).collect())
}

/// Makes a folder's list of names durable. Windows has no such call, and needs none.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
