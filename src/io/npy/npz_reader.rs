//! From a `.npz` archive to arrays.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};
#[cfg(not(target_family = "wasm"))]
use std::{fs::File, io::BufReader, path::Path};

use zip::ZipArchive;
use zip::result::ZipError;

use super::header::Header;
use crate::array::Array;
use crate::device::Device;
use crate::dtype::{DType, Element};
use crate::error::Result;
use crate::io::failure::{Attempt, Failure, UNNAMED, excerpt, refusal};
use crate::ops::DynArray;

/// An open `.npz` archive, from `Device::load_npz` or [`Device::parse_npz`].
///
/// A member is unpacked only when it is asked for, so others may be huge or of unsupported dtypes.
pub struct NpzReader<R> {
    device: Device,
    file: String,
    size: u64,
    archive: ZipArchive<R>,
    /// Each array's place in the archive.
    members: HashMap<String, usize>,
}

/// Opening NumPy's archives, with the `npy` feature.
impl Device {
    /// Opens a `.npz` archive, compressed or not, and reads its list of names.
    ///
    /// # Errors
    /// When the file cannot be read, is no zip archive, or has a name twice.
    #[cfg(not(target_family = "wasm"))]
    pub fn load_npz(&self, path: impl AsRef<Path>) -> Result<NpzReader<BufReader<File>>> {
        let (path, file) = (path.as_ref(), path.as_ref().display());
        let open = || NpzReader::open(self, BufReader::new(File::open(path)?), file.to_string());
        open().map_err(|failure| failure.at("load_npz", file))
    }

    /// As `load_npz`, from the bytes of a file, which the reader borrows or owns.
    pub fn parse_npz<B: AsRef<[u8]>>(&self, bytes: B) -> Result<NpzReader<Cursor<B>>> {
        NpzReader::open(self, Cursor::new(bytes), UNNAMED.into())
            .map_err(|failure| failure.at("parse_npz", UNNAMED))
    }
}

impl<R> NpzReader<R> {
    /// The names of the arrays, without `.npy`, in the order in which they were saved.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self.members.keys().cloned().collect();
        names.sort_by_cached_key(|name| self.members[name]);
        names
    }
}

impl<R: Read + Seek> NpzReader<R> {
    /// Uploads one array.
    ///
    /// # Errors
    /// When there is none of that name, or it is damaged, of another dtype or too large.
    pub fn get<T: Element>(&mut self, name: &str) -> Result<Array<T>> {
        self.load(name, Some(T::DTYPE))?.try_into()
    }

    /// Uploads one array, whatever its dtype.
    pub fn get_dyn(&mut self, name: &str) -> Result<DynArray> {
        self.load(name, None)
    }

    fn open(device: &Device, mut source: R, file: String) -> Attempt<NpzReader<R>> {
        let size = source.seek(SeekFrom::End(0))?;
        let archive = ZipArchive::new(source).map_err(|error| match error {
            ZipError::InvalidArchive(cause) => {
                refusal(format!("it is not a .npz archive, or is truncated or damaged ({cause})"))
            }
            other => other.into(),
        })?;
        if archive.has_duplicate_names() {
            return Err(refusal("two of its members have the same name"));
        }
        let mut members = HashMap::new();
        for (place, name) in archive.file_names().enumerate() {
            let name = name?;
            if name.ends_with('/') {
                continue;
            }
            let name = name.strip_suffix(".npy").unwrap_or(&name);
            if members.insert(name.to_string(), place).is_some() {
                return Err(refusal(format!("two of its members are named {}", excerpt(name))));
            }
        }
        Ok(NpzReader { device: device.clone(), file, size, archive, members })
    }

    fn load(&mut self, name: &str, wanted: Option<DType>) -> Result<DynArray> {
        self.unpack(name, wanted).map_err(|failure| {
            failure.at("npz.get", format_args!("{}[\"{}\"]", self.file, excerpt(name)))
        })
    }

    fn unpack(&mut self, name: &str, wanted: Option<DType>) -> Attempt<DynArray> {
        let Some(&place) = self.members.get(name) else {
            let names = excerpt(&format!("{:?}", self.names()));
            let cause = format!("there is no such array, only {names}");
            return Err(io::Error::new(ErrorKind::NotFound, cause).into());
        };
        let mut member = self.archive.by_index(place)?;
        let header = Header::read(&mut member)?;
        header.admit(&self.device, wanted, member.size())?;
        let data = header.elements(&mut member, self.size)?;
        // Only a read at the end compares the checksum.
        if member.read(&mut [0])? > 0 {
            return Err(refusal("it has more bytes than its shape needs"));
        }
        header.upload(&self.device, data.into())
    }
}

impl<R> fmt::Debug for NpzReader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NpzReader({}, {:?})", self.file, self.names())
    }
}

impl From<ZipError> for Failure {
    fn from(error: ZipError) -> Failure {
        match error {
            ZipError::Io(error) => error.into(),
            other => refusal(other.to_string()),
        }
    }
}
