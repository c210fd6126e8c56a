//! Generates hooks: a key's expressions in, the functions `load`, `combine` and `store` out, for
//! [`source`](super::source) to put before the template that calls them.
//!
//! Each hook is a scalar function, one `let` for each step of its expression, inside a wrapper that
//! moves four elements at a time. Steps that repeat bulky code are [rolled](rolling) into loops.

use super::call::{apply, decode, encode, type_name};
use super::emit::{emit, list};
use super::names::{hook_name, operand_name, param, scalar_name};
use super::rolling::{self, Part};
use super::scalars::Scalars;
use super::{half, memory, routine};
use crate::dtype::DType;
use crate::expr::{Expr, Id, Step, Value};
use crate::program::{Hook, InjectedCode, Key, Parameter, ReduceStrategy, Side, Template};

/// Defines the types `Item` and `Pack`, every hook of the key, and its injected code.
pub(super) fn define(out: &mut String, key: &Key) {
    match &key.injected {
        InjectedCode::Raw(call) => define_struct(out, "Item", call.routine.results.iter().copied()),
        _ => define_struct(out, "Item", key.loads[0].expr.result_dtypes()),
    }
    emit!(out, "alias Pack = array<Item, 4>;");
    for (n, hook) in key.loads.iter().enumerate() {
        let is_item = hook.expr.result_dtypes().eq(key.loads[0].expr.result_dtypes());
        let item = if fetch_hook(key) == Some(n) {
            emit!(out, "var<private> elements: array<Element, 4>;");
            emit!(out, "var<private> held: array<array<Element, 4>, HELD>;");
            emit!(out, "fn fetch(at: Index) -> array<Element, 4> {{ return load{n}(at); }}");
            "Element".into()
        } else if is_item && key.template != Template::Raw {
            "Item".into()
        } else {
            format!("Input{n}")
        };
        if item != "Item" {
            define_struct(out, &item, hook.expr.result_dtypes());
        }
        let pack = format!("array<{item}, 4>");
        match open_hook(out, key, Side::Load(n), &item) {
            1 => emit!(out, "    return {pack}(results[0], {item}(), {item}(), {item}());\n}}"),
            _ => emit!(out, "    return results;\n}}"),
        }
    }
    match &key.injected {
        InjectedCode::Operator { combine, neutral, .. } => {
            define_operator(out, key, combine, neutral)
        }
        InjectedCode::Raw(call) => {
            routine::include(out, key, Side::Store, call, routine::RAW_PREFIX)
        }
        InjectedCode::None => {}
    }
    define_struct(out, "Results", key.store.expr.result_dtypes());
    let lanes = open_hook(out, key, Side::Store, "Results");
    for (n, dtype) in key.store.expr.result_dtypes().enumerate() {
        let encoded = |value: String| match half::encodes(key, n) {
            true => format!("encode_half({value})"),
            false => encode(dtype, &value),
        };
        let bits: Vec<_> = (0..lanes).map(|k| encoded(format!("results[{k}].f{n}"))).collect();
        memory::write(out, key, n, &bits);
    }
    emit!(out, "}}");
}

/// If a map holds its rows in registers, the load hook that reads them. Its results are the item of
/// every other hook.
fn fetch_hook(key: &Key) -> Option<usize> {
    key.constants.contains(&("HOLDS", 1)).then(|| key.loads.len() - 1)
}

/// Whether an expression is so much code that a loop over the lanes should stand for four copies.
/// Drivers inline every call, and take seconds over a large shader.
fn is_bulky(key: &Key, expr: &Expr) -> bool {
    let is_emulated = |step: &Step| key.dialect.soft_floats && step.dtype.real() == DType::F64;
    expr.cost() >= if expr.steps.iter().any(is_emulated) { 12 } else { 160 }
}

/// Whether a folding template should loop over the lanes of its operator.
pub(super) fn has_bulky_operator(key: &Key) -> bool {
    matches!(&key.injected, InjectedCode::Operator { combine, .. } if is_bulky(key, combine))
}

fn define_struct(out: &mut String, name: &str, dtypes: impl Iterator<Item = DType>) {
    let fields = dtypes.enumerate().map(|(n, t)| format!("f{n}: {}", type_name(t)));
    emit!(out, "\nstruct {name} {{ {} }}", list(fields));
}

