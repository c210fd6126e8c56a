//! Names library functions: a step's function and dtypes in, the WGSL call out. Hooks are written
//! with these calls, and custom kernels name their types by the same rules.

use super::library;
use crate::dtype::{DType, Kind};
use crate::expr::Function;
use crate::program::Dialect;

/// The end of the names of a dtype's functions.
pub(crate) fn suffix(dtype: DType) -> String {
    match dtype {
        DType::Bool => "bool".into(),
        DType::BF16 => "bf16".into(),
        _ => format!("{}{}", &dtype.name()[..1], 8 * dtype.size()),
    }
}

/// The WGSL type in which a dtype computes.
pub(crate) fn type_name(dtype: DType) -> String {
    suffix(dtype.in_registers())
}

/// The expression that turns stored bits into a value.
pub(super) fn decode(dtype: DType, bits: &str) -> String {
    format!("decode_{}({bits})", suffix(dtype))
}

/// The expression that turns a value into the bits to store.
pub(super) fn encode(dtype: DType, value: &str) -> String {
    format!("encode_{}({value})", suffix(dtype))
}

/// The expression that applies an elementwise function. A narrow dtype borrows the function of the
/// type that it computes in, unless it has its own.
pub(super) fn apply(function: Function, operands: DType, result: DType, arguments: &str) -> String {
    let name = |of: fn(DType) -> String| match function {
        Function::Cast => format!("{}_from_{}", of(result), of(operands)),
        _ => format!("{}_{}", function.name(), of(operands)),
    };
    if function == Function::Reinterpret {
        return decode(result, &encode(operands, arguments));
    }
    if library::written(&name(suffix), Dialect::default()).is_some() {
        return format!("{}({arguments})", name(suffix));
    }
    let value = format!("{}({arguments})", name(type_name));
    let chooses = matches!(
        function,
        Function::Where | Function::Maximum | Function::Minimum | Function::Clip
    );
    match (result.kind(), operands.kind()) {
        _ if chooses || suffix(result) == type_name(result) => value,
        (Kind::Integer, Kind::Float | Kind::Complex) => {
            format!("saturate_{}({value})", suffix(result))
        }
        _ => format!("wrap_{}({value})", suffix(result)),
    }
}
