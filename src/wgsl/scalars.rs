//! Generates the reads of an expression's scalars, which are parameters of the launch.
//!
//! To specialise a shader, Mesa 22 follows every path from a branch's condition back to the
//! parameters. A few steps on scalars alone can have so many paths that the compile never ends. The
//! search stops at a buffer's length, so on a driver with the quirk `scalar-search` such scalars are
//! hidden: made to depend on a length.

use super::call::decode;
use super::memory;
use super::names::{buffer_name, param};
use crate::dtype::DType;
use crate::expr::{Expr, Step, Value};
use crate::program::{Key, Parameter};

pub(super) struct Scalars<'a> {
    key: &'a Key,
    are_hidden: bool,
}

impl<'a> Scalars<'a> {
    pub fn of(key: &'a Key, expr: &Expr) -> Scalars<'a> {
        // One step can hold such a computation: an emulated `pow` takes the log of a scalar base,
        // and a user's code may do anything.
        let may_hold_one = |step: &Step| key.dialect.emulates(step.dtype) || step.is_user_code();
        let are_hidden = key.dialect.hides_scalars
            && (expr.steps.iter().any(may_hold_one) || computes_on_scalars_alone(expr));
        Scalars { key, are_hidden }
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

fn computes_on_scalars_alone(expr: &Expr) -> bool {
    let is_scalar = |&id| {
        matches!(expr.step(id).value, Value::Scalar(_) | Value::Coefficient(_) | Value::Literal(_))
    };
    let is_computed = |step: &&Step| matches!(step.value, Value::Apply(..) | Value::Call(_));
    expr.steps.iter().filter(is_computed).any(|step| step.value.operands().iter().all(is_scalar))
}
