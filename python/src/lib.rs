//! The extension `wgarray._core`: devices, immutable handles of arrays, and the table of calls.
//!
//! It knows nothing of NumPy's rules. The Python package adds those, and the aliasing of views.

mod call;
mod device;
mod error;
mod handle;
mod host;
mod kernel;
mod runtime;
mod shader;
mod transform;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("DTYPES", Vec::from_iter(wgarray::DType::all().iter().map(|dtype| dtype.name())))?;
    module.add_class::<call::Operation>()?;
    module.add_class::<device::Gpu>()?;
    module.add_class::<handle::Handle>()?;
    module.add_class::<host::Positions>()?;
    module.add_function(wrap_pyfunction!(call::operations, module)?)?;
    module.add_function(wrap_pyfunction!(call::provided, module)?)?;
    module.add_function(wrap_pyfunction!(runtime::after_fork, module)?)?;
    module.add_function(wrap_pyfunction!(runtime::before_exit, module)?)?;
    module.add_class::<shader::Shader>()?;
    kernel::register(module)?;
    transform::register(module)
}
