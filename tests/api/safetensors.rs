//! `.safetensors` files. `scripts/models` also loads files that the format's Python package has written.

use std::io::ErrorKind;

use wgarray::prelude::*;
use wgarray::{Error, Result, SafetensorsWriter};

use crate::{counting, device, shared_device};

fn file(table: &str, data: &[u8]) -> Vec<u8> {
    [&(table.len() as u64).to_le_bytes(), table.as_bytes(), data].concat()
}

#[test]
fn every_dtype_of_the_format_comes_back_and_the_formats_crate_agrees() -> Result<()> {
    let (gpu, folder) = (device(), tempfile::tempdir().unwrap());
    let dtypes = DType::all().iter().filter(|&&dtype| dtype != DType::C128);
    let mut arrays = Vec::from_iter(dtypes.map(|&dtype| {
        let bytes = Vec::from_iter((0..15 * dtype.size()).map(|n| (n % 7 % 2) as u8));
        (dtype.name(), DynArray::from_bytes(&gpu, &bytes, [3, 5], dtype).unwrap())
    }));
    arrays.push(("a \"lazy\" view, é", (counting(&gpu, [2, 3]).t() + 1.0).into()));
    arrays.push(("no axes", gpu.full::<f32>([], 2.0).into()));
    arrays.push(("", gpu.zeros::<f32>([0, 3]).into()));
    let writer =
        arrays.iter().fold(SafetensorsWriter::new(), |writer, (name, x)| writer.array(*name, x));
    let path = folder.path().join("all.safetensors");
    writer.metadata("format", "pt").save(&path)?;

    let (bytes, mut ours) = (std::fs::read(&path).unwrap(), gpu.load_safetensors(&path)?);
    let theirs = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    assert_eq!((ours.names().len(), &ours.metadata()["format"][..]), (arrays.len(), "pt"));
    for (name, x) in &arrays {
        let (back, tensor) = (ours.get_dyn(name)?, theirs.tensor(name).unwrap());
        assert_eq!(
            (back.dtype(), back.shape(), back.to_bytes()?),
            (x.dtype(), x.shape(), x.to_bytes()?)
        );
        assert_eq!((tensor.shape(), tensor.data()), (x.shape(), &x.to_bytes()?[..]), "{name}");
        assert!(
            (tensor.data().as_ptr().addr() - bytes.as_ptr().addr())
                .is_multiple_of(x.dtype().size())
        );
    }
    Ok(())
}

#[test]
fn a_tensor_of_many_parts_arrives_whole() -> Result<()> {
    let (gpu, len) = (shared_device(), (70 << 20) + 3);
    let data = Vec::from_iter((0..len).map(|n| (n % 251) as u8));
    let table = format!(r#"{{"x":{{"dtype":"U8","shape":[{len}],"data_offsets":[0,{len}]}}}}"#);
    let x = gpu.parse_safetensors(file(&table, &data))?.get::<u8>("x")?;
    assert!(SafetensorsWriter::new().array("x", &x).to_bytes()?.ends_with(&data));
    Ok(())
}

#[test]
fn a_tensor_that_cannot_be_loaded_is_named_and_the_others_still_load() -> Result<()> {
    let table = r#"{"fp8":{"dtype":"F8_E4M3","shape":[2],"data_offsets":[0,2]},
        "half":{"dtype":"BF16","shape":[1],"data_offsets":[2,4]},
        "flags":{"dtype":"BOOL","shape":[2],"data_offsets":[4,6]}}"#;
    let mut reader = shared_device().parse_safetensors(file(table, &[1, 2, 0xc0, 0x3f, 0, 7]))?;
    for (name, words) in
        [("fp8", "F8_E4M3 is not supported"), ("half", "bfloat16, not float32"), ("x", "no such")]
    {
        let message = reader.get::<f32>(name).unwrap_err().to_string();
        assert!(message.contains(&format!("[\"{name}\"]")) && message.contains(words), "{message}");
    }
    assert_eq!(reader.get::<bf16>("half")?.item()?.to_f32(), 1.5);
    assert_eq!(reader.get::<bool>("flags")?.cast::<i32>().to_vec()?, [0, 1]);
    Ok(())
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() -> Result<()> {
    let gpu = shared_device();
    let sound = r#"{"x":{"dtype":"F32","shape":[2],"data_offsets":[0,8]}}"#;
    let with = |old, new| file(&sound.replace(old, new), &[0; 8]);
    for (bytes, words) in [
        (vec![], "only 0 bytes"),
        (b"version https://git-lfs.github.com/spec/v1".to_vec(), "Git LFS"),
        (b"<!DOCTYPE html>".to_vec(), "starts with \"<!DOCTYP\""),
        (file(sound, &[])[..20].to_vec(), "truncated: its header"),
        (file(sound, &[0; 7]), "truncated: its tensors take 8 bytes, but it has 7"),
        (file(sound, &[0; 9]), "bytes to spare"),
        (with("}}", "}"), "header is damaged"),
        (with("[2]", "[3]"), "invalid shape"),
        (with("[2]", "[4294967296,4294967296]"), "overflow"),
        (with("[0,8]", "[4,12]"), "invalid offset for tensor `x`"),
    ] {
        let error = gpu.parse_safetensors(bytes).unwrap_err();
        assert!(matches!(error, Error::File { kind: ErrorKind::InvalidData, .. }), "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
    Ok(())
}

#[test]
fn a_refused_save_leaves_the_old_file() -> Result<()> {
    let (gpu, folder) = (shared_device(), tempfile::tempdir().unwrap());
    let (path, x) = (folder.path().join("x.safetensors"), counting(&gpu, [2]));
    let sound = SafetensorsWriter::new().array("x", &x);
    sound.save(&path)?;
    for (name, array, words) in [
        ("x", x.as_dyn().clone(), "\"x\" is there twice"),
        ("__metadata__", x.as_dyn().clone(), "the format's own name"),
        ("z", x.as_dyn().cast(DType::C128), "\"z\" is complex128"),
        ("y", x.take(gpu.array(&[5], 1)?, 0).into(), "out of range"),
    ] {
        let message = sound.clone().array(name, array).save(&path).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(std::fs::read(&path).unwrap(), sound.to_bytes()?);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    Ok(())
}
