//! From arrays to a `.safetensors` file.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{self, ErrorKind, Write};
#[cfg(not(target_family = "wasm"))]
use std::path::Path;

use safetensors::tensor::{Metadata, TensorInfo};

use super::header::{self, DTYPES};
use crate::error::{Error, Result};
use crate::io::failure::{Attempt, Failure, UNNAMED, excerpt};
#[cfg(not(target_family = "wasm"))]
use crate::io::replace::Replacement;
use crate::ops::DynArray;

/// Named arrays to save as a `.safetensors` file.
///
/// ```
/// # let gpu = wgarray::Device::new()?;
/// let weights = gpu.ones::<wgarray::bf16>([8, 3]);
/// let file = wgarray::SafetensorsWriter::new().array("w", &weights).metadata("format", "pt");
/// assert_eq!(gpu.parse_safetensors(file.to_bytes()?)?.names(), ["w"]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SafetensorsWriter {
    arrays: Vec<(String, DynArray)>,
    metadata: Vec<(String, String)>,
}

impl SafetensorsWriter {
    /// No arrays, and no metadata.
    pub fn new() -> SafetensorsWriter {
        SafetensorsWriter::default()
    }

    /// Adds an array, which stays lazy until it is written.
    pub fn array(mut self, name: impl Into<String>, array: impl AsRef<DynArray>) -> Self {
        self.arrays.push((name.into(), array.as_ref().clone()));
        self
    }

    /// Adds a note to the header.
    pub fn metadata(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.metadata.push((key.into(), value.into()));
        self
    }

    /// Waits for each array in turn, and saves the file. One that is there stays whole until the new
    /// one is, and passes on its permissions.
    ///
    /// # Errors
    /// When a name is there twice, an array is `complex128` or cannot be read, or the file cannot be written.
    #[cfg(not(target_family = "wasm"))]
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        pollster::block_on(self.save_async(path))
    }

    /// As `save`, without blocking the thread for the device. It still does for the disk.
    #[cfg(not(target_family = "wasm"))]
    pub async fn save_async(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let named = |failure: Failure| failure.at("safetensors.save", path.display());
        let mut replacement = Replacement::begin(path).map_err(|error| named(error.into()))?;
        self.write(replacement.file(), named).await?;
        replacement.commit().map_err(|error| named(error.into()))
    }

    /// Waits for each array in turn, and returns the bytes of the file.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        pollster::block_on(self.to_bytes_async())
    }

    /// As `to_bytes`, without blocking the thread.
    pub async fn to_bytes_async(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(&mut bytes, |failure| failure.at("safetensors.to_bytes", UNNAMED)).await?;
        Ok(bytes)
    }

    async fn write(&self, sink: &mut impl Write, named: impl Fn(Failure) -> Error) -> Result<()> {
        // With the widest first, every array is aligned.
        let mut arrays = Vec::from_iter(&self.arrays);
        arrays.sort_by_key(|(_, array)| Reverse(array.dtype().size()));
        let header =
            self.table(&arrays).and_then(|table| header::encode(&table)).map_err(&named)?;
        let mut write = |bytes: &[u8]| sink.write_all(bytes).map_err(|error| named(error.into()));
        write(&header)?;
        for (_, array) in arrays {
            array.device().gpu().drive(array.parts((), |(), part| write(part))).await?;
        }
        Ok(())
    }

    fn table(&self, arrays: &[&(String, DynArray)]) -> Attempt<Metadata> {
        let (mut seen, mut tensors, mut end) = (HashSet::new(), Vec::new(), 0);
        for (name, array) in arrays {
            let refuse = |fault: &str| {
                io::Error::new(ErrorKind::InvalidInput, format!("\"{}\" {fault}", excerpt(name)))
            };
            let Some(&(_, dtype)) = DTYPES.iter().find(|pair| pair.0 == array.dtype()) else {
                return Err(refuse(&format!("is {}, which the format lacks", array.dtype())).into());
            };
            if name == "__metadata__" {
                return Err(refuse("is the format's own name").into());
            } else if !seen.insert(name) {
                return Err(refuse("is there twice").into());
            }
            let start = end;
            end += array.node.bytes() as usize;
            let info =
                TensorInfo { dtype, shape: array.shape().into(), data_offsets: (start, end) };
            tensors.push((name.clone(), info));
        }
        let notes = (!self.metadata.is_empty()).then(|| self.metadata.iter().cloned().collect());
        Ok(Metadata::new(notes, tensors).map_err(|error| io::Error::other(error.to_string()))?)
    }
}
