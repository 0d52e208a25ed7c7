//! A store's file as a tree, and the way back from a key to its line.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashMap;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use toml::de::{DeTable, DeValue};

use crate::store::Problem;
use crate::store::file::toml_problem;

pub(in crate::store) struct Document {
    pub path: PathBuf,
    text: String,
    root: Json,
    /// Where each TOML value starts, by its keys. Only errors ask, so it is found at the first.
    offsets: OnceLock<HashMap<Vec<String>, usize>>,
    line_ends: OnceLock<Vec<usize>>,
}

impl Document {
    pub fn parse(path: &Path, text: String) -> Result<Self, Vec<Problem>> {
        // An editor empties a file before it writes it again, and that must not pass for a store.
        if text.trim().is_empty() {
            return Err(vec![Problem::new(path, None, "the file is empty; write it or remove it")]);
        }
        let root = if is_json(path) {
            super::json::parse(&text)
                .map_err(|error| vec![Problem::new(path, Some(error.line()), error)])?
        } else {
            let (table, errors) = DeTable::parse_recoverable(&text);
            let mut problems: Vec<_> =
                errors.iter().map(|error| toml_problem(path, &text, error)).collect();
            problems.dedup_by_key(|problem| problem.line);
            if !problems.is_empty() {
                return Err(problems);
            }
            to_json(&DeValue::Table(table.into_inner()))
        };
        if !root.is_object() {
            return Err(vec![Problem::new(
                path,
                Some(1),
                "a store's file is an object; start it with {",
            )]);
        }
        Ok(Self {
            path: path.to_owned(),
            text,
            root,
            offsets: OnceLock::new(),
            line_ends: OnceLock::new(),
        })
    }

    pub fn root(&self) -> Node<'_> {
        Node { document: self, keys: Vec::new(), json: &self.root }
    }

    /// The line of the deepest of these keys that is there.
    fn line_of(&self, keys: &[String]) -> Option<usize> {
        let offset = if is_json(&self.path) {
            keys.iter().fold(None, |offset, key| {
                let from = offset.unwrap_or(0);
                self.text[from..].find(&format!("\"{key}\"")).map(|at| from + at).or(offset)
            })
        } else {
            let offsets = self.offsets.get_or_init(|| {
                let (root, _) = DeTable::parse_recoverable(&self.text);
                offsets_in(&DeValue::Table(root.into_inner()), &[]).into_iter().collect()
            });
            (1..=keys.len()).rev().find_map(|depth| offsets.get(&keys[..depth]).copied())
        }?;
        let line_ends = self
            .line_ends
            .get_or_init(|| self.text.match_indices('\n').map(|(at, _)| at).collect());
        Some(line_ends.partition_point(|&end| end < offset) + 1)
    }
}

/// The keys of everything inside the value at `keys`, each with the byte at which it starts.
fn offsets_in(value: &DeValue<'_>, keys: &[String]) -> Vec<(Vec<String>, usize)> {
    let children: Vec<_> = match value {
        DeValue::Table(table) => {
            table.iter().map(|(key, child)| (key.get_ref().to_string(), child)).collect()
        }
        DeValue::Array(entries) => {
            entries.iter().enumerate().map(|(at, child)| (at.to_string(), child)).collect()
        }
        _ => Vec::new(),
    };
    let mut offsets = Vec::new();
    for (key, child) in children {
        let keys = [keys, &[key]].concat();
        offsets.extend(offsets_in(child.get_ref(), &keys));
        offsets.push((keys, child.span().start));
    }
    offsets
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// Decimals and dates stay text, so that no amount ever passes through a float.
fn to_json(value: &DeValue<'_>) -> Json {
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(n) => i64::from_str_radix(n.as_str(), n.radix())
            .map_or_else(|_| n.as_str().into(), Json::from),
        DeValue::Float(decimal) => decimal.as_str().into(),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Datetime(moment) => moment.to_string().into(),
        DeValue::Array(entries) => entries.iter().map(|entry| to_json(entry.get_ref())).collect(),
        DeValue::Table(table) => table
            .iter()
            .map(|(key, value)| (key.get_ref().as_ref(), to_json(value.get_ref())))
            .collect(),
    }
}

/// A value in a document, which knows where it stands.
#[derive(Clone)]
pub(in crate::store) struct Node<'a> {
    pub document: &'a Document,
    keys: Vec<String>,
    pub json: &'a Json,
}

impl<'a> Node<'a> {
    /// The child with this key. One that is not there is null, and stands at its parent's line.
    pub fn at(&self, key: &str) -> Node<'a> {
        let json = key
            .parse::<usize>()
            .ok()
            .and_then(|position| self.json.get(position))
            .unwrap_or(&self.json[key]);
        Node { document: self.document, keys: [&self.keys[..], &[key.to_owned()]].concat(), json }
    }

    /// A table's entries.
    pub fn entries(&self) -> Result<Vec<(&'a str, Node<'a>)>, Problem> {
        match self.json {
            Json::Null => Ok(Vec::new()),
            Json::Object(map) => Ok(map.keys().map(|key| (key.as_str(), self.at(key))).collect()),
            _ => Err(self.problem(format!(
                "this is a table of entries; write [{}.ID]",
                self.keys.join(".")
            ))),
        }
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        serde_path_to_error::deserialize(self.json).map_err(|error| {
            let step = |node: Node<'a>, segment: &serde_path_to_error::Segment| {
                node.at(segment.to_string().trim_matches(['[', ']']))
            };
            let message = error
                .inner()
                .to_string()
                .replace("field `", "key `")
                .replace("a sequence", "a list in [ ]");
            error.path().iter().fold(self.clone(), step).problem(message)
        })
    }

    pub fn problem(&self, message: impl Display) -> Problem {
        let line = self.document.line_of(&self.keys);
        Problem::new(&self.document.path, line, format!("{}: {message}", self.keys.join(".")))
    }
}
