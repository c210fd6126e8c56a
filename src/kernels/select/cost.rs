//! What a load takes of a thread's loop iterations, for kernels whose threads must have long shares.

use crate::expr::{Expr, Step, Value};
use crate::program::TuningProfile;

/// The cost of an expression, or nothing if each step is a cheap one on single words, and so has no loop.
pub(super) fn looping_cost(expr: &Expr, profile: &TuningProfile) -> u32 {
    let is_cheap = |step: &Step| match step.value {
        Value::Apply(function, ref args) => {
            args.iter().all(|&arg| expr.step(arg).dtype.size() <= 4)
                && function.cost(step.dtype) <= profile.trivial_cost
        }
        Value::Call(_) => false,
        _ => true,
    };
    if expr.steps.iter().all(is_cheap) { 0 } else { expr.cost() }
}
