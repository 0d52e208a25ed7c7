//! `[fields.*]`.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde::Deserialize;

use super::Loader;
use super::document::Node;
use crate::spoken::Kind;
use crate::store::spec::FieldSpec;
use crate::store::table::{self, Table};
use crate::store::template::Template;
use crate::store::{Field, Problem, ids};

/// Every item holds a slot for every field.
const MOST_FIELDS: usize = 128;

#[derive(Deserialize)]
struct Defaults {
    say: String,
    say_otherwise: Option<String>,
    asks: Vec<String>,
    #[serde(default)]
    words: Vec<String>,
}

static DEFAULTS: LazyLock<HashMap<String, Defaults>> = LazyLock::new(|| {
    toml::from_str(include_str!("defaults.toml")).expect("the defaults are valid")
});

pub(super) fn load<'a>(loader: &mut Loader<'a>, tables: &[Table<'a>]) {
    let mut entries = loader.entries("fields");
    for (id, node) in tables.iter().flat_map(Table::preset_fields) {
        if entries.iter().all(|(defined, _)| *defined != id) {
            entries.push((id, node));
        }
    }
    if let Some((_, node)) = entries.get(MOST_FIELDS) {
        return loader
            .problems
            .push(node.problem(format!("a store has at most {MOST_FIELDS} fields")));
    }
    for (id, node) in entries {
        let field = field(loader, id, &node);
        loader.store.fields.push(field);
    }
}

/// A faulty field is still defined, so that its values are not reported as unknown keys too.
fn field(loader: &mut Loader<'_>, id: &str, node: &Node<'_>) -> Field {
    let spec = loader.keep(node.read::<FieldSpec>());
    if let Some(spec) = &spec {
        loader.problems.extend(misplaced_keys(id, spec, node));
    }
    let spec = spec.unwrap_or_else(|| FieldSpec::plain(Kind::Text));
    let label = ids::label(id);
    let defaults = &DEFAULTS[match spec.kind {
        Kind::Money if id == "price" => "price",
        Kind::Flag => "flag",
        Kind::List => "list",
        _ => "other",
    }];
    let labelled = |text: &String| text.replace("{label}", &label);

    let mut template = |key: &str, written: &Option<String>, default: &String| {
        let states_value = key == "say" && spec.kind != Kind::Flag;
        let written = written.as_ref().and_then(|text| {
            let parsed = parse_line(text, id, spec.unit.as_deref(), states_value);
            loader.keep(parsed.map_err(|message| node.at(key).problem(message)))
        });
        written
            .unwrap_or_else(|| Template::parse(&labelled(default)).expect("the defaults are valid"))
    };
    let say = template("say", &spec.say, &defaults.say);
    let (key, written) = if spec.kind == Kind::Flag {
        ("say_no", &spec.say_no)
    } else {
        ("say_none", &spec.say_none)
    };
    let say_otherwise =
        template(key, written, defaults.say_otherwise.as_ref().unwrap_or(&defaults.say));

    let mut words = spec.words;
    for word in std::iter::once(&label).chain(&defaults.words) {
        if !words.contains(word) {
            words.push(word.clone());
        }
    }
    Field {
        id: id.to_owned(),
        kind: spec.kind,
        unit: spec.unit,
        values: spec.values,
        asks: if spec.asks.is_empty() {
            defaults.asks.iter().map(labelled).collect()
        } else {
            spec.asks
        },
        words,
        safety: spec.safety,
        say,
        say_otherwise,
    }
}

fn misplaced_keys(id: &str, spec: &FieldSpec, node: &Node<'_>) -> Vec<Problem> {
    let kind = spec.kind;
    let is_reserved = table::ROLES.contains(&id) || id == "variants";
    let mistakes = [
        (
            is_reserved,
            "type",
            "this ID has a meaning of its own in an item or a table; rename the field",
        ),
        (
            kind == Kind::Choice && spec.values.is_empty(),
            "type",
            "a choice lists its values; add values = [\"...\"]",
        ),
        (
            kind != Kind::Choice && !spec.values.is_empty(),
            "values",
            "only a choice has values; set type = \"choice\"",
        ),
        (
            kind != Kind::Number && spec.unit.is_some(),
            "unit",
            "only a number has a unit; remove it",
        ),
        (
            kind != Kind::Flag && spec.say_no.is_some(),
            "say_no",
            "only a flag can be false; remove it",
        ),
        (
            kind != Kind::List && spec.say_none.is_some(),
            "say_none",
            "only a list can be empty; remove it",
        ),
    ];
    mistakes
        .into_iter()
        .filter(|(made, ..)| *made)
        .map(|(_, key, message)| node.at(key).problem(message))
        .collect()
}

fn parse_line(
    text: &str,
    id: &str,
    unit: Option<&str>,
    states_value: bool,
) -> Result<Template, String> {
    let mut text = text.replace(&format!("{{{id}}}"), "{value}");
    // The value brings its unit, so "{caffeine} mg" must not say it twice.
    if let Some((before, after)) =
        unit.and_then(|unit| text.split_once(&format!("{{value}} {unit}")))
        && !after.starts_with(char::is_alphanumeric)
    {
        text = format!("{before}{{value}}{after}");
    }
    let template = Template::parse(&text)?;
    let has = |wanted| template.slots().any(|slot| slot == wanted);
    if let Some(slot) = template.slots().find(|slot| !["name", "value"].contains(slot)) {
        Err(format!("unknown slot {{{slot}}}; this line can use {{name}} and {{{id}}}"))
    } else if !has("name") {
        Err("a field's line names its item, so that a wrong choice is heard as one; add {name}"
            .into())
    } else if states_value && !has("value") {
        Err(format!("the line does not state the value; add {{{id}}}"))
    } else {
        Ok(template)
    }
}

impl FieldSpec {
    fn plain(kind: Kind) -> Self {
        let (asks, words, values) = Default::default();
        Self {
            kind,
            say: None,
            say_no: None,
            say_none: None,
            asks,
            words,
            values,
            unit: None,
            safety: false,
        }
    }
}