/// Defines a hook's scalar function, and its wrapper as far as the `results` of its lanes. Returns
/// how many lanes there are.
fn open_hook(out: &mut String, key: &Key, side: Side, results: &str) -> usize {
    let (hook, name) = (key.hook(side), hook_name(side));
    let (mut item, signature) = match side {
        Side::Load(_) => (None, format!("(at: Index) -> array<{results}, 4>")),
        Side::Store => (Some(("Item", "pack")), "(at: Index, pack: Pack)".into()),
    };
    if fetch_hook(key).is_some_and(|n| side != Side::Load(n)) {
        item = Some(("Element", "elements"));
    }
    let operands = || hook.reads.iter().enumerate().map(|(n, read)| (operand_name(side, n), read));
    let typed =
        operands().map(|(x, read)| format!("{x}: {}", memory::bits_type(read.element_bytes)));
    // A lane past the end of its axis computes with junk, which must leave no trace.
    let has_effect = |step: &Step| matches!(step.value, Value::Scatter(..) | Value::Check(..));
    let live = hook.expr.steps.iter().any(has_effect).then(|| "live: bool".to_string());
    let parameters =
        list(item.iter().map(|(ty, _)| format!("item: {ty}")).chain(typed).chain(live.clone()));
    define_function(out, key, side, &hook.expr, &scalar_name(side), &parameters, results);

    memory::define_lanes(out, key, side);
    emit!(out, "\nfn {name}{signature} {{\n    let lanes = {name}_lanes(at);");
    for n in 0..hook.reads.len() {
        memory::read(out, key, side, n);
    }
    let call = |lane: &str| {
        let item = item.iter().map(|(_, pack)| format!("{pack}[{lane}]"));
        let elements = operands().map(|(x, _)| format!("{x}[{lane}]"));
        let live = live.iter().map(|_| format!("{lane} < lanes"));
        format!("{}({})", scalar_name(side), list(item.chain(elements).chain(live)))
    };
    let lanes = if hook.lane_axis.is_some() { 4 } else { 1 };
    let array = format!("array<{results}, {lanes}>");
    if lanes > 1 && is_bulky(key, &hook.expr) {
        emit!(out, "    var results: {array};");
        emit!(
            out,
            "    for (var lane = 0u; lane < lanes; lane++) {{ results[lane] = {}; }}",
            call("lane")
        );
    } else {
        let calls: String =
            (0..lanes).map(|k| format!("\n        {},", call(&k.to_string()))).collect();
        emit!(out, "    let results = {array}({calls}\n    );");
    }
    let first: usize =
        key.hooks().take_while(|hook| hook.0 != side).map(|hook| hook.1.checks).sum();
    for n in 0..hook.checks {
        let (worst, word) = (format!("{}_worst{n}", scalar_name(side)), first + n);
        emit!(out, "    if {worst} != 0u {{ atomicMax(&error_flags[{word}], {worst}); }}");
    }
    lanes
}

/// Defines `combine` and `identity`, and the helpers that a folding template needs beside them.
fn define_operator(out: &mut String, key: &Key, combine: &Expr, neutral: &Expr) {
    emit!(out, "\nconst BULKY = {}u;", u32::from(has_bulky_operator(key)));
    define_function(out, key, Side::Load(0), combine, "combine", "item: Item, other: Item", "Item");
    define_function(out, key, Side::Load(0), neutral, "identity", "", "Item");
    if let Template::Rowwise(_) = key.template {
        define_own_fields(out, key);
    }
    let shuffles = match key.template {
        Template::Reduce(strategy) | Template::Rowwise(strategy) => {
            strategy != ReduceStrategy::Tree
        }
        Template::RowPartsSubgroups | Template::ScanSubgroups | Template::LookBackSubgroups => true,
        _ => false,
    };
    if shuffles {
        let shuffled = combine.result_dtypes().enumerate().map(|(n, dtype)| {
            let own = encode(dtype, &format!("item.f{n}"));
            decode(dtype, &format!("subgroupShuffleXor({own}, bits)"))
        });
        emit!(out, "\nfn shuffle(item: Item, bits: u32) -> Item {{");
        emit!(out, "    return Item({});\n}}", list(shuffled));
    }
}

