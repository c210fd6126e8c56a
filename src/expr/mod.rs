//! What a kernel computes for one element: scalar expressions in SSA form, the table of elementwise
//! functions, the operators of folds, and routines that bring their own WGSL.

mod deviations;
mod operator;
mod reducer;
mod routine;
mod ssa;
mod table;

pub(crate) use operator::{Operator, Sweep};
pub(crate) use reducer::Reducer;
pub(crate) use routine::{Invocation, Routine};
pub(crate) use ssa::{Call, Expr, Id, Step, Value};

pub(crate) use table::{Domain, ELEMENTWISE, Function, elementwise_functions};
