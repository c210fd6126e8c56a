//! Generates `load`, `combine` and `store`. Each hook is a scalar function, one `let` for each
//! step of its expression, inside a wrapper that moves four elements at a time.

use super::call::{apply, decode, encode, type_name};
use super::{emit, hook_name, list, memory, operand_name, param};
use crate::dtype::DType;
use crate::expr::{Expr, Id, Routine, Step, Value};
use crate::program::{Key, Parameter, Side, Team, Template};

pub(super) fn define(out: &mut String, key: &Key) {
    define_struct(out, "Item", &key.load.expr);
    emit!(out, "alias Pack = array<Item, 4>;");
    match open_hook(out, key, Side::Load) {
        1 => emit!(out, "    return Pack(results[0], Item(), Item(), Item());\n}}"),
        _ => emit!(out, "    return results;\n}}"),
    }
    if let Some(combine) = &key.combine {
        define_combine(out, key, combine);
    }
    define_struct(out, "Results", &key.store.expr);
    let lanes = open_hook(out, key, Side::Store);
    for (n, dtype) in key.store.expr.result_dtypes().enumerate() {
        let bits: Vec<_> =
            (0..lanes).map(|k| encode(dtype, &format!("results[{k}].f{n}"))).collect();
        memory::write(out, key, n, &bits);
    }
    emit!(out, "}}");
}

/// Whether an expression is so much code that a loop over the lanes should stand for four copies.
/// Drivers inline every call, and take seconds over a large shader.
fn is_bulky(key: &Key, expr: &Expr) -> bool {
    let is_emulated = |step: &Step| key.dialect.soft_floats && step.dtype.real() == DType::F64;
    expr.cost() >= if expr.steps.iter().any(is_emulated) { 12 } else { 160 }
}

fn define_struct(out: &mut String, name: &str, expr: &Expr) {
    let fields = expr.result_dtypes().enumerate().map(|(n, t)| format!("f{n}: {}", type_name(t)));
    emit!(out, "\nstruct {name} {{ {} }}", list(fields));
}

/// Defines a hook's scalar function, and its wrapper as far as the `results` of its lanes. Returns
/// how many lanes there are.
fn open_hook(out: &mut String, key: &Key, side: Side) -> usize {
    let (hook, name) = (key.hook(side), hook_name(side));
    let (item, results, signature) = match side {
        Side::Load => (None, "Item", "(at: Index) -> Pack"),
        Side::Store => (Some("item: Item".to_string()), "Results", "(at: Index, pack: Pack)"),
    };
    let operands = || hook.reads.iter().enumerate().map(|(n, read)| (operand_name(side, n), read));
    let typed =
        operands().map(|(x, read)| format!("{x}: {}", memory::bits_type(read.element_bytes)));
    // A lane past the end of its axis computes with junk, which must leave no trace.
    let has_effect = |step: &Step| matches!(step.value, Value::Scatter(..) | Value::Check(..));
    let live = hook.expr.steps.iter().any(has_effect).then(|| "live: bool".to_string());
    let parameters = list(item.iter().cloned().chain(typed).chain(live.clone()));
    define_function(out, key, side, &hook.expr, &format!("{name}_one"), &parameters, results);

    memory::define_lanes(out, key, side);
    emit!(out, "\nfn {name}{signature} {{\n    let lanes = {name}_lanes(at);");
    for n in 0..hook.reads.len() {
        memory::read(out, key, side, n);
    }
    let call = |lane: &str| {
        let item = item.iter().map(|_| format!("pack[{lane}]"));
        let elements = operands().map(|(x, _)| format!("{x}[{lane}]"));
        let live = live.iter().map(|_| format!("{lane} < lanes"));
        format!("{name}_one({})", list(item.chain(elements).chain(live)))
    };
    let lanes = if hook.lane_axis.is_some() { 4 } else { 1 };
    if lanes > 1 && is_bulky(key, &hook.expr) {
        emit!(out, "    var results: array<{results}, 4>;");
        emit!(
            out,
            "    for (var lane = 0u; lane < lanes; lane++) {{ results[lane] = {}; }}",
            call("lane")
        );
    } else {
        let calls: String =
            (0..lanes).map(|k| format!("\n        {},", call(&k.to_string()))).collect();
        emit!(out, "    let results = array({calls}\n    );");
    }
    lanes
}

