//! The rules of elementwise functions, from the derivatives in their table.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LOG2_E, LOG10_E};

use super::application::{Application, Changes, no_rule, not_linear, total};
use super::term::{I, Term};
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::expr::{Function, elementwise_functions};
use crate::ops::DynArray;

macro_rules! derivatives {
    ($x:ident $f:ident $(#[doc = $doc:literal]
       $variant:ident $name:ident($($arg:ident),*): $domain:ident -> $yields:ident, $cost:literal
       $(, [$($derivative:expr),*])?;
    )*) => {
        /// The derivative by the nth of `operands` of a function with the result `f`, if its row has one.
        #[allow(unused_variables, unused_mut, clippy::collapsible_match)]
        fn in_table(function: Function, n: usize, operands: &[Term], $f: &Term) -> Option<Term> {
            let mut positions = 0..;
            match (function, operands) {
                $((Function::$variant, [$x $(, $arg)*]) => {$($(
                    if positions.next() == Some(n) {
                        return Some($derivative.into());
                    }
                )*)?})*
                _ => {}
            }
            None
        }

        /// Whether a function has a row with no derivatives.
        fn lacks_derivatives(function: Function) -> bool {
            match function {
                $(Function::$variant => true $(&& [$(stringify!($derivative)),*].is_empty())?,)*
                _ => false,
            }
        }
    };
}
elementwise_functions!(derivatives);

/// Whether a function's derivative is zero wherever it has one.
pub(super) fn is_piecewise_constant(function: Function) -> bool {
    lacks_derivatives(function) && !matches!(function, Function::Conj | Function::Sign)
}

/// `change` times the derivative by the nth operand, in `dtype`. That serves both modes, since the
/// transpose of a product with a number is the same product.
fn scaled(
    function: Function,
    n: usize,
    (operands, result): (&[Term], &Term),
    change: &DynArray,
    dtype: DType,
) -> Option<Result<DynArray>> {
    let factor = match (function, operands) {
        (Function::Conj, _) => return Some(change.conj()),
        (Function::Where, [Term::Array(condition), ..]) if n == 1 => {
            return Some(condition.select(change, 0));
        }
        (Function::Where, [Term::Array(condition), ..]) => {
            return Some(condition.select(0, change));
        }
        (Function::Chain, _) => operands[1 - n].clone(),
        (Function::Cast | Function::Fenced, _) => 1.0.into(),
        _ => in_table(function, n, operands, result)?,
    };
    Some(factor.times(change)?.map(|product| product.cast(dtype)))
}

pub(super) fn tangent(
    &Application { op, operands, outputs, .. }: &Application<'_>,
    function: Function,
    tangents: &[Option<DynArray>],
) -> Result<Option<DynArray>> {
    use Function::*;
    let (x, result) = (&operands[0], &outputs[0]);
    match (function, tangents) {
        (Where, [_, Some(a), Some(b)]) => x.select(a, b).map(Some),
        // Only the phase of a complex number changes its sign.
        (Sign, [Some(tangent)]) if x.dtype().kind() == Kind::Complex => {
            let turn = tangent.chain(&result.conj()?)?.imag()?.chain(&x.abs()?.reciprocal()?)?;
            turn.chain(&result.multiply(I)?).map(Some)
        }
        _ if function.signature().is_some()
            || matches!(function, Where | Chain | Cast | Fenced) =>
        {
            let terms = Vec::from_iter(operands.iter().cloned().map(Term::Array));
            let point = (&terms[..], &Term::Array(result.clone()));
            let term = |(n, tangent): (usize, &Option<_>)| {
                scaled(function, n, point, tangent.as_ref()?, result.dtype())
            };
            total(tangents.iter().enumerate().map(term))
        }
        _ => Err(no_rule(op, function.name())),
    }
}

/// The cotangents of the operands that are not known, which have their entries in `dtypes`.
pub(super) fn transposed(
    op: &'static str,
    function: Function,
    operands: &[Option<DynArray>],
    dtypes: &[DType],
    cotangent: &DynArray,
) -> Result<Changes> {
    use Function::*;
    let is_known = |n: usize| operands[n].is_some();
    let is_linear = match function {
        Add | Subtract | Negative | Positive | Real | Imag | Conj | Complex | Fenced => true,
        Cast => dtypes[0].kind() >= Kind::Float,
        Multiply | Chain | Fma => is_known(0) || is_known(1),
        Divide => is_known(1),
        Where => is_known(0),
        _ => false,
    };
    if !is_linear {
        return Err(not_linear(op, function.name()));
    }
    // No derivative of a linear function depends on what is not known.
    let unknown = Term::from(f64::NAN);
    let terms =
        Vec::from_iter(operands.iter().map(|x| x.clone().map_or(unknown.clone(), Term::Array)));
    let part = |n| {
        (!is_known(n)).then(|| scaled(function, n, (&terms, &unknown), cotangent, dtypes[n]))?
    };
    (0..operands.len()).map(|n| part(n).transpose()).collect()
}
