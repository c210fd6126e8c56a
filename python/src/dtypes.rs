//! The core's rules of promotion, for `_dtypes.py`. Dtypes go in and out by their names.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wgarray::DType;
use wgarray::internal::calls::{self, argument};

use crate::call::value;
use crate::error::raised;

/// The policy "gpu" or "numpy".
#[pyclass(frozen, module = "wgarray._core")]
pub struct Policy(calls::Policy);

#[pymethods]
impl Policy {
    #[new]
    fn new(name: &str) -> PyResult<Policy> {
        match name {
            "gpu" => Ok(Policy(calls::Policy::Gpu)),
            "numpy" => Ok(Policy(calls::Policy::Numpy)),
            _ => Err(PyValueError::new_err(format!("there is no policy {name:?}"))),
        }
    }

    /// The dtype of arithmetic on arrays and Python numbers, if they have one.
    fn promote(
        &self,
        dtypes: &Bound<'_, PyAny>,
        numbers: &Bound<'_, PyAny>,
    ) -> PyResult<Option<&'static str>> {
        Ok(self.0.promote(&each(dtypes)?, &each(numbers)?).map(DType::name))
    }

    fn sum(&self, dtype: &Bound<'_, PyAny>) -> PyResult<&'static str> {
        Ok(self.0.sum(one(dtype)?).name())
    }

    fn math(&self, dtypes: &Bound<'_, PyAny>) -> PyResult<&'static str> {
        Ok(self.0.math(&each(dtypes)?).name())
    }
}

fn one<T: calls::FromValue>(given: &Bound<'_, PyAny>) -> PyResult<T> {
    argument("result_type", "operand", value(given)?).map_err(|error| raised(given.py(), error))
}

fn each<T: calls::FromValue>(given: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    given.try_iter()?.map(|item| one(&item?)).collect()
}