fn define_combine(out: &mut String, key: &Key, combine: &Expr) {
    emit!(out, "\nconst BULKY = {};", is_bulky(key, combine));
    define_function(out, key, Side::Load, combine, "combine", "item: Item, other: Item", "Item");

    let fields = || combine.result_dtypes().enumerate();
    let identity = fields().map(|(n, dtype)| parameter(key, dtype, |k| Parameter::Identity(n, k)));
    emit!(out, "\nfn identity() -> Item {{\n    return Item({});\n}}", list(identity));

    if key.template == Template::Reduce(Team::Subgroups) {
        let shuffled = fields().map(|(n, dtype)| {
            let own = encode(dtype, &format!("item.f{n}"));
            decode(dtype, &format!("subgroupShuffleXor({own}, bits)"))
        });
        emit!(out, "\nfn shuffle(item: Item, bits: u32) -> Item {{");
        emit!(out, "    return Item({});\n}}", list(shuffled));
    }
}

fn define_function(
    out: &mut String,
    key: &Key,
    side: Side,
    expr: &Expr,
    name: &str,
    parameters: &str,
    results: &str,
) {
    let mut body = String::new();
    for (id, step) in expr.steps.iter().enumerate() {
        let prefix = format!("{name}{id}_");
        match step.value {
            Value::Call(ref routine, first, _) => include(out, key, side, routine, first, &prefix),
            Value::Scatter(n, [at, value]) => {
                let (table, end) = (key.hook(side).tables[n], Parameter::TableEnd(side, n));
                let bits = encode(step.dtype, &format!("v{value}"));
                let store = memory::store_element(key, table, &format!("v{at}"), &bits);
                emit!(body, "    if live & (v{at} <= {}) {{ {store} }}", param(key, end));
            }
            Value::Check(n, [value, bound]) => {
                let word = if side == Side::Load { n } else { key.load.checks + n };
                let report = format!("atomicMax(&complaints[{word}], v{value});");
                emit!(body, "    if live & (v{value} >= v{bound}) {{ {report} }}");
            }
            _ => {}
        }
        emit!(body, "    let v{id} = {};", value(key, side, expr, step, &prefix));
    }
    emit!(out, "\nfn {name}({parameters}) -> {results} {{");
    emit!(out, "{body}    return {results}({});\n}}", variables(&expr.results));
}

/// Copies in a routine under names of its own, and connects it to its tables.
fn include(out: &mut String, key: &Key, side: Side, routine: &Routine, first: usize, prefix: &str) {
    emit!(out, "{}", routine.source.replace(Routine::PREFIX, prefix));
    for (k, &dtype) in routine.tables.iter().enumerate() {
        let (ty, element) = (type_name(dtype), gather(key, side, first + k, dtype, "position"));
        let end = param(key, Parameter::TableEnd(side, first + k));
        emit!(out, "fn {prefix}table{k}(position: u32) -> {ty} {{ return {element}; }}");
        emit!(out, "fn {prefix}length{k}() -> u32 {{ return {end} + 1u; }}");
    }
}

/// A position past the end of the table reads its last element.
fn gather(key: &Key, side: Side, n: usize, dtype: DType, position: &str) -> String {
    let (table, end) = (key.hook(side).tables[n], param(key, Parameter::TableEnd(side, n)));
    decode(dtype, &memory::element(key, table, &format!("min({position}, {end})")))
}

fn value(key: &Key, side: Side, expr: &Expr, step: &Step, prefix: &str) -> String {
    let &Step { dtype, ref value } = step;
    match value {
        Value::Read(n) => decode(dtype, &operand_name(side, *n)),
        Value::Scalar(n) => parameter(key, dtype, |k| Parameter::Scalar(side, *n, k)),
        Value::Literal(constant) => decode(
            dtype,
            &memory::from_words(dtype.size(), |k| format!("{:#x}u", constant.words[k])),
        ),
        Value::Item(n) => format!("item.f{n}"),
        Value::Other(n) => format!("other.f{n}"),
        Value::Gather(n, position) => gather(key, side, *n, dtype, &format!("v{position}")),
        Value::Scatter(_, [_, value]) | Value::Check(_, [value, _]) => format!("v{value}"),
        Value::Call(_, _, args) => format!("{prefix}main({})", variables(args)),
        Value::Field(n, call) => format!("v{call}.f{n}"),
        Value::Apply(function, args) => {
            let operands = expr.step(args[args.len() - 1]).dtype;
            apply(*function, operands, dtype, &variables(args))
        }
    }
}

/// The value whose words are parameters.
fn parameter(key: &Key, dtype: DType, word: impl Fn(usize) -> Parameter) -> String {
    decode(dtype, &memory::from_words(dtype.size(), |k| param(key, word(k))))
}

fn variables(ids: &[Id]) -> String {
    list(ids.iter().map(|id| format!("v{id}")))
}
