//! What the released version stored still opens, and its seeds give the same draws.

use std::fs;
use std::path::{Path, PathBuf};

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result, Tuning, wgpu};

#[cfg_attr(not(feature = "npy"), allow(dead_code))]
#[path = "../fixtures/49681fa/contents.rs"]
mod contents;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/49681fa").join(name)
}

/// The device as it comes, and one with a GPU's kernels that emulates 64-bit types.
fn devices() -> Result<[Device; 2]> {
    let options = || DeviceOptions::new().fast_math(false);
    Ok([options().open()?, options().webgpu_limits(true).tuning(Tuning::Gpu).open()?])
}

#[cfg(feature = "npy")]
#[test]
fn its_npy_files_open_whole() -> Result<()> {
    for gpu in devices()? {
        for (name, dtype, shape, bytes) in contents::arrays() {
            let x = DynArray::load_npy(&gpu, fixture(&format!("npy/{name}.npy")))?;
            assert_eq!((x.dtype(), x.shape(), x.to_bytes()?), (dtype, &shape[..], bytes), "{name}");
        }
    }
    Ok(())
}

#[cfg(feature = "npy")]
#[test]
fn its_archives_open_whole() -> Result<()> {
    for gpu in devices()? {
        for file in ["stored.npz", "compressed.npz"] {
            let mut archive = gpu.load_npz(fixture(file))?;
            let names: Vec<_> = contents::arrays().into_iter().map(|(name, ..)| name).collect();
            assert_eq!(archive.names(), names, "{file}");
            for (name, dtype, shape, bytes) in contents::arrays() {
                let x = archive.get_dyn(&name)?;
                let got = (x.dtype(), x.shape(), x.to_bytes()?);
                assert_eq!(got, (dtype, &shape[..], bytes), "{name} of {file}");
            }
        }
    }
    Ok(())
}

#[test]
fn its_seeds_give_the_same_draws() -> Result<()> {
    let text = fs::read_to_string(fixture("draws.txt")).unwrap();
    for gpu in devices()? {
        // Normals take a logarithm and a cosine. Their bits are the same in every tuning of Mesa's
        // software drivers. Another driver may fuse products into sums, so its result and the
        // stored one may each be off by the 4 ULP of docs/numerics.md.
        let is_mesa = gpu.wgpu_device().adapter_info().name.starts_with("llvmpipe");
        let draws = contents::draws(&gpu)?;
        assert_eq!(draws.len(), text.lines().count());
        for ((name, x), line) in draws.into_iter().zip(text.lines()) {
            let stored = line.strip_prefix(&format!("{name}:")).expect("the draws are in order");
            let want: Vec<_> = stored
                .split_whitespace()
                .map(|hex| u64::from_str_radix(hex, 16).unwrap())
                .collect();
            let bits = |bytes: &[u8]| bytes.iter().rfold(0, |all, &low| all << 8 | u64::from(low));
            let got: Vec<_> = x.to_bytes()?.chunks(x.dtype().size()).map(bits).collect();
            let ulp = if name.contains("normal") && !is_mesa { 8 } else { 0 };
            let is_same = got.len() == want.len()
                && got.iter().zip(&want).all(|(got, &want)| got.abs_diff(want) <= ulp);
            assert!(is_same, "{name} on {gpu} is {got:x?}, not {want:x?}");
        }
    }
    Ok(())
}

/// Two versions of lavapipe wrote a cache, so at least one is always another driver's.
const DRIVERS: [&str; 2] = ["mesa-22", "mesa-26"];
/// The numbers of lavapipe's vendor and device.
const LAVAPIPE: (u32, u32) = (65541, 0);

fn cache_name((vendor, device): (u32, u32)) -> String {
    format!("wgarray_wgpu_pipeline_cache_vulkan_{vendor}_{device}")
}

fn released_cache(driver: &str) -> Vec<u8> {
    fs::read(fixture("pipelines").join(driver).join(cache_name(LAVAPIPE))).unwrap()
}

/// Runs a program with its pipeline cache in `folder`, and saves the cache.
fn run_with_cache(folder: &Path) -> Result<Device> {
    let gpu = DeviceOptions::new().webgpu_limits(false).pipeline_cache(folder).open()?;
    assert_eq!(crate::counting(&gpu, [4]).sum(..).item()?, 6.0);
    gpu.save_pipelines()?;
    Ok(gpu)
}

/// The 64-bit FNV-1a, little-endian.
fn checksum(data: &[u8]) -> [u8; 8] {
    let mix = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    data.iter().fold(0xcbf2_9ce4_8422_2325, mix).to_le_bytes()
}

/// The file must be the checksum of wgpu's data, and then that data.
#[track_caller]
fn assert_released_format(file: &[u8]) {
    let (sum, data) = file.split_at(8);
    assert_eq!(sum, checksum(data));
    assert!(data.starts_with(b"WGPUPLCH"));
}

#[test]
fn programs_run_with_its_pipeline_caches() -> Result<()> {
    for driver in DRIVERS {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(cache_name(LAVAPIPE));
        fs::write(&path, released_cache(driver)).unwrap();
        run_with_cache(folder.path())?;
        assert_released_format(&fs::read(&path).unwrap());
    }
    Ok(())
}

#[test]
fn a_pipeline_cache_of_another_adapter_is_replaced() -> Result<()> {
    /// In wgpu's header, a byte of the adapter's vendor.
    const VENDOR: usize = 23;
    let mut data = released_cache(DRIVERS[0]).split_off(8);
    data[VENDOR] ^= 1;
    let (folder, foreign) = (tempfile::tempdir().unwrap(), [&checksum(&data)[..], &data].concat());
    let path = folder.path().join(cache_name(LAVAPIPE));
    fs::write(&path, &foreign).unwrap();
    let adapter = run_with_cache(folder.path())?.wgpu_device().adapter_info();
    let is_its_name =
        adapter.backend == wgpu::Backend::Vulkan && (adapter.vendor, adapter.device) == LAVAPIPE;
    assert_eq!(fs::read(&path).unwrap() != foreign, is_its_name);
    Ok(())
}

/// Nothing shows whether a driver has used a cache. But the library reads what it writes, so it
/// reads the released files for as long as it writes their format under their names.
#[test]
fn pipeline_caches_keep_its_format_and_name() -> Result<()> {
    DRIVERS.iter().for_each(|driver| assert_released_format(&released_cache(driver)));

    let folder = tempfile::tempdir().unwrap();
    let gpu = run_with_cache(folder.path())?;
    let written: Vec<_> = folder.path().read_dir().unwrap().map(|f| f.unwrap().path()).collect();
    let adapter = gpu.wgpu_device().adapter_info();
    if adapter.backend == wgpu::Backend::Vulkan {
        assert_eq!(written, [folder.path().join(cache_name((adapter.vendor, adapter.device)))]);
        assert_released_format(&fs::read(&written[0]).unwrap());
    } else {
        assert!(written.is_empty(), "only Vulkan has a cache, but there is {written:?}");
    }
    Ok(())
}
