//! Spells the types of the table of calls in TypeScript, for `declarations`.

use wgarray::internal::calls::{Arrays, Returns, Type};

/// The sets of words that have an alias in `js/types.ts`.
const ALIASES: &[&str] = &["Norm", "Overlap", "PadMode"];

pub fn parameter(accepts: &Type) -> String {
    match accepts {
        Type::Array => "NDArray",
        Type::Arrays => "readonly NDArray[]",
        Type::Scalar => "types.Scalar",
        Type::Operand => "types.Operand",
        Type::Operands => "types.Operand | readonly types.Operand[]",
        Type::Bool => "boolean",
        Type::Float | Type::Int | Type::Count => "number",
        Type::Floats => "number | readonly number[]",
        Type::Matrix => "readonly number[] | readonly (readonly number[])[]",
        Type::Interval => "readonly [number, number]",
        Type::Intervals => "readonly [readonly [number, number], readonly [number, number]]",
        Type::Ints => "types.Ints",
        Type::U64 | Type::WideInt => "number | bigint",
        Type::Axes => "types.Axes",
        Type::Shape => "types.Shape",
        Type::PadWidths => "types.PadWidths",
        Type::Padding => {
            r#""valid" | "same" | types.Ints | readonly (readonly [number, number])[]"#
        }
        Type::ContractedAxes => "number | readonly [types.Ints, types.Ints]",
        Type::Index => "types.Index",
        Type::MatrixNorm => r#"number | "fro" | "nuc""#,
        Type::Text => "string",
        Type::DType => "DType",
        Type::Choice { name, words } => return choice(name, words),
        Type::ArrayOr(other) => return format!("NDArray | {}", parameter(other)),
        Type::Kernel => unreachable!("`js/kernel.ts` wraps each operation that takes a kernel"),
    }
    .into()
}

fn choice(name: &str, words: &[&str]) -> String {
    if ALIASES.contains(&name) {
        return format!("types.{name}");
    }
    words.iter().map(|word| format!("{word:?}")).collect::<Vec<_>>().join(" | ")
}

pub fn result(returns: Returns) -> String {
    let arrays = match returns.arrays {
        Arrays::One => "NDArray".into(),
        Arrays::List => "NDArray[]".into(),
        Arrays::Tuple(count) => format!("[{}]", vec!["NDArray"; count].join(", ")),
        Arrays::Named(names) => {
            let fields: Vec<_> = names.iter().map(|name| format!("{name}: NDArray")).collect();
            format!("[{}]", fields.join(", "))
        }
    };
    if returns.is_pending { format!("Promise<{arrays}>") } else { arrays }
}
