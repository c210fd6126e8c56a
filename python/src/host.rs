//! NumPy's memory as the library sees it, and the library's as NumPy does.

use pyo3::exceptions::PyValueError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use wgarray::internal::calls::Strided;

use crate::error::raised;

/// Calls `inspect` with the description of an object's memory, in the form that `flags` ask for.
fn with_buffer<T>(
    object: &Bound<'_, PyAny>,
    flags: i32,
    inspect: impl FnOnce(&ffi::Py_buffer) -> PyResult<T>,
) -> PyResult<T> {
    let mut buffer = ffi::Py_buffer::new();
    // SAFETY: the GIL is held, and both pointers are valid.
    if unsafe { ffi::PyObject_GetBuffer(object.as_ptr(), &mut buffer, flags) } != 0 {
        return Err(PyErr::fetch(object.py()));
    }
    let result = inspect(&buffer);
    // SAFETY: the buffer was filled above, has not moved, and is released once, with the GIL held.
    unsafe { ffi::PyBuffer_Release(&mut buffer) };
    result
}

/// Calls `consume` with the bytes of a contiguous array.
pub fn with_bytes<T>(
    array: &Bound<'_, PyAny>,
    consume: impl FnOnce(&[u8]) -> PyResult<T>,
) -> PyResult<T> {
    with_buffer(array, ffi::PyBUF_SIMPLE, |buffer| match buffer.len {
        0 => consume(&[]),
        // SAFETY: a simple buffer is `len` contiguous bytes, which stay until it is released. As
        // with NumPy's own functions, the program must not write to an operand during the call.
        len => consume(unsafe { std::slice::from_raw_parts(buffer.buf.cast(), len as usize) }),
    })
}

/// Where the elements of a view lie in its base.
#[pyclass(frozen, eq, module = "wgarray._core")]
#[derive(PartialEq)]
pub struct Positions(pub Strided);

#[pymethods]
impl Positions {
    /// Takes the addresses of a NumPy array's elements, counted from `origin`, for positions.
    #[new]
    fn new(layout: &Bound<'_, PyAny>, origin: usize) -> PyResult<Positions> {
        with_buffer(layout, ffi::PyBUF_STRIDES, |buffer| {
            let rank = buffer.ndim as usize;
            if rank > 0 && (buffer.shape.is_null() || buffer.strides.is_null()) {
                return Err(PyValueError::new_err("the layout has no strides"));
            }
            let per_axis = |first: *mut isize| match rank {
                0 => &[][..],
                // SAFETY: a strided buffer has `ndim` lengths and strides until it is released.
                _ => unsafe { std::slice::from_raw_parts(first, rank) },
            };
            let shape = Vec::from_iter(per_axis(buffer.shape).iter().map(|&len| len as usize));
            let offset = (buffer.buf as usize).wrapping_sub(origin) as i64;
            let strided = Strided::new(offset, &shape, per_axis(buffer.strides));
            strided.map(Positions).map_err(|error| raised(layout.py(), error))
        })
    }

    #[getter]
    fn is_permuted(&self) -> bool {
        self.0.is_permuted()
    }
}

/// Bytes from the device, which `numpy.asarray` adopts without a copy.
#[pyclass(frozen, module = "wgarray._core")]
pub struct Download {
    /// Only NumPy touches the bytes, by their address, and it keeps this object while it does.
    bytes: Vec<u8>,
    address: usize,
}

impl From<Vec<u8>> for Download {
    fn from(mut bytes: Vec<u8>) -> Download {
        Download { address: bytes.as_mut_ptr() as usize, bytes }
    }
}

#[pymethods]
impl Download {
    #[getter(__array_interface__)]
    fn interface<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", "|u1")?;
        interface.set_item("shape", (self.bytes.len(),))?;
        interface.set_item("data", (self.address, false))?;
        Ok(interface)
    }
}
