//! Reads each row of a sheet through its table's options.

use std::rc::Rc;

use super::cell::{self, DateOrder, DecimalMark};
use super::sheet::{self, Cells, Sheet};
use super::{ROLES, Table};
use crate::spoken::{Kind, Style, Value};
use crate::store::ids::slug;
use crate::store::load::Loader;
use crate::store::load::values::parse_value;
use crate::store::problem::suggest;
use crate::store::spec::{ColumnSpec, Dated, TableSpec};
use crate::store::{FieldIx, Problem};

/// What spreadsheets and their users write for a value that they do not have.
const UNKNOWN: [&str; 11] =
    ["n/a", "#n/a", "na", "-", "–", "—", "?", "tbd", "tbc", "unknown", "null"];
/// The labels of rows that add up the others.
const SUMS: [&str; 6] = ["total", "totals", "sum", "subtotal", "sub_total", "grand_total"];

/// One item, or one variant.
#[derive(Default)]
pub(super) struct Row {
    pub line: usize,
    pub name: String,
    pub variant: String,
    pub aliases: Vec<String>,
    /// Its cell in each `id` column, as `header:cell`.
    pub ids: Vec<String>,
    /// The entry of another row's `ids` that this is a variant of.
    pub parent: Option<String>,
    pub tell_apart: Rc<[String]>,
    pub values: Vec<(FieldIx, Option<Value>)>,
    /// Why the row filter leaves it out.
    pub left_out: Option<String>,
}

/// A column that was found in the header.
struct Column<'a> {
    spec: &'a ColumnSpec,
    at: usize,
    needs: Option<usize>,
    starts: Option<(usize, DateOrder)>,
    expires: Option<(usize, DateOrder)>,
    mark: DecimalMark,
    order: DateOrder,
}

/// A row is left out if the column's holding one of the words differs from `keep`.
struct Filter<'a> {
    at: usize,
    words: &'a [String],
    keep: bool,
}

#[derive(Default)]
struct Plan<'a> {
    roles: [Vec<Column<'a>>; ROLES.len()],
    fields: Vec<(FieldIx, Vec<Column<'a>>)>,
    fill_down: Vec<usize>,
    filters: Vec<Filter<'a>>,
    unknown: Vec<&'a str>,
}

pub(super) fn read(loader: &mut Loader<'_>, table: &Table<'_>, mut sheet: Sheet) -> Vec<Row> {
    let problems_before = loader.problems.len();
    let mut plan = Plan { unknown: UNKNOWN.to_vec(), ..Plan::default() };
    plan.add(loader, table, &table.preset, &sheet);
    plan.add(loader, table, &table.own, &sheet);
    if loader.problems.len() > problems_before {
        return Vec::new();
    }
    let (mut rows, mut above) = (Vec::with_capacity(sheet.rows.len()), Cells::new());
    for (line, cells) in std::mem::take(&mut sheet.rows) {
        let problem = |message| Problem::new(&table.path, Some(line), message);
        if loader.keep(sheet.check_width(&cells).map_err(problem)).is_none() {
            continue;
        }
        let is_total = plan.is_total(&cells);
        let continues = !above.is_empty()
            && plan.role("id").iter().all(|id| cells.get(id.at) == above.get(id.at));
        if continues && !plan.role("id").is_empty() && plan.is_bare(&cells) {
            continue;
        }
        above = if continues && !plan.fill_down.is_empty() {
            plan.filled(&cells, &above)
        } else {
            cells
        };
        let mut row = plan.identify(&above, &sheet.header);
        row.line = line;
        row.left_out = row.left_out.or_else(|| is_total.then(|| "it is a total".to_owned()));
        for (field, columns) in plan.fields.iter().filter(|_| row.left_out.is_none()) {
            let known = |column: &Column<'_>| {
                let value = plan.value(loader, *field, column, &above);
                value
                    .map_err(|message| format!("{}: {message}", sheet.header[column.at].trim()))
                    .transpose()
            };
            let value = columns.iter().find_map(known).transpose().map_err(problem);
            row.values.push((*field, loader.keep(value).flatten()));
        }
        rows.push(row);
    }
    if rows.is_empty() && loader.problems.len() == problems_before {
        loader.problems.push(Problem::new(
            &table.path,
            None,
            "the table has a header and no rows; save it again",
        ));
    }
    rows
}

fn text(cells: &Cells, at: usize) -> &str {
    cells.get(at).unwrap_or_default().trim()
}

