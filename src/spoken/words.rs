//! Text as plain words, so that names match however they are written.

use std::borrow::Cow;

/// The words of `text`: lower case, accents folded, apostrophes dropped, "&" as "and".
pub fn words(text: &str) -> Vec<String> {
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => folded.push_str(" and "),
            c if is_apostrophe(c) || is_accent(c) => {}
            c if c.is_alphanumeric() => fold(c, &mut folded),
            _ => folded.push(' '),
        }
    }
    folded.split_whitespace().map(String::from).collect()
}

pub(super) fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | 'ʼ')
}

/// A combining accent, as in a decomposed "é".
pub(super) fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

/// Appends a letter in lower case. Only Latin letters lose their accents: transliterating other
/// scripts would let a foreign word pass for an English one.
pub(super) fn fold(c: char, out: &mut String) {
    let accented = matches!(c, '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}');
    match deunicode::deunicode_char(c).filter(|_| accented) {
        Some(plain) => out.extend(plain.chars().map(|c| c.to_ascii_lowercase())),
        None => out.extend(c.to_lowercase()),
    }
}

/// A name for more than one: "lattes", "soups of the day". One that ends in no plain noun is kept.
pub fn plural(name: &str) -> String {
    let tail =
        [" of ", " with ", " in ", " on ", " for "].into_iter().filter_map(|word| name.find(word));
    let (head, tail) = name.split_at(tail.min().unwrap_or(name.len()));
    let ends = |endings: &[&str]| endings.iter().any(|ending| head.ends_with(ending));
    match head.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies{tail}"),
        None if ends(&["ch", "sh", "ss", "x"]) => format!("{head}es{tail}"),
        None if ends(&["s"]) || !head.ends_with(char::is_lowercase) => name.to_owned(),
        None => format!("{head}s{tail}"),
    }
}

/// Folds a regular plural, for matching: "berries" and "berry" give the same key, as do "cookies"
/// and "cookie". The key is not always a word.
pub fn singular(word: &str) -> Cow<'_, str> {
    let stem = |suffix, shortest| word.strip_suffix(suffix).filter(|s| s.len() >= shortest);
    if let Some(stem) = stem("ies", 2).or(stem("ie", 2)) {
        return format!("{stem}y").into();
    }
    let hissing = |stem: &&str| ["ch", "sh", "ss", "x", "o"].iter().any(|e| stem.ends_with(e));
    let plain = |stem: &&str| !stem.ends_with(['s', 'u']);
    let folded = stem("es", 3).or(stem("e", 3)).filter(hissing);
    folded.or(stem("s", 3).filter(plain)).unwrap_or(word).into()
}
