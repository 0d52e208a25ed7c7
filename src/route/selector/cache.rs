//! The examples' vectors on disk, so that only new or edited questions are ever embedded.
//!
//! The file is a run of records: a digest of the model and the text, then the vector. It holds the
//! store's questions, and never a user's words.

use std::io::Write;
use std::path::Path;

use indexmap::IndexMap;
use sha2::{Digest, Sha256};

use crate::speech::{self, Embedder};

/// The name carries the format's version.
const FILE: &str = "asks-v1.bin";
/// How many vectors of other stores and older snapshots are kept. Each costs 1.5 KB of disk.
const MOST_SPARE: usize = 4096;

type Key = [u8; 32];
const RECORD: usize = size_of::<Key>() + Embedder::DIMENSIONS * size_of::<f32>();

/// The texts' vectors, end to end.
pub fn vectors(embedder: &Embedder, texts: &[&str], folder: &Path) -> speech::Result<Vec<f32>> {
    let file = std::fs::read(folder.join(FILE)).unwrap_or_default();
    let on_disk: IndexMap<&Key, &[u8]> =
        file.chunks_exact(RECORD).filter_map(<[u8]>::split_first_chunk).collect();

    let key = |text: &&str| {
        Sha256::new().chain_update(Embedder::VERSION).chain_update(text).finalize().into()
    };
    let keys: Vec<Key> = texts.iter().map(key).collect();
    let stored = |key: &Key| Some((*key, floats(on_disk.get(key)?)));
    let mut known: IndexMap<Key, Vec<f32>> = keys.iter().filter_map(stored).collect();
    // A damaged vector no longer has unit length.
    known.retain(|_, vector| {
        (vector.iter().map(|value| value * value).sum::<f32>() - 1.0).abs() < 1e-3
    });
    let missing: IndexMap<Key, &str> = keys
        .iter()
        .copied()
        .zip(texts.iter().copied())
        .filter(|(key, _)| !known.contains_key(key))
        .collect();
    if !missing.is_empty() {
        tracing::info!(questions = missing.len(), "learning the store's questions");
        let embedded = embedder.embed(&missing.values().copied().collect::<Vec<_>>())?;
        known.extend(missing.into_keys().zip(embedded));
        let spare = on_disk.keys().filter(|key| !known.contains_key(**key)).take(MOST_SPARE);
        let spare: Vec<_> = spare.filter_map(|key| stored(key)).collect();
        let kept: IndexMap<_, _> = keys
            .iter()
            .map(|key| (key, &known[key][..]))
            .chain(spare.iter().map(|(key, vector)| (key, &vector[..])))
            .collect();
        if let Err(error) = write(folder, &kept) {
            tracing::warn!(%error, folder = %folder.display(), "cannot cache the questions, so each start will be slow");
        }
    }
    Ok(keys.iter().flat_map(|key| &known[key]).copied().collect())
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

fn write(folder: &Path, records: &IndexMap<&Key, &[f32]>) -> std::io::Result<()> {
    let mut bytes = Vec::with_capacity(records.len() * RECORD);
    for (key, vector) in records {
        bytes.extend(*key);
        bytes.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
    }
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&bytes)?;
    file.persist(folder.join(FILE))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::route::tests::embedder;

    #[test]
    fn known_texts_are_read_back_and_damage_is_mended() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(FILE);
        let both = || {
            vectors(&embedder(), &["when do you open", "is there parking"], folder.path()).unwrap()
        };
        let fresh = both();

        // Swapping the two vectors on disk shows that the disk is what answers.
        let mut bytes = std::fs::read(&path).unwrap();
        let (first, second) = bytes.split_at_mut(RECORD);
        first[32..].swap_with_slice(&mut second[32..]);
        std::fs::write(&path, &bytes).unwrap();
        assert_eq!(both()[..Embedder::DIMENSIONS], fresh[Embedder::DIMENSIONS..]);

        bytes[32..900].fill(0);
        std::fs::write(&path, &bytes[..RECORD + 99]).unwrap();
        assert_eq!(both(), fresh);
    }
}
