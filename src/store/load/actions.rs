//! `[options.*]` and `[actions.*]`.

use rust_decimal::Decimal;

use super::Loader;
use super::document::Node;
use crate::spoken::{Kind, Style, Value};
use crate::store::ids::label;
use crate::store::problem::suggest;
use crate::store::spec::{ActionSpec, OptionSpec};
use crate::store::template::{Forms, Template};
use crate::store::{
    Action, FactId, FieldIx, ItemIx, OptionIx, OptionSet, OptionValue, Problem, Store,
};

const ORDER: &str = Action::ORDER;
const MOST_OF_AN_ITEM: u32 = 20;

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
        let action = action(&mut loader.store, id, &node);
        let action = loader.keep(action);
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
    if spec.values.is_empty() {
        return Err(node.at("values").problem("there is nothing to choose; list the values"));
    }
    Ok(OptionSet {
        id: id.to_owned(),
        values: spec.values.iter().map(value).collect::<Result<_, _>>()?,
        items: items(store, spec.items.as_deref(), node)?,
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

fn items(
    store: &Store,
    ids: Option<&[String]>,
    node: &Node<'_>,
) -> Result<Option<Vec<ItemIx>>, Problem> {
    let item = |id: &String| {
        store.item_ids.get(id.as_str()).copied().ok_or_else(|| {
            let fix = suggest(id, store.items.iter().map(|item| &*item.id));
            node.at("items").problem(format!("`{id}` is not an item; {fix}"))
        })
    };
    ids.map(|ids| ids.iter().map(item).collect()).transpose()
}

fn options(store: &Store, ids: &[String], node: &Node<'_>) -> Result<Vec<OptionIx>, Problem> {
    let option = |id: &String| {
        store.option(id).ok_or_else(|| {
            let fix = suggest(id, store.options.iter().map(|option| option.id.as_str()));
            node.problem(format!("`{id}` is not an option; {fix}"))
        })
    };
    ids.iter().map(option).collect()
}

fn field(
    store: &Store,
    id: &str,
    kinds: &[Kind],
    wanted: &str,
    node: &Node<'_>,
) -> Result<FieldIx, Problem> {
    store.field(id).filter(|&field| kinds.contains(&store[field].kind)).ok_or_else(|| {
        let fitting = store.fields.iter().filter(|field| kinds.contains(&field.kind));
        let fix = suggest(id, fitting.map(|field| field.id.as_str()));
        node.problem(format!("`{id}` is not a {wanted} field; {fix}"))
    })
}

fn action(store: &mut Store, id: &str, node: &Node<'_>) -> Result<Action, Problem> {
    let spec: ActionSpec = node.read()?;
    let required = options(store, &spec.required, &node.at("required"))?;
    let mut options = options(store, &spec.options, &node.at("options"))?;
    options.extend(&required);
    let total = spec.total.map(|id| field(store, &id, &[Kind::Money], "money", &node.at("total")));
    let stock =
        |id| field(store, id, &[Kind::Flag, Kind::Number], "flag or number", &node.at("stock"));
    let stock = match &spec.stock {
        Some(id) => Some(stock(id)?),
        None => stock("in_stock").ok().filter(|_| id == ORDER),
    };
    let takes_items = id == ORDER
        || total.is_some()
        || spec.items.is_some()
        || !options.is_empty()
        || spec.asks.iter().any(|ask| ask.contains("{name}"));
    if id == "escalate" || !takes_items && store.line_ids.contains_key(id) {
        return Err(node.problem("a line has this ID too; rename the action"));
    }
    let words = |say: Option<String>, key: &str, built_in: &str| {
        let label = Forms::of_text(&label(id));
        let authored = say.map(|say| Template::parse(&say)).transpose();
        let authored = authored.map_err(|message| node.at(key).problem(message))?;
        let forms = match authored {
            Some(template) => template.fill(|_| None),
            None => store.templates[built_in].template.fill(|_| Some(label.clone())),
        };
        forms.ok_or_else(|| node.at(key).problem("these words take no {slot}; remove it"))
    };
    let [opening, done] = match id {
        ORDER => ["order_opening", "order_done"],
        _ => ["action_opening", "action_done"],
    };
    let (opening, done) =
        (words(spec.say, "say", opening)?, words(spec.say_done, "say_done", done)?);
    let action = Action {
        id: id.to_owned(),
        asks: spec.asks,
        takes_items,
        items: items(store, spec.items.as_deref(), node)?,
        options,
        required,
        total: total.transpose()?,
        stock,
        most: spec.most.map_or(MOST_OF_AN_ITEM, u32::from),
        opening: store.finish(
            FactId::new(if takes_items { "proposal" } else { id }),
            opening.clone(),
            false,
        ),
        done: store.finish(FactId::new("action_done"), done, false),
    };
    // With no item to look for, its requests are found as any line's questions are.
    if !takes_items {
        let line = super::lines::add(store, id, opening, false);
        store.lines[line.index()].asks.clone_from(&action.asks);
    }
    Ok(action)
}
