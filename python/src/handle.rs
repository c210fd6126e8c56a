//! The immutable value behind an `ndarray`. A write gives the `ndarray` a new handle.

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use wgarray::internal::calls::{CallError, argument, note_write};
use wgarray::{DType, DynArray};

use crate::call::value;
use crate::device::Gpu;
use crate::host::{Download, Positions};
use crate::runtime::{Owned, run, wait};

/// One reference to an array. Python has it as `x._value`, and `wrap(handle)` makes an `ndarray`.
#[pyclass(frozen, module = "wgarray._core")]
pub struct Handle(Owned<DynArray>);

impl From<DynArray> for Handle {
    fn from(array: DynArray) -> Handle {
        Handle(array.into())
    }
}

impl Handle {
    pub fn array(&self) -> &DynArray {
        &self.0
    }
}

#[pymethods]
impl Handle {
    /// The place of the dtype in `DTYPES`.
    #[getter]
    fn code(&self) -> Option<usize> {
        DType::all().iter().position(|&dtype| dtype == self.0.dtype())
    }

    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.shape())
    }

    #[getter]
    fn gpu(&self) -> Gpu {
        self.0.device().clone().into()
    }

    /// The elements at `positions`, which count through the axes in `order`.
    #[pyo3(signature = (positions, order=None))]
    fn viewed(
        &self,
        py: Python<'_>,
        positions: &Positions,
        order: Option<Vec<usize>>,
    ) -> PyResult<Handle> {
        run(py, || positions.0.read(&self.0, order.as_deref())).map(Handle::from)
    }

    /// This array with a handle's elements, or a number, at `positions`.
    #[pyo3(signature = (positions, new, order=None))]
    fn updated(
        &self,
        positions: &Positions,
        new: &Bound<'_, PyAny>,
        order: Option<Vec<usize>>,
    ) -> PyResult<Handle> {
        let (py, new) = (new.py(), value(new)?);
        let array = run(py, || {
            let new = argument("assign", "value", new)?;
            Ok::<_, CallError>(positions.0.write(&self.0, order.as_deref(), new)?)
        });
        array.map(Handle::from)
    }

    /// Records that an in-place operator has made this array from `old`.
    fn note_write_over(&self, old: &Handle) {
        note_write(&self.0, &old.0);
    }

    /// Waits for the elements.
    fn read(&self, py: Python<'_>) -> PyResult<Download> {
        let pending = run(py, || wgarray::Result::<_>::Ok(self.0.start_read_bytes()))?;
        wait(py, self.0.device(), pending).map(Download::from)
    }

    /// The kernels that evaluating this array would run now, and with `wgsl` their source.
    fn explain(&self, py: Python<'_>, wgsl: bool) -> PyResult<String> {
        run(py, || match self.0.explain() {
            wgarray::Explanation { error: Some(error), .. } => Err(error),
            explanation if wgsl => Ok(format!("{explanation}")),
            explanation => Ok(format!("{explanation:#}")),
        })
    }
}
