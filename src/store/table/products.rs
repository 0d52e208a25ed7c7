//! Groups a table's rows into items and their variants.

use std::path::Path;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::rows::Row;
use crate::spoken::words;
use crate::store::Problem;
use crate::store::ids::slug;
use crate::store::load::Loader;
use crate::store::load::items::{Draft, Drafts, Stated};
use crate::store::load::values::MOST_CHARACTERS;

/// What a row without a variant is called when its item has others.
const PLAIN_VARIANT: &str = "regular";

type Groups<K, V> = IndexMap<K, Vec<V>, foldhash::fast::RandomState>;

pub(super) fn add(loader: &mut Loader<'_>, path: &Path, mut rows: Vec<Row>, drafts: &mut Drafts) {
    let problem = |line, message: String| Problem::new(path, Some(line), message);
    loader
        .problems
        .extend(adopt(&mut rows).into_iter().map(|(line, message)| problem(line, message)));

    let (mut by_name, mut left_out) = (Groups::default(), Groups::default());
    for row in rows {
        let id = slug(&row.name);
        if let Some(reason) = row.left_out.clone() {
            left_out.entry(reason).or_default().push(row.line);
        } else if id.is_empty() || row.name.len() > MOST_CHARACTERS {
            let fix = "write a short one, or if the row continues the one above, add the column to `fill_down`";
            loader
                .problems
                .push(problem(row.line, format!("the row has no name that can be said; {fix}")));
        } else {
            by_name.entry(id).or_default().push(row);
        }
    }
    for (reason, lines) in left_out {
        let more = if lines.len() > 1 {
            format!(", like {} more", lines.len() - 1)
        } else {
            String::new()
        };
        loader.store.notes.push(problem(lines[0], format!("this row is left out{more}: {reason}")));
    }
    for (id, rows) in by_name {
        let added = match clash(rows.iter()) {
            None => add_product(
                drafts.entry(id).or_default(),
                &rows[0].name,
                &rows.iter().collect::<Vec<_>>(),
            ),
            Some(clash) => add_namesakes(drafts, &rows).unwrap_or(Err(clash)),
        };
        loader.keep(added.map_err(|(line, message)| problem(line, message)));
    }
}

type Mistake = (usize, String);

/// Makes each row that names a parent into a variant of that product, with its values by default.
fn adopt(rows: &mut [Row]) -> Vec<Mistake> {
    let children: Vec<_> = (0..rows.len()).filter(|&child| rows[child].parent.is_some()).collect();
    let ids = rows
        .iter()
        .enumerate()
        .flat_map(|(position, row)| row.ids.iter().map(move |id| (id.clone(), position)));
    let by_id: HashMap<_, _> = ids.take_while(|_| !children.is_empty()).collect();
    let (mut mistakes, mut parents) = (Vec::new(), Vec::new());
    for child in children {
        let wanted = rows[child].parent.clone().unwrap_or_default();
        let Some(Ok([row, parent])) =
            by_id.get(&wanted).map(|&parent| rows.get_disjoint_mut([child, parent]))
        else {
            if rows[child].left_out.is_none() {
                mistakes.push((
                    rows[child].line,
                    format!("its parent `{wanted}` is not in the table; export that row too"),
                ));
            }
            continue;
        };
        (row.name, row.ids, row.tell_apart) =
            (parent.name.clone(), parent.ids.clone(), parent.tell_apart.clone());
        row.aliases.extend_from_slice(&parent.aliases);
        row.left_out = row.left_out.take().or_else(|| parent.left_out.clone());
        for ((_, value), (_, inherited)) in row.values.iter_mut().zip(&parent.values) {
            *value = value.take().or_else(|| inherited.clone());
        }
        parents.extend(row.left_out.is_none().then(|| by_id[&wanted]));
    }
    parents.into_iter().for_each(|parent| rows[parent].values.clear());
    mistakes
}

/// Two rows of one name that cannot both be true of one product.
fn clash<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<Mistake> {
    let mut rows = rows.filter(|row| !row.values.is_empty()).peekable();
    let first = *rows.peek()?;
    let mut by_variant = HashMap::default();
    let (row, other) = rows.find_map(|row| {
        let twin =
            by_variant.insert(slug(&row.variant), row).filter(|twin| twin.values != row.values);
        twin.or((row.ids.first() != first.ids.first()).then_some(first)).map(|other| (row, other))
    })?;
    let fix = "rename one, or name a `variant` or `tell_apart` column";
    Some((
        row.line,
        format!("`{}` is also on line {}, and the rows differ; {fix}", row.name, other.line),
    ))
}

/// Adds products of one name, each under the first `tell_apart` cell that parts them: "Acme Lamp".
fn add_namesakes(drafts: &mut Drafts, rows: &[Row]) -> Option<Result<(), Mistake>> {
    let name = &rows[0].name;
    let name_words = words(name);
    let parted_by = |column: usize| {
        let mut products = Groups::default();
        for row in rows {
            let parts = row.tell_apart[column].split(|c: char| !c.is_alphanumeric());
            let own =
                parts.filter(|part| !part.is_empty() && !name_words.contains(&part.to_lowercase()));
            products
                .entry(own.chain([name.as_str()]).collect::<Vec<_>>().join(" "))
                .or_default()
                .push(row);
        }
        products.values().all(|rows| clash(rows.iter().copied()).is_none()).then_some(products)
    };
    let products = (0..rows[0].tell_apart.len()).find_map(parted_by)?;
    Some(products.iter().try_for_each(|(full_name, rows)| {
        let draft = drafts.entry(slug(full_name)).or_default();
        draft.add_alias(name);
        add_product(draft, full_name, rows)
    }))
}

fn add_product(draft: &mut Draft, name: &str, rows: &[&Row]) -> Result<(), Mistake> {
    if draft.name.is_empty() {
        draft.name = name.to_owned();
    }
    let has_variants = rows.iter().any(|row| !row.variant.is_empty());
    for row in rows {
        row.aliases.iter().for_each(|alias| draft.add_alias(alias));
        let target = match row.variant.as_str() {
            "" if !has_variants || row.values.is_empty() => &mut *draft,
            variant => {
                let variant = if variant.is_empty() { PLAIN_VARIANT } else { variant };
                draft.variant(&slug(variant), variant).map_err(|message| (row.line, message))?
            }
        };
        for (field, value) in &row.values {
            match target.values.iter_mut().find(|(known, _)| known == field) {
                None => target.values.push((*field, Stated { value: value.clone(), source: None })),
                Some((_, earlier)) if earlier.value.is_none() => earlier.value.clone_from(value),
                Some((_, earlier)) if value.is_none() || earlier.value == *value => {}
                Some(_) => {
                    return Err((
                        row.line,
                        format!("another table gives `{name}` a different value; keep one"),
                    ));
                }
            }
        }
    }
    Ok(())
}
