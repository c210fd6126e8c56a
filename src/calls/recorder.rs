//! `prepare` with no closure and no static types. A binding asks for arguments as its own function
//! needs them, hands in the results, and gets a function to run.

use super::value::Value;
use crate::device::Device;
use crate::dtype::{Constant, DType};
use crate::error::{Error, Result};
use crate::eval::Role;
use crate::ops::{Draft, DynArray, PreparedFunction, PreparedValue, constant};

/// A function while it is traced.
pub struct Recorder {
    draft: Draft,
}

/// A function that has been scheduled and compiled.
pub struct Recorded(PreparedFunction);

impl Recorder {
    /// A function with no arguments yet.
    pub fn new(device: &Device) -> Recorder {
        Recorder { draft: Draft::new(device, Role::Prepared) }
    }

    /// A new argument with the dtype and shape of `example`.
    pub fn array(&mut self, example: DynArray) -> DynArray {
        self.draft.argument(&PreparedValue::Array(example))
    }

    /// A new argument that is a plain number, as an array with no axes.
    pub fn number(&mut self, dtype: DType) -> DynArray {
        self.draft.argument(&PreparedValue::Number(Constant::whole(0, dtype)))
    }

    /// Compiles the function from the arguments to `results`.
    pub fn finish(self, results: Vec<DynArray>) -> Result<Recorded> {
        self.draft.finish(results.into_iter().map(PreparedValue::Array).collect()).map(Recorded)
    }
}

impl Recorded {
    /// Queues the kernels of a function whose arrays come before its numbers. Each number is its
    /// dtype and the bytes of one such element. Each entry of `replaced` has the position of an array
    /// that the run may overwrite, and that of the result which must take the place of its one handle.
    pub fn run(
        &self,
        arrays: Vec<DynArray>,
        numbers: &[(DType, &[u8])],
        replaced: &[(usize, usize)],
    ) -> Result<Vec<DynArray>> {
        let numbers = numbers
            .iter()
            .map(|&(dtype, bytes)| PreparedValue::Number(Constant::from_bytes(bytes, dtype)));
        let arguments = Vec::from_iter(arrays.into_iter().map(PreparedValue::Array).chain(numbers));
        self.0.run_replacing(&arguments, replaced)
    }

    /// Queues the function's kernels, given an array or a scalar for each argument. The binding has
    /// one handle of each `replaced` argument, which the run may overwrite. The first results must
    /// take their places.
    pub fn call(&self, arguments: Vec<Value>, replaced: &[usize]) -> Result<Vec<DynArray>> {
        let typed = |(given, dtype)| match given {
            Value::Array(array) => Ok(PreparedValue::Array(array)),
            Value::Scalar(number) => constant("run", number, dtype).map(PreparedValue::Number),
            other => Err(Error::invalid("run", format!("{other} is no array or number"))),
        };
        let arguments = arguments.into_iter().zip(self.0.dtypes()).map(typed);
        let replaced = Vec::from_iter(replaced.iter().copied().zip(0..));
        self.0.run_replacing(&arguments.collect::<Result<Vec<_>>>()?, &replaced)
    }
}

/// The error that stops a transformation when the binding's function throws.
pub fn interrupted() -> Error {
    Error::invalid("trace", "the function threw an exception")
}
