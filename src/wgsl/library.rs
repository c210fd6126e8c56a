//! The functions of `shaders/functions/`: a name and a dialect in, the text of one item out. The
//! linker and the emulation look items up here.
//!
//! The item `add_f64` is the one of that name if there is one. Otherwise it is `add_F`, which
//! serves all floats as `add_C` serves complex numbers, or failing that `add_T`, with the
//! placeholders filled in.

use std::borrow::Cow;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::embed::embed;
use super::placeholder::{instantiate, letters};
use super::syntax::items;
use crate::program::Dialect;

/// Files of the library that a dialect takes or leaves together.
struct Layer {
    files: &'static [&'static str],
    /// The text of each item by its name, made when the layer is first searched.
    index: OnceLock<HashMap<&'static str, &'static str>>,
}

impl Layer {
    fn get(&self, name: &str) -> Option<&'static str> {
        let all = || self.files.iter().flat_map(|file| items(file));
        let index = self.index.get_or_init(|| all().map(|item| (item.name, item.text)).collect());
        index.get(name).copied()
    }
}

macro_rules! layer {
    ($($name:literal),*) => {
        Layer { files: &[$(embed!("functions/", $name)),*], index: OnceLock::new() }
    };
}

static BASE: Layer = layer!(
    "generic",
    "bool",
    "narrow",
    "unsigned",
    "memory",
    "fences",
    "random",
    "random_gamma",
    "random_counts",
    "fourier",
    "linalg",
    "householder",
    "jacobi",
    "minor",
    "float/exact",
    "float/frexp",
    "float/rounding",
    "float/twofold",
    "float/coefficients",
    "float/algebraic",
    "float/exp",
    "float/log",
    "float/trig",
    "float/gamma",
    "float/bessel",
    "complex/arithmetic",
    "complex/elementary"
);
static FAST: Layer = layer!("variants/fast");
static NATIVE_F16: Layer = layer!("variants/native_f16");
static REFINED: Layer = layer!("variants/refined");
static SOFT_QUOTIENTS: Layer = layer!("variants/soft_quotients");
static SOFT_FLOATS: Layer = layer!("variants/soft_floats");
static SOFT_INTEGERS: Layer = layer!("variants/soft_integers");

/// The item of exactly this name, with real 64-bit types. A variant's item hides the usual one.
pub(super) fn written(name: &str, dialect: Dialect) -> Option<&'static str> {
    let layers = [
        (&FAST, dialect.fast_math),
        (&NATIVE_F16, dialect.native_f16),
        (&REFINED, dialect.refined && !dialect.fast_math),
        (&SOFT_FLOATS, dialect.soft_floats),
        (&SOFT_QUOTIENTS, dialect.soft_floats || dialect.refined),
        (&SOFT_INTEGERS, dialect.soft_integers),
        (&BASE, true),
    ];
    layers.into_iter().filter(|layer| layer.1).find_map(|layer| layer.0.get(name))
}

/// The item that is written under this name, or else the generic item that serves for the name.
pub(super) fn definition(name: &str, dialect: Dialect) -> Option<Cow<'static, str>> {
    if let Some(text) = written(name, dialect) {
        return Some(text.into());
    }
    let (stem, ty) = name.rsplit_once('_')?;
    let generic = letters(ty)?.find_map(|letter| written(&format!("{stem}_{letter}"), dialect))?;
    Some(instantiate(generic, ty).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_item_hides_another_of_its_layer() {
        let variants =
            [&FAST, &NATIVE_F16, &REFINED, &SOFT_QUOTIENTS, &SOFT_FLOATS, &SOFT_INTEGERS];
        for layer in variants.into_iter().chain([&BASE]) {
            for item in layer.files.iter().flat_map(|file| items(file)) {
                assert_eq!(layer.get(item.name), Some(item.text), "{} is written twice", item.name);
            }
        }
    }
}
