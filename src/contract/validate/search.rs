//! The arguments of `find_facts`.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use serde_json::Value as Json;

use super::{Rejection, field};
use crate::contract::{Filter, Query, Ranking};
use crate::spoken::Value;
use crate::store::Store;

#[derive(Deserialize)]
pub(super) struct Search {
    words: Option<String>,
    filters: Option<Vec<RawFilter>>,
    ranking: Option<RawRanking>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawFilter {
    field: String,
    comparison: String,
    value: Json,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawRanking {
    field: String,
    first: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum First {
    Lowest,
    Highest,
}

pub(super) fn query(store: &Store, search: Search) -> Result<Query, Rejection> {
    let filter = |raw: RawFilter| {
        let field = field(store, &raw.field)?;
        let text = raw.value.as_str().map_or_else(|| raw.value.to_string(), str::to_owned);
        let value =
            Value::parse(store[field].kind, &text, store.style(field)).map_err(Rejection::new)?;
        Ok(Filter { field, comparison: in_any_case(&raw.comparison)?, value })
    };
    let ranking = |raw: RawRanking| match in_any_case(&raw.first)? {
        First::Lowest => field(store, &raw.field).map(Ranking::Lowest),
        First::Highest => field(store, &raw.field).map(Ranking::Highest),
    };
    let query = Query {
        words: search.words.unwrap_or_default(),
        filters: search.filters.into_iter().flatten().map(filter).collect::<Result<_, _>>()?,
        ranking: search.ranking.map(ranking).transpose()?,
    };
    if query == Query::default() {
        Err(Rejection::new("give words or a filter to search by"))
    } else {
        Ok(query)
    }
}

fn in_any_case<T: DeserializeOwned>(name: &str) -> Result<T, Rejection> {
    T::deserialize(name.to_lowercase().into_deserializer())
        .map_err(|error: value::Error| Rejection::new(error))
}
