//! The state of a random generator, which the table's samplers take in the place of a seed.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wgarray::internal::calls;

use crate::error::raised;

/// A seed and a count of draws. It belongs to no device.
#[pyclass(frozen, module = "wgarray._core")]
pub struct Stream(pub calls::Stream);

#[pymethods]
impl Stream {
    #[new]
    fn new(seed: u64, is_unseeded: bool) -> Stream {
        Stream(if is_unseeded { calls::Stream::unseeded(seed) } else { calls::Stream::new(seed) })
    }

    fn fork(&self) -> Stream {
        Stream(self.0.fork())
    }

    fn is_captured(&self) -> bool {
        self.0.is_captured()
    }

    fn state(&self) -> PyResult<(u64, u64)> {
        let reason = "a traced function cannot read the state of a generator that it captures";
        self.0.state().ok_or_else(|| PyValueError::new_err(reason))
    }

    fn set_state(&self, py: Python<'_>, seed: u64, draws: u64) -> PyResult<()> {
        self.0.set_state(seed, draws).map_err(|error| raised(py, error))
    }
}
