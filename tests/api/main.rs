//! The library as a user sees it. Values are held against NumPy by the suite in `tests/numpy`.

mod algebra;
mod architecture;
mod background;
mod closures;
mod compile_cost;
mod device_loops;
mod devices;
mod dtypes;
mod dynamic_slices;
mod emulation;
mod errors;
mod failed_writes;
mod faults;
#[cfg(feature = "npy")]
mod files;
mod fusion;
mod generic;
mod interop;
mod kernels;
mod large;
mod linalg;
mod loops;
mod memory;
#[cfg(feature = "safetensors")]
mod models;
#[cfg(feature = "ndarray")]
mod ndarrays;
mod newcomers;
mod parsers;
mod prepared;
mod primitives;
mod printing;
mod quirks;
mod random;
mod reuse;
#[cfg(feature = "safetensors")]
mod safetensors;
#[cfg(target_os = "linux")]
mod selftest;
mod slice_mut;
mod soak;
mod sparse;
mod statistics;
mod stored;
mod traced_draws;
mod training;
mod transforms;
mod tuning;
mod typed;
mod windows;

use std::sync::LazyLock;

use wgarray::prelude::*;
use wgarray::wgpu;

/// A device of the test's own, so that its counters are too. No adapter is a failure.
fn device() -> Device {
    Device::new().unwrap()
}

/// One device for all the tests that only look at values and errors, so that they share compiled
/// kernels. Other tests' work shows in its counters, in `explain`, and in `sync` and `check`.
fn shared_device() -> Device {
    static SHARED: LazyLock<Device> = LazyLock::new(device);
    SHARED.clone()
}

/// `0, 1, 2, ...` in row-major order, stored.
fn counting<const N: usize>(gpu: &Device, shape: [usize; N]) -> Array<f32> {
    let values: Vec<f32> = (0..shape.iter().product()).map(|i: usize| i as f32).collect();
    gpu.array(&values, shape).unwrap()
}

#[track_caller]
fn assert_close(got: &[f32], want: &[f64], tolerance: f64) {
    assert_eq!(got.len(), want.len());
    for (i, (&got, &want)) in got.iter().zip(want).enumerate() {
        assert!(
            (f64::from(got) - want).abs() <= tolerance * want.abs(),
            "[{i}] is {got}, not {want}"
        );
    }
}

fn texture(gpu: &Device, size: [u32; 3], format: wgpu::TextureFormat) -> wgpu::Texture {
    let [depth_or_array_layers, height, width] = size;
    gpu.wgpu_device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        #[cfg(not(wgpu30))]
        texture_binding_view_dimension: None,
    })
}
