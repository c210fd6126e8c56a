//! Links into a shader those functions of `shaders/functions/` that it calls.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::type_name;
use crate::dtype::DType;

const FILES: &[&str] = &[
    include_str!("../../shaders/functions/generic.wgsl"),
    include_str!("../../shaders/functions/bool.wgsl"),
    include_str!("../../shaders/functions/f32.wgsl"),
    include_str!("../../shaders/functions/math.wgsl"),
    include_str!("../../shaders/functions/memory.wgsl"),
];

/// The text of each function and constant, by name.
static ITEMS: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| FILES.iter().flat_map(|file| items(file)).collect());

/// An item starts in the first column, and ends on that line or at a brace in the first column.
fn items(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let starts = file.match_indices("\nfn ").chain(file.match_indices("\nconst "));
    starts.map(|(newline, _)| {
        let text = &file[newline + 1..];
        let first_line = text.lines().next().expect("the keyword is on a line");
        let end = match first_line.ends_with(['}', ';']) {
            true => first_line.len(),
            false => text.find("\n}").expect("a function ends") + 2,
        };
        (words(text).nth(1).expect("an item has a name"), &text[..end])
    })
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    let without_comments = code.lines().filter_map(|line| line.split("//").next());
    without_comments.flat_map(|line| line.split(|c| !is_word(c))).filter(|word| !word.is_empty())
}

fn definition(name: &str) -> Option<String> {
    if let Some(text) = ITEMS.get(name) {
        return Some(text.to_string());
    }
    let (stem, suffix) = name.rsplit_once('_')?;
    DType::ALL.iter().find(|&&dtype| type_name(dtype) == suffix)?;
    let generic = ITEMS.get(format!("{stem}_T").as_str())?;
    let instantiate = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_word(c));
        match word.strip_suffix('T').filter(|stem| stem.is_empty() || stem.ends_with('_')) {
            Some(stem) => format!("{stem}{suffix}{}", &piece[word.len()..]),
            None => piece.to_string(),
        }
    };
    Some(generic.split_inclusive(|c| !is_word(c)).map(instantiate).collect())
}

pub(super) fn link(source: &mut String) {
    let mut seen = HashSet::default();
    let mut scanned = 0;
    while scanned < source.len() {
        let new = words(&source[scanned..]).filter(|word| seen.insert(word.to_string()));
        let needed: String = new.filter_map(definition).map(|text| format!("\n{text}\n")).collect();
        scanned = source.len();
        *source += &needed;
    }
}
