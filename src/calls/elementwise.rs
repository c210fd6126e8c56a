//! Makes an operation of each row in `expr`'s table of elementwise functions, for `lookup`.
//! Unlike in `DynArray`'s methods, any operand may be a plain number.

use super::convert::ArrayOrScalar;
use super::operation::operations;
use crate::device::Device;
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::expr::{Function, elementwise_functions};
use crate::ops::{DynArray, DynOperand};

macro_rules! rows {
    ($x:ident $f:ident $(#[doc = $doc:literal]
       $variant:ident $name:ident($($arg:ident),*): $domain:ident -> $yields:ident, $cost:literal
       $(, $derivative:tt)?;
    )*) => {
        operations! { |gpu| $(
            #[doc = $doc]
            $name(x: ArrayOrScalar $(, $arg: ArrayOrScalar)*) {
                apply(gpu, Function::$variant, [x $(, $arg)*])
            }
        )* }

        /// The name of the dtypes that the operation `name` takes, if it is an elementwise function.
        pub fn domain(name: &str) -> Option<&'static str> {
            match name {
                $(stringify!($name) => Some(stringify!($domain)),)*
                _ => None,
            }
        }
    };
}
elementwise_functions!(rows);

fn apply<const N: usize>(
    device: &Device,
    function: Function,
    mut operands: [ArrayOrScalar; N],
) -> Result<DynArray> {
    // Plain numbers alone belong to no device, so the first becomes an array with no axes.
    if let ArrayOrScalar::Scalar(first) = operands[0]
        && operands.iter().all(|operand| matches!(operand, ArrayOrScalar::Scalar(_)))
    {
        let array = DynArray::full(device, [], first, default_dtype(function, first))?;
        operands[0] = ArrayOrScalar::Array(array);
    }
    DynArray::apply(function, &operands.map(DynOperand::from))
}

/// The dtype of the plain number `scalar`, when `function` has no array among its operands.
fn default_dtype(function: Function, scalar: Scalar) -> DType {
    match scalar {
        Scalar::Bool(_) => DType::Bool,
        Scalar::Int(_) if function.name().starts_with("bitwise") => DType::I32,
        Scalar::Int(..0) if function.compares() => DType::I64,
        Scalar::Int(_) if function.compares() => DType::U64,
        Scalar::Float(_) if function.compares() => DType::F64,
        Scalar::Complex(_) => DType::C64,
        _ => DType::F32,
    }
}
