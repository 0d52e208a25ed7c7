//! `[items.*]`, merged over the items from tables.

use deunicode::deunicode;
use foldhash::HashSet;
use indexmap::IndexMap;
use serde_json::Value as Json;

use super::document::Node;
use super::values::{MOST_CHARACTERS, json_value};
use super::{Loader, check_id};
use crate::spoken::{Value, words};
use crate::store::problem::suggest;
use crate::store::spec::{Dated, ItemSpec};
use crate::store::{Entry, Fact, FieldIx, Item, ItemIx, Problem, Source, Store, Subject, Variant};

const MOST_VARIANTS: usize = 2048;

/// Items by ID, while they can still be added to.
pub(in crate::store) type Drafts = IndexMap<String, Draft, foldhash::fast::RandomState>;

/// An item or a variant.
#[derive(Default)]
pub(in crate::store) struct Draft {
    pub name: String,
    pub aliases: Vec<Box<str>>,
    pub values: Vec<(FieldIx, Stated)>,
    pub variants: Vec<(String, Draft)>,
}

/// What an author said of a field. With no value, it is unknown now.
#[derive(Clone, Default, PartialEq)]
pub(in crate::store) struct Stated {
    pub value: Option<Value>,
    pub source: Option<Box<Source>>,
}

impl Draft {
    pub fn add_alias(&mut self, alias: &str) {
        let alias = alias.trim();
        if !alias.is_empty() && self.aliases.iter().all(|known| &**known != alias) {
            self.aliases.push(alias.into());
        }
    }

    /// The variant with this ID, added if it is new.
    pub fn variant(&mut self, id: &str, name: &str) -> Result<&mut Draft, String> {
        let position =
            self.variants.iter().position(|(known, _)| known == id).unwrap_or(self.variants.len());
        if position == MOST_VARIANTS {
            return Err(format!("an item has at most {MOST_VARIANTS} variants"));
        } else if position == self.variants.len() {
            self.variants
                .push((id.to_owned(), Draft { name: name.to_owned(), ..Draft::default() }));
        }
        Ok(&mut self.variants[position].1)
    }

    fn get(&self, field: FieldIx) -> Option<&Stated> {
        self.values.iter().find(|(known, _)| *known == field).map(|(_, stated)| stated)
    }

    fn forget(&mut self, field: FieldIx) {
        self.values.retain(|(known, _)| *known != field);
        self.variants.iter_mut().for_each(|(_, variant)| variant.forget(field));
    }
}

/// Builds the store's items, and returns the IDs of facts that are defined but do not hold now.
pub(super) fn load(loader: &mut Loader<'_>, mut drafts: Drafts) -> HashSet<String> {
    let from_tables = drafts.len();
    for (id, node) in loader.entries("items") {
        let Some(spec) = loader.keep(node.read::<ItemSpec>()) else { continue };
        if spec.name.is_none() && !drafts.contains_key(id) {
            let nearest = suggest(id, drafts.keys().take(from_tables).map(String::as_str));
            let fix = if from_tables == 0 {
                String::new()
            } else {
                format!(", or if it is from a table, {nearest}")
            };
            loader
                .problems
                .push(node.problem(format!("an item has a name; add name = \"...\"{fix}")));
        }
        merge(loader, drafts.entry(id.to_owned()).or_default(), &spec, &node);
    }
    let mut lapsed = HashSet::default();
    for (id, draft) in drafts {
        settle(&mut loader.store, id, draft, &mut lapsed);
    }
    lapsed
}

fn merge(loader: &mut Loader<'_>, draft: &mut Draft, spec: &ItemSpec, node: &Node<'_>) {
    if let Some(name) = &spec.name {
        if words(name).is_empty() || name.len() > MOST_CHARACTERS {
            loader
                .problems
                .push(node.at("name").problem("a name is a few words that can be said; write one"));
        }
        draft.name = name.trim().to_owned();
    }
    spec.aliases.iter().for_each(|alias| draft.add_alias(alias));
    for key in spec.values.keys() {
        if !spec.variants.is_empty()
            && spec.variants.values().all(|variant| variant.values.contains_key(key))
        {
            let message = "every variant has its own, so this would never be said; give it a variant, such as `regular`";
            loader.problems.push(node.at(key).problem(message));
        }
        let read = read_fact(loader, key, &node.at(key));
        if let Some((field, stated)) = loader.keep(read) {
            draft.forget(field);
            draft.values.push((field, stated));
        }
    }
    for (id, spec) in &spec.variants {
        let node = node.at("variants").at(id);
        loader.keep(check_id(id, &node));
        if !spec.variants.is_empty() {
            loader
                .problems
                .push(node.problem("a variant has no variants; name it by both, as `large_red`"));
        }
        let variant =
            draft.variant(id, &id.replace('_', " ")).map_err(|message| node.problem(message));
        if let Some(variant) = loader.keep(variant) {
            merge(loader, variant, spec, &node);
        }
    }
}

