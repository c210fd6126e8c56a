//! Connects routines: a routine's own WGSL in, and that WGSL with the functions that it expects out.
//! Hooks call this to include a routine in a kernel, and custom kernels to check one alone.

use super::call::type_name;
use super::emit::{emit, list};
use super::link::link;
use super::memory::gather;
use super::names::{hook_name, param, scalar_name};
use super::syntax::rename;
use crate::expr::{Call, Routine, Value};
use crate::program::{Dialect, InjectedCode, Key, Parameter, Side};

/// One of the functions that are generated for a routine.
enum Expected {
    Table(usize),
    Length(usize),
    Block(usize),
    Load(usize),
    Store,
}

/// The source of a routine, followed by each function that the routine expects. `body` gives the
/// body of each.
fn completed(routine: &Routine, body: impl Fn(Expected) -> String) -> String {
    let mut out = routine.source.clone();
    let mut define =
        |signature: String, function| emit!(out, "fn own_{signature} {{ {} }}", body(function));
    for (n, &dtype) in routine.tables.iter().enumerate() {
        define(format!("table{n}(position: u32) -> {}", type_name(dtype)), Expected::Table(n));
        define(format!("length{n}() -> u32"), Expected::Length(n));
    }
    for (n, ty) in routine.blocks.iter().enumerate() {
        define(format!("block{n}() -> {ty}"), Expected::Block(n));
    }
    if let Some((inputs, rank)) = &routine.raw {
        for (n, &dtype) in inputs.iter().enumerate() {
            define(
                format!("load{n}(at: array<u32, {rank}>) -> {}", type_name(dtype)),
                Expected::Load(n),
            );
        }
        define(format!("store(at: array<u32, {rank}>, results: own_Results)"), Expected::Store);
    }
    out
}

/// A module that holds only a routine and stubs, and the offset at which the routine's source starts.
/// Unless the routine is raw, some of the module's threads call it with `arguments`.
pub(crate) fn standalone(routine: &Routine, arguments: &str, dialect: Dialect) -> (String, usize) {
    let mut out = completed(routine, |function| match function {
        Expected::Table(n) => format!("return {}();", type_name(routine.tables[n])),
        Expected::Length(_) => "return params.zero;".into(),
        Expected::Block(n) => format!("return own_uniform{n};"),
        Expected::Load(n) => {
            format!(
                "return {}();",
                type_name(routine.raw.as_ref().expect("only a raw routine loads").0[n])
            )
        }
        Expected::Store => String::new(),
    });
    for (n, ty) in routine.blocks.iter().enumerate() {
        emit!(out, "@group(1) @binding({n}) var<uniform> own_uniform{n}: {ty};");
    }
    emit!(
        out,
        "struct own_Zero {{ zero: u32 }}\n@group(0) @binding(0) var<uniform> params: own_Zero;"
    );
    if routine.raw.is_none() {
        emit!(
            out,
            "@compute @workgroup_size(2) fn own_probe(@builtin(local_invocation_index) n: u32) {{"
        );
        emit!(out, "    if n == 0u {{ _ = own_main({arguments}); }}\n}}");
    }
    let directives = link(&mut out, dialect);
    (directives.clone() + &out, directives.len())
}

/// What replaces `own_` in the routine that a step of the function `name` calls.
pub(super) fn prefix(name: &str, step: usize) -> String {
    format!("{name}{step}_")
}

/// What replaces `own_` in a raw kernel.
pub(super) const RAW_PREFIX: &str = "raw_";

/// A copy of `code` in which `prefix` replaces the `own_` at the start of each name.
fn with_prefix(code: &str, prefix: &str) -> String {
    rename(code, |name| Some([prefix, name.strip_prefix(Routine::PREFIX)?].concat()))
}

/// Appends the routine of a call to a kernel's source, connected to the operands of the hook `side`.
pub(super) fn include(out: &mut String, key: &Key, side: Side, call: &Call, prefix: &str) {
    let Call { routine, first_table, .. } = call;
    let text = completed(routine, |function| match function {
        Expected::Table(n) => {
            format!("return {};", gather(key, side, first_table + n, routine.tables[n], "position"))
        }
        Expected::Length(n) => {
            format!("return {} + 1u;", param(key, Parameter::TableEnd(side, first_table + n)))
        }
        Expected::Block(n) => format!("return params.own_block{n};"),
        Expected::Load(n) => format!("return {}(at)[0].f0;", hook_name(Side::Load(n))),
        Expected::Store => {
            let fields = list((0..routine.results.len()).map(|n| format!("results.f{n}")));
            format!("store(at, Pack(Item({fields}), Item(), Item(), Item()));")
        }
    });
    emit!(out, "\n{}", with_prefix(&text, prefix));
}

/// Declares each block of each call as a field of the parameters.
pub(super) fn declare_blocks(out: &mut String, key: &Key) {
    let mut declare = |call: &Call, prefix: &str| {
        for (n, (ty, words)) in call.routine.blocks.iter().zip(&call.blocks).enumerate() {
            let field = with_prefix(&format!("own_block{n}: {ty}"), prefix);
            emit!(out, "    @align(16) @size({}) {field},", 4 * words);
        }
    };
    for (side, hook) in key.hooks() {
        for (id, step) in hook.expr.steps.iter().enumerate() {
            if let Value::Call(call) = &step.value {
                declare(call, &prefix(&scalar_name(side), id));
            }
        }
    }
    if let InjectedCode::Raw(call) = &key.injected {
        declare(call, RAW_PREFIX);
    }
}
