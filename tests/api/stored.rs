//! Files that released versions wrote still open, and their seeds give the same draws.

use std::fs;
use std::path::{Path, PathBuf};

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result, Tuning};

#[cfg_attr(not(feature = "npy"), allow(dead_code))]
#[path = "../fixtures/49681fa/contents.rs"]
mod contents;
#[cfg(feature = "safetensors")]
#[path = "../fixtures/a577763/contents.rs"]
mod tensors;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// The device as it comes, and one with a GPU's kernels that emulates 64-bit types.
fn devices() -> Result<[Device; 2]> {
    let options = || DeviceOptions::new().fast_math(false);
    Ok([options().open()?, options().webgpu_limits(true).tuning(Tuning::Gpu).open()?])
}

#[cfg(feature = "npy")]
#[test]
fn npy_files_open_whole() -> Result<()> {
    for gpu in devices()? {
        for (name, dtype, shape, bytes) in contents::arrays() {
            let x = DynArray::load_npy(&gpu, fixture(&format!("49681fa/npy/{name}.npy")))?;
            assert_eq!((x.dtype(), x.shape(), x.to_bytes()?), (dtype, &shape[..], bytes), "{name}");
        }
    }
    Ok(())
}

#[cfg(feature = "npy")]
#[test]
fn archives_open_whole() -> Result<()> {
    for gpu in devices()? {
        for file in ["49681fa/stored.npz", "49681fa/compressed.npz"] {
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
fn seeds_give_the_same_draws() -> Result<()> {
    let text = fs::read_to_string(fixture("49681fa/draws.txt")).unwrap();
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

#[cfg(feature = "safetensors")]
#[test]
fn safetensors_files_open_whole() -> Result<()> {
    for gpu in devices()? {
        let mut file = gpu.load_safetensors(fixture("a577763/arrays.safetensors"))?;
        let metadata = tensors::METADATA.map(|(key, value)| (key.to_owned(), value.to_owned()));
        assert_eq!(file.metadata(), metadata.into());
        assert_eq!(file.names().len(), tensors::arrays().len());
        for (name, dtype, shape, bytes) in tensors::arrays() {
            let x = file.get_dyn(&name)?;
            assert_eq!((x.dtype(), x.shape(), x.to_bytes()?), (dtype, &shape[..], bytes), "{name}");
        }
    }
    Ok(())
}

#[test]
fn tuning_files_open_and_shape_the_kernels() -> Result<()> {
    // A tuning file opens only on the adapter that it names, so that one name is replaced.
    let stored = fs::read_to_string(fixture("a577763/tuning.txt")).unwrap();
    let info = crate::shared_device().wgpu_device().adapter_info();
    let adapter = format!("{}, {}", info.name, info.backend.to_str());
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, stored.replace("llvmpipe (LLVM 15.0.6, 256 bits), vulkan", &adapter)).unwrap();

    let tuned = DeviceOptions::new().tuning_file(file.path()).open()?;
    let plain = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    let [tuned, plain] = [tuned, plain].map(|gpu| crate::counting(&gpu, [512, 512]).t() + 1.0);
    assert_ne!(tuned.explain().to_string(), plain.explain().to_string());
    assert_eq!(tuned.to_vec()?, plain.to_vec()?);
    Ok(())
}
