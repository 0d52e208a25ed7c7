//! From files to a snapshot. Loading goes on after a mistake, so that one run reports them all.

mod actions;
pub(super) mod document;
mod fields;
mod hours;
pub(super) mod items;
mod json;
mod lines;
pub(super) mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use sha2::{Digest, Sha256};

use self::document::{Document, Node};
use super::line::Pronounce;
use super::problem::suggest;
use super::schedule::Moment;
use super::{Names, Problem, Problems, Store, file, table};
use crate::spoken::Currency;

const FORMAT_VERSION: u32 = 1;
pub(super) const SECTIONS: [&str; 15] = [
    "version",
    "currency",
    "timezone",
    "fields",
    "items",
    "tables",
    "lines",
    "templates",
    "off_limits",
    "hours",
    "options",
    "actions",
    "pronounce",
    "phrases",
    "tie_breaks",
];

impl Store {
    /// Loads the `.toml` and `.json` files in a folder, and the tables that they name, as of now.
    pub fn load(folder: &Path) -> Result<Self, Problems> {
        let documents = Self::documents_in(folder)?;
        build(Files { documents, bytes: IndexMap::new() }, Timestamp::now())
    }

    /// The same store at another moment, whatever has happened to its files since it was loaded.
    pub fn at(&self, moment: Timestamp) -> Result<Self, Problems> {
        build(self.files.clone(), moment)
    }

    /// A store from the text of one TOML file.
    pub fn from_toml(text: &str) -> Result<Self, Problems> {
        Self::from_text("store.toml", text)
    }

    /// A store from JSON of the same shape.
    pub fn from_json(json: &serde_json::Value) -> Result<Self, Problems> {
        Self::from_text("store.json", &json.to_string())
    }

    fn from_text(name: &str, text: &str) -> Result<Self, Problems> {
        let bytes = IndexMap::from([(name.into(), text.as_bytes().into())]);
        build(Files { documents: vec![name.into()], bytes }, Timestamp::now())
    }

    /// Whether a file could be part of a store, unlike an editor's lock or backup.
    pub fn may_read(path: &Path) -> bool {
        has_extension(path, &["toml", "json", "csv", "tsv", "txt", "xlsx"])
    }

    /// The files in a folder that define a store, in the order in which they are merged.
    pub fn documents_in(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
        let fix = "name a store's folder with --store, or make one with `verbatim init`";
        let listing = folder
            .read_dir()
            .map_err(|error| Problem::new(folder, None, format!("{error}; {fix}")))?;
        let is_document = |path: &PathBuf| has_extension(path, &["toml", "json"]);
        let mut paths: Vec<_> =
            listing.flatten().map(|entry| entry.path()).filter(is_document).collect();
        paths.sort();
        if paths.is_empty() {
            return Err(Problem::new(
                folder,
                None,
                format!("there is no .toml or .json file here; {fix}"),
            ));
        }
        Ok(paths)
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !name.starts_with(['.', '~'])
        && name.rsplit_once('.').is_some_and(|(_, ending)| extensions.contains(&ending))
}

/// The state of one load.
pub(super) struct Loader<'a> {
    documents: &'a [Document],
    pub moment: Moment,
    pub store: Store,
    pub problems: Vec<Problem>,
}

/// The bytes that a snapshot was read from.
#[derive(Clone, Debug, Default)]
pub(super) struct Files {
    documents: Vec<PathBuf>,
    pub bytes: IndexMap<PathBuf, Arc<[u8]>>,
}

impl Files {
    pub fn read(&mut self, path: &Path) -> Result<Arc<[u8]>, Problem> {
        if !self.bytes.contains_key(path) {
            self.bytes.insert(path.to_owned(), file::read_bytes(path)?.into());
        }
        Ok(self.bytes[path].clone())
    }
}

fn build(mut files: Files, moment: Timestamp) -> Result<Store, Problems> {
    let (mut documents, mut problems) = (Vec::new(), Vec::new());
    for path in files.documents.clone() {
        let text = files.read(&path).and_then(|bytes| file::decode(&path, &bytes));
        match text.map_err(|problem| vec![problem]).and_then(|text| Document::parse(&path, text)) {
            Ok(document) => documents.push(document),
            Err(more) => problems.extend(more),
        }
    }
    // With a file unread, every mention of what it defines would be reported too.
    if !problems.is_empty() {
        return Err(Problems(problems));
    }
    let mut loader = Loader {
        documents: &documents,
        moment: Moment::new(moment.to_zoned_datetime(TimeZone::UTC)),
        store: Store { files, ..Store::default() },
        problems: Vec::new(),
    };
    loader.read_settings(moment);
    let tables = table::specs(&mut loader);
    fields::load(&mut loader, &tables);
    let mut drafts = items::Drafts::default();
    for table in &tables {
        table::load(&mut loader, table, &mut drafts);
    }
    let lapsed = items::load(&mut loader, drafts);
    lines::load(&mut loader, &lapsed);
    actions::load(&mut loader);
    loader.finish()
}

