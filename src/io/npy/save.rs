//! From an array to a `.npy` file.

use std::io::Write;
#[cfg(not(target_family = "wasm"))]
use std::path::Path;

use super::header::Header;
use crate::array::Array;
use crate::dtype::Element;
use crate::error::Result;
use crate::io::failure::Attempt;
#[cfg(not(target_family = "wasm"))]
use crate::io::replace::Replacement;
use crate::ops::DynArray;

/// Saving NumPy's files, with the `npy` feature.
impl DynArray {
    /// Waits for the elements, and saves them as a `.npy` file at exactly this path. A file that
    /// is there stays whole until the new one is, and passes on its permissions.
    ///
    /// # Errors
    /// When the array cannot be read, or the file cannot be written.
    #[cfg(not(target_family = "wasm"))]
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        pollster::block_on(self.save_npy_async(path))
    }

    /// As `save_npy`, without blocking the thread for the device. It still does for the disk.
    #[cfg(not(target_family = "wasm"))]
    pub async fn save_npy_async(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let save = async {
            let mut replacement = Replacement::begin(path)?;
            write(self, replacement.file()).await?;
            Attempt::Ok(replacement.commit()?)
        };
        save.await.map_err(|failure| failure.at("save_npy", path.display()))
    }

    /// Waits for the elements, and returns the bytes of a `.npy` file.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_npy(&self) -> Result<Vec<u8>> {
        pollster::block_on(self.to_npy_async())
    }

    /// As `to_npy`, without blocking the thread.
    pub async fn to_npy_async(&self) -> Result<Vec<u8>> {
        let (header, mut bytes) = (Header::encode(self), self.read_bytes().await?);
        // Left to itself the vector would double.
        bytes.reserve_exact(header.len());
        bytes.splice(..0, header);
        Ok(bytes)
    }
}

/// Saving NumPy's files, with the `npy` feature.
impl<T: Element> Array<T> {
    /// Waits for the elements, and saves them as a `.npy` file. See [`DynArray::save_npy`].
    #[cfg(not(target_family = "wasm"))]
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        self.as_dyn().save_npy(path)
    }

    /// As `save_npy`, without blocking the thread for the device. It still does for the disk.
    #[cfg(not(target_family = "wasm"))]
    pub async fn save_npy_async(&self, path: impl AsRef<Path>) -> Result<()> {
        self.as_dyn().save_npy_async(path).await
    }

    /// Waits for the elements, and returns the bytes of a `.npy` file.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_npy(&self) -> Result<Vec<u8>> {
        self.as_dyn().to_npy()
    }

    /// As `to_npy`, without blocking the thread.
    pub async fn to_npy_async(&self) -> Result<Vec<u8>> {
        self.as_dyn().to_npy_async().await
    }
}

pub(super) async fn write(array: &DynArray, sink: &mut impl Write) -> Attempt<()> {
    let elements = array.read_bytes().await?;
    sink.write_all(&Header::encode(array))?;
    Ok(sink.write_all(&elements)?)
}
