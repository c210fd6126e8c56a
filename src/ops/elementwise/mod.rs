//! Functions of each element by itself.

mod compare;
mod debug;
mod functions;
mod powers;
mod reinterpret;

pub use compare::Tolerance;

pub(crate) use functions::promote;
