//! A file as a header and rows of text, whatever its separator and whatever stands above it.

use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, Xlsx, XlsxError};

use crate::store::Problem;
use crate::store::file::decode;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
const MOST_ROWS_ABOVE_HEADER: usize = 30;
/// A workbook is compressed, so its file's size bounds nothing.
const MOST_WORKBOOK_CELLS: usize = 20_000_000;

pub(super) type Cells = csv::StringRecord;
/// How much a row looks like the header.
type Score<'a> = &'a dyn Fn(&Cells) -> usize;

pub(super) struct Sheet {
    pub header: Cells,
    pub header_line: usize,
    /// Each row with its line. Empty rows and repeats of the header are left out.
    pub rows: Vec<(usize, Cells)>,
    /// The separator of a text file.
    pub separator: Option<u8>,
}

/// The columns that a header pattern names: those of its first spelling that is there.
pub(super) fn find(header: &Cells, pattern: &str) -> Vec<usize> {
    let fold = |text: &str| {
        text.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_' || c == '-', "")
    };
    let columns = |spelling: &str| {
        let spelling = fold(spelling);
        let matches = |cell: String| {
            cell == spelling || spelling.strip_suffix('*').is_some_and(|s| cell.starts_with(s))
        };
        header
            .iter()
            .enumerate()
            .filter(|(_, cell)| matches(fold(cell)))
            .map(|(column, _)| column)
            .collect::<Vec<_>>()
    };
    std::iter::once(pattern)
        .chain(pattern.split('|'))
        .map(columns)
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

impl Sheet {
    pub fn read(
        path: &Path,
        bytes: &[u8],
        name: Option<&str>,
        score: Score<'_>,
    ) -> Result<Self, Problem> {
        let (rows, separator) =
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx")) {
                (
                    workbook_rows(bytes, name, score)
                        .map_err(|message| Problem::new(path, None, message))?,
                    None,
                )
            } else {
                let text = decode(path, bytes)?;
                let best_score = |&separator: &u8| {
                    let top: Vec<_> =
                        text_rows(&text, separator).take(MOST_ROWS_ABOVE_HEADER).collect();
                    best_header(&top, score).1
                };
                let separator = SEPARATORS.into_iter().rev().max_by_key(best_score).unwrap_or(b',');
                let rows: Vec<_> = text_rows(&text, separator).collect();
                check_quotes(path, &text, &rows)?;
                (rows, Some(separator))
            };
        let (position, _) = best_header(&rows, score);
        let mut rows = rows.into_iter().skip(position);
        let (header_line, header) = rows
            .next()
            .ok_or_else(|| Problem::new(path, None, "the table is empty; save it again"))?;
        let repeats_header = |row: &Cells| {
            row.iter().zip(&header).all(|(a, b)| a.trim().eq_ignore_ascii_case(b.trim()))
        };
        let rows = rows.filter(|(_, row)| !repeats_header(row)).collect();
        Ok(Self { header, header_line, rows, separator })
    }

    /// What is wrong with a row of a text file whose cells may have slipped sideways.
    pub fn check_width(&self, row: &Cells) -> Result<(), String> {
        let named = self.header.iter().rev().skip_while(|cell| cell.trim().is_empty()).count();
        let (cells, columns) = (row.len(), self.header.len());
        let fix = match self.separator.map(char::from) {
            Some(separator) if cells < named => {
                format!("give every column a cell, with a `{separator}` for each empty one")
            }
            Some(separator) if row.iter().skip(columns).any(|cell| !cell.trim().is_empty()) => {
                format!("put quotes around a cell that holds a `{separator}`")
            }
            _ => return Ok(()),
        };
        Err(format!("the row has {cells} cells and the header has {columns}; {fix}"))
    }
}

/// The position and the score of the first row that looks most like the header.
fn best_header(rows: &[(usize, Cells)], score: Score<'_>) -> (usize, usize) {
    let scores = rows.iter().take(MOST_ROWS_ABOVE_HEADER).map(|(_, row)| score(row)).enumerate();
    scores.rev().max_by_key(|&(_, score)| score).unwrap_or_default()
}

