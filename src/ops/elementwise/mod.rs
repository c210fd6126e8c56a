//! Functions of each element by itself.

mod compare;
mod debug;
mod finite;
mod functions;
mod powers;
mod reinterpret;
mod tolerance;

pub use tolerance::Tolerance;

pub(crate) use functions::promote;
