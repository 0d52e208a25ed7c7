//! Model files: downloaded on first use to the user's cache, or read from a folder of the user's.

pub(super) mod catalog;
mod download;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use self::catalog::ModelFile;
use self::download::{checksum, download};
use super::{Error, Lazy, Recognizer, Result};

/// Where the model files are. Creating it touches neither the disk nor the network.
#[derive(Clone)]
pub struct Models {
    /// The user's own folder, which is only ever read.
    folder: Option<PathBuf>,
    cache: PathBuf,
    hub: String,
    recognizer: Lazy<Recognizer>,
}

impl Models {
    /// Models from `folder`, or else from the user's cache, downloaded when first needed.
    /// `HF_ENDPOINT` names a mirror of the hub.
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            folder,
            cache: dirs::cache_dir().unwrap_or_default().join("verbatim"),
            hub: std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into()),
            recognizer: Lazy::default(),
        }
    }

    /// The recogniser, which hearing and the check of clips share. It blocks while it first loads.
    pub fn recognizer(&self) -> Result<Arc<Recognizer>> {
        self.recognizer.get(|| Recognizer::load(self))
    }

    /// Hands `parse` the path of an intact copy of `file`.
    pub(super) fn load<T, E: ToString>(
        &self,
        file: &ModelFile,
        parse: impl Fn(&Path) -> Result<T, E>,
    ) -> Result<T> {
        let path = self.fetch(file)?;
        parse(&path).or_else(|_| {
            // A failing disk changes bytes and not dates, so doubt the seal before giving up.
            let _ = self.seal(file, &path).and_then(fs::remove_file);
            parse(&self.fetch(file)?).map_err(|cause| Error::file(&path, cause))
        })
    }

    /// The path of an intact copy of `file`.
    pub(super) fn fetch(&self, file: &ModelFile) -> Result<PathBuf> {
        let root = self.folder.clone().unwrap_or_else(|| self.cache.join("models"));
        let path = root.join(file.local_path());
        if self.is_intact(file, &path) {
            return Ok(path);
        }
        let url = file.url(self.hub.trim_end_matches('/'));
        if self.folder.is_some() {
            return Err(Error::Missing { path, url });
        }
        let _lock = lock(&path).map_err(|cause| Error::file(&path, cause))?;
        // Whoever held the lock before us may have fetched it.
        if !self.is_intact(file, &path) {
            download(&url, file.sha256, &path)?;
            self.put_seal(file, &path);
        }
        Ok(path)
    }

    fn is_intact(&self, file: &ModelFile, path: &Path) -> bool {
        if self.seal(file, path).is_ok_and(|seal| seal.exists()) {
            return true;
        }
        let Some(expected) = file.sha256 else {
            return self.folder.is_some() && path.is_file();
        };
        let intact = checksum(path).is_ok_and(|found| found == expected);
        if intact {
            self.put_seal(file, path);
        }
        intact
    }

    /// An empty file whose name says "this file, at this size and date, was checked". It spares a
    /// warm start from hashing 200 MB, and any write to the model breaks it.
    fn seal(&self, file: &ModelFile, path: &Path) -> io::Result<PathBuf> {
        let metadata = fs::metadata(path)?;
        let state = (path, metadata.len(), metadata.modified()?, file.repository.revision);
        let name = hex::encode(Sha256::digest(format!("{state:?}")));
        Ok(self.cache.join("checked").join(name))
    }

    /// Without a seal the next start only hashes the file again, so a failure is let pass.
    fn put_seal(&self, file: &ModelFile, path: &Path) {
        let _ = self.seal(file, path).and_then(|seal| create(&seal));
    }
}

/// Waits until no other thread or process is fetching `path`.
fn lock(path: &Path) -> io::Result<File> {
    let lock = create(&path.with_added_extension("lock"))?;
    lock.lock()?;
    Ok(lock)
}

fn create(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::create(path)
}
