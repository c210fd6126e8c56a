//! From arrays to a `.npz` archive.

use std::collections::HashSet;
use std::io::{self, Cursor, ErrorKind, Seek, Write};
#[cfg(not(target_family = "wasm"))]
use std::{io::BufWriter, path::Path};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::save;
use crate::error::Result;
use crate::io::failure::{Attempt, UNNAMED, excerpt};
#[cfg(not(target_family = "wasm"))]
use crate::io::replace::Replacement;
use crate::ops::DynArray;

/// Named arrays to save as a `.npz` archive, as NumPy's `savez` and `savez_compressed` do.
///
/// ```
/// # let gpu = wgarray::Device::new()?;
/// let (x, labels) = (gpu.ones::<f32>([8, 3]), gpu.arange::<i32>(0, 8, 1));
/// let npz = wgarray::NpzWriter::new().array("x", &x).array("labels", &labels);
/// assert_eq!(gpu.parse_npz(npz.to_bytes()?)?.names(), ["x", "labels"]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct NpzWriter {
    arrays: Vec<(String, DynArray)>,
    compressed: bool,
}

impl NpzWriter {
    /// No arrays, and no compression.
    pub fn new() -> NpzWriter {
        NpzWriter::default()
    }

    /// Adds an array, which stays lazy until it is written.
    pub fn array(mut self, name: impl Into<String>, array: impl AsRef<DynArray>) -> NpzWriter {
        self.arrays.push((name.into(), array.as_ref().clone()));
        self
    }

    /// Whether to deflate the arrays.
    pub fn compressed(self, compressed: bool) -> NpzWriter {
        NpzWriter { compressed, ..self }
    }

    /// Waits for each array in turn, and saves the archive as [`DynArray::save_npy`] does a file.
    ///
    /// # Errors
    /// When NumPy could not tell two names apart, an array cannot be read, or the file cannot be written.
    #[cfg(not(target_family = "wasm"))]
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        pollster::block_on(self.save_async(path))
    }

    /// As `save`, without blocking the thread for the device. It still does for the disk.
    #[cfg(not(target_family = "wasm"))]
    pub async fn save_async(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let save = async {
            let mut replacement = Replacement::begin(path)?;
            self.write(BufWriter::new(replacement.file())).await?.flush()?;
            Attempt::Ok(replacement.commit()?)
        };
        save.await.map_err(|failure| failure.at("npz.save", path.display()))
    }

    /// Waits for each array in turn, and returns the bytes of the archive.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        pollster::block_on(self.to_bytes_async())
    }

    /// As `to_bytes`, without blocking the thread.
    pub async fn to_bytes_async(&self) -> Result<Vec<u8>> {
        let written = self.write(Cursor::new(Vec::new())).await;
        written.map(Cursor::into_inner).map_err(|failure| failure.at("npz.to_bytes", UNNAMED))
    }

    async fn write<W: Write + Seek>(&self, sink: W) -> Attempt<W> {
        let members = self.members()?;
        let method =
            if self.compressed { CompressionMethod::Deflated } else { CompressionMethod::Stored };
        // NumPy too gives every member 64-bit sizes.
        let options = SimpleFileOptions::default().compression_method(method).large_file(true);
        let mut archive = ZipWriter::new(sink);
        for (member, (_, array)) in members.into_iter().zip(&self.arrays) {
            archive.start_file(member, options)?;
            save::write(array, &mut archive).await?;
        }
        Ok(archive.finish()?)
    }

    /// The name of each array's member. NumPy looks a name up among the members' names first, so
    /// beside an array `a.npy`, the member of `a` must go without its suffix.
    fn members(&self) -> io::Result<Vec<String>> {
        let names: HashSet<&str> = self.arrays.iter().map(|(name, _)| &name[..]).collect();
        let mut seen = HashSet::new();
        let member = |name: &String| {
            let member = format!("{name}.npy");
            let fault = match name {
                _ if !seen.insert(member.clone()) => "is there twice",
                _ if name.contains('\0') => "has a NUL, at which NumPy would end it",
                _ if !names.contains(&member[..]) => return Ok(member),
                _ if !(name.is_empty() || name.ends_with(".npy") || name.ends_with('/')) => {
                    return Ok(name.clone());
                }
                _ => "is there with .npy after it too, and NumPy would mix the two up",
            };
            let cause = format!("the name \"{}\" {fault}", excerpt(name));
            Err(io::Error::new(ErrorKind::InvalidInput, cause))
        };
        self.arrays.iter().map(|(name, _)| name).map(member).collect()
    }
}
