//! From a `.npy` file to an array.

use std::borrow::Cow;
use std::io::{self, Read};
#[cfg(not(target_family = "wasm"))]
use std::{fs::File, path::Path};

use super::header::Header;
use crate::array::Array;
use crate::device::Device;
use crate::dtype::{DType, Element};
use crate::error::Result;
use crate::io::failure::{Attempt, Failure, UNNAMED, refusal};
use crate::layout::count;
use crate::ops::DynArray;

/// Loading NumPy's files, with the `npy` feature.
impl Device {
    /// Uploads the array in a `.npy` file. [`DynArray::load_npy`] takes any dtype.
    ///
    /// # Errors
    /// When the file cannot be read, is damaged, holds another dtype or is too large for the device.
    #[cfg(not(target_family = "wasm"))]
    pub fn load_npy<T: Element>(&self, path: impl AsRef<Path>) -> Result<Array<T>> {
        from_path(self, path.as_ref(), Some(T::DTYPE))?.try_into()
    }

    /// As `load_npy`, from the bytes of a file.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let file = gpu.array(&[1, 2, 3], 3)?.to_npy()?; // or `save_npy(path)`
    /// let x: Array<i32> = gpu.parse_npy(&file)?; // or `load_npy(path)`
    /// assert_eq!(x.to_vec()?, [1, 2, 3]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    pub fn parse_npy<T: Element>(&self, bytes: &[u8]) -> Result<Array<T>> {
        from_memory(self, bytes, Some(T::DTYPE))?.try_into()
    }
}

/// Loading NumPy's files, with the `npy` feature.
impl DynArray {
    /// Uploads the array in a `.npy` file, whatever its dtype.
    ///
    /// # Errors
    /// When the file cannot be read, is damaged, holds no [`DType`] or is too large for the device.
    #[cfg(not(target_family = "wasm"))]
    pub fn load_npy(device: &Device, path: impl AsRef<Path>) -> Result<DynArray> {
        from_path(device, path.as_ref(), None)
    }

    /// As `load_npy`, from the bytes of a file.
    pub fn parse_npy(device: &Device, bytes: &[u8]) -> Result<DynArray> {
        from_memory(device, bytes, None)
    }
}

#[cfg(not(target_family = "wasm"))]
fn from_path(device: &Device, path: &Path, wanted: Option<DType>) -> Result<DynArray> {
    let load = || {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        // A pipe's size shows only at its end.
        let size = if metadata.is_file() { metadata.len() } else { u64::MAX };
        let header = Header::read(&mut file)?;
        header.admit(device, wanted, size)?;
        header.upload(device, header.elements(&mut file, metadata.len())?.into())
    };
    load().map_err(|failure| failure.at("load_npy", path.display()))
}

fn from_memory(device: &Device, bytes: &[u8], wanted: Option<DType>) -> Result<DynArray> {
    let load = || {
        let mut rest = bytes;
        let header = Header::read(&mut rest)?;
        header.admit(device, wanted, bytes.len() as u64)?;
        header.upload(device, rest[..header.bytes() as usize].into())
    };
    load().map_err(|failure| failure.at("parse_npy", UNNAMED))
}

impl Header {
    /// Refuses elements that are not of the `wanted` dtype, or do not fit the device or a file of
    /// `size` bytes.
    pub(super) fn admit(&self, device: &Device, wanted: Option<DType>, size: u64) -> Attempt<()> {
        let Header { dtype, shape, .. } = self;
        if let Some(wanted) = wanted.filter(|wanted| wanted != dtype) {
            return Err(refusal(format!("it holds {dtype}, not {wanted}")));
        }
        let (needed, present) = (self.bytes(), size.saturating_sub(self.end));
        if needed > present {
            return Err(self.truncated(present));
        }
        let limit = device.capabilities().max_buffer_bytes;
        if needed > limit {
            let cause = format!(
                "shape {shape:?} of {dtype} needs {needed} bytes, but the device's limit is {limit}"
            );
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause).into());
        }
        Ok(())
    }

    /// Reads the elements. Past the `on_disk` bytes that are known to exist, memory grows only as
    /// data arrives, so a false size costs none.
    pub(super) fn elements(&self, source: &mut impl Read, on_disk: u64) -> Attempt<Vec<u8>> {
        let (mut data, needed) = (Vec::new(), self.bytes());
        let room = needed.min(on_disk).try_into().unwrap_or(usize::MAX);
        data.try_reserve_exact(room).map_err(io::Error::from)?;
        match source.take(needed).read_to_end(&mut data)? as u64 {
            present if present < needed => Err(self.truncated(present)),
            _ => Ok(data),
        }
    }

    pub(super) fn upload(&self, device: &Device, mut data: Cow<[u8]>) -> Attempt<DynArray> {
        match (self.big_endian, self.dtype.real().size()) {
            (true, 2) => reverse_each::<2>(data.to_mut()),
            (true, 4) => reverse_each::<4>(data.to_mut()),
            (true, 8) => reverse_each::<8>(data.to_mut()),
            _ => {}
        }
        if self.fortran_order {
            let reversed: Vec<usize> = self.shape.iter().rev().copied().collect();
            return Ok(DynArray::from_bytes(device, &data, reversed, self.dtype)?.t());
        }
        Ok(DynArray::from_bytes(device, &data, &self.shape, self.dtype)?)
    }

    fn bytes(&self) -> u64 {
        count(&self.shape) * self.dtype.size() as u64
    }

    fn truncated(&self, present: u64) -> Failure {
        let (Header { dtype, shape, .. }, needed) = (self, self.bytes());
        refusal(format!(
            "it is truncated: shape {shape:?} of {dtype} needs {needed} bytes, but it has {present}"
        ))
    }
}

fn reverse_each<const N: usize>(data: &mut [u8]) {
    data.as_chunks_mut::<N>().0.iter_mut().for_each(|number| number.reverse());
}
