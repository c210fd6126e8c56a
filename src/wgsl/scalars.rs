//! Generates the reads of an expression's scalars, which are parameters of the launch.
//!
//! To specialise a shader, Mesa 22 follows every path from a branch's condition back to the
//! parameters, and a long computation on scalars alone has so many that the compile never ends. The
//! search stops at a buffer's length, so such scalars are made to depend on one.

use super::call::decode;
use super::memory;
use super::names::{buffer_name, param};
use crate::dtype::DType;
use crate::expr::{Expr, Step, Value};
use crate::program::{Key, Parameter};

/// The cost from which a computation on scalars alone is long: a dozen sums, or one function.
const LONG_COST: u32 = 12;

pub(super) struct Scalars<'a> {
    key: &'a Key,
    are_hidden: bool,
}

impl<'a> Scalars<'a> {
    pub fn of(key: &'a Key, expr: &Expr) -> Scalars<'a> {
        // A single emulated step can hold such a computation: `pow` takes the log of a scalar base.
        let emulates = expr.steps.iter().any(|step| key.dialect.emulates(step.dtype));
        Scalars { key, are_hidden: emulates || cost_on_scalars_alone(expr) >= LONG_COST }
    }

    /// The value whose words are parameters.
    pub fn read(&self, dtype: DType, word: impl Fn(usize) -> Parameter) -> String {
        let word = |k| {
            let bits = param(self.key, word(k));
            if !self.are_hidden {
                return bits;
            }
            let zero = param(self.key, Parameter::Zero);
            let buffer = buffer_name(&self.key.bindings[0], 0);
            format!("({bits} | ({zero} & arrayLength(&{buffer})))")
        };
        decode(dtype, &memory::from_words(dtype.size(), word))
    }
}

/// The cost of the steps that depend on no element.
fn cost_on_scalars_alone(expr: &Expr) -> u32 {
    let mut is_scalar: Vec<bool> = Vec::new();
    for Step { value, .. } in &expr.steps {
        is_scalar.push(match value {
            Value::Scalar(_) | Value::Coefficient(_) | Value::Literal(_) => true,
            Value::Apply(..) | Value::Call(_) | Value::Field(..) => {
                value.operands().iter().all(|&id| is_scalar[usize::from(id)])
            }
            _ => false,
        });
    }
    let steps = expr.steps.iter().zip(is_scalar);
    steps.filter(|(_, is_scalar)| *is_scalar).map(|(step, _)| expr.cost_of(step)).sum()
}
