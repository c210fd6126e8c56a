//! `prepare` with no closure and no static types. A binding asks for arguments as its own function
//! needs them, hands in the results, and gets a function to run.

use super::value::Value;
use crate::device::Device;
use crate::dtype::{Constant, DType};
use crate::error::{Error, Result};
use crate::eval::Role;
use crate::ops::{Captured, Draft, DynArray, PreparedFunction, PreparedValue, Stream, constant};

/// A function while it is traced.
pub struct Recorder {
    draft: Draft,
    stand_ins: Vec<Stream>,
}

/// A function that has been scheduled and compiled, and the stand-ins of its generators.
pub struct Recorded(PreparedFunction, Vec<Stream>);

impl Recorder {
    /// A function with no arguments yet.
    pub fn new(device: &Device) -> Recorder {
        Recorder { draft: Draft::new(device, Role::Prepared), stand_ins: Vec::new() }
    }

    /// A new argument with the dtype and shape of `example`.
    pub fn array(&mut self, example: DynArray) -> DynArray {
        self.draft.argument(&PreparedValue::Array(example))
    }

    /// A new argument that is a plain number, as an array with no axes.
    pub fn number(&mut self, dtype: DType) -> DynArray {
        self.draft.argument(&PreparedValue::Number(Constant::whole(0, dtype)))
    }

    /// A new argument that is a generator. It must be made before the function is called.
    pub fn generator(&mut self) -> Stream {
        let stand_in = Stream::new(0);
        self.stand_ins.push(stand_in.clone());
        stand_in
    }

    /// Compiles the function from the arguments to `results`. The binding has called it through
    /// [`Captured::as_numbers`].
    pub fn finish(self, results: Vec<DynArray>, captured: Captured) -> Result<Recorded> {
        let results = results.into_iter().map(PreparedValue::Array).collect();
        Ok(Recorded(self.draft.finish(results, captured)?, self.stand_ins))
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
        let values = arrays.into_iter().map(PreparedValue::Array).chain(numbers).collect();
        self.0.drawing([&[]; 2], values, |values| self.0.run_replacing(values, replaced))
    }

    /// Queues the function's kernels, given an array or a scalar for each argument, and then the
    /// generators. The binding has one handle of each `replaced` argument, which the run may overwrite.
    /// The first results must take their places.
    pub fn call(&self, mut arguments: Vec<Value>, replaced: &[usize]) -> Result<Vec<DynArray>> {
        let stream = |given| if let Value::Stream(stream) = given { Some(stream) } else { None };
        let first = arguments.len().saturating_sub(self.1.len());
        let given = Vec::from_iter(arguments.drain(first..).filter_map(stream));
        let typed = |(given, dtype)| match given {
            Value::Array(array) => Ok(PreparedValue::Array(array)),
            Value::Scalar(number) => constant("run", number, dtype).map(PreparedValue::Number),
            other => Err(Error::invalid("run", format!("{other} is no array or number"))),
        };
        let arguments = arguments.into_iter().zip(self.0.dtypes()).map(typed);
        let replaced = Vec::from_iter(replaced.iter().copied().zip(0..));
        let run = |values: &[_]| self.0.run_replacing(values, &replaced);
        self.0.drawing([&self.1, &given], arguments.collect::<Result<_>>()?, run)
    }
}

/// The error that stops a transformation when the binding's function throws.
pub fn interrupted() -> Error {
    Error::invalid("trace", "the function threw an exception")
}
