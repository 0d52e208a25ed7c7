//! A person's own recordings.
//!
//! `welcome.wav` is bound to the words in `welcome.txt` beside it. It plays for a line with just
//! those words, so it stops playing when the line changes.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::bake::{Text, texts};
use crate::spoken::words;
use crate::store::{self, Store};

const EXTENSIONS: [&str; 4] = ["wav", "flac", "mp3", "ogg"];

#[derive(Default)]
pub struct Recordings {
    /// By the words that they say.
    bound: HashMap<Vec<String>, Recording>,
    /// The files that no line of the store plays.
    pub unused: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Recording {
    pub path: PathBuf,
    /// Changes when the file does.
    pub identity: String,
}

impl Recordings {
    pub fn find(folder: &Path, store: &Store, phrases: &[String]) -> Self {
        let files = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> =
            files.map(|file| file.path()).filter(|path| is_sound(path)).collect();
        paths.sort();
        let mut recordings = Self::default();
        if paths.is_empty() {
            return recordings;
        }
        // The text may be as it is shown, or as it is spoken.
        let mut spoken_forms = HashMap::default();
        for Text { shown, spoken, .. } in texts(store, phrases.to_vec()) {
            spoken_forms.insert(words(&spoken), words(&spoken));
            spoken_forms.insert(words(&store.speak(&shown)), words(&spoken));
        }
        for path in paths {
            let script = path.with_extension("txt");
            let text = fs::read(&script).ok().and_then(|bytes| store::decode(&script, &bytes).ok());
            let spoken = text.and_then(|text| spoken_forms.get(&words(&store.speak(&text))));
            match spoken.zip(path.metadata().ok()) {
                Some((spoken, file)) => {
                    let identity =
                        format!("{:?} {} {:?}", path.file_name(), file.len(), file.modified().ok());
                    recordings.bound.insert(spoken.clone(), Recording { path, identity });
                }
                None => recordings.unused.push(path),
            }
        }
        recordings
    }

    pub fn of(&self, spoken: &str) -> Option<&Recording> {
        if self.bound.is_empty() { None } else { self.bound.get(&words(spoken)) }
    }
}

fn is_sound(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    })
}