pub(super) fn means_unknown(cell: &str) -> bool {
    is_among(&UNKNOWN, cell)
}

fn is_among(words: &[impl AsRef<str>], cell: &str) -> bool {
    words.iter().any(|word| word.as_ref().eq_ignore_ascii_case(cell))
}

impl<'a> Plan<'a> {
    /// Adds a preset's options, or over them the author's.
    fn add(
        &mut self,
        loader: &mut Loader<'_>,
        table: &Table<'_>,
        spec: &'a TableSpec,
        sheet: &Sheet,
    ) {
        let is_own = std::ptr::eq(spec, &table.own);
        let locate = |loader: &mut Loader<'_>, header: &str, required: bool| {
            let problem = |message| Problem::new(&table.path, Some(sheet.header_line), message);
            match sheet::find(&sheet.header, header)[..] {
                [at] => return Some(at),
                [] if required => {
                    let fix = suggest(header, sheet.header.iter().map(str::trim));
                    loader.problems.push(problem(format!("there is no column `{header}`; {fix}")));
                }
                [] => {}
                _ if required || !header.ends_with('*') => {
                    loader.problems.push(problem(format!(
                        "several columns are called `{header}`; rename all but one"
                    )));
                }
                _ => loader.store.notes.push(problem(format!(
                    "several columns fit `{header}`, so none is read; name one in `columns`"
                ))),
            }
            None
        };
        for (key, specs) in
            spec.columns.iter().filter(|(key, _)| is_own || !table.own.columns.contains_key(*key))
        {
            let mut columns = Vec::new();
            for spec in &specs.0 {
                let Some(at) = locate(loader, &spec.from, is_own || key == "name") else {
                    continue;
                };
                let [needs, starts, expires] = [&spec.needs, &spec.starts, &spec.expires]
                    .map(|header| locate(loader, header.as_ref()?, is_own));
                let [starts, expires] = [starts, expires].map(|at| {
                    at.map(|at| {
                        (at, DateOrder::of(sheet.rows.iter().map(|(_, cells)| text(cells, at))))
                    })
                });
                let kind = loader.store.field(key).map(|field| loader.store[field].kind);
                let cells_if = |is_wanted: bool| {
                    sheet
                        .rows
                        .iter()
                        .take_while(move |_| is_wanted)
                        .map(|(_, cells)| text(cells, at))
                };
                let figures = cells_if(matches!(kind, Some(Kind::Money | Kind::Number)));
                columns.push(Column {
                    spec,
                    at,
                    needs,
                    starts,
                    expires,
                    mark: DecimalMark::of(figures, sheet.separator),
                    order: DateOrder::of(cells_if(kind == Some(Kind::Date))),
                });
            }
            match (ROLES.iter().position(|role| role == key), loader.store.field(key)) {
                (Some(role), _) => self.roles[role] = columns,
                (None, Some(_)) if columns.is_empty() => {}
                (None, Some(field)) => self.fields.push((field, columns)),
                (None, None) => {
                    let fix = suggest(
                        key,
                        loader.store.fields.iter().map(|field| field.id.as_str()).chain(ROLES),
                    );
                    let node = table.node.at("columns").at(key);
                    loader
                        .problems
                        .push(node.problem(format!("unknown field; add [fields.{key}], or {fix}")));
                }
            }
        }
        self.fill_down
            .extend(spec.fill_down.iter().filter_map(|header| locate(loader, header, is_own)));
        for (keep, filters) in [(true, &spec.only), (false, &spec.skip)] {
            for (header, words) in filters {
                let Some(at) = locate(loader, header, is_own) else { continue };
                self.filters.retain(|filter| (filter.at, filter.keep) != (at, keep));
                self.filters.push(Filter { at, words, keep });
            }
        }
        self.unknown.extend(spec.unknown.iter().map(String::as_str));
    }

    fn role(&self, role: &str) -> &[Column<'a>] {
        &self.roles[ROLES.iter().position(|known| *known == role).expect("the role exists")]
    }

    /// Whether a row adds nothing to its product, like one that only names another picture.
    fn is_bare(&self, cells: &Cells) -> bool {
        let named = ["name", "variant", "aliases"].into_iter().flat_map(|role| self.role(role));
        named
            .chain(self.fields.iter().flat_map(|(_, columns)| columns))
            .all(|column| text(cells, column.at).is_empty())
    }

    /// Whether a row adds up the others. Its label stands for its name, or beside an empty one.
    fn is_total(&self, cells: &Cells) -> bool {
        let is_empty =
            |role| self.role(role).iter().all(|column| text(cells, column.at).is_empty());
        let is_label = |cell: &str| SUMS.contains(&slug(cell).as_str());
        is_empty("id")
            && if is_empty("name") {
                is_empty("variant") && cells.iter().any(is_label)
            } else {
                self.role("name").iter().all(|column| is_label(text(cells, column.at)))
            }
    }

    fn filled(&self, cells: &Cells, above: &Cells) -> Cells {
        let cell = |at| match text(cells, at) {
            "" if self.fill_down.contains(&at) => text(above, at),
            own => own,
        };
        (0..cells.len().max(above.len())).map(cell).collect()
    }

    /// Everything about a row but its values.
    fn identify(&self, cells: &Cells, header: &Cells) -> Row {
        let texts = |role| {
            let cleaned = self
                .role(role)
                .iter()
                .map(|column| (column, cell::clean(text(cells, column.at), column.spec)));
            cleaned
                .filter(|(column, text)| !text.is_empty() && !is_among(&column.spec.unknown, text))
                .map(|(_, text)| text)
        };
        let joined = |role| cell::calm(&texts(role).collect::<Vec<_>>().join(" "));
        let id = |column: &Column<'_>, cell: &str| {
            format!("{}:{cell}", text(header, column.at).to_lowercase())
        };
        // A parent is named as `header:cell`, or by its cell in the last `id` column.
        let parent = texts("parent").next().map(|parent| {
            let is_whole = self.role("id").iter().any(|column| parent.starts_with(&id(column, "")));
            self.role("id")
                .last()
                .filter(|_| !is_whole)
                .map_or(parent.to_string(), |column| id(column, &parent))
        });
        let rejects =
            |filter: &&Filter<'_>| is_among(filter.words, text(cells, filter.at)) != filter.keep;
        let ids = self.role("id").iter().filter(|column| !text(cells, column.at).is_empty());
        Row {
            name: joined("name"),
            // A parent's own attributes list all of its variants.
            variant: if parent.is_some() || self.role("parent").is_empty() {
                joined("variant")
            } else {
                String::new()
            },
            aliases: texts("aliases")
                .flat_map(|list| list.split([',', ';']).map(str::to_owned).collect::<Vec<_>>())
                .collect(),
            ids: ids.map(|column| id(column, text(cells, column.at))).collect(),
            parent,
            tell_apart: self
                .role("tell_apart")
                .iter()
                .map(|column| text(cells, column.at).to_owned())
                .collect(),
            left_out: self
                .filters
                .iter()
                .find(rejects)
                .map(|f| format!("{} is `{}`", text(header, f.at), text(cells, f.at))),
            ..Row::default()
        }
    }

    fn value(
        &self,
        loader: &Loader<'_>,
        field: FieldIx,
        column: &Column<'_>,
        cells: &Cells,
    ) -> Result<Option<Value>, String> {
        let store = &loader.store;
        let cell = cell::clean(text(cells, column.at), column.spec);
        let is_choice = is_among(&store[field].values, &cell);
        let is_unknown = cell.is_empty()
            || is_among(&column.spec.unknown, &cell)
            || (is_among(&self.unknown, &cell) && !is_choice);
        if is_unknown || column.needs.is_some_and(|at| text(cells, at).is_empty()) {
            return Ok(None);
        }
        let when = |dates: Option<(usize, DateOrder)>| {
            let cell = dates.map(|(at, order)| order.settle(text(cells, at)).into_owned());
            cell.filter(|cell| !cell.is_empty())
        };
        if !loader.moment.holds(&Dated {
            starts: when(column.starts),
            expires: when(column.expires),
            ..Dated::default()
        })? {
            return Ok(None);
        }
        let is_figure =
            column.spec.count || matches!(store[field].kind, Kind::Money | Kind::Number);
        let cell = if is_figure { column.mark.settle(&cell)? } else { column.order.settle(&cell) };
        if column.spec.count {
            let count = Value::parse(Kind::Number, &cell, Style::default())
                .map_err(|error| error.to_string())?;
            return parse_value(
                store,
                field,
                &matches!(count, Value::Number(n) if n > 0.into()).to_string(),
            );
        }
        let value = parse_value(store, field, &cell)?;
        // "0" among the unknown words also covers "0.00" and "$0".
        let is_same = |word: &String| {
            is_figure && parse_value(store, field, word).is_ok_and(|unknown| unknown == value)
        };
        Ok(if column.spec.unknown.iter().any(is_same) { None } else { value })
    }
}
