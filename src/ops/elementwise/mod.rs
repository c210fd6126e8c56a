//! Functions of each element by itself.

mod compare;
mod debug;
mod functions;
mod reinterpret;

pub use compare::Tolerance;

pub(crate) use functions::promote;
