//! Fills in placeholders: generic WGSL and a type in, WGSL for that type out. The library and the
//! templates are both written with them.
//!
//! `T` is the type itself. `F`, `C`, `U` and `I` are the float, the complex number, and the unsigned
//! and signed integer of its precision. Each counts alone, and at the end of a name as in `add_T`.

use super::syntax::rename;

/// The placeholders that follow the precision of `T`.
const LETTERS: [&str; 4] = ["F", "C", "U", "I"];
/// What [`LETTERS`] stand for, at each precision.
const PRECISIONS: [[&str; 4]; 2] = [["f32", "c64", "u32", "i32"], ["f64", "c128", "u64", "i64"]];

fn precision(ty: &str) -> Option<[&'static str; 4]> {
    PRECISIONS.into_iter().find(|types| types.contains(&ty) || ty == "bool")
}

/// The placeholders that may end the name of a generic item for `ty`, the most specific first.
/// `None` unless kernels compute in `ty`.
pub(super) fn letters(ty: &str) -> Option<impl Iterator<Item = &'static str>> {
    let family = ["F", "C"].into_iter().zip(precision(ty)?).find(|&(_, member)| member == ty);
    Some(family.map(|(letter, _)| letter).into_iter().chain(["T"]))
}

/// A copy of `generic` with its placeholders filled in, and `T` as `ty`.
pub(super) fn instantiate(generic: &str, ty: &str) -> String {
    let types = precision(ty).expect("a type that kernels compute in");
    rename(generic, |name| {
        let (stem, letter) = match name.as_bytes() {
            [b'A'..=b'Z'] | [.., b'_', b'A'..=b'Z'] => name.split_at(name.len() - 1),
            _ => return None,
        };
        let mut meanings = LETTERS.into_iter().zip(types).chain([("T", ty)]);
        Some([stem, meanings.find(|meaning| meaning.0 == letter)?.1].concat())
    })
}
