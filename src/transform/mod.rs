//! Transformations of functions: derivatives and batching. A closure is traced into a `Program`, which
//! an interpreter replays on the real arguments with a rule for each primitive. What comes out is
//! ordinary lazy arrays. `array` calls this with flat lists of them.

mod batch;
mod forward;
mod functions;
mod loops;
mod masked;
mod ordering;
mod program;
mod reverse;
mod rules;
mod subroutine_rules;
mod subroutines;
mod traced;

pub(crate) use functions::{Pullback, jvp, value_and_grad, vjp, vmap};
pub(crate) use loops::Loop;
pub(crate) use program::Mode;
pub(crate) use subroutines::{checkpoint, custom};
pub(crate) use traced::{Closure, Traced};