fn text_rows(text: &str, separator: u8) -> impl Iterator<Item = (usize, Cells)> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    // The reader's own position is where the last row ended, before any blank lines.
    let line = move |row: &Cells| {
        row.position().map_or(0, |position| {
            let blank = text
                .bytes()
                .skip(position.byte() as usize)
                .take_while(|byte| matches!(byte, b'\r' | b'\n'));
            position.line() as usize + blank.filter(|&byte| byte == b'\n').count()
        })
    };
    // Flexible records of valid UTF-8 in memory have no way to fail.
    reader
        .into_records()
        .flatten()
        .filter(|row| !row.as_slice().trim().is_empty())
        .map(move |row| (line(&row), row))
}

/// The reader takes a quote that never closes for one last cell, which would swallow every later row.
fn check_quotes(path: &Path, text: &str, rows: &[(usize, Cells)]) -> Result<(), Problem> {
    let Some((line, row)) = rows.last() else { return Ok(()) };
    let last_cell = row.iter().next_back().unwrap_or_default();
    if !last_cell.is_empty() && text.ends_with(&format!("\"{}", last_cell.replace('"', "\"\""))) {
        return Err(Problem::new(
            path,
            Some(*line),
            "a quote is opened and never closed; close it",
        ));
    }
    Ok(())
}

fn workbook_rows(
    bytes: &[u8],
    wanted: Option<&str>,
    score: Score<'_>,
) -> Result<Vec<(usize, Cells)>, String> {
    let unreadable =
        |error: XlsxError| format!("this is not a whole .xlsx workbook ({error}); save it again");
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let names = workbook.sheet_names();
    let mut sheets = Vec::new();
    for name in
        names.iter().filter(|name| wanted.is_none_or(|wanted| name.eq_ignore_ascii_case(wanted)))
    {
        let mut reader = match workbook.worksheet_cells_reader(name) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            reader => reader.map_err(unreadable)?,
        };
        let (mut rows, mut cell_count) = (Vec::<(usize, Cells)>::new(), 0);
        while let Some(cell) = reader.next_cell().map_err(unreadable)? {
            let (line, column) =
                (cell.get_position().0 as usize + 1, cell.get_position().1 as usize);
            let text = cell_text(cell.get_value().clone().into());
            if text.trim().is_empty() {
                continue;
            }
            let mut row =
                rows.pop_if(|(last, _)| *last == line).map(|(_, row)| row).unwrap_or_default();
            cell_count += 1 + column.saturating_sub(row.len());
            if cell_count > MOST_WORKBOOK_CELLS {
                return Err(format!("a sheet has at most {MOST_WORKBOOK_CELLS} cells; split it"));
            }
            (row.len()..column).for_each(|_| row.push_field(""));
            row.push_field(&text);
            rows.push((line, row));
        }
        sheets.push((best_header(&rows, score).1, name, rows));
    }
    sheets.sort_by_key(|(score, ..)| *score);
    match (sheets.pop(), sheets.pop()) {
        (None, _) => Err(format!("there is no such sheet; use one of: {}", names.join(", "))),
        (Some((best, one, _)), Some((next, other, _))) if best == next && best > 0 => Err(format!(
            "the sheets `{other}` and `{one}` both fit; choose one with sheet = \"...\""
        )),
        (Some((.., rows)), _) => Ok(rows),
    }
}

fn cell_text(cell: Data) -> String {
    match cell {
        // A spreadsheet shows 15 digits, so its 4.950000000000001 is 4.95.
        Data::Float(number) => format!("{number:.14e}").parse().unwrap_or(number).to_string(),
        Data::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (.., hour, minute, _, _) if moment.as_f64() < 1.0 => format!("{hour:02}:{minute:02}"),
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, ..) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}")
            }
        },
        other => other.to_string(),
    }
}
