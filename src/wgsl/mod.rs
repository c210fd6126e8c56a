//! From a key to WGSL source: generated hooks, a template, and the functions that they call.

#[cfg(test)]
pub(crate) mod aliases;
mod call;
mod embed;
mod hook;
mod index;
mod library;
mod memory;
mod routine;
mod soft;
mod syntax;
#[cfg(not(target_family = "wasm"))]
mod validate;

use crate::program::{Dialect, Key, Parameter, ReduceStrategy, Side, Template};
pub(crate) use call::{suffix, type_name};
use embed::embed;
pub(crate) use routine::{search, standalone};
#[cfg(not(target_family = "wasm"))]
pub(crate) use validate::validate;

/// Appends a formatted line to a `String`.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}
use emit;

/// In a template, this line ends the stubs that document its hooks.
const MARKER: &str = "// ---- Generated code replaces everything above this line. ----\n";

pub(crate) fn source(key: &Key) -> String {
    let mut out = String::new();
    for (name, value) in &key.constants {
        emit!(out, "const {name} = {value}u;");
    }
    declare_parameters(&mut out, key);
    memory::declare_buffers(&mut out, key);
    index::define(&mut out, key);
    hook::define(&mut out, key);
    for file in files(key.template) {
        // In a template, the placeholders stand for the type of an item's first field.
        let first = key.loads.first().and_then(|load| load.expr.result_dtypes().next());
        let lines = without_stubs(file).split_inclusive('\n').filter(|line| !is_dead(key, line));
        out += &library::instantiate(
            &lines.collect::<String>(),
            &first.map_or("u32".into(), type_name),
        );
    }
    library::link(&mut out, key.dialect);
    directives(key.dialect, &out) + &out
}

/// Whether a line is a whole `if` that needs a constant to be 1, which is 0. Drivers would compile
/// what it calls before they see that.
fn is_dead(key: &Key, line: &str) -> bool {
    let constant = line.trim().strip_prefix("if ").and_then(|rest| rest.split_once(" == 1u "));
    constant.is_some_and(|(name, rest)| {
        let is_whole = rest.ends_with("; }") && !rest.contains("else");
        key.constants.contains(&(name, 0)) && rest.starts_with(['&', '{']) && is_whole
    })
}

fn without_stubs(file: &str) -> &str {
    file.split_once(MARKER).expect("every template has the marker").1
}

fn directives(dialect: Dialect, code: &str) -> String {
    let mut out = String::new();
    // Browsers require this and naga refuses it. Their analysis also fails to see that a loop up
    // to the subgroup's size is uniform.
    if cfg!(target_family = "wasm") && library::uses_subgroups(code) {
        emit!(out, "enable subgroups;\ndiagnostic(off, subgroup_uniformity);");
    }
    if !dialect.soft_floats && code.contains("f64") {
        emit!(out, "enable wgpu_f64;");
    }
    out
}

fn files(template: Template) -> Vec<&'static str> {
    let folding = |own, team| {
        let team = match team {
            ReduceStrategy::Lanes => embed!("teams/lanes"),
            ReduceStrategy::Tree => embed!("teams/tree"),
            ReduceStrategy::Subgroups => embed!("teams/subgroups"),
        };
        vec![own, embed!("folding"), team]
    };
    match template {
        Template::Map => vec![embed!("map")],
        Template::Reduce(team) => folding(embed!("reduce"), team),
        Template::Rowwise(team) => {
            let announce = (team != ReduceStrategy::Lanes).then_some(embed!("teams/announce"));
            folding(embed!("rowwise"), team).into_iter().chain(announce).collect()
        }
        Template::Scan => vec![embed!("scan")],
        Template::Bitonic => vec![embed!("sort/bitonic")],
        Template::RadixSerial => vec![embed!("sort/radix_serial"), embed!("sort/radix")],
        Template::RadixShared => vec![embed!("sort/radix_shared"), embed!("sort/radix")],
        Template::ProductRegisters => vec![embed!("product/registers"), embed!("product/blocks")],
        Template::ProductShared => vec![embed!("product/shared"), embed!("product/blocks")],
        Template::Fourier => vec![embed!("fourier/rows"), embed!("fourier/butterflies")],
        Template::FourierCompact => vec![embed!("fourier/rows"), embed!("fourier/compact")],
        Template::Raw => vec![],
        Template::AtomicScatter => vec![embed!("atomic_scatter")],
        Template::TransposeTile => vec![embed!("transpose_tile"), embed!("tiling")],
        Template::TransposeRegisters => vec![embed!("transpose_registers"), embed!("tiling")],
    }
}

fn declare_parameters(out: &mut String, key: &Key) {
    emit!(out, "\nstruct Params {{");
    routine::declare_blocks(out, key);
    for parameter in key.parameters().into_iter().filter(|p| !matches!(p, Parameter::Word(..))) {
        emit!(out, "    {}: u32,", field(key, parameter));
    }
    emit!(out, "}}\n@group(0) @binding(0) var<uniform> params: Params;");
}

/// The expression that reads a parameter.
fn param(key: &Key, parameter: Parameter) -> String {
    format!("params.{}", field(key, parameter))
}

fn field(key: &Key, parameter: Parameter) -> String {
    match parameter {
        Parameter::Setting(n) => key.settings[n].into(),
        Parameter::Extent(axis) => format!("extent{axis}"),
        Parameter::LoopStep(axis) => format!("step{axis}"),
        Parameter::Zero => "zero".into(),
        Parameter::Coefficient(word) => format!("coefficient{word}"),
        Parameter::Word(..) => unreachable!("a block is read whole"),
        Parameter::Scalar(side, n, word) => format!("{}_scalar{n}_{word}", hook_name(side)),
        Parameter::TableEnd(side, n) => format!("{}_table{n}_end", hook_name(side)),
        Parameter::Offset(side, n) => format!("{}_offset", operand_name(side, n)),
        Parameter::Stride(side, n, axis) => format!("{}_stride{axis}", operand_name(side, n)),
    }
}

fn hook_name(side: Side) -> String {
    match side {
        Side::Load(0) => "load".into(),
        Side::Load(hook) => format!("load{hook}"),
        Side::Store => "store".into(),
    }
}

fn operand_name(side: Side, n: usize) -> String {
    match side {
        Side::Load(0) => format!("x{n}"),
        Side::Load(hook) => format!("x{hook}_{n}"),
        Side::Store => format!("y{n}"),
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
