//! Generates `load`, `combine` and `store`. Each hook is a scalar function, one `let` for each
//! step of its expression, inside a wrapper that moves four elements at a time.

use super::call::{apply, decode, encode, type_name};
use super::{emit, hook_name, list, memory, operand_name, param};
use crate::dtype::DType;
use crate::expr::{Expr, Id, Step, Value};
use crate::program::{Key, Parameter, Side, Team, Template};

pub(super) fn define(out: &mut String, key: &Key) {
    define_struct(out, "Item", &key.load.expr);
    emit!(out, "alias Pack = array<Item, 4>;");
    open_hook(out, key, Side::Load);
    emit!(out, "    return results;\n}}");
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
    emit!(out, "\nfn {name}_one({}) -> {results} {{", list(item.iter().cloned().chain(typed)));
    body(out, key, side, &hook.expr, results);

    memory::define_lanes(out, key, side);
    emit!(out, "\nfn {name}{signature} {{\n    let lanes = {name}_lanes(at);");
    for n in 0..hook.reads.len() {
        memory::read(out, key, side, n);
    }
    let call = |lane: &str| {
        let item = item.iter().map(|_| format!("pack[{lane}]"));
        format!("{name}_one({})", list(item.chain(operands().map(|(x, _)| format!("{x}[{lane}]")))))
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
    emit!(out, "\nfn combine(item: Item, other: Item) -> Item {{");
    body(out, key, Side::Load, combine, "Item");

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

fn body(out: &mut String, key: &Key, side: Side, expr: &Expr, results: &str) {
    for (id, step) in expr.steps.iter().enumerate() {
        emit!(out, "    let v{id} = {};", value(key, side, expr, step));
    }
    emit!(out, "    return {results}({});\n}}", variables(&expr.results));
}

fn value(key: &Key, side: Side, expr: &Expr, &Step { dtype, ref value }: &Step) -> String {
    match value {
        Value::Read(n) => decode(dtype, &operand_name(side, *n)),
        Value::Scalar(n) => parameter(key, dtype, |k| Parameter::Scalar(side, *n, k)),
        Value::Literal(constant) => decode(
            dtype,
            &memory::from_words(dtype.size(), |k| format!("{:#x}u", constant.words[k])),
        ),
        Value::Item(n) => format!("item.f{n}"),
        Value::Other(n) => format!("other.f{n}"),
        Value::Gather(n, position) => {
            // Lanes past the end of an axis compute positions that mean nothing.
            let end = param(key, Parameter::TableEnd(side, *n));
            let table = key.hook(side).tables[*n];
            decode(dtype, &memory::element(key, table, &format!("min(v{position}, {end})")))
        }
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