fn read_fact(
    loader: &Loader<'_>,
    key: &str,
    node: &Node<'_>,
) -> Result<(FieldIx, Stated), Problem> {
    let store = &loader.store;
    let Some(field) = store.field(key) else {
        let known = store
            .fields
            .iter()
            .map(|field| field.id.as_str())
            .chain(["name", "aliases", "variants"]);
        return Err(
            node.problem(format!("unknown field; add [fields.{key}], or {}", suggest(key, known)))
        );
    };
    let candidates: Vec<Dated> = match node.json {
        Json::Object(_) => vec![node.read()?],
        Json::Array(entries) if entries.iter().any(Json::is_object) => node.read()?,
        plain => vec![Dated { value: plain.clone(), ..Dated::default() }],
    };
    let mut holding = None;
    for dated in candidates {
        let mut consider = || {
            let stated = Stated {
                value: json_value(store, field, &dated.value)?,
                source: dated.source()?.map(Box::new),
            };
            if loader.moment.holds(&dated)? {
                holding.get_or_insert(stated);
            }
            Ok::<(), String>(())
        };
        consider().map_err(|message| node.problem(message))?;
    }
    Ok((field, holding.unwrap_or_default()))
}

/// Lists that were typed a little differently, as "Milk" and "milk.", are one value.
fn is_same(one: Option<&Stated>, other: Option<&Stated>) -> bool {
    match (one.map(|stated| &stated.value), other.map(|stated| &stated.value)) {
        (Some(Some(Value::List(one))), Some(Some(Value::List(other)))) if one != other => {
            let plain = |entry: &str| deunicode(entry.trim_end_matches('.')).to_lowercase();
            one.iter().map(|entry| plain(entry)).eq(other.iter().map(|entry| plain(entry)))
        }
        (one, other) => one == other,
    }
}

/// Gives a value to the item where all variants share it, and otherwise to each variant.
fn settle(store: &mut Store, id: String, draft: Draft, lapsed: &mut HashSet<String>) {
    let item = ItemIx::new(store.items.len());
    let blank = || vec![None; store.fields.len()].into_boxed_slice();
    let mut values = blank();
    let mut variant_values: Vec<_> = draft.variants.iter().map(|_| blank()).collect();
    for field in store.field_ixs() {
        let each: Vec<_> = draft
            .variants
            .iter()
            .map(|(_, variant)| variant.get(field).or(draft.get(field)))
            .collect();
        let shared = each.windows(2).all(|pair| is_same(pair[0], pair[1]));
        let mut assign = |variant: Option<usize>, stated: Option<&Stated>| {
            let Some(stated) = stated else { return };
            let subject = Subject { item, variant: variant.map(|position| position as u16) };
            if stated.value.is_none() {
                let variant =
                    variant.map(|v| format!(".{}", draft.variants[v].0)).unwrap_or_default();
                lapsed.insert(format!("{id}{variant}.{}", store.fields[field.index()].id));
            }
            if let Some(source) = &stated.source {
                store.sources.insert(Entry::Fact(Fact { subject, field }), (**source).clone());
            }
            variant.map_or(&mut values, |v| &mut variant_values[v])[field.index()]
                .clone_from(&stated.value);
        };
        if shared {
            assign(None, each.first().copied().unwrap_or(draft.get(field)));
        } else {
            each.into_iter()
                .enumerate()
                .for_each(|(position, stated)| assign(Some(position), stated));
        }
    }
    let variant = |((id, draft), values): ((String, Draft), _)| Variant {
        id: id.into(),
        name: draft.name.into(),
        aliases: draft.aliases.into(),
        values,
    };
    let variants = draft.variants.into_iter().zip(variant_values).map(variant).collect();
    store.item_ids.insert(id.as_str().into(), item);
    store.items.push(Item {
        id: id.into(),
        name: draft.name.into(),
        aliases: draft.aliases.into(),
        variants,
        values,
    });
}
