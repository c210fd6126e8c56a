//! Traces Python functions: flat lists of handles and functions of such lists go in, and handles
//! come out. `_tracing.py` and the modules that import it add the trees and the checks.

use std::sync::{Mutex, OnceLock};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use wgarray::internal::calls::{self, CallError, Value, argument};
use wgarray::{DType, DynArray};

use crate::device::Gpu;
use crate::handle::Handle;
use crate::runtime::{Owned, run, wait};

type Arrays = Vec<DynArray>;
pub type Given = Vec<Py<Handle>>;
type Handles = Vec<Handle>;
type Function = Py<PyAny>;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Recorder>()?;
    module.add_class::<Recorded>()?;
    module.add_class::<Pullback>()?;
    module.add_function(wrap_pyfunction!(value_and_grad, module)?)?;
    module.add_function(wrap_pyfunction!(jvp, module)?)?;
    module.add_function(wrap_pyfunction!(vjp, module)?)?;
    module.add_function(wrap_pyfunction!(vmap, module)?)?;
    module.add_function(wrap_pyfunction!(checkpoint, module)?)?;
    module.add_function(wrap_pyfunction!(custom, module)?)?;
    module.add_function(wrap_pyfunction!(fori_loop, module)?)?;
    module.add_function(wrap_pyfunction!(while_loop, module)?)
}

pub fn arrays(given: &[Py<Handle>]) -> Arrays {
    given.iter().map(|handle| handle.get().array().clone()).collect()
}

pub fn handles(arrays: Arrays) -> Handles {
    arrays.into_iter().map(Handle::from).collect()
}

pub fn dtype(name: String) -> Result<DType, CallError> {
    argument("call", "dtype", Value::Text(name))
}

/// The way back into Python from the library, which runs without the GIL and holds no lock here.
#[derive(Default)]
struct Callbacks(OnceLock<PyErr>);

impl Callbacks {
    fn call(&self, function: &Function, lists: Vec<Arrays>) -> wgarray::Result<Arrays> {
        let results = Python::attach(|py| {
            let lists = PyTuple::new(py, lists.into_iter().map(handles))?;
            Ok(arrays(&function.bind(py).call1(lists)?.extract::<Given>()?))
        });
        results.map_err(|exception: PyErr| {
            self.0.get_or_init(|| exception);
            calls::interrupted()
        })
    }
}

/// Runs a transformation. An exception in one of its functions comes out as it was raised.
fn traced<T: Send>(
    py: Python<'_>,
    transform: impl FnOnce(&Callbacks) -> wgarray::Result<T> + Send,
) -> PyResult<T> {
    let callbacks = Callbacks::default();
    let result = run(py, || transform(&callbacks));
    callbacks.0.into_inner().map_or(result, Err)
}

#[pyfunction]
fn value_and_grad(py: Python<'_>, f: Function, x: Given) -> PyResult<(Handles, Handles)> {
    let (results, gradients) =
        traced(py, |back| wgarray::value_and_grad(arrays(&x), |x| back.call(&f, vec![x])))?;
    Ok((handles(results), handles(gradients)))
}

#[pyfunction]
fn jvp(py: Python<'_>, f: Function, x: Given, dx: Given) -> PyResult<(Handles, Handles)> {
    let (results, tangents) =
        traced(py, |back| wgarray::jvp(arrays(&x), arrays(&dx), |x| back.call(&f, vec![x])))?;
    Ok((handles(results), handles(tangents)))
}

#[pyfunction]
fn vjp(py: Python<'_>, f: Function, x: Given) -> PyResult<(Handles, Pullback)> {
    let (results, pullback) =
        traced(py, |back| wgarray::vjp(arrays(&x), |x| back.call(&f, vec![x])))?;
    Ok((handles(results), Pullback(pullback.into())))
}

#[pyfunction]
fn vmap(py: Python<'_>, f: Function, x: Given) -> PyResult<Handles> {
    traced(py, |back| wgarray::vmap(arrays(&x), |x| back.call(&f, vec![x]))).map(handles)
}

#[pyfunction]
fn checkpoint(py: Python<'_>, f: Function, x: Given) -> PyResult<Handles> {
    traced(py, |back| wgarray::checkpoint(arrays(&x), |x| back.call(&f, vec![x]))).map(handles)
}

