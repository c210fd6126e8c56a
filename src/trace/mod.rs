//! A program as its user wrote it, in plain, hashable data with no buffers.
//!
//! `graph` makes a [`Trace`] from lazy arrays, and `lower` reads it.

mod equations;
mod factorization;
mod operator;
mod primitive;
#[cfg(test)]
pub(crate) mod testing;
mod view;

pub(crate) use equations::{Equation, Trace, Type, Usage, Value, ValueId};
pub(crate) use factorization::Factorization;
pub use factorization::{Factors, Triangle};
pub use primitive::ConvolveMethod;
pub(crate) use primitive::{
    AxisGroup, Border, Combiner, Fold, Fourier, NOWHERE, Primitive, Scaling, Selection, Sides,
    ZeroTaps,
};
pub(crate) use view::{Source, View, Views, renamed};