impl<'a> Loader<'a> {
    /// The value, or `None` with its problem recorded.
    pub fn keep<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    /// A top-level key in each file that has it.
    pub fn sections(&self, key: &str) -> Vec<Node<'a>> {
        self.documents
            .iter()
            .map(|document| document.root().at(key))
            .filter(|node| !node.json.is_null())
            .collect()
    }

    /// The entries of a section across all files. An ID may be defined once.
    pub fn entries(&mut self, key: &str) -> Vec<(&'a str, Node<'a>)> {
        let mut first_seen = HashMap::default();
        let mut entries = Vec::new();
        for section in self.sections(key) {
            for (id, node) in self.keep(section.entries()).unwrap_or_default() {
                let checked = match first_seen.insert(id, &node.document.path) {
                    Some(path) => {
                        Err(node.problem(format!("{} defines this too; keep one", path.display())))
                    }
                    None => check_id(id, &node),
                };
                entries.extend(self.keep(checked).map(|()| (id, node)));
            }
        }
        entries
    }

    /// A setting that files may repeat, but not disagree on.
    fn setting<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Node<'a>) -> Result<T, Problem>,
    ) -> Option<T> {
        let nodes = self.sections(key);
        let first = nodes.first()?;
        for other in nodes.iter().filter(|node| node.json != first.json) {
            let path = first.document.path.display();
            self.problems.push(other.problem(format!("{path} has another value; keep one")));
        }
        self.keep(read(first))
    }

    fn texts(&mut self, key: &str) -> Vec<String> {
        self.sections(key)
            .iter()
            .filter_map(|node| self.keep(node.read::<Vec<String>>()))
            .flatten()
            .collect()
    }

    fn read_settings(&mut self, moment: Timestamp) {
        for document in self.documents {
            for (key, node) in document.root().entries().unwrap_or_default() {
                if !SECTIONS.contains(&key) {
                    self.problems
                        .push(node.problem(format!("unknown key; {}", suggest(key, SECTIONS))));
                }
            }
        }
        self.setting("version", |node| match node.read()? {
            FORMAT_VERSION => Ok(()),
            _ => {
                Err(node
                    .problem(format!("this Verbatim reads version {FORMAT_VERSION}; upgrade it")))
            }
        });
        let currency = |node: &Node<'_>| {
            node.read::<String>()?.parse::<Currency>().map_err(|error| node.problem(error))
        };
        self.store.currency = self.setting("currency", currency).unwrap_or_default();
        let zone = self.setting("timezone", |node| {
            TimeZone::get(&node.read::<String>()?)
                .map_err(|_| node.problem("unknown time zone; use a name like \"America/Chicago\""))
        });
        self.moment = Moment::new(moment.to_zoned_datetime(zone.unwrap_or_else(TimeZone::system)));
        self.store.phrases = self.texts("phrases");
        self.store.tie_breaks = self.texts("tie_breaks");

        let mut respellings = HashMap::default();
        for node in self.sections("pronounce") {
            let more = self.keep(node.read::<HashMap<String, String>>()).unwrap_or_default();
            respellings.extend(more.into_iter().map(|(word, sound)| (word.to_lowercase(), sound)));
            let pronounce =
                Pronounce::new(respellings.clone()).map_err(|error| node.problem(error));
            self.store.pronounce = self.keep(pronounce).unwrap_or_default();
        }
    }

    fn finish(mut self) -> Result<Store, Problems> {
        if !self.problems.is_empty() {
            self.problems.sort();
            self.problems.dedup();
            return Err(Problems(self.problems));
        }
        let mut store = self.store;
        store.valid_until = self.moment.next_change();
        let mut hash = Sha256::new_with_prefix(format!("{:?}", store.valid_until));
        store.files.bytes.values().for_each(|bytes| hash.update(bytes));
        store.version = hex::encode(&hash.finalize()[..8]);
        store.names = Names::new(&store.items);
        Ok(store)
    }
}

fn check_id(id: &str, node: &Node<'_>) -> Result<(), Problem> {
    if !id.is_empty() && id.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-') {
        return Ok(());
    }
    Err(node.problem(format!(
        "an ID has only letters, digits, _ and -; write `{}`",
        super::ids::slug(id)
    )))
}
