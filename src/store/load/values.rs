//! One value as its author wrote it, read by its field's type.

use serde_json::Value as Json;

use crate::spoken::{Kind, Value, words};
use crate::store::problem::suggest;
use crate::store::{FieldIx, Store};

/// About a minute of speech.
pub(in crate::store) const MOST_CHARACTERS: usize = 1000;

/// A cell's value. An empty one is unknown.
pub(in crate::store) fn parse_value(
    store: &Store,
    field: FieldIx,
    text: &str,
) -> Result<Option<Value>, String> {
    let text = text.trim();
    if text.is_empty() {
        return Ok(None);
    } else if text.len() > MOST_CHARACTERS {
        return Err(format!("a value has at most {MOST_CHARACTERS} characters; shorten it"));
    }
    let choices = &store[field].values;
    if store[field].kind != Kind::Choice {
        return Value::parse(store[field].kind, text, store.style(field))
            .map(Some)
            .map_err(|error| error.to_string());
    }
    let exact = choices.iter().find(|choice| choice.eq_ignore_ascii_case(text));
    match exact.or_else(|| {
        choices.iter().find(|choice| !words(text).is_empty() && words(choice) == words(text))
    }) {
        Some(choice) => Ok(Some(Value::Choice(choice.as_str().into()))),
        None => Err(format!(
            "`{text}` is not among the field's values; {}",
            suggest(text, choices.iter().map(|c| &**c))
        )),
    }
}

/// A value in a TOML or JSON file.
pub(super) fn json_value(
    store: &Store,
    field: FieldIx,
    json: &Json,
) -> Result<Option<Value>, String> {
    match json {
        Json::Array(entries) if store[field].kind == Kind::List => {
            let entry = |entry: &Json| match entry.as_str().map(str::trim) {
                None => Err("a list holds text; put each entry in quotes".to_owned()),
                Some("") => Err("an entry is empty; remove it, or write [] for none".to_owned()),
                Some(text) => Ok(text.into()),
            };
            Ok(Some(Value::List(entries.iter().map(entry).collect::<Result<_, _>>()?)))
        }
        Json::Array(_) | Json::Object(_) => {
            Err("this field takes one value; or set its type to \"list\"".into())
        }
        // JSON's reader has already turned 1.10 into 1.1.
        Json::Number(number)
            if number.is_f64() && !matches!(store[field].kind, Kind::Money | Kind::Number) =>
        {
            Err("as a number, this would lose digits; put it in quotes".into())
        }
        Json::Null => Ok(None),
        Json::String(text) => parse_value(store, field, text),
        other => parse_value(store, field, &other.to_string()),
    }
}
