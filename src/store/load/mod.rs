//! From files to a snapshot. Loading goes on after a mistake, so that one run reports them all.

mod actions;
pub(super) mod document;
mod fields;
mod hours;
pub(super) mod items;
mod lines;

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use sha2::{Digest, Sha256};

use self::document::{Document, Node};
use super::line::Pronounce;
use super::problem::suggest;
use super::schedule::Moment;
use super::{Names, Problem, Problems, Store, table};
use crate::spoken::Currency;

const FORMAT_VERSION: u32 = 1;
const SECTIONS: [&str; 15] = [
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
        Self::load_at(folder, Timestamp::now())
    }

    /// Loads a folder as it will be, or was, at some moment.
    pub fn load_at(folder: &Path, moment: Timestamp) -> Result<Self, Problems> {
        let (mut documents, mut problems) = (Vec::new(), Vec::new());
        for path in Self::documents_in(folder)? {
            let text =
                document::read_bytes(&path).and_then(|bytes| document::decode(&path, &bytes));
            match text
                .map_err(|problem| vec![problem])
                .and_then(|text| Document::parse(&path, text))
            {
                Ok(document) => documents.push(document),
                Err(more) => problems.extend(more),
            }
        }
        // With a file unread, every mention of what it defines would be reported too.
        if problems.is_empty() { build(&documents, moment) } else { Err(Problems(problems)) }
    }

    /// A store from the text of one TOML file.
    pub fn from_toml(text: &str) -> Result<Self, Problems> {
        Self::from_text("store.toml", text.to_owned())
    }

    /// A store from JSON of the same shape.
    pub fn from_json(json: &serde_json::Value) -> Result<Self, Problems> {
        Self::from_text("store.json", json.to_string())
    }

    fn from_text(name: &str, text: String) -> Result<Self, Problems> {
        build(&[Document::parse(Path::new(name), text).map_err(Problems)?], Timestamp::now())
    }

    /// The files in a folder that define a store, in the order in which they are merged.
    pub fn documents_in(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
        let fix = "name a store's folder with --store, or make one with `verbatim init`";
        let listing = folder
            .read_dir()
            .map_err(|error| Problem::new(folder, None, format!("{error}; {fix}")))?;
        let is_document = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            !name.starts_with(['.', '~']) && (name.ends_with(".toml") || name.ends_with(".json"))
        };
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

/// The state of one load.
pub(super) struct Loader<'a> {
    documents: &'a [Document],
    pub moment: Moment,
    pub store: Store,
    pub problems: Vec<Problem>,
    pub hash: Sha256,
}

fn build(documents: &[Document], moment: Timestamp) -> Result<Store, Problems> {
    let mut loader = Loader {
        documents,
        moment: Moment::new(moment.to_zoned_datetime(TimeZone::UTC)),
        store: Store::default(),
        problems: Vec::new(),
        hash: Sha256::new(),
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
            self.hash.update(&document.text);
            self.store.files.push(document.path.clone());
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
        self.hash.update(format!("{:?}", store.valid_until));
        store.version = hex::encode(&self.hash.finalize()[..8]);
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
