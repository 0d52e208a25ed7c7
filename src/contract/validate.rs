//! Checks a model's tool call against the closed schema and the store. No provider is trusted to.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::choice::MOST_IDS;
use super::{Choice, Comparison, Filter, Query, Ranking};
use crate::spoken::Value;
use crate::store::{FieldIx, Store};

/// A valid tool call.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    /// Search, and come back to the model.
    Find(Query),
    /// End the turn.
    Choose(Choice),
}

/// Why a call was refused. The text goes back to the model for its one repair, and nowhere else.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Rejection(String);

impl Rejection {
    /// The tool result that asks for the repair.
    pub fn to_result(&self) -> String {
        serde_json::json!({ "error": self.0 }).to_string()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    fact_ids: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Clarify {
    item_ids: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Find {
    words: Option<String>,
    filters: Option<Vec<RawFilter>>,
    ranking: Option<RawRanking>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawFilter {
    field: String,
    comparison: Comparison,
    value: Json,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, tag = "first", rename_all = "snake_case")]
enum RawRanking {
    Lowest { field: String },
    Highest { field: String },
}

/// Validates one call. An unknown ID is dropped, and never taken for a near one.
pub fn validate(store: &Store, name: &str, arguments: &str) -> Result<Call, Rejection> {
    let bare = |choice| read::<Nothing>(arguments).map(|_| choice);
    let choice = match name {
        "find_facts" => return query(store, read(arguments)?).map(Call::Find),
        "answer" => {
            let ids = read::<Answer>(arguments)?.fact_ids;
            Choice::Answer(known(ids.iter().filter_map(|id| Some(store.line(id)?.id().clone())))?)
        }
        "clarify" => {
            let ids = read::<Clarify>(arguments)?.item_ids;
            Choice::Clarify(known(ids.iter().filter_map(|id| Some(store.subject(id)?.item)))?)
        }
        "guide" => bare(Choice::Guide)?,
        "decline" => bare(Choice::Decline)?,
        "escalate" => bare(Choice::Escalate)?,
        _ => return Err(Rejection("there is no such tool".into())),
    };
    Ok(Call::Choose(choice))
}

fn read<T: DeserializeOwned>(arguments: &str) -> Result<T, Rejection> {
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    serde_json::from_str(arguments)
        .map_err(|error| Rejection(format!("the arguments do not fit the schema: {error}")))
}

fn known<T: PartialEq>(found: impl Iterator<Item = T>) -> Result<Vec<T>, Rejection> {
    let mut distinct = Vec::new();
    for one in found {
        if !distinct.contains(&one) {
            distinct.push(one);
        }
    }
    match distinct.len() {
        0 => Err(Rejection(
            "none of these IDs is in the store; use IDs that you were given, or decline".into(),
        )),
        1..=MOST_IDS => Ok(distinct),
        _ => Err(Rejection(format!("give at most {MOST_IDS} IDs"))),
    }
}

fn query(store: &Store, find: Find) -> Result<Query, Rejection> {
    let field = |id: &str| -> Result<FieldIx, _> {
        store.field(id).ok_or_else(|| Rejection(format!("there is no field `{id}`")))
    };
    let filter = |raw: RawFilter| {
        let field = field(&raw.field)?;
        let text = raw.value.as_str().map_or_else(|| raw.value.to_string(), str::to_owned);
        let value = Value::parse(store[field].kind, &text, store.style(field));
        Ok(Filter {
            field,
            comparison: raw.comparison,
            value: value.map_err(|error| Rejection(error.to_string()))?,
        })
    };
    let ranking = |raw| match raw {
        RawRanking::Lowest { field: id } => field(&id).map(Ranking::Lowest),
        RawRanking::Highest { field: id } => field(&id).map(Ranking::Highest),
    };
    let query = Query {
        words: find.words.unwrap_or_default(),
        filters: find.filters.into_iter().flatten().map(filter).collect::<Result<_, _>>()?,
        ranking: find.ranking.map(ranking).transpose()?,
    };
    if query == Query::default() {
        Err(Rejection("give words or a filter to search by".into()))
    } else {
        Ok(query)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(name: &str, arguments: &str) -> Result<Call, Rejection> {
        let store = Store::from_toml(
            "fields.price.type = 'money'\nitems.map = { name = 'map', price = 2 }",
        )
        .unwrap();
        validate(&store, name, arguments)
    }

    #[test]
    fn an_unknown_id_is_dropped_and_never_bent_to_a_near_one() {
        let Ok(Call::Choose(Choice::Answer(ids))) =
            call("answer", r#"{"fact_ids": ["maps.price", "map.price", "map.price"]}"#)
        else {
            panic!("the known ID was not kept");
        };
        assert_eq!(ids, ["map.price"]);
        assert!(call("answer", r#"{"fact_ids": ["Map.Price", "map"]}"#).is_err());
    }

    #[test]
    fn the_schema_is_closed() {
        assert!(call("answer", r#"{"fact_ids": ["map.price"], "say": "It is free."}"#).is_err());
        assert!(call("decline", r#"{"reason": "It is free."}"#).is_err());
        assert!(call("speak", "{}").is_err());
        assert_eq!(call("decline", ""), Ok(Call::Choose(Choice::Decline)));
    }

    #[test]
    fn a_filter_takes_its_fields_type() {
        let search = |value| {
            call(
                "find_facts",
                &format!(
                    r#"{{"filters": [{{"field": "price", "comparison": "under", "value": {value}}}]}}"#
                ),
            )
        };
        assert_eq!(search("5"), search("\"$5.00\""));
        assert!(
            matches!(search("5"), Ok(Call::Find(query)) if query.filters[0].value == Value::Money(5.into()))
        );
        assert!(search("\"cheap\"").is_err());
    }
}
