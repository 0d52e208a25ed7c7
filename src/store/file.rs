//! A file that someone wrote, as text, with its mistakes placed on their lines.

use std::fmt::Display;
use std::path::Path;

use super::Problem;

/// Holds over a million facts, and is read in seconds.
const MOST_BYTES: u64 = 128 << 20;

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    let problem = |message: &dyn Display| Problem::new(path, None, message);
    let size = path.metadata().map_err(|error| problem(&error))?.len();
    if size > MOST_BYTES {
        let (size, most) = (size >> 20, MOST_BYTES >> 20);
        return Err(problem(&format!(
            "the file is {size} MiB, over the limit of {most} MiB; split it"
        )));
    }
    std::fs::read(path).map_err(|error| problem(&error))
}

/// A file's text, with any byte-order mark removed.
pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<String, Problem> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        Some(at) => Err(Problem::new(
            path,
            Some(line_at(&text, at)),
            "this is not UTF-8 text; save the file as UTF-8",
        )),
        None => Ok(text.into_owned()),
    }
}

/// A file's text, if it is within the limit.
pub(crate) fn read_text(path: &Path) -> Result<String, Problem> {
    decode(path, &read_bytes(path)?)
}

/// A mistake in TOML. The parser's own report would quote the line, and any key pasted there.
pub(crate) fn toml_problem(path: &Path, text: &str, error: &toml::de::Error) -> Problem {
    let line = error.span().map(|span| line_at(text, span.start));
    let written = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
    // A word processor or a web page puts these in, and they look like the right characters.
    let before_any_text = written.split(['"', '\'', '#']).next().unwrap_or_default();
    let cause = if before_any_text.contains('\u{a0}') {
        "; the line has a no-break space, so retype its spaces"
    } else if before_any_text.contains(['“', '”', '‘', '’']) {
        "; the line has curly quotes, so retype them as straight ones"
    } else {
        ""
    };
    Problem::new(path, line, format!("{}{cause}", error.message()))
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}
