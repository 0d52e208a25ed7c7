//! The most recently used clips, in memory.

use lru::LruCache;

use super::Clip;
use super::disk::Key;

/// Three minutes of speech. The rest is a read from the system's file cache away.
const LIMIT: usize = 8 << 20;

pub struct Memory {
    clips: LruCache<Key, Clip>,
    bytes: usize,
}

impl Memory {
    pub fn new() -> Self {
        Self { clips: LruCache::unbounded(), bytes: 0 }
    }

    pub fn get(&mut self, key: Key) -> Option<Clip> {
        self.clips.get(&key).cloned()
    }

    pub fn put(&mut self, key: Key, clip: Clip) {
        self.bytes += clip.0.len();
        self.bytes -= self.clips.put(key, clip).map_or(0, |old| old.0.len());
        while self.bytes > LIMIT
            && let Some((_, oldest)) = self.clips.pop_lru()
        {
            self.bytes -= oldest.0.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_clip_goes_first() {
        let mut memory = Memory::new();
        let [a, b, c] = ["a", "b", "c"].map(|text| Key::new("voice", text));
        let clip = Clip(vec![0; LIMIT / 2].into());
        memory.put(a, clip.clone());
        memory.put(b, clip.clone());
        memory.get(a);
        memory.put(c, clip);
        assert_eq!([a, b, c].map(|key| memory.get(key).is_some()), [true, false, true]);
    }
}
