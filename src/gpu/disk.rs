//! Keeps the driver's compiled pipelines in a file between runs. The pipeline cache opens the file,
//! and saves it on request and when dropped.
//!
//! The file holds a checksum of eight bytes, and then what wgpu gave.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::context::Context;
use super::errors::ErrorScope;
use crate::error::{Error, Result};

/// The largest cache file. A larger file is not ours.
const MAX_BYTES: u64 = 1 << 30;

pub(super) struct DiskCache {
    pub cache: wgpu::PipelineCache,
    path: PathBuf,
    /// Whether a pipeline has been compiled since the file was read or written.
    pub is_stale: bool,
}

impl DiskCache {
    /// Loads the cache file in `folder`. Returns `None` where wgpu has no such cache.
    pub fn open(context: &Context, folder: &Path) -> Option<DiskCache> {
        let device = context.device();
        let name = wgpu::util::pipeline_cache_key(&device.adapter_info())
            .filter(|_| device.features().contains(wgpu::Features::PIPELINE_CACHE))?;
        let path = folder.join(format!("wgarray_{name}"));
        let is_ours = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES);
        let file = is_ours.then(|| std::fs::read(&path).ok()).flatten().unwrap_or_default();
        let create = |data| {
            let descriptor = wgpu::PipelineCacheDescriptor {
                label: Some("wgarray pipelines"),
                data,
                fallback: true,
            };
            // SAFETY: the data must have come from `get_data`, and the checksum shows that it is what
            // `save` wrote from there. wgpu discards another driver's data, and refuses another adapter's.
            #[allow(unsafe_code)]
            context
                .guard(ErrorScope::Any, 0, || unsafe { device.create_pipeline_cache(&descriptor) })
        };
        let cache = create(verified(&file)).or_else(|_| create(None)).ok()?;
        Some(DiskCache { cache, path, is_stale: false })
    }

    pub fn save(&mut self) -> Result<()> {
        let Some(data) = self.is_stale.then(|| self.cache.get_data()).flatten() else {
            return Ok(());
        };
        replace(&self.path, &data).map_err(|error| {
            let reason = format!("cannot write {}: {error}", self.path.display());
            Error::invalid("save_pipelines", reason)
        })?;
        self.is_stale = false;
        Ok(())
    }
}

impl Drop for DiskCache {
    fn drop(&mut self) {
        // The next run compiles again, and loses nothing else.
        _ = self.save();
    }
}

/// Replaces the file in one step, since other devices and other processes may be saving too.
fn replace(path: &Path, data: &[u8]) -> io::Result<()> {
    let folder = path.parent().expect("the path was joined to a folder");
    std::fs::create_dir_all(folder)?;
    // `tempfile_in` would give the file the permissions of a secret.
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    draft.write_all(&checksum(data))?;
    draft.write_all(data)?;
    draft.persist(path)?;
    Ok(())
}

fn verified(file: &[u8]) -> Option<&[u8]> {
    let (sum, data) = file.split_first_chunk()?;
    (*sum == checksum(data)).then_some(data)
}

/// The FNV-1a hash of `data`.
fn checksum(data: &[u8]) -> [u8; 8] {
    let mix = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    data.iter().fold(0xcbf2_9ce4_8422_2325, mix).to_le_bytes()
}

#[test]
fn only_an_intact_file_reaches_the_driver() {
    let data = b"compiled pipelines";
    let file = [&checksum(data)[..], data].concat();
    assert_eq!(verified(&file), Some(&data[..]));
    for at in 0..file.len() {
        let mut damaged = file.clone();
        damaged[at] ^= 0x10;
        assert_eq!((verified(&damaged), verified(&file[..at])), (None, None));
    }
}
