//! TypeScript for the tables of operations.
//!
//! Each operation is a function of the device, and also a method of its first argument if that can
//! be an array. Optional arguments come in order, and the rest of them by name in a last object.

use wgarray::DType;
use wgarray::internal::ELEMENTWISE;
use wgarray_web::calls::OPERATIONS;

/// These have forms written by hand.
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
];

const IMPORTS: &str = r#"import type { NDArray } from "../ndarray.js";
import type * as types from "../types.js";
"#;

struct Row {
    name: &'static str,
    summary: &'static str,
    parameters: Vec<Parameter>,
    returns: &'static str,
}

struct Parameter {
    name: &'static str,
    kind: &'static str,
    optional: bool,
}

impl Row {
    fn is_method(&self) -> bool {
        ["NDArray", "Operand"].contains(&self.parameters[0].kind)
    }

    /// Its overloads, without the first `skipped` parameters.
    fn signatures(&self, skipped: usize) -> String {
        let parameters = &self.parameters[skipped..];
        let result = self.returns;
        let line = |list: Vec<String>| {
            format!("  /**{} */\n  {}({}): {result};\n", self.summary, self.name, list.join(", "))
        };
        let mut lines = line(parameters.iter().map(|p| declare(p, p.optional)).collect());
        for first_named in (0..parameters.len()).filter(|&n| parameters[n].optional) {
            let (in_order, named) = parameters.split_at(first_named);
            let named: Vec<_> = named.iter().map(|p| declare(p, true)).collect();
            let options = format!("options: {{ {} }}", named.join("; "));
            lines += &line(in_order.iter().map(|p| declare(p, false)).chain([options]).collect());
        }
        lines
    }
}

fn declare(parameter: &Parameter, optional: bool) -> String {
    let Parameter { name, kind, .. } = parameter;
    let is_local = ["NDArray", "DType"].contains(kind) || !kind.starts_with(char::is_uppercase);
    let module = if is_local { "" } else { "types." };
    format!("{name}{}: {module}{kind}", if optional { "?" } else { "" })
}

fn rows() -> Vec<Row> {
    let operand = |&name| Parameter { name, kind: "Operand", optional: false };
    let is_operation = |name| OPERATIONS.iter().any(|op| op.name == name);
    let elementwise =
        ELEMENTWISE.iter().filter(|function| !is_operation(function.name)).map(|function| Row {
            name: function.name,
            summary: function.summary,
            parameters: ["x"].iter().chain(function.arguments).map(operand).collect(),
            returns: "NDArray",
        });
    let others = OPERATIONS.iter().filter(|op| !WRAPPED.contains(&op.name)).map(|op| Row {
        name: op.name,
        summary: op.summary,
        parameters: (op.parameters.iter())
            .map(|p| Parameter { name: p.name, kind: p.kind, optional: p.default.is_some() })
            .collect(),
        returns: op.returns,
    });
    others.chain(elementwise).collect()
}

pub fn write() -> String {
    let rows = rows();
    // Interfaces of one name merge. Side by side, the two forms of an operation compress well.
    let both = |row: &Row| {
        let method = row
            .is_method()
            .then(|| format!("export interface Methods {{\n{}}}\n", row.signatures(1)));
        format!(
            "export interface Functions {{\n{}}}\n{}",
            row.signatures(0),
            method.unwrap_or_default()
        )
    };
    let interfaces: String = rows.iter().map(both).collect();
    let names = |wanted: fn(&Row) -> bool| -> Vec<_> {
        rows.iter().filter(|row| wanted(row)).map(|row| row.name).collect()
    };
    let dtypes: Vec<_> = DType::ALL.iter().map(|dtype| format!("{:?}", dtype.name())).collect();
    format!(
        "{IMPORTS}
/** The type of an array's elements. */
export type DType = {};

{interfaces}
export const FUNCTIONS: readonly string[] = {:?};
export const METHODS: readonly string[] = {:?};
export const RETURN_MANY: readonly string[] = {:?};
",
        dtypes.join(" | "),
        names(|_| true),
        names(Row::is_method),
        names(|row| row.returns.contains('[')),
    )
}
