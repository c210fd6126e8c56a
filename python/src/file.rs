//! The core's atomic writer, for the files that NumPy writes in `_files.py`.

use std::io;
use std::path::PathBuf;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use wgarray::internal::calls::Replacement;

/// Calls `write` with the path of a draft, which then takes the place of the file at `path`. After
/// an exception the draft is gone, and the file is as it was.
#[pyfunction]
pub fn replace_file(path: &Bound<'_, PyAny>, write: &Bound<'_, PyAny>) -> PyResult<()> {
    let (py, target) = (path.py(), path.extract::<PathBuf>()?);
    // With these arguments, Python chooses the subclass and the attributes that `open` would give.
    let failure = |error: io::Error| match error.raw_os_error().filter(|_| cfg!(unix)) {
        Some(code) => PyOSError::new_err((code, error.to_string(), path.clone().unbind())),
        None => error.into(),
    };
    let replacement = py.detach(|| Replacement::begin(&target)).map_err(failure)?;
    write.call1((replacement.path().as_os_str(),))?;
    py.detach(|| replacement.commit()).map_err(failure)
}
