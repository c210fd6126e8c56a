//! Puts a shader together: a key in, WGSL source out. The pipeline cache calls this on a miss, and
//! `explain` to show a kernel.

use super::emit::emit;
use super::link::link;
use super::names::field;
use super::{aliases, cooperative, hook, index, memory, overrun, routine, template, words};
use crate::program::{Key, Parameter};

/// The whole source of a kernel: generated declarations and hooks, the template, and the library
/// functions that either calls.
pub(crate) fn source(key: &Key) -> String {
    let mut out = String::new();
    for (name, value) in &key.constants {
        emit!(out, "const {name} = {value}u;");
    }
    declare_parameters(&mut out, key);
    memory::declare_buffers(&mut out, key);
    index::define(&mut out, key);
    hook::define(&mut out, key);
    words::define(&mut out, key);
    template::include(&mut out, key);
    overrun::watch(&mut out, key);
    let directives = link(&mut out, key.dialect);
    aliases::expanded(&(directives + &cooperative::prelude(key) + &out))
}

fn declare_parameters(out: &mut String, key: &Key) {
    emit!(out, "\nstruct Params {{");
    routine::declare_blocks(out, key);
    for parameter in key.parameters().into_iter().filter(|p| !matches!(p, Parameter::Word(..))) {
        emit!(out, "    {}: u32,", field(key, parameter));
    }
    emit!(out, "}}\n@group(0) @binding(0) var<uniform> params: Params;");
}
