//! The rows of the table of calls: handles and plain Python values go in, and handles come out.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt, PyList, PyString, PyTuple};
use wgarray::internal::calls::{self, Arrays, Reply, Value};
use wgarray::{Complex, DType, Device, DynArray, Scalar};

use crate::device::Gpu;
use crate::error::raised;
use crate::handle::Handle;
use crate::runtime::{run, wait};
use crate::stream::Stream;

/// A row of the table, as a function of positional arguments.
#[pyclass(frozen, module = "wgarray._core")]
pub struct Operation {
    row: &'static calls::Operation,
    /// The Python function that gives the device for a call with no arrays.
    current_gpu: Py<PyAny>,
}

#[pymethods]
impl Operation {
    #[new]
    fn new(py: Python<'_>, name: &str, current_gpu: Py<PyAny>) -> PyResult<Operation> {
        Ok(Operation { row: calls::find(name).map_err(|error| raised(py, error))?, current_gpu })
    }

    /// `x`, which is this operation's error at a read if any of `faults` is true.
    fn unless(
        &self,
        py: Python<'_>,
        x: &Handle,
        faults: &Handle,
        reason: String,
    ) -> PyResult<Handle> {
        run(py, || self.row.unless(x.array(), faults.array(), reason)).map(Handle::from)
    }

    /// Returns a handle or a list of them, after a wait if their shapes depend on the data.
    #[pyo3(signature = (*arguments))]
    fn __call__<'py>(&self, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let py = arguments.py();
        let values = arguments.iter().map(|given| value(&given)).collect::<PyResult<Vec<_>>>()?;
        let device = match device_of(&values) {
            Some(device) => device.clone(),
            None => self.current_gpu.bind(py).call0()?.cast::<Gpu>()?.get().device().clone(),
        };
        let has_emulated_operand = has_emulated(&values);
        let mut arrays = match run(py, || self.row.call(&device, values, Vec::new()))? {
            Reply::Now(arrays) => arrays,
            Reply::Later(pending) => wait(py, &device, pending)?,
        };
        if has_emulated_operand || arrays.iter().any(is_large_and_emulated) {
            py.import("wgarray._emulation")?.call_method1("warn", (self.row.name,))?;
        }
        match self.row.returns.arrays {
            Arrays::One => Handle::from(arrays.swap_remove(0)).into_bound_py_any(py),
            _ => Vec::from_iter(arrays.into_iter().map(Handle::from)).into_bound_py_any(py),
        }
    }
}

/// A sampler's parameter, whose read is an error with `rule` unless `is_valid` is all true.
#[pyfunction]
pub fn provided(py: Python<'_>, x: &Handle, is_valid: &Handle, rule: String) -> PyResult<Handle> {
    run(py, || calls::provided(x.array(), is_valid.array(), rule)).map(Handle::from)
}

fn device_of(values: &[Value]) -> Option<&Device> {
    values.iter().find_map(|value| match value {
        Value::Array(array) => Some(array.device()),
        Value::List(items) => device_of(items),
        _ => None,
    })
}

fn has_emulated(values: &[Value]) -> bool {
    values.iter().any(|value| match value {
        Value::Array(array) => is_large_and_emulated(array),
        Value::List(items) => has_emulated(items),
        _ => false,
    })
}

/// Whether the device emulates this array's floats, and there are enough for that to take longer
/// than a launch.
fn is_large_and_emulated(array: &DynArray) -> bool {
    let dtype = array.dtype();
    matches!(dtype, DType::F64 | DType::C128)
        && array.size() >= 1 << 15
        && array.device().emulates(dtype)
}

/// The argument for a handle, a stream, `None`, a Python number, a string, or a list or tuple of those.
pub fn value(given: &Bound<'_, PyAny>) -> PyResult<Value> {
    Ok(if let Ok(handle) = given.cast_exact::<Handle>() {
        Value::Array(handle.get().array().clone())
    } else if given.is_none() {
        Value::Null
    } else if let Ok(flag) = given.cast::<PyBool>() {
        Value::Scalar(flag.is_true().into())
    } else if given.is_instance_of::<PyInt>() {
        let narrow = given.extract::<i64>().map(i128::from);
        Value::Scalar(Scalar::Int(narrow.or_else(|_| given.extract())?))
    } else if let Ok(number) = given.cast::<PyFloat>() {
        Value::Scalar(number.value().into())
    } else if let Ok(number) = given.cast::<PyComplex>() {
        Value::Scalar(Complex::new(number.real(), number.imag()).into())
    } else if given.is_instance_of::<PyString>() {
        Value::Text(given.extract()?)
    } else if given.is_instance_of::<PyList>() || given.is_instance_of::<PyTuple>() {
        Value::List(given.try_iter()?.map(|item| value(&item?)).collect::<PyResult<_>>()?)
    } else if let Ok(stream) = given.cast_exact::<Stream>() {
        Value::Stream(stream.get().0.clone())
    } else {
        let name = given.get_type().name()?;
        return Err(PyTypeError::new_err(format!("an argument cannot be of type {name}")));
    })
}

/// A parameter's name, its type, and whether it is optional.
type Parameter = (&'static str, String, bool);
/// A row's name, summary, parameters and result, and its domain if it is elementwise.
type Row = (&'static str, &'static str, Vec<Parameter>, String, Option<&'static str>);

/// Describes every row, for `generate.py`.
#[pyfunction]
pub fn operations() -> Vec<Row> {
    let describe = |row: &calls::Operation| {
        let parameters = row.parameters.iter();
        let parameters = parameters.map(|p| (p.name, format!("{:?}", p.accepts), p.is_optional()));
        let returns = format!("{:?}", row.returns.arrays);
        (row.name, row.summary, parameters.collect(), returns, calls::domain(row.name))
    };
    calls::operations().map(describe).collect()
}