/// Defines `own_fields`, which zeroes the fields that a phase does not fill. Such fields are
/// literals in the phase's load.
fn define_own_fields(out: &mut String, key: &Key) {
    emit!(out, "\nfn own_fields(phase: u32, item: Item) -> Item {{\n    var own = Item();");
    let phases = &key.loads[..fetch_hook(key).unwrap_or(key.loads.len())];
    for (phase, Hook { expr, .. }) in phases.iter().enumerate() {
        for (n, &id) in expr.results.iter().enumerate() {
            if !matches!(expr.step(id).value, Value::Literal(_)) {
                emit!(out, "    if phase == {phase}u {{ own.f{n} = item.f{n}; }}");
            }
        }
    }
    emit!(out, "    return own;\n}}");
}

/// Defines the function `name`, which computes `expr` and returns the struct `results`.
fn define_function(
    out: &mut String,
    key: &Key,
    side: Side,
    expr: &Expr,
    name: &str,
    parameters: &str,
    results: &str,
) {
    let (mut body, scalars) = (String::new(), Scalars::of(key, expr));
    for part in rolling::parts(expr, key.dialect) {
        let id = match part {
            Part::Step(id) => id,
            Part::Loop(interpreter) => {
                interpreter.write(&mut body);
                continue;
            }
        };
        let (step, prefix) = (expr.step(id), routine::prefix(name, id.into()));
        match step.value {
            Value::Call(ref call) => routine::include(out, key, side, call, &prefix),
            Value::Scatter(n, [at, value]) => {
                let (table, end) = (key.hook(side).tables[n], Parameter::TableEnd(side, n));
                let bits = encode(step.dtype, &format!("v{value}"));
                let store = memory::store_element(key, table, &format!("v{at}"), &bits);
                emit!(body, "    if live & (v{at} <= {}) {{ {store} }}", param(key, end));
            }
            Value::Check(n, [value, bound]) => {
                let (worst, fails) =
                    (format!("{name}_worst{n}"), format!("live & (v{value} >= v{bound})"));
                emit!(out, "var<private> {worst}: u32;");
                emit!(body, "    {worst} = max({worst}, select(0u, v{value}, {fails}));");
            }
            _ => {}
        }
        emit!(body, "    let v{id} = {};", value(key, side, expr, id, &prefix, &scalars));
    }
    emit!(out, "\nfn {name}({parameters}) -> {results} {{");
    emit!(out, "{body}    return {results}({});\n}}", variables(&expr.results));
}

/// The WGSL expression for one step. `prefix` starts the names of a routine that the step calls.
fn value(
    key: &Key,
    side: Side,
    expr: &Expr,
    id: Id,
    prefix: &str,
    scalars: &Scalars<'_>,
) -> String {
    let step @ &Step { dtype, ref value } = expr.step(id);
    match value {
        Value::Read(n) if half::decodes(key, expr, id) => {
            format!("decode_half({})", operand_name(side, *n))
        }
        Value::Read(n) => decode(dtype, &operand_name(side, *n)),
        Value::Scalar(n) => scalars.read(dtype, |k| Parameter::Scalar(side, *n, k)),
        Value::Coefficient(n) => scalars.read(dtype, |k| Parameter::Coefficient(n + k)),
        Value::Literal(constant) => decode(
            dtype,
            &memory::from_words(dtype.size(), |k| format!("{:#x}u", constant.words[k])),
        ),
        Value::Item(n) => format!("item.f{n}"),
        Value::Other(n) => format!("other.f{n}"),
        Value::Total(phase, n) => format!("totals[{phase}].f{n}"),
        Value::Gather(n, position) => memory::gather(key, side, *n, dtype, &format!("v{position}")),
        Value::Scatter(_, [_, value]) | Value::Check(_, [value, _]) => format!("v{value}"),
        Value::Call(call) => format!("{prefix}main({})", variables(&call.args)),
        Value::Field(n, call) => format!("v{call}.f{n}"),
        Value::Apply(function, args) if half::computes(key, step) => {
            format!("{}_half({})", function.name(), variables(args))
        }
        Value::Apply(function, args) => {
            let operands = expr.step(args[args.len() - 1]).dtype;
            apply(*function, operands, dtype, &variables(args))
        }
    }
}

fn variables(ids: &[Id]) -> String {
    list(ids.iter().map(|id| format!("v{id}")))
}
