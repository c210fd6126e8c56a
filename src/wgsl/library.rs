//! Links into a shader those items of `shaders/functions/` that it names.
//!
//! The item `add_f64` is the one of that name if there is one. Otherwise it is `add_F`, which
//! serves all floats as `add_C` serves complex numbers, or failing that `add_T`. In those, each
//! placeholder is read as a type, both alone and at the end of a name.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::soft;
use crate::program::Dialect;

macro_rules! layer {
    ($($name:literal),*) => {
        LazyLock::new(|| {
            let files = [$(super::embed::embed!("functions/", $name)),*];
            files.into_iter().flat_map(items).collect()
        })
    };
}

/// The text of each item, by name.
type Layer = LazyLock<HashMap<&'static str, &'static str>>;

static BASE: Layer = layer!(
    "generic",
    "bool",
    "narrow",
    "unsigned",
    "memory",
    "random",
    "float/exact",
    "float/rounding",
    "float/twofold",
    "float/coefficients",
    "float/algebraic",
    "float/exp",
    "float/log",
    "float/trig",
    "complex/arithmetic",
    "complex/elementary"
);
static FAST: Layer = layer!("variants/fast");
static REFINED: Layer = layer!("variants/refined");
static SOFT_FLOATS: Layer = layer!("variants/soft_floats");
static SOFT_INTEGERS: Layer = layer!("variants/soft_integers");

/// What the placeholders `F`, `C`, `U` and `I` stand for, at each precision.
const PRECISIONS: [[&str; 4]; 2] = [["f32", "c64", "u32", "i32"], ["f64", "c128", "u64", "i64"]];

/// An item starts in the first column, and ends on that line or with a bracket in the first column.
fn items(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let keywords = ["\nfn ", "\nconst ", "\nstruct ", "\nalias "];
    keywords.into_iter().flat_map(|keyword| file.match_indices(keyword)).map(|(newline, _)| {
        let text = &file[newline + 1..];
        let mut lines = text.split_inclusive('\n');
        let mut end = lines.next().expect("the keyword is on a line").len();
        if !text[..end].trim_end().ends_with(['}', ';']) {
            let body: usize =
                lines.take_while(|line| !line.starts_with(['}', ')'])).map(str::len).sum();
            end += body + text[end + body..].find('\n').expect("an item ends");
        }
        (words(text).nth(1).expect("an item has a name"), text[..end].trim_end())
    })
}

pub(super) fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    let without_comments = code.lines().filter_map(|line| line.split("//").next());
    without_comments.flat_map(|line| line.split(|c| !is_word(c))).filter(|word| !word.is_empty())
}

pub(super) fn uses_subgroups(code: &str) -> bool {
    words(code).any(|word| word.len() > "subgroups".len() && word.starts_with("subgroup"))
}

/// The item of exactly this name. A variant's comes before the usual one.
pub(super) fn written(name: &str, dialect: Dialect) -> Option<&'static str> {
    let layers = [
        (&FAST, dialect.fast_math),
        (&REFINED, dialect.refined),
        (&SOFT_FLOATS, dialect.soft_floats),
        (&SOFT_INTEGERS, dialect.soft_integers),
        (&BASE, true),
    ];
    layers.into_iter().filter(|layer| layer.1).find_map(|layer| layer.0.get(name).copied())
}

/// The item of this name, with real 64-bit types and their operators.
pub(super) fn definition(name: &str, dialect: Dialect) -> Option<String> {
    if let Some(text) = written(name, dialect) {
        return Some(text.into());
    }
    let (stem, suffix) = name.rsplit_once('_')?;
    let family = ["F", "C"].into_iter().zip(precision(suffix)?).find(|&(_, ty)| ty == suffix);
    let mut letters = family.map(|(letter, _)| letter).into_iter().chain(["T"]);
    let generic = letters.find_map(|letter| written(&format!("{stem}_{letter}"), dialect))?;
    Some(instantiate(generic, suffix))
}

fn precision(ty: &str) -> Option<[&'static str; 4]> {
    PRECISIONS.into_iter().find(|types| types.contains(&ty) || ty == "bool")
}

/// Fills in the placeholders, with `T` as `ty`.
pub(super) fn instantiate(generic: &str, ty: &str) -> String {
    let types = precision(ty).expect("a type that kernels compute in");
    let filled = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_word(c));
        let (stem, last) = word.split_at(word.rfind('_').map_or(0, |at| at + 1));
        let place = ["F", "C", "U", "I"].iter().position(|&letter| letter == last);
        let ty = place.map_or(if last == "T" { ty } else { last }, |n| types[n]);
        format!("{stem}{ty}{}", &piece[word.len()..])
    };
    generic.split_inclusive(|c| !is_word(c)).map(filled).collect()
}

pub(super) fn link(source: &mut String, dialect: Dialect) {
    let mut seen = HashSet::default();
    let mut scanned = 0;
    while scanned < source.len() {
        let new = words(&source[scanned..]).filter(|word| seen.insert(word.to_string()));
        let items = new.filter_map(|name| definition(name, dialect));
        let needed: String =
            items.map(|item| format!("\n{}\n", soft::lower(item, dialect))).collect();
        scanned = source.len();
        *source += &needed;
    }
}
