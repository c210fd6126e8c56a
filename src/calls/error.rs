//! The ways in which a call fails. A binding picks its language's exception by the variant.

use std::fmt;

use super::types::Type;
use super::value::Value;
use crate::error::Error;

/// Why a call by name failed. `op` is the name of the operation.
#[derive(Clone, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what its fields are")]
pub enum CallError {
    /// No operation has the name.
    #[error("there is no operation {op}")]
    UnknownOperation { op: String },

    /// A parameter with no default has no argument.
    #[error("{op}: {parameter} is missing")]
    Missing { op: String, parameter: &'static str },

    /// A parameter has an argument both by position and by name.
    #[error("{op}: {parameter} is given twice")]
    Repeated { op: String, parameter: &'static str },

    /// There are more positional arguments than parameters.
    #[error("{op}: {given} is one argument too many")]
    Surplus { op: String, given: Value },

    /// A named argument matches no parameter.
    #[error("{op}: there is no option {name}")]
    UnknownParameter { op: String, name: String },

    /// An argument does not have its parameter's type.
    #[error("{op}: {parameter} must be {expected}, not {given}")]
    WrongType { op: String, parameter: &'static str, expected: &'static Type, given: Value },

    /// The arguments fit the parameters, and the operation itself refused them or failed.
    #[error(transparent)]
    Library(#[from] Error),
}

/// The error's message, which is also the `Debug` form of the library's own `Error`.
impl fmt::Debug for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
