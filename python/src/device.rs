//! The handle behind `Device` in `_device.py`: options and uploads go in, and counters come out.

use pyo3::prelude::*;
use wgarray::internal::calls::{self, CallError, Value, argument};
use wgarray::{Device, DeviceOptions, DynArray};

use crate::handle::Handle;
use crate::host::with_bytes;
use crate::runtime::{Owned, before_opening, nap, repeat, run};

/// One reference to an open device.
#[pyclass(frozen, module = "wgarray._core")]
pub struct Gpu(Owned<Device>);

impl From<Device> for Gpu {
    fn from(device: Device) -> Gpu {
        Gpu(device.into())
    }
}

impl Gpu {
    pub fn device(&self) -> &Device {
        &self.0
    }
}

#[pymethods]
impl Gpu {
    /// Opens a device. An option that is `None` is left to the environment.
    #[new]
    fn open(py: Python<'_>, fast_math: Option<bool>, debug_floats: Option<bool>) -> PyResult<Gpu> {
        let options = fast_math.into_iter().fold(DeviceOptions::new(), DeviceOptions::fast_math);
        let options = debug_floats.into_iter().fold(options, DeviceOptions::debug_floats);
        before_opening();
        run(py, || options.open()).map(Gpu::from)
    }

    fn __eq__(&self, other: &Gpu) -> bool {
        *self.0 == *other.0
    }

    fn name(&self, py: Python<'_>) -> PyResult<String> {
        run(py, || wgarray::Result::<_>::Ok(self.0.to_string()))
    }

    /// Copies the bytes of a contiguous array to the device.
    fn upload(
        &self,
        data: &Bound<'_, PyAny>,
        shape: Vec<usize>,
        dtype: String,
    ) -> PyResult<Handle> {
        with_bytes(data, |bytes| {
            run(data.py(), || {
                let dtype = argument("asarray", "dtype", Value::Text(dtype))?;
                Ok::<_, CallError>(DynArray::from_bytes(&self.0, bytes, &shape[..], dtype)?.into())
            })
        })
    }

    /// Raises the error of an upload that would not fit.
    fn expect_room(&self, py: Python<'_>, shape: Vec<usize>, dtype: String) -> PyResult<()> {
        run(py, || {
            let dtype = argument("asarray", "dtype", Value::Text(dtype))?;
            Ok::<_, CallError>(calls::expect_room(&self.0, &shape, dtype)?)
        })
    }

    /// Queues the work that stores some arrays, together.
    fn eval(&self, py: Python<'_>, handles: Vec<Py<Handle>>) -> PyResult<()> {
        run(py, || self.0.eval(&Vec::from_iter(handles.iter().map(|x| x.get().array() as _))))
    }

    /// Waits for all queued work, and raises an error that no read has reported.
    fn sync(&self, py: Python<'_>) -> PyResult<()> {
        // `check` submits the work, but may stop at an error while the rest is still running.
        let checked = run(py, || self.0.check());
        repeat(py, || nap(&self.0).then(|| self.0.sync()).transpose()).and(checked)
    }

    fn stats(&self, py: Python<'_>) -> PyResult<Vec<(&'static str, u64)>> {
        let stats = run(py, || wgarray::Result::<_>::Ok(self.0.stats()))?;
        macro_rules! fields {
            ($($name:ident)*) => { vec![$((stringify!($name), stats.$name)),*] };
        }
        Ok(
            fields!(dispatches copies reads submissions compiles cache_hits cache_evictions buffers_created bytes_live bytes_pooled),
        )
    }

    fn set_memory_budget(&self, py: Python<'_>, bytes: Option<u64>) -> PyResult<()> {
        run(py, || {
            self.0.set_memory_budget(bytes);
            wgarray::Result::<_>::Ok(())
        })
    }

    fn save_pipelines(&self, py: Python<'_>) -> PyResult<()> {
        run(py, || self.0.save_pipelines())
    }
}

/// Prints the report of the self-test, and returns whether every check passed.
#[pyfunction]
pub fn selftest(py: Python<'_>) -> PyResult<bool> {
    Ok(run(py, || wgarray::Result::<_>::Ok(wgarray::selftest(&mut std::io::stdout())))??)
}
