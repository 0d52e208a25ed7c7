//! `[options.*]` and `[actions.*]`.

use rust_decimal::Decimal;

use super::Loader;
use super::document::Node;
use crate::spoken::{Kind, Style, Value};
use crate::store::problem::suggest;
use crate::store::spec::{ActionSpec, OptionSpec};
use crate::store::{Action, OptionSet, OptionValue, Problem, Store};

pub(super) fn load(loader: &mut Loader<'_>) {
    let problems_before = loader.problems.len();
    for (id, node) in loader.entries("options") {
        let option = loader.keep(option(&loader.store, id, &node));
        loader.store.options.extend(option);
    }
    // An action would report each faulty option again, as unknown.
    if loader.problems.len() > problems_before {
        return;
    }
    for (id, node) in loader.entries("actions") {
        let action = loader.keep(action(&loader.store, id, &node));
        loader.store.actions.extend(action);
    }
}

fn option(store: &Store, id: &str, node: &Node<'_>) -> Result<OptionSet, Problem> {
    let spec: OptionSpec = node.read()?;
    let mentioned = spec
        .aliases
        .keys()
        .map(|name| ("aliases", name))
        .chain(spec.extra.keys().map(|name| ("extra", name)));
    for (key, name) in mentioned {
        if !spec.values.contains(name) {
            let fix = suggest(name, spec.values.iter().map(String::as_str));
            return Err(node
                .at(key)
                .at(name)
                .problem(format!("this is not among the values; {fix}")));
        }
    }
    let value = |name: &String| {
        Ok(OptionValue {
            name: name.clone(),
            aliases: spec.aliases.get(name).cloned().unwrap_or_default(),
            extra: amount(store, &node.at("extra").at(name))?,
        })
    };
    let item = |id: &String| {
        store.item_ids.get(id.as_str()).copied().ok_or_else(|| {
            let fix = suggest(id, store.items.iter().map(|item| &*item.id));
            node.at("items").problem(format!("`{id}` is not an item; {fix}"))
        })
    };
    Ok(OptionSet {
        id: id.to_owned(),
        values: spec.values.iter().map(value).collect::<Result<_, _>>()?,
        items: spec.items.as_ref().map(|ids| ids.iter().map(item).collect()).transpose()?,
    })
}

fn amount(store: &Store, node: &Node<'_>) -> Result<Decimal, Problem> {
    if node.json.is_null() {
        return Ok(Decimal::ZERO);
    }
    let text = node.json.as_str().map_or_else(|| node.json.to_string(), str::to_owned);
    match Value::parse(Kind::Money, &text, Style { currency: store.currency, unit: None }) {
        Ok(Value::Money(amount)) => Ok(amount),
        Ok(other) => unreachable!("money was read as {other:?}"),
        Err(error) => Err(node.problem(error)),
    }
}

fn action(store: &Store, id: &str, node: &Node<'_>) -> Result<Action, Problem> {
    let spec: ActionSpec = node.read()?;
    let option = |id: &String| {
        store.options.iter().position(|option| option.id == *id).ok_or_else(|| {
            let fix = suggest(id, store.options.iter().map(|option| option.id.as_str()));
            node.at("options").problem(format!("`{id}` is not an option; {fix}"))
        })
    };
    let total = |id: &String| {
        store.field(id).filter(|&field| store[field].kind == Kind::Money).ok_or_else(|| {
            let money = store
                .fields
                .iter()
                .filter(|field| field.kind == Kind::Money)
                .map(|field| field.id.as_str());
            node.at("total").problem(format!("`{id}` is not a money field; {}", suggest(id, money)))
        })
    };
    Ok(Action {
        id: id.to_owned(),
        options: spec.options.iter().map(option).collect::<Result<_, _>>()?,
        total: spec.total.as_ref().map(total).transpose()?,
        asks: spec.asks,
    })
}
