//! Generates `load`, `combine` and `store`. Each hook is a scalar function, one `let` for each
//! step of its expression, inside a wrapper that moves four elements at a time.

use super::{emit, hook_name, list, memory, operand_name, param, type_name};
use crate::dtype::DType;
use crate::expr::{Expr, Function, Id, Step, Value};
use crate::program::{Key, Parameter, Side, Team, Template};

pub(super) fn define(out: &mut String, key: &Key) {
    define_struct(out, "Item", &key.load.expr);
    emit!(out, "alias Pack = array<Item, 4>;");
    define_load(out, key);
    if let Some(combine) = &key.combine {
        define_combine(out, key, combine);
    }
    define_struct(out, "Results", &key.store.expr);
    define_store(out, key);
}

fn define_struct(out: &mut String, name: &str, expr: &Expr) {
    let fields = expr.result_dtypes().enumerate().map(|(n, t)| format!("f{n}: {}", type_name(t)));
    emit!(out, "\nstruct {name} {{ {} }}", list(fields));
}

fn define_load(out: &mut String, key: &Key) {
    let calls = open_hook(out, key, Side::Load);
    emit!(out, "    return Pack(\n        {},\n    );\n}}", calls.join(",\n        "));
}

fn define_store(out: &mut String, key: &Key) {
    for (lane, call) in open_hook(out, key, Side::Store).iter().enumerate() {
        emit!(out, "    let r{lane} = {call};");
    }
    for (n, dtype) in key.store.expr.result_dtypes().enumerate() {
        let lanes = (0..lane_count(key, Side::Store)).map(|k| encode(dtype, &format!("r{k}.f{n}")));
        memory::write(out, key, n, &format!("vec4u({})", list(lanes)));
    }
    emit!(out, "}}");
}

fn lane_count(key: &Key, side: Side) -> usize {
    if key.hook(side).lane_axis.is_some() { 4 } else { 1 }
}

/// Defines a hook's scalar function, and its wrapper as far as the last read. Returns the call of
/// the scalar function for each lane.
fn open_hook(out: &mut String, key: &Key, side: Side) -> Vec<String> {
    let (hook, name) = (key.hook(side), hook_name(side));
    let (item, results, signature) = match side {
        Side::Load => (None, "Item", "(at: Index) -> Pack"),
        Side::Store => (Some("item: Item".to_string()), "Results", "(at: Index, pack: Pack)"),
    };
    let operands = || (0..hook.reads.len()).map(|n| operand_name(side, n));
    let arguments = item.iter().cloned().chain(operands().map(|x| format!("{x}: u32")));
    emit!(out, "\nfn {name}_one({}) -> {results} {{", list(arguments));
    body(out, key, side, &hook.expr, results);

    memory::define_lanes(out, key, side);
    emit!(out, "\nfn {name}{signature} {{\n    let lanes = {name}_lanes(at);");
    for n in 0..hook.reads.len() {
        memory::read(out, key, side, n);
    }
    let call = |lane| {
        let item = item.iter().map(|_| format!("pack[{lane}]"));
        format!("{name}_one({})", list(item.chain(operands().map(|x| format!("{x}[{lane}]")))))
    };
    (0..lane_count(key, side)).map(call).collect()
}

fn define_combine(out: &mut String, key: &Key, combine: &Expr) {
    emit!(out, "\nfn combine(item: Item, other: Item) -> Item {{");
    body(out, key, Side::Load, combine, "Item");

    let fields = || combine.result_dtypes().enumerate();
    let identity = fields().map(|(n, dtype)| decode(dtype, &param(key, Parameter::Identity(n))));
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

fn value(key: &Key, side: Side, expr: &Expr, step: &Step) -> String {
    let decoded = |bits: String| decode(step.dtype, &bits);
    match &step.value {
        Value::Read(n) => decoded(operand_name(side, *n)),
        Value::Scalar(n) => decoded(param(key, Parameter::Scalar(side, *n))),
        Value::Literal(constant) => decoded(format!("{:#x}u", constant.bits)),
        Value::Item(n) => format!("item.f{n}"),
        Value::Other(n) => format!("other.f{n}"),
        Value::Gather(n, position) => {
            // Lanes past the end of an axis compute positions that mean nothing.
            let end = param(key, Parameter::TableEnd(side, *n));
            let table = key.hook(side).tables[*n];
            decoded(memory::element(key, table, &format!("min(v{position}, {end})")))
        }
        Value::Apply(function, args) => {
            let operands = type_name(expr.step(args[args.len() - 1]).dtype);
            let args = variables(args);
            match function {
                Function::Cast => format!("{}_from_{operands}({args})", type_name(step.dtype)),
                _ => format!("{}_{operands}({args})", function.name()),
            }
        }
    }
}

fn variables(ids: &[Id]) -> String {
    list(ids.iter().map(|id| format!("v{id}")))
}

fn decode(dtype: DType, bits: &str) -> String {
    format!("decode_{}({bits})", type_name(dtype))
}

fn encode(dtype: DType, value: &str) -> String {
    format!("encode_{}({value})", type_name(dtype))
}
