//! Finds an operation by its name, or lists all operations, for bindings and their generators.

use super::error::CallError;
use super::operation::Operation;
use super::reply::Reply;
use super::value::Value;
use super::{elementwise, table};
use crate::device::Device;

/// Every operation, once.
pub fn operations() -> impl Iterator<Item = &'static Operation> {
    rows().filter(|&row| find(row.name).is_ok_and(|first| std::ptr::eq(first, row)))
}

/// The operation called `name`. A binding may keep the result, and save the search at each call.
pub fn find(name: &str) -> Result<&'static Operation, CallError> {
    rows()
        .find(|row| row.name == name)
        .ok_or_else(|| CallError::UnknownOperation { op: name.into() })
}

/// Runs the operation called `name` on `device`.
pub fn call(
    device: &Device,
    name: &str,
    positional: Vec<Value>,
    named: Vec<(String, Value)>,
) -> Result<Reply, CallError> {
    find(name)?.call(device, positional, named)
}

/// The rows of all lists. A row of `table`, such as `clip` with its optional bounds, comes before
/// the elementwise function of the same name, and so replaces that function.
fn rows() -> impl Iterator<Item = &'static Operation> {
    static TOPICS: &[&[Operation]] = &[
        table::create::OPERATIONS,
        #[cfg(feature = "eig")]
        table::eig::OPERATIONS,
        table::elements::OPERATIONS,
        table::fourier::OPERATIONS,
        table::index::OPERATIONS,
        table::ndimage::OPERATIONS,
        table::linalg::OPERATIONS,
        table::nn::OPERATIONS,
        table::order::OPERATIONS,
        table::products::OPERATIONS,
        table::random::OPERATIONS,
        table::reduce::OPERATIONS,
        table::scan::OPERATIONS,
        table::shape::OPERATIONS,
        table::signal::OPERATIONS,
        table::sparse::OPERATIONS,
        table::statistics::OPERATIONS,
        table::windows::OPERATIONS,
        elementwise::OPERATIONS,
    ];
    TOPICS.iter().copied().flatten()
}
