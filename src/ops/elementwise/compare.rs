//! Comparisons of exact values, for operands that promotion would round. `DynArray::apply` asks
//! here first, and gets a formula of comparisons that each have one dtype.

use crate::dtype::{DType, Kind, Rounding, Scalar};
use crate::error::Result;
use crate::expr::Function;
use crate::ops::operand::Form;
use crate::ops::{DynArray, DynOperand};

/// The result of `function`, if it is a comparison that promotion could falsify or would refuse.
pub(super) fn exact_comparison(
    function: Function,
    operands: &[DynOperand<'_>],
) -> Option<Result<DynArray>> {
    let [left, right] = operands else { return None };
    if !function.compares() {
        return None;
    }
    let [forward, swapped] = [false, true].map(|swapped| Comparison { function, swapped });
    match (&left.0, &right.0) {
        (Form::Array(a), Form::Array(b)) if is_signed_or_coarser(a.dtype(), b.dtype()) => {
            forward.of_arrays(a, b)
        }
        (Form::Array(a), Form::Array(b)) => swapped.of_arrays(b, a),
        (Form::Array(array), &Form::Scalar(number)) => forward.with_number(array, number),
        (&Form::Scalar(number), Form::Array(array)) => swapped.with_number(array, number),
        (Form::Scalar(_), Form::Scalar(_)) => None,
    }
}

/// Whether `a` is the integer beside a float, or the signed integer beside `u64`.
fn is_signed_or_coarser(a: DType, b: DType) -> bool {
    (a.kind(), a == DType::U64) <= (b.kind(), b == DType::U64)
}

/// A comparison whose operands are taken in a convenient order.
#[derive(Clone, Copy)]
struct Comparison {
    function: Function,
    /// Whether the caller gave the operands in the other order.
    swapped: bool,
}

impl Comparison {
    fn of<'a>(self, a: &'a DynArray, b: impl Into<DynOperand<'a>>) -> Result<DynArray> {
        let operands = if self.swapped { [b.into(), a.into()] } else { [a.into(), b.into()] };
        DynArray::apply(self.function, &operands)
    }

    fn of_arrays(self, a: &DynArray, b: &DynArray) -> Option<Result<DynArray>> {
        Some(match a.dtype().exact_common(b.dtype()) {
            common @ Some(_) if common == a.dtype().result_type(b.dtype()) => return None,
            Some(common) => self.of(&a.cast(common), b),
            None if b.dtype() == DType::U64 => self.of_signed_and_u64(a, b),
            None => self.of_integer_and_float(a, &b.widened()),
        })
    }

    fn of_signed_and_u64(self, signed: &DynArray, unsigned: &DynArray) -> Result<DynArray> {
        let wrapped = self.of(&signed.cast(DType::U64), unsigned)?;
        signed.less(0)?.select(self.of(signed, 0)?, wrapped)
    }

    /// Rounding keeps the order of two numbers unless it makes them equal. The float is then whole,
    /// and the two are compared as integers.
    fn of_integer_and_float(self, integer: &DynArray, float: &DynArray) -> Result<DynArray> {
        let (whole, part) = (integer.dtype(), float.dtype().real());
        // The largest integers must not round up to a float that their dtype lacks.
        let top =
            whole.iinfo().and_then(|info| Scalar::Int(info.max).rounded(part, Rounding::Down));
        let rounded = integer.cast(part).minimum(top.expect("a float lies below any integer"))?;
        let as_floats = self.of(&rounded, float)?;
        rounded.equal(float)?.select(self.of(integer, float.cast(whole))?, as_floats)
    }

    /// A number is replaced by its neighbour in the array's dtype on the side that keeps the answers.
    fn with_number(self, array: &DynArray, number: Scalar) -> Option<Result<DynArray>> {
        let dtype = array.dtype();
        if number.meets_by_promotion(dtype) {
            return None;
        }
        let rounding = match (self.function, self.swapped) {
            (Function::Equal | Function::NotEqual, _) => Rounding::Exact,
            (Function::Less | Function::GreaterEqual, false)
            | (Function::Greater | Function::LessEqual, true) => Rounding::Up,
            _ => Rounding::Down,
        };
        if dtype.kind() > Kind::Integer {
            return Some(
                self.of(array, number.rounded(dtype, rounding).unwrap_or(f64::NAN.into())),
            );
        }
        // With no such neighbour all elements have one answer. A parameter chooses that answer, so
        // that all numbers share a pipeline.
        let neighbour = number.rounded(dtype.at_least(Kind::Integer), rounding);
        let otherwise = match self.function {
            Function::Less | Function::Greater => !number.is_nan(),
            function => function == Function::NotEqual,
        };
        Some(self.of(array, neighbour.unwrap_or(0.into())).and_then(|answers| {
            DynArray::full(&array.device, [], neighbour.is_some(), DType::Bool)?
                .select(answers, otherwise)
        }))
    }
}