/// `f`, with `rule` as its forward derivative or else as its reverse one.
#[pyfunction]
fn custom(
    py: Python<'_>,
    forward: bool,
    f: Function,
    rule: Function,
    x: Given,
) -> PyResult<Handles> {
    let results = traced(py, |back| {
        let f = |x| back.call(&f, vec![x]);
        let rule = |x, y, change| back.call(&rule, vec![x, y, change]);
        match forward {
            true => wgarray::custom_jvp(arrays(&x), f, rule),
            false => wgarray::custom_vjp(arrays(&x), f, rule),
        }
    });
    results.map(handles)
}

#[pyfunction]
fn fori_loop(py: Python<'_>, count: usize, body: Function, state: Given) -> PyResult<Handles> {
    let last = traced(py, |back| {
        wgarray::fori_loop(count, arrays(&state), |i, x| back.call(&body, vec![vec![i.into()], x]))
    });
    last.map(handles)
}

#[pyfunction]
fn while_loop(
    py: Python<'_>,
    most: usize,
    condition: Function,
    body: Function,
    state: Given,
) -> PyResult<Handles> {
    let state = arrays(&state);
    let first = state.first().ok_or_else(|| PyValueError::new_err("the state has no array"))?;
    let device = first.device().clone();
    let pending = traced(py, |back| {
        let condition = |x| back.call(&condition, vec![x]);
        calls::while_loop(most, state, condition, |x| back.call(&body, vec![x]))
    })?;
    wait(py, &device, pending).map(handles)
}

/// The reverse pass that `vjp` returns.
#[pyclass(frozen, module = "wgarray._core")]
struct Pullback(Owned<wgarray::Pullback<Arrays, Arrays>>);

#[pymethods]
impl Pullback {
    fn run(&self, py: Python<'_>, cotangents: Given) -> PyResult<Handles> {
        run(py, || self.0.run(arrays(&cotangents))).map(handles)
    }
}

/// A function that `jit` is tracing. It holds `None` once the trace is finished.
#[pyclass(frozen, module = "wgarray._core")]
struct Recorder(Owned<Mutex<Option<Draft>>>);

/// The steps that are recorded so far, and the dtypes of the Python numbers among the arguments.
type Draft = (calls::Recorder, Vec<DType>);

impl Recorder {
    fn with<T>(&self, change: impl FnOnce(&mut calls::Recorder, &mut Vec<DType>) -> T) -> T {
        let mut state = self.0.lock().expect("nothing panics under the lock");
        let (recorder, numbers) = state.as_mut().expect("the function is not finished");
        change(recorder, numbers)
    }
}

#[pymethods]
impl Recorder {
    #[new]
    fn new(gpu: &Gpu) -> Recorder {
        Recorder(Mutex::new(Some((calls::Recorder::new(gpu.device()), Vec::new()))).into())
    }

    fn array(&self, py: Python<'_>, example: &Handle) -> PyResult<Handle> {
        let example = example.array().clone();
        run(py, || Ok::<_, CallError>(self.with(|recorder, _| recorder.array(example)).into()))
    }

    fn number(&self, py: Python<'_>, name: String) -> PyResult<Handle> {
        let add = |dtype| {
            self.with(|recorder, numbers| {
                numbers.push(dtype);
                recorder.number(dtype).into()
            })
        };
        run(py, || dtype(name).map(add))
    }

    /// Calls `f` for the function's results, and compiles the function.
    fn finish(&self, py: Python<'_>, f: Function) -> PyResult<Recorded> {
        traced(py, |back| {
            let (results, captured) = calls::Captured::as_numbers(|| back.call(&f, Vec::new()));
            let state = self.0.lock().expect("nothing panics under the lock").take();
            let (recorder, numbers) = state.expect("the function is not finished");
            recorder.finish(results?, captured).map(|function| Recorded(function.into(), numbers))
        })
    }
}

/// A compiled function, and the dtypes of its numbers.
#[pyclass(frozen, module = "wgarray._core")]
struct Recorded(Owned<calls::Recorded>, Vec<DType>);

#[pymethods]
impl Recorded {
    /// Each entry of `replaced` has the position of an array that the run may overwrite, and that of
    /// the result which must take its place.
    fn run(
        &self,
        py: Python<'_>,
        x: Given,
        numbers: Vec<Bound<'_, PyBytes>>,
        replaced: Vec<(usize, usize)>,
    ) -> PyResult<Handles> {
        let bytes = numbers.iter().map(|number| number.as_bytes());
        let numbers = Vec::from_iter(self.1.iter().copied().zip(bytes));
        run(py, || self.0.run(arrays(&x), &numbers, &replaced)).map(handles)
    }
}
