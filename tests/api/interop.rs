//! Living on an application's device: its limits, buffers, textures and submissions.

use wgarray::prelude::*;
use wgarray::wgpu::{self, BufferUsages, TextureFormat};
use wgarray::{DeviceOptions, Result};

use crate::{counting, device, texture};

const BOTH_WAYS: BufferUsages = BufferUsages::COPY_SRC.union(BufferUsages::COPY_DST);

fn buffer(gpu: &Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let (label, mapped_at_creation) = (None, false);
    gpu.wgpu_device().create_buffer(&wgpu::BufferDescriptor {
        label,
        size,
        usage,
        mapped_at_creation,
    })
}

/// Submits a copy, as the application would.
fn copy(gpu: &Device, from: &wgpu::Buffer, to: &wgpu::Buffer) {
    let mut encoder = gpu.wgpu_device().create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(from, 0, to, 0, to.size());
    gpu.wgpu_queue().submit([encoder.finish()]);
}

/// The bytes of a buffer, read with no help from the library.
fn bytes_of(gpu: &Device, source: &wgpu::Buffer) -> Vec<u8> {
    let staging = buffer(gpu, source.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    copy(gpu, source, &staging);
    staging.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    gpu.wgpu_device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    staging.get_mapped_range(..).unwrap().to_vec()
}

fn floats_of(gpu: &Device, source: &wgpu::Buffer) -> Vec<f32> {
    bytes_of(gpu, source).chunks(4).map(bytemuck::pod_read_unaligned).collect()
}

/// The bytes of a texture's first row.
fn first_row(gpu: &Device, texture: &wgpu::Texture) -> Vec<u8> {
    let bytes = texture.width() * texture.format().block_copy_size(None).unwrap();
    let buffer = &buffer(gpu, bytes.into(), BOTH_WAYS);
    let mut encoder = gpu.wgpu_device().create_command_encoder(&Default::default());
    let row = wgpu::Extent3d { width: texture.width(), ..Default::default() };
    let target = wgpu::TexelCopyBufferInfo { buffer, layout: Default::default() };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), target, row);
    gpu.wgpu_queue().submit([encoder.finish()]);
    bytes_of(gpu, buffer)
}

#[test]
fn copies_fall_between_the_applications_submissions() -> Result<()> {
    let gpu = device();
    let [shared, seen] = [0; 2].map(|_| buffer(&gpu, 16, BOTH_WAYS));
    let put = |x: f32| gpu.wgpu_queue().write_buffer(&shared, 0, bytemuck::cast_slice(&[x; 4]));
    put(1.0);
    let taken = gpu.array_from_buffer::<f32>(&shared, 4, [3])?;
    put(2.0);
    (&taken + 4.0).write_to(&shared, 0)?;
    copy(&gpu, &shared, &seen);
    (&taken * 9.0).write_to(&shared, 4)?;
    assert_eq!(floats_of(&gpu, &seen), [5.0, 5.0, 5.0, 2.0]);
    assert_eq!(floats_of(&gpu, &shared), [5.0, 9.0, 9.0, 9.0]);
    Ok(())
}

#[test]
fn arrays_go_out_as_buffers() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [2, 3]).t();
    let own = x.to_buffer(BufferUsages::INDEX | BufferUsages::COPY_SRC)?;
    let lent = buffer(&gpu, 24, BOTH_WAYS);
    let size = (&x * 2.0).with_buffer(|slice| {
        assert!(slice.buffer().usage().contains(BufferUsages::VERTEX | BufferUsages::STORAGE));
        copy(&gpu, slice.buffer(), &lent);
        slice.size()
    })?;
    (&x * 7.0).to_vec()?; // Reuses the memory that was lent.
    assert_eq!(floats_of(&gpu, &own), [0.0, 3.0, 1.0, 4.0, 2.0, 5.0]);
    assert_eq!((size, floats_of(&gpu, &lent)), (24, vec![0.0, 6.0, 2.0, 8.0, 4.0, 10.0]));
    let odd = gpu.array(&[7u8, 8, 9], 3)?.to_buffer(BufferUsages::COPY_SRC)?;
    assert_eq!(bytes_of(&gpu, &odd)[..3], [7, 8, 9]);
    assert!(x.to_buffer(BufferUsages::MAP_READ | BufferUsages::VERTEX).is_err());
    assert!(gpu.zeros::<f32>(0).with_buffer(|_| ()).is_err());
    gpu.sync()
}

#[test]
fn a_borrowed_buffer_is_read_in_place_and_never_written() -> Result<()> {
    let gpu = device();
    let theirs = counting(&gpu, [8]).to_buffer(BufferUsages::STORAGE | BOTH_WAYS)?;
    let before = gpu.stats();
    let mut x = gpu.borrow_buffer::<f32>(&theirs, [2, 4])?;
    assert_eq!(gpu.stats(), before);
    x += 1.0;
    x.assign(s![0], 0.0);
    assert_eq!(x.sum(..).item()?, 26.0);
    let mut whole = gpu.borrow_buffer::<f32>(&theirs, 8)?;
    whole.assign(s![0], 9.0);
    assert_eq!(whole.sum(..).item()?, 37.0);
    assert_eq!(floats_of(&gpu, &theirs), counting(&gpu, [8]).to_vec()?);

    let short = gpu.array(&[0u8, 2, 255, 1], 4)?.to_buffer(BufferUsages::STORAGE | BOTH_WAYS)?;
    assert_eq!(gpu.borrow_buffer::<bool>(&short, 3)?.to_vec()?, [false, true, true]);
    let refusal = gpu.borrow_buffer::<f32>(&buffer(&gpu, 32, BOTH_WAYS), 8).unwrap_err();
    assert_eq!(refusal.to_string(), "borrow_buffer: the buffer lacks the usage STORAGE");
    assert!(gpu.borrow_buffer::<f32>(&theirs, 9).unwrap_err().to_string().contains("overrun"));
    Ok(())
}

