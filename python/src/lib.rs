//! The extension `wgarray._core`: devices, immutable handles of arrays, and the table of calls.
//!
//! The Python package adds NumPy's signatures, and the aliasing of views.

mod call;
mod device;
mod dtypes;
mod error;
mod file;
mod handle;
mod host;
mod kernel;
mod runtime;
mod shader;
mod stream;
mod transform;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    wgarray::internal::calls::interrupt_when(runtime::is_interrupted);
    module.add("DTYPES", Vec::from_iter(wgarray::DType::all().iter().map(|dtype| dtype.name())))?;
    module.add_class::<call::Operation>()?;
    module.add_class::<device::Gpu>()?;
    module.add_class::<dtypes::Policy>()?;
    module.add_class::<handle::Handle>()?;
    module.add_class::<host::Positions>()?;
    module.add_function(wrap_pyfunction!(call::operations, module)?)?;
    module.add_function(wrap_pyfunction!(device::selftest, module)?)?;
    module.add_function(wrap_pyfunction!(file::replace_file, module)?)?;
    module.add_function(wrap_pyfunction!(call::provided, module)?)?;
    module.add_function(wrap_pyfunction!(runtime::after_fork, module)?)?;
    module.add_function(wrap_pyfunction!(runtime::before_exit, module)?)?;
    module.add_class::<shader::Shader>()?;
    module.add_class::<stream::Stream>()?;
    kernel::register(module)?;
    transform::register(module)
}
