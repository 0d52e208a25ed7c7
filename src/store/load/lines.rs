//! `[lines.*]`, `[templates]` and `[off_limits]`, over the built-in ones.

use std::sync::LazyLock;

use foldhash::HashSet;
use indexmap::IndexMap;
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use super::document::Node;
use super::values::MOST_CHARACTERS;
use super::{Loader, hours};
use crate::store::problem::suggest;
use crate::store::spec::{Dated, LineSpec, OffLimitsSpec};
use crate::store::template::{Forms, Named, Template};
use crate::store::{Entry, Fact, FactId, LineIx, Problem, Slot, StandingLine, Store};

#[derive(Deserialize)]
struct BuiltIn {
    lines: IndexMap<String, LineSpec>,
    templates: IndexMap<String, BuiltInTemplate>,
}

#[derive(Deserialize)]
struct BuiltInTemplate {
    id: Option<String>,
    say: String,
    #[serde(default)]
    safety: bool,
}

static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| {
    toml::from_str(include_str!("../built_in.toml")).expect("the built-in lines are valid")
});

pub(super) fn load(loader: &mut Loader<'_>, lapsed: &HashSet<String>) {
    load_templates(loader);
    let open_now = hours::open_now(loader);
    let built_in_words = |id: &str| {
        let say = BUILT_IN.lines.get(id)?.say.as_deref();
        say.map_or(open_now.clone(), |say| Some(Forms::of_text(say)))
    };
    for (id, node) in loader.entries("lines") {
        let added = add_authored(loader, id, &node, lapsed, built_in_words(id));
        loader.keep(added);
    }
    for id in BUILT_IN.lines.keys() {
        if let Some(forms) =
            built_in_words(id).filter(|_| !loader.store.line_ids.contains_key(id.as_str()))
        {
            add(&mut loader.store, id, forms, false);
        }
    }
    for node in loader.sections("off_limits") {
        let Some(spec) = loader.keep(node.read::<OffLimitsSpec>()) else { continue };
        let rules = rules(loader, &spec.rules, &node);
        loader.store.off_limits.asks.extend(spec.asks);
        loader.store.off_limits.rules.extend(rules);
    }
}

fn load_templates(loader: &mut Loader<'_>) {
    for (name, built_in) in &BUILT_IN.templates {
        let id = FactId::new(built_in.id.as_ref().unwrap_or(name));
        let template = Template::parse(&built_in.say).expect("the built-in templates are valid");
        loader
            .store
            .templates
            .insert(name.clone(), Named { id, template, safety: built_in.safety });
    }
    for (name, node) in loader.entries("templates") {
        let reworded = reword(&mut loader.store, name, &node);
        loader.keep(reworded);
    }
}

fn reword(store: &mut Store, name: &str, node: &Node<'_>) -> Result<(), Problem> {
    let Some(named) = store.templates.get_mut(name) else {
        return Err(node.problem(format!(
            "unknown template; {}",
            suggest(name, BUILT_IN.templates.keys().map(|k| &**k))
        )));
    };
    let template =
        Template::parse(&node.read::<String>()?).map_err(|message| node.problem(message))?;
    if template.slots().collect::<HashSet<_>>() != named.template.slots().collect() {
        return Err(
            node.problem(format!("use the same slots as \"{}\"", BUILT_IN.templates[name].say))
        );
    }
    named.template = template;
    Ok(())
}

fn add_authored(
    loader: &mut Loader<'_>,
    id: &str,
    node: &Node<'_>,
    lapsed: &HashSet<String>,
    built_in_words: Option<Forms>,
) -> Result<(), Problem> {
    let LineSpec { say, asks, rules: patterns, safety, source, date, starts, expires, window } =
        node.read()?;
    let rules = rules(loader, &patterns, node);
    let dated = Dated { source, date, starts, expires, window, ..Dated::default() };
    let source = dated.source().map_err(|message| node.at("date").problem(message))?;
    let holds = loader.moment.holds(&dated).map_err(|message| node.problem(message))?;
    let store = &mut loader.store;
    let mut quotes = Vec::new();
    let words = match say {
        Some(say) => hydrate(store, &say, lapsed, &mut quotes)
            .map_err(|message| node.at("say").problem(message))?,
        None if built_in_words.is_some() => None,
        None => return Err(node.problem("a line has words; add say = \"...\"")),
    };
    // A line that does not hold now is unknown, but a built-in one goes back to its own words.
    let Some(words) = words.filter(|_| holds).or(built_in_words) else { return Ok(()) };
    let safety = safety || quotes.iter().any(|&fact: &Fact| store[fact.field].safety);
    let quotes = quotes.into_iter().map(|fact| store.id(fact)).collect();
    let line = add(store, id, words, safety);
    store.sources.extend(source.map(|source| (Entry::Line(line), source)));
    let standing = &mut store.lines[line.index()];
    (standing.asks, standing.rules, standing.quotes) = (asks, rules, quotes);
    Ok(())
}

/// A line's words with its quotes filled in, or `None` while a quoted fact does not hold.
fn hydrate(
    store: &Store,
    say: &str,
    lapsed: &HashSet<String>,
    quotes: &mut Vec<Fact>,
) -> Result<Option<Forms>, String> {
    if say.len() > MOST_CHARACTERS {
        return Err(format!("a line has at most {MOST_CHARACTERS} characters; split it"));
    }
    let template = Template::parse(say)?;
    // A variant's value may be quoted even while all variants share it.
    let quoted = |id: &str| {
        let (subject, field) = id.rsplit_once('.')?;
        store.fact(store.subject(subject)?, store.field(field)?)
    };
    for slot in template.slots().filter(|slot| !lapsed.contains(*slot)) {
        let Some(fact) = quoted(slot) else {
            let ids: Vec<_> = store.facts().map(|fact| store.id(fact)).collect();
            return Err(format!(
                "{{{slot}}} is not a known fact; {}",
                suggest(slot, ids.iter().map(FactId::as_str))
            ));
        };
        quotes.push(fact);
    }
    Ok(template.fill(|slot| store.forms(&Slot::Value(quoted(slot)?))))
}

pub(super) fn add(store: &mut Store, id: &str, words: Forms, safety: bool) -> LineIx {
    let built_in = BUILT_IN.lines.get(id);
    let line = store.finish(FactId::new(id), words, safety);
    let index = LineIx::new(store.lines.len());
    store.line_ids.insert(line.id().clone(), index);
    store.lines.push(StandingLine {
        line,
        asks: Vec::new(),
        built_in_asks: built_in.map(|spec| spec.asks.clone()).unwrap_or_default(),
        rules: Vec::new(),
        built_in: built_in.is_some(),
        quotes: Vec::new(),
    });
    index
}

fn rules(loader: &mut Loader<'_>, patterns: &[String], node: &Node<'_>) -> Vec<Regex> {
    let compile = |pattern: &String| {
        let problem = |message: &str| {
            node.at("rules").problem(format!("`{}` {message}", pattern.escape_debug()))
        };
        if pattern.contains('\u{8}') {
            return Err(problem(
                "has \\b in double quotes, where it is a backspace; use single quotes",
            ));
        }
        let rule = RegexBuilder::new(pattern).case_insensitive(true).build().map_err(|error| {
            let error = error.to_string();
            problem(&format!(
                "is not a regular expression ({}); mend it",
                error.lines().last().unwrap_or_default()
            ))
        })?;
        if rule.is_match("") {
            Err(problem("matches every question; require a word"))
        } else {
            Ok(rule)
        }
    };
    patterns.iter().filter_map(|pattern| loader.keep(compile(pattern))).collect()
}
