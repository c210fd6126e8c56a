//! From the text of a custom kernel to routines.

mod accumulator;
mod raw;
mod routines;
mod signature;
mod text;
mod writer;

pub(crate) use routines::{Definition, Form, Types, Written};
pub(crate) use signature::{Parameter, Signature, Type};
