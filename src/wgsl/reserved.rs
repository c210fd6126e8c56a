//! Respells the names of scalar types wherever a shader uses them as its own: WGSL in, and WGSL of
//! the same length out. The linker calls this last.
//!
//! WGSL lets a shader declare `u64` or a field `f16`, but the naga in Deno and in older Firefox does
//! not. Capitals keep every offset, by which a compiler's message finds its place in a user's text.

use super::syntax::tokens;
use crate::program::Dialect;

/// The scalar types that naga knows and that some shaders cannot use.
const OPTIONAL_TYPES: [&str; 6] = ["f16", "i16", "u16", "f64", "i64", "u64"];

/// Whether a name is that of a type which a shader in `dialect` cannot use.
fn is_absent(name: &str, dialect: Dialect) -> bool {
    match name {
        "f64" => dialect.soft_floats,
        "i64" | "u64" => dialect.soft_integers,
        _ => OPTIONAL_TYPES.contains(&name),
    }
}

/// Puts in capitals the names of absent types, and the fields of an item that are named like a type.
pub(super) fn respell(code: &mut str, dialect: Dialect) {
    let (mut places, mut previous, mut in_struct) = (Vec::new(), "", false);
    for token in tokens(code) {
        let is_field = previous == "." || in_struct && matches!(previous, "{" | "," | ")");
        match token.text {
            "struct" | "}" => in_struct = token.text == "struct",
            "f32" | "f64" if is_field => places.push(token.at),
            name if is_absent(name, dialect) => places.push(token.at),
            _ => {}
        }
        previous = token.text;
    }
    places.into_iter().for_each(|at| code[at..=at].make_ascii_uppercase());
}

/// A compiler's message about a respelled shader, with the names that its author wrote.
pub(crate) fn as_written(message: &str) -> String {
    let restore = |message: String, name: &str| message.replace(&name.to_ascii_uppercase(), name);
    OPTIONAL_TYPES.into_iter().fold(message.into(), restore)
}
