//! From a `.safetensors` file to arrays.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};
#[cfg(not(target_family = "wasm"))]
use std::{fs::File, path::Path};

use safetensors::tensor::Metadata;

use super::header::{self, DTYPES};
use crate::array::Array;
use crate::device::Device;
use crate::dtype::{DType, Element};
use crate::error::{Error, Result};
use crate::io::failure::{Attempt, Failure, UNNAMED, excerpt, refusal};
use crate::ops::DynArray;

/// An open `.safetensors` file, from `Device::load_safetensors` or [`Device::parse_safetensors`].
///
/// A tensor is read only when it is asked for, so others may be huge or of unsupported dtypes. It goes
/// to the device in parts, and is never whole in the host's memory.
pub struct SafetensorsReader<R> {
    device: Device,
    file: String,
    source: R,
    table: Metadata,
    /// Where the elements start.
    start: u64,
}

/// Opening `.safetensors` files, with the `safetensors` feature.
impl Device {
    /// Opens a `.safetensors` file, and reads its list of tensors.
    ///
    /// # Errors
    /// When the file cannot be read, or its header is damaged or does not fit its size.
    #[cfg(not(target_family = "wasm"))]
    pub fn load_safetensors(&self, path: impl AsRef<Path>) -> Result<SafetensorsReader<File>> {
        let (path, file) = (path.as_ref(), path.as_ref().display());
        let open = || SafetensorsReader::open(self, File::open(path)?, file.to_string());
        open().map_err(|failure| failure.at("load_safetensors", file))
    }

    /// As `load_safetensors`, from the bytes of a file, which the reader borrows or owns.
    pub fn parse_safetensors<B: AsRef<[u8]>>(
        &self,
        bytes: B,
    ) -> Result<SafetensorsReader<Cursor<B>>> {
        SafetensorsReader::open(self, Cursor::new(bytes), UNNAMED.into())
            .map_err(|failure| failure.at("parse_safetensors", UNNAMED))
    }
}

impl<R> SafetensorsReader<R> {
    /// The names of the tensors, in the order in which they lie.
    pub fn names(&self) -> Vec<String> {
        self.table.offset_keys()
    }

    /// The file's own notes, such as `"format": "pt"`.
    pub fn metadata(&self) -> BTreeMap<String, String> {
        self.table.metadata().clone().into_iter().flatten().collect()
    }
}

impl<R: Read + Seek> SafetensorsReader<R> {
    /// Uploads one tensor.
    ///
    /// # Errors
    /// When there is none of that name, or it is of another dtype or too large.
    pub fn get<T: Element>(&mut self, name: &str) -> Result<Array<T>> {
        self.load(name, Some(T::DTYPE))?.try_into()
    }

    /// Uploads one tensor, whatever its dtype.
    pub fn get_dyn(&mut self, name: &str) -> Result<DynArray> {
        self.load(name, None)
    }

    fn open(device: &Device, mut source: R, file: String) -> Attempt<SafetensorsReader<R>> {
        let size = source.seek(SeekFrom::End(0))?;
        source.rewind()?;
        let (table, start) = header::read(&mut source, size)?;
        Ok(SafetensorsReader { device: device.clone(), file, source, table, start })
    }

    fn load(&mut self, name: &str, wanted: Option<DType>) -> Result<DynArray> {
        let place = format!("{}[\"{}\"]", self.file, excerpt(name));
        let named = |failure: Failure| failure.at("safetensors.get", &place);
        let (dtype, shape) = self.seek(name, wanted).map_err(named)?;
        let read =
            |part: &mut [u8]| self.source.read_exact(part).map_err(|error| named(error.into()));
        DynArray::streamed(&self.device, &shape, dtype, read).map_err(|error| match error {
            Error::Limit { .. } => {
                named(io::Error::new(ErrorKind::FileTooLarge, error.to_string()).into())
            }
            other => other,
        })
    }

    /// Goes to a tensor's elements, and returns its dtype and its shape.
    fn seek(&mut self, name: &str, wanted: Option<DType>) -> Attempt<(DType, Vec<usize>)> {
        let Some(info) = self.table.info(name) else {
            let names = excerpt(&format!("{:?}", self.names()));
            let cause = format!("there is no such tensor, only {names}");
            return Err(io::Error::new(ErrorKind::NotFound, cause).into());
        };
        let Some(&(dtype, _)) = DTYPES.iter().find(|pair| pair.1 == info.dtype) else {
            return Err(refusal(format!("dtype {} is not supported", info.dtype)));
        };
        if let Some(wanted) = wanted.filter(|&wanted| wanted != dtype) {
            return Err(refusal(format!("it holds {dtype}, not {wanted}")));
        }
        self.source.seek(SeekFrom::Start(self.start + info.data_offsets.0 as u64))?;
        Ok((dtype, info.shape.clone()))
    }
}

impl<R> fmt::Debug for SafetensorsReader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SafetensorsReader({}, {:?})", self.file, self.names())
    }
}