#[test]
fn a_refused_buffer_spoils_nothing_in_its_batch() -> Result<()> {
    let gpu = device();
    let (label, usage, mapped_at_creation) = (None, BOTH_WAYS, true);
    let descriptor = wgpu::BufferDescriptor { label, size: 16, usage, mapped_at_creation };
    let (mapped, destroyed) =
        (gpu.wgpu_device().create_buffer(&descriptor), buffer(&gpu, 16, usage));
    destroyed.destroy();
    for bad in [mapped, destroyed] {
        let mut x = counting(&gpu, [4]);
        x += 1.0;
        assert!(x.write_to(&bad, 0).unwrap_err().to_string().starts_with("write_to: wgpu refused"));
        x *= 2.0;
        x.eval()?;
        assert!(gpu.array_from_buffer::<f32>(&bad, 0, 4).is_err());
        assert_eq!(x.to_vec()?, [2.0, 4.0, 6.0, 8.0]);
    }
    Ok(())
}

#[test]
fn pictures_are_converted_for_their_texture() -> Result<()> {
    let gpu = device();
    let colours = gpu.array(&[1.0f32, 0.5, -3.0, f32::NAN, 0.2, 9.0], [1, 2, 3])?;
    let written = |x: &Array<f32>, format| {
        let texture = texture(&gpu, [1, 1, 2], format);
        x.write_to_texture(&texture).map(|()| first_row(&gpu, &texture))
    };
    assert_eq!(written(&colours, TextureFormat::Rgba8Unorm)?, [255, 128, 0, 255, 0, 51, 255, 255]);
    assert_eq!(written(&colours, TextureFormat::Bgra8UnormSrgb)?[..4], [0, 128, 255, 255]);
    assert_eq!(written(&colours, TextureFormat::Rgba8Snorm)?[..4], [127, 64, 129, 127]);
    let grey = colours.slice(s![.., .., 1]);
    assert_eq!(written(&grey, TextureFormat::Rgba8Unorm)?, [128, 128, 128, 255, 51, 51, 51, 255]);
    assert_eq!(written(&grey, TextureFormat::R16Float)?[..2], f16::from_f32(0.5).to_le_bytes());

    let refusal = |x, format| written(x, format).unwrap_err().to_string();
    assert!(refusal(&grey, TextureFormat::R32Uint).ends_with("R32Uint holds uint32, not float32"));
    assert!(refusal(&grey, TextureFormat::Rgb10a2Unorm).contains("not whole elements"));
    assert!(refusal(&colours, TextureFormat::Rg32Float).contains("shape [1, 2, 3] does not fit"));
    Ok(())
}

#[test]
fn textures_of_any_width_come_back_as_they_went() -> Result<()> {
    let gpu = device();
    for [layers, height, width] in [[1, 3, 64], [1, 5, 67], [2, 3, 1]] {
        let size = [layers, height, width].map(|n| n as u32);
        let bytes = counting(&gpu, [layers, height, width, 4]).cast::<i32>().cast::<u8>();
        let bytes = if layers == 1 { bytes.squeeze(0) } else { bytes };
        let picture = texture(&gpu, size, TextureFormat::Bgra8Unorm);
        let before = gpu.stats().dispatches;
        bytes.write_to_texture(&picture)?;
        assert_eq!(gpu.stats().dispatches, before + 2);
        let back = gpu.array_from_texture::<u8>(&picture)?;
        assert_eq!((back.shape(), back.to_vec()?), (bytes.shape(), bytes.to_vec()?));
        let fractions = gpu.array_from_texture::<f32>(&picture)?;
        assert_eq!((fractions * 255.0).round().cast::<u8>().to_vec()?, bytes.to_vec()?);

        let field = bytes.slice(s![Ellipsis, 1]).cast::<f32>() / 7.0;
        let plane = texture(&gpu, size, TextureFormat::R32Float);
        field.write_to_texture(&plane)?;
        let back = gpu.array_from_texture::<f32>(&plane)?;
        assert_eq!((back.shape(), back.to_vec()?), (field.shape(), field.to_vec()?));
    }
    Ok(())
}

#[test]
fn a_damaged_or_foreign_pipeline_cache_is_ignored() -> Result<()> {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("pipelines");
    _ = std::fs::remove_dir_all(&folder);
    let run = |folder: &std::path::Path| {
        let gpu = DeviceOptions::new().webgpu_limits(false).pipeline_cache(folder).open()?;
        assert_eq!(counting(&gpu, [4]).sum(..).item()?, 6.0);
        Ok::<_, wgarray::Error>(gpu)
    };
    let has_cache = run(&folder)?.wgpu_device().features().contains(wgpu::Features::PIPELINE_CACHE);
    let files: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
    assert_eq!(files.len(), usize::from(has_cache));
    for path in files.iter().map(|file| file.path()) {
        let good = std::fs::read(&path).unwrap();
        for contents in [&good[..], &good[..good.len() - 1], b"", b"another program's file"] {
            std::fs::write(&path, contents).unwrap();
            run(&folder)?.save_pipelines()?;
            assert!(std::fs::read(&path).unwrap().len() >= good.len());
        }
        let refusal = run(&path.join("below a file"))?.save_pipelines().unwrap_err();
        assert!(refusal.to_string().contains("cannot write"));
    }
    Ok(())
}
