//! How much of a thread's loop budget a load uses: an expression in, a cost out. `top` and `tally`
//! use this closer estimate, since each of their threads must take many loads.

use crate::expr::{Expr, Step, Value};
use crate::program::TuningProfile;

/// The cost of an expression, or 0 if each step is a cheap one on single words, and so has no loop.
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
