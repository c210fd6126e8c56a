//! From the texts of a custom kernel to routines, with the way back from a compiler's message to a
//! line and a column of those texts.
//!
//! The custom kernels' public types hold a [`Definition`], and ask it for routines once for each
//! combination of dtypes.

mod accumulator;
mod definition;
mod raw;
mod routines;
mod signature;
mod text;
mod writer;
mod written;

pub(crate) use definition::{Definition, Form};
pub(crate) use signature::{Parameter, Signature, Type, Types};
pub(crate) use written::Written;
