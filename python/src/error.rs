//! Hands the library's errors to `wgarray._errors`, which chooses NumPy's exception for each.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use wgarray::Error;
use wgarray::internal::calls::CallError;

/// The Python exception for `error`.
pub fn raised(py: Python<'_>, error: impl Into<CallError>) -> PyErr {
    match error.into() {
        CallError::Library(error) => exception(py, &error).map_or_else(|e| e, PyErr::from_value),
        CallError::WrongType { expected, ref given, ref op, parameter } => {
            let arguments = (op, parameter, format!("{expected:?}"), expected.to_string());
            let chosen = errors(py).and_then(|errors| {
                errors.call_method1("wrong_argument", (arguments, given.to_string()))
            });
            chosen.map_or_else(|e| e, PyErr::from_value)
        }
        other => PyTypeError::new_err(other.to_string()),
    }
}

fn errors(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import("wgarray._errors")
}

fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let kind = match error {
        Error::Axis { op, axis, ndim, .. } => {
            return errors(py)?.call_method1("wrong_axis", (op, axis, ndim));
        }
        Error::File { kind, .. } if *kind != std::io::ErrorKind::InvalidData => {
            let error = PyErr::from(std::io::Error::new(*kind, error.to_string()));
            return Ok(error.into_value(py).into_bound(py).into_any());
        }
        Error::Broadcast { .. } => "Broadcast",
        Error::Index { .. } => "Index",
        Error::Matrix { .. } => "Matrix",
        Error::DType { .. } => "DType",
        Error::Invalid { .. } | Error::File { .. } => "Invalid",
        Error::Overflow { .. } => "Overflow",
        Error::Limit { .. } => "Limit",
        Error::Kernel { .. } => "Kernel",
        Error::NotFinite { .. } => "NotFinite",
        Error::OutOfMemory { .. } => "OutOfMemory",
        _ => "Device",
    };
    // An error of size ends with a line of the extension's source, which tells a user nothing.
    let message = error.to_string();
    let message = message
        .rsplit_once(", at ")
        .filter(|(_, line)| line.contains(".rs:"))
        .map_or(message.as_str(), |(message, _)| message);
    errors(py)?.call_method1("exception", (kind, message))
}
