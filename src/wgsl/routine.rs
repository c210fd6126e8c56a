//! Connects a routine to the kernel that it is part of, or to stubs so that it can be checked alone.

use super::call::type_name;
use super::embed::embed;
use super::{directives, emit, hook, hook_name, library, list, param, without_stubs};
use crate::dtype::DType;
use crate::expr::{Call, Routine, Value};
use crate::program::{Dialect, InjectedCode, Key, Parameter, Side};

/// Binary search, in a table of `dtype`.
pub(crate) fn search(dtype: DType) -> Routine {
    let source = library::instantiate(without_stubs(embed!("search")), &type_name(dtype));
    let (name, tables, results) = ("search".into(), vec![dtype], vec![DType::I32]);
    Routine { name, source, tables, results, cost: 64, ..Routine::default() }
}

/// One of the functions that are generated for a routine.
enum Link {
    Table(usize),
    Length(usize),
    Block(usize),
    Load(usize),
    Store,
}

/// The routine, with the `body` of each function that it expects.
fn linked(routine: &Routine, body: impl Fn(Link) -> String) -> String {
    let mut out = routine.source.clone();
    let mut define =
        |signature: String, link| emit!(out, "fn own_{signature} {{ {} }}", body(link));
    for (n, &dtype) in routine.tables.iter().enumerate() {
        define(format!("table{n}(position: u32) -> {}", type_name(dtype)), Link::Table(n));
        define(format!("length{n}() -> u32"), Link::Length(n));
    }
    for (n, ty) in routine.blocks.iter().enumerate() {
        define(format!("block{n}() -> {ty}"), Link::Block(n));
    }
    if let Some((inputs, rank)) = &routine.raw {
        for (n, &dtype) in inputs.iter().enumerate() {
            define(
                format!("load{n}(at: array<u32, {rank}>) -> {}", type_name(dtype)),
                Link::Load(n),
            );
        }
        define(format!("store(at: array<u32, {rank}>, results: own_Results)"), Link::Store);
    }
    out
}

/// A whole module, and where the routine's source starts in it. Unless the routine is raw, some
/// threads call it with `arguments`.
pub(crate) fn standalone(routine: &Routine, arguments: &str, dialect: Dialect) -> (String, usize) {
    let mut out = linked(routine, |link| match link {
        Link::Table(n) => format!("return {}();", type_name(routine.tables[n])),
        Link::Length(_) => "return params.zero;".into(),
        Link::Block(n) => format!("return own_uniform{n};"),
        Link::Load(n) => {
            format!("return {}();", type_name(routine.raw.as_ref().expect("it loads").0[n]))
        }
        Link::Store => String::new(),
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
    library::link(&mut out, dialect);
    let directives = directives(dialect, &out);
    (directives.clone() + &out, directives.len())
}

/// What replaces `own_` in the routine that a step of the function `name` calls.
pub(super) fn prefix(name: &str, step: usize) -> String {
    format!("{name}{step}_")
}

pub(super) const RAW_PREFIX: &str = "raw_";

pub(super) fn include(out: &mut String, key: &Key, side: Side, call: &Call, prefix: &str) {
    let Call { routine, first_table, .. } = call;
    // naga writes an array and its alias as different types, so an index is copied.
    let index = || format!("Index({})", list((0..key.rank).map(|axis| format!("at[{axis}]"))));
    let text = linked(routine, |link| match link {
        Link::Table(n) => {
            format!(
                "return {};",
                hook::gather(key, side, first_table + n, routine.tables[n], "position")
            )
        }
        Link::Length(n) => {
            format!("return {} + 1u;", param(key, Parameter::TableEnd(side, first_table + n)))
        }
        Link::Block(n) => format!("return params.own_block{n};"),
        Link::Load(n) => format!("return {}({})[0].f0;", hook_name(Side::Load(n)), index()),
        Link::Store => {
            let fields = list((0..routine.results.len()).map(|n| format!("results.f{n}")));
            format!("store({}, Pack(Item({fields}), Item(), Item(), Item()));", index())
        }
    });
    emit!(out, "\n{}", text.replace(Routine::PREFIX, prefix));
}

/// Declares each block of each call as a field of the parameters.
pub(super) fn declare_blocks(out: &mut String, key: &Key) {
    let mut declare = |call: &Call, prefix: &str| {
        for (n, (ty, words)) in call.routine.blocks.iter().zip(&call.blocks).enumerate() {
            let field = format!("own_block{n}: {ty}").replace(Routine::PREFIX, prefix);
            emit!(out, "    @align(16) @size({}) {field},", 4 * words);
        }
    };
    for (side, hook) in key.hooks() {
        for (id, step) in hook.expr.steps.iter().enumerate() {
            if let Value::Call(call) = &step.value {
                declare(call, &prefix(&hook::scalar_name(side), id));
            }
        }
    }
    if let InjectedCode::Raw(call) = &key.injected {
        declare(call, RAW_PREFIX);
    }
}
