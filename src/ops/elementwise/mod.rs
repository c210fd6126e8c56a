//! Functions of each element by itself.

mod compare;
mod debug;
mod functions;
mod reinterpret;

pub use compare::Tolerance;
pub use functions::apply_by_name;
pub(crate) use functions::promote;
