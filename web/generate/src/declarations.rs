//! Writes `operations.ts`, the TypeScript for the library's table of calls, for `main`.
//!
//! Each operation is a function of the device, and also a method of its first argument if that
//! argument can be an array. Optional arguments come in order, or by name in a last object.

use wgarray::DType;
use wgarray::internal::calls::{Operation, Parameter, Type, operations};

use crate::types;

/// The operations whose functions and methods are written by hand in `js/`.
const WRAPPED: &[&str] = &[
    "eval",
    "slice",
    "get",
    "assign",
    "call",
    "uniform",
    "normal",
    "integers",
    "bernoulli",
    "permutation",
    "choice",
    "categorical",
    "random_gamma",
    "random_beta",
    "lognormal",
    "poisson",
    "binomial",
    "sobol",
];

const IMPORTS: &str = r#"import type { NDArray } from "../ndarray.js";
import type * as types from "../types.js";
"#;

fn is_method(operation: &Operation) -> bool {
    // The first argument of these is a part of a sparse matrix, whose class has the methods.
    !operation.name.starts_with("csr_")
        && matches!(operation.parameters[0].accepts, Type::Array | Type::Operand)
}

/// The overloads of an operation, without its first `skipped` parameters.
fn signatures(operation: &Operation, skipped: usize) -> String {
    let Operation { name, summary, .. } = operation;
    let parameters = &operation.parameters[skipped..];
    let result = types::result(operation.returns);
    let line = |list: Vec<String>| {
        format!("  /** {summary} */\n  {name}({}): {result};\n", list.join(", "))
    };
    let mut lines = line(parameters.iter().map(|p| declare(p, p.is_optional())).collect());
    for first_named in (0..parameters.len()).filter(|&n| parameters[n].is_optional()) {
        let (in_order, named) = parameters.split_at(first_named);
        let named: Vec<_> = named.iter().map(|p| declare(p, true)).collect();
        let options = format!("options: {{ {} }}", named.join("; "));
        lines += &line(in_order.iter().map(|p| declare(p, false)).chain([options]).collect());
    }
    lines
}

fn declare(parameter: &Parameter, optional: bool) -> String {
    let mark = if optional { "?" } else { "" };
    format!("{}{mark}: {}", parameter.name, types::parameter(parameter.accepts))
}

pub fn write() -> String {
    let rows = || operations().filter(|operation| !WRAPPED.contains(&operation.name));
    let methods = || rows().filter(|operation| is_method(operation));
    let dtypes: Vec<_> = DType::all().iter().map(|dtype| format!("{:?}", dtype.name())).collect();
    format!(
        "{IMPORTS}
/** The type of an array's elements. */
export type DType = {};

export interface Functions {{
{}}}

export interface Methods {{
{}}}

export const FUNCTIONS: readonly string[] = {:?};
export const METHODS: readonly string[] = {:?};
",
        dtypes.join(" | "),
        rows().map(|operation| signatures(operation, 0)).collect::<String>(),
        methods().map(|operation| signatures(operation, 1)).collect::<String>(),
        names(rows()),
        names(methods()),
    )
}

fn names(operations: impl Iterator<Item = &'static Operation>) -> Vec<&'static str> {
    operations.map(|operation| operation.name).collect()
}
