//! What the NumPy suite cannot see of `.npy` and `.npz`: typed and async calls, memory and the disk.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fs;
use std::io::{Cursor, ErrorKind, Write};

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Error, NpzWriter, Result};

use crate::{counting, device, shared_device};

/// The system's allocator, noting each thread's largest request.
struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

thread_local!(static LARGEST: Cell<usize> = const { Cell::new(0) });

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.set(LARGEST.get().max(layout.size()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[track_caller]
fn within_a_megabyte<T>(work: impl FnOnce() -> T) -> T {
    LARGEST.set(0);
    let result = work();
    assert!(LARGEST.get() <= 1 << 20, "{} bytes were allocated at once", LARGEST.get());
    result
}

#[track_caller]
fn refused<T>(result: Result<T>, expected: ErrorKind, words: &str) {
    let error = result.err().expect("an error");
    assert!(matches!(error, Error::File { kind, .. } if kind == expected), "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

fn npy(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x02\0", &(header.len() as u32).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn floats(shape: &str, data: &[u8]) -> Vec<u8> {
    npy(&format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}"), data)
}

#[test]
fn bytes_go_there_and_back() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [2, 3]).t();
    let bytes = x.to_npy()?;
    assert_eq!(bytes.len(), 128 + 24);
    let back = gpu.parse_npy::<f32>(&bytes)?;
    assert_eq!((back.shape(), back.to_vec()?), (x.shape(), x.to_vec()?));

    let npz = NpzWriter::new().array("z", &x).array("a", x.cast::<u8>()).compressed(true);
    let mut npz = gpu.parse_npz(npz.to_bytes()?)?;
    assert_eq!(npz.names(), ["z", "a"]);
    assert_eq!(npz.get::<u8>("a")?.to_vec()?, [0, 3, 1, 4, 2, 5]);
    Ok(())
}

#[test]
fn async_forms_can_move_between_threads() -> Result<()> {
    let (gpu, folder) = (device(), tempfile::tempdir().unwrap());
    let (x, path) = (counting(&gpu, [5]), folder.path().join("x"));
    let npz = NpzWriter::new().array("x", &x);
    let work = async {
        x.save_npy_async(&path).await?;
        assert_eq!(fs::read(&path).unwrap(), x.to_npy_async().await?);
        npz.save_async(&path).await?;
        assert_eq!(fs::read(&path).unwrap(), npz.to_bytes_async().await?);
        Ok(())
    };
    std::thread::scope(|scope| scope.spawn(|| pollster::block_on(work)).join().unwrap())
}

#[test]
fn other_writers_headers_load_and_fortran_order_is_a_view() -> Result<()> {
    let gpu = device();
    let header = "{\"shape\":(2L,3L,),\"fortran_order\":True,\n\"descr\":\"=b1\"}";
    let x = gpu.parse_npy::<bool>(&npy(header, &[0, 1, 0, 7, 0, 0]))?;
    assert_eq!((x.shape(), gpu.stats().dispatches), (&[2, 3][..], 0));
    assert_eq!(x.to_vec()?, [false, false, false, true, true, false]);
    assert_eq!(gpu.stats().dispatches, 1);
    Ok(())
}

#[test]
fn mistakes_name_the_file_and_the_cause() -> Result<()> {
    use ErrorKind::{InvalidData, InvalidInput, NotFound};
    let (gpu, folder) = (shared_device(), tempfile::tempdir().unwrap());
    let (x, at) = (counting(&gpu, [3]), |name| folder.path().join(name));
    let npz = NpzWriter::new().array("x", &x);
    x.save_npy(at("a.npy"))?;
    npz.save(at("a.npz"))?;

    refused(gpu.load_npy::<f64>(at("a.npy")), InvalidData, "a.npy: it holds float32, not float64");
    refused(gpu.load_npy::<f32>(at("a.npz")), InvalidData, "a.npz: it is a .npz archive");
    refused(gpu.load_npy::<f32>(at("b.npy")), NotFound, "b.npy: ");
    refused(gpu.load_npz(at("b.npz")), NotFound, "b.npz: ");
    let mut open = gpu.load_npz(at("a.npz"))?;
    refused(open.get::<i8>("x"), InvalidData, r#"a.npz["x"]: it holds float32, not int8"#);
    refused(open.get_dyn("y"), NotFound, r#"a.npz["y"]: there is no such array, only ["x"]"#);
    refused(x.save_npy(at("nowhere/a.npy")), NotFound, "a.npy: ");
    refused(x.save_npy(folder.path()), InvalidInput, "not a regular file");
    refused(npz.clone().array("x", &x).to_bytes(), InvalidInput, "\"x\" is there twice");
    refused(npz.clone().array("a\0b", &x).to_bytes(), InvalidInput, "NUL");
    assert!(npz.array("n".repeat(1 << 16), &x).to_bytes().is_err());
    Ok(())
}

#[test]
fn hostile_headers_cost_no_memory() {
    let gpu = shared_device();
    let nested = format!("{}{}", "[(".repeat(15_000), ")]".repeat(15_000));
    for (bytes, words) in [
        (floats("(100000000,)", &[0; 8]), "needs 400000000 bytes, but it has 8"),
        (floats("(4294967296, 4294967296)", &[]), "2^56"),
        (floats("(0, 4294967296, 4294967296)", &[]), "2^56"),
        (floats("(99999999999999999999999,)", &[]), "malformed"),
        (floats("(-1,)", &[]), "malformed"),
        (floats("(1,), 'shape': (2,)", &[0; 8]), "malformed"),
        (floats(&nested, &[]), "malformed"),
        (npy(&format!("{{'descr':{nested},'fortran_order':True,'shape':()}}"), &[]), "structured"),
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff".to_vec(), "claims 4294967295 bytes"),
        (b"\x93NUMPY\x01\0\xff\xff{".to_vec(), "truncated within its header"),
        (b"\x93NUMPY\x04\0".to_vec(), "version 4.0"),
    ] {
        let result = within_a_megabyte(|| DynArray::parse_npy(&gpu, &bytes));
        assert!(result.as_ref().is_err_and(|error| error.to_string().len() < 200));
        refused(result, ErrorKind::InvalidData, words);
    }
}

/// An archive whose member is only a header, but claims to be followed by `count` floats.
fn boasting(count: u32, method: zip::CompressionMethod) -> Vec<u8> {
    let member = floats(&format!("({count},)"), &[]);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_method(method);
    archive.start_file("x.npy", options).unwrap();
    archive.write_all(&member).unwrap();
    let mut bytes = archive.finish().unwrap().into_inner();
    let directory = bytes.windows(4).rposition(|word| word == b"PK\x01\x02").unwrap();
    for size in [22, directory + 24] {
        bytes[size..size + 4].copy_from_slice(&(member.len() as u32 + 4 * count).to_le_bytes());
    }
    bytes
}

#[test]
fn false_and_huge_sizes_cost_no_memory() -> Result<()> {
    use zip::CompressionMethod::{Deflated, Stored};
    let gpu = DeviceOptions::new().webgpu_limits(true).open()?;
    let get = |bytes: Vec<u8>| within_a_megabyte(|| gpu.parse_npz(bytes)?.get_dyn("x"));
    for method in [Stored, Deflated] {
        assert!(matches!(get(boasting(1 << 25, method)), Err(Error::File { .. })));
    }
    let too_large = "needs 536870912 bytes, but the device's limit is 268435456";
    refused(get(boasting(1 << 27, Deflated)), ErrorKind::FileTooLarge, too_large);

    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&floats("(134217728,)", &[])).unwrap();
    file.as_file().set_len(1 << 30).unwrap();
    refused(within_a_megabyte(|| gpu.load_npy::<f32>(&file)), ErrorKind::FileTooLarge, too_large);
    Ok(())
}

fn mutated(bytes: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    const PIECES: [&str; 14] =
        ["(", ")", "[", "{", "}", ",", ":", "'", "\"", "\\", "-", "0", "999999999", "é"];
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        let (at, piece) = (rng.usize(..bytes.len()), rng.choice(PIECES).unwrap().bytes());
        match rng.u8(..8) {
            0 => bytes.truncate(at + 1),
            1 | 2 => _ = bytes.splice(at..at, piece),
            3 | 4 => bytes[at..].iter_mut().zip(piece).for_each(|(byte, new)| *byte = new),
            _ => bytes[at] = rng.u8(..),
        }
    }
    bytes
}

#[test]
fn mutated_files_load_or_are_refused() -> Result<()> {
    let (gpu, mut rng) = (device(), fastrand::Rng::with_seed(7));
    let x = counting(&gpu, [2, 3]);
    let npz = NpzWriter::new().array("x", &x);
    let unzip = |bytes: &[u8]| gpu.parse_npz(bytes)?.get_dyn("x");
    let parse = |bytes: &[u8]| DynArray::parse_npy(&gpu, bytes);
    for (good, load) in [
        (x.to_npy()?, &parse as &dyn Fn(&[u8]) -> Result<DynArray>),
        (npz.to_bytes()?, &unzip),
        (npz.compressed(true).to_bytes()?, &unzip),
    ] {
        let mut loaded = 0;
        for _ in 0..5000 {
            let bytes = mutated(&good, &mut rng);
            match within_a_megabyte(|| load(&bytes)) {
                // An archive has a checksum, so what loads from one is right.
                Ok(array) if good.starts_with(b"PK") => {
                    assert_eq!(array.to_npy()?, x.to_npy()?);
                    loaded += 1;
                }
                Ok(_) => loaded += 1,
                Err(error) => assert!(matches!(error, Error::File { .. }), "{error}"),
            }
        }
        assert!((1..2500).contains(&loaded), "{loaded} loaded");
    }
    Ok(())
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() -> Result<()> {
    let (gpu, folder) = (shared_device(), tempfile::tempdir().unwrap());
    let (x, path) = (counting(&gpu, [3]), folder.path().join("kept"));
    fs::write(&path, "old").unwrap();
    let faulty = x.take(gpu.array(&[5], [1])?, 0);
    let npz = NpzWriter::new().array("good", &x).array("faulty", &faulty);
    for result in [faulty.save_npy(&path), npz.save(&path), npz.save(folder.path().join("new"))] {
        assert!(matches!(result, Err(Error::Index { .. })), "{result:?}");
    }
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    Ok(())
}

#[cfg(unix)]
#[test]
fn saving_keeps_links_and_permissions() -> Result<()> {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (gpu, folder) = (shared_device(), tempfile::tempdir().unwrap());
    let at = |name: &str| folder.path().join(name);
    let mode = |name| fs::metadata(at(name)).unwrap().permissions().mode() & 0o777;
    fs::write(at("ordinary"), "").unwrap();
    fs::create_dir(at("data")).unwrap();
    symlink("data/second", at("first")).unwrap();
    symlink("target", at("data/second")).unwrap();

    counting(&gpu, [2]).save_npy(at("first"))?;
    assert_eq!(mode("data/target"), mode("ordinary"));
    fs::set_permissions(at("data/target"), PermissionsExt::from_mode(0o660)).unwrap();
    counting(&gpu, [3]).save_npy(at("first"))?;
    assert_eq!(mode("data/target"), 0o660);
    assert_eq!(gpu.load_npy::<f32>(at("data/target"))?.shape(), [3]);
    assert!(at("first").is_symlink() && at("data/second").is_symlink());

    symlink("loop", at("loop")).unwrap();
    assert!(matches!(counting(&gpu, [2]).save_npy(at("loop")), Err(Error::File { .. })));
    Ok(())
}
