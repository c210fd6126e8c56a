//! The linker: code that calls library functions in, that code with those functions out. Linking is
//! the last step for a kernel's source, and for a routine that is checked alone.

use foldhash::HashSet;

use super::emit::emit;
use super::library::definition;
use super::reserved::respell;
use super::soft;
use super::syntax::{Token, tokens};
use crate::program::Dialect;

/// The name of the device's own `f16`, which only shaders for such a device use.
const HALF: &str = "DeviceHalf";

/// Appends each library item that `code` names, directly or through other items, and respells
/// reserved names. Returns the directives that must come before the code.
#[must_use]
pub(super) fn link(code: &mut String, dialect: Dialect) -> String {
    let mut names = HashSet::<String>::default();
    let mut scanned = 0;
    while scanned < code.len() {
        let mut needed = String::new();
        for Token { text: name, .. } in tokens(&code[scanned..]).filter(Token::is_name) {
            if names.contains(name) {
                continue;
            }
            names.insert(name.into());
            if let Some(item) = definition(name, dialect) {
                needed.extend(["\n", &soft::lower(&item, dialect), "\n"]);
            }
        }
        scanned = code.len();
        *code += &needed;
    }
    respell(code, dialect);
    // This comes after the respelling, which leaves no other way to name the real `f16`.
    if names.contains(HALF) {
        emit!(code, "\nalias {HALF} = f16;");
    }
    directives(&names, dialect)
}

/// The directives for a shader that has these names in it.
fn directives(names: &HashSet<String>, dialect: Dialect) -> String {
    let mut out = String::new();
    let needs_subgroups =
        |name: &String| name.starts_with("subgroup") && name.len() > "subgroups".len();
    // Browsers require this and naga refuses it. Their analysis also fails to see that a loop up
    // to the subgroup's size is uniform.
    if cfg!(target_family = "wasm") && names.iter().any(needs_subgroups) {
        emit!(out, "enable subgroups;\ndiagnostic(off, subgroup_uniformity);");
    }
    if names.contains(HALF) {
        emit!(out, "enable f16;");
    }
    if !dialect.soft_floats
        && !dialect.implicit_f64
        && names.iter().any(|name| name.contains("f64"))
    {
        emit!(out, "enable wgpu_f64;");
    }
    out
}
