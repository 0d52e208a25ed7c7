//! The baked clips on disk.
//!
//! A file is named by its key. It is a WAV file that any player opens, followed by a checksum of
//! the key and the samples, so that neither a damaged clip nor a renamed one is ever played.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::Clip;
use crate::audio::wav;

/// Part of every key. Raise it when the file format, the mastering or the check changes.
const FORMAT_VERSION: u32 = 2;
const WAV_HEADER: usize = 44;
const CHECKSUM: usize = 32;
const UNFINISHED: &str = ".part";

/// What a clip is filed under: a hash of its voice and its spoken text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key([u8; 16]);

impl Key {
    pub fn new(voice: &str, spoken: &str) -> Self {
        let hash = Sha256::digest(format!("{FORMAT_VERSION}\0{voice}\0{spoken}"));
        Self(*hash.first_chunk().expect("the hash is longer than a key"))
    }

    fn of_file(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.strip_suffix(".wav")?;
        hex::FromHex::from_hex(name).ok().map(Self)
    }

    fn checksum(self, wav: &[u8]) -> [u8; CHECKSUM] {
        Sha256::new().chain_update(self.0).chain_update(wav).finalize().into()
    }
}

pub struct Disk {
    folder: PathBuf,
    limit: u64,
    /// Bytes in the folder, counted at the first write.
    used: Mutex<Option<u64>>,
}

struct Entry {
    path: PathBuf,
    /// `None` for a file whose writing never finished.
    key: Option<Key>,
    size: u64,
    used: SystemTime,
}

impl Disk {
    pub fn new(folder: PathBuf, limit: u64) -> Self {
        Self { folder, limit, used: Mutex::new(None) }
    }

    /// How much a bake may fill, which is also what an eviction leaves.
    pub fn room(&self) -> u64 {
        self.limit / 10 * 9
    }

    /// The clip, if it is there and whole.
    pub fn read(&self, key: Key) -> Option<Clip> {
        let path = self.path(key);
        let file = Bytes::from(fs::read(&path).ok()?);
        let (wav, checksum) = file.split_last_chunk::<CHECKSUM>()?;
        if wav.len() < WAV_HEADER || *checksum != key.checksum(wav) {
            tracing::warn!(path = %path.display(), "a baked clip is damaged, and will be rendered again");
            return None;
        }
        // The date orders evictions, and a read-only folder has none.
        let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(Clip(file.slice(WAV_HEADER..wav.len())))
    }

    /// Writes a clip atomically, and evicts the least recently used ones when over the limit.
    pub fn write(&self, key: Key, clip: &Clip) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut bytes = wav(&clip.0, Clip::RATE);
        bytes.extend(key.checksum(&bytes));
        // Opened as any file is, not privately: another user's daemon may read what was baked here.
        let mut file = tempfile::Builder::new()
            .suffix(UNFINISHED)
            .make_in(&self.folder, |path| File::create_new(path))?;
        file.write_all(&bytes)?;
        file.persist(self.path(key))?;

        let mut used = self.used.lock().expect("nothing panics while counting");
        *used = Some(match used.map(|used| used + bytes.len() as u64) {
            Some(used) if used <= self.limit => used,
            _ => self.evict(),
        });
        Ok(())
    }

    /// Removes every clip but `wanted`, and returns how many went.
    pub fn prune(&self, wanted: &HashSet<Key>) -> usize {
        let is_stale = |entry: &Entry| match entry.key {
            Some(key) => !wanted.contains(&key),
            // A younger one may be a running daemon's.
            None => entry.used.elapsed().is_ok_and(|age| age > Duration::from_secs(60)),
        };
        self.entries().filter(is_stale).filter(|entry| fs::remove_file(&entry.path).is_ok()).count()
    }

    /// Returns the bytes that remain.
    fn evict(&self) -> u64 {
        let mut entries: Vec<Entry> = self.entries().collect();
        let mut used = entries.iter().map(|entry| entry.size).sum();
        if used > self.limit {
            entries.sort_by_key(|entry| entry.used);
            for entry in entries {
                if used > self.room() && fs::remove_file(&entry.path).is_ok() {
                    used -= entry.size;
                }
            }
        }
        used
    }

    /// Only the files that this cache wrote: whatever else lies in the folder is left alone.
    fn entries(&self) -> impl Iterator<Item = Entry> {
        fs::read_dir(&self.folder).into_iter().flatten().filter_map(|file| {
            let file = file.ok()?;
            let (path, metadata) = (file.path(), file.metadata().ok()?);
            let (key, used) = (Key::of_file(&path), metadata.modified().ok()?);
            let name = file.file_name().into_string().ok()?;
            let ours = key.is_some() || (name.starts_with(".tmp") && name.ends_with(UNFINISHED));
            ours.then_some(Entry { path, key, size: metadata.len(), used })
        })
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{}.wav", hex::encode(key.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clip() -> Clip {
        Clip(vec![7; 1_000].into())
    }

    #[test]
    fn a_damaged_or_renamed_clip_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let disk = Disk::new(folder.path().into(), 1 << 20);
        let (old, new) = (Key::new("voice", "four dollars"), Key::new("voice", "five dollars"));
        disk.write(old, &clip()).unwrap();
        assert_eq!(disk.read(old), Some(clip()));

        let mut bytes = fs::read(disk.path(old)).unwrap();
        fs::write(disk.path(new), &bytes).unwrap();
        assert_eq!(disk.read(new), None);
        bytes[500] ^= 1;
        for damaged in [&bytes[..], &bytes[..400], &[]] {
            fs::write(disk.path(old), damaged).unwrap();
            assert_eq!(disk.read(old), None);
        }
    }

    #[test]
    fn the_cache_keeps_to_its_limit_and_to_its_own_files() {
        let folder = tempfile::tempdir().unwrap();
        let foreign = folder.path().join("welcome.wav");
        fs::write(&foreign, "mine").unwrap();
        let disk = Disk::new(folder.path().into(), 5_000);
        for number in 0..20 {
            disk.write(Key::new("voice", &number.to_string()), &clip()).unwrap();
            assert!(disk.entries().map(|entry| entry.size).sum::<u64>() <= 5_000);
        }
        assert_eq!(disk.prune(&HashSet::new()), 4);
        assert!(foreign.exists());
    }
}
