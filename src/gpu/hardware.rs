//! Facts about a device or an adapter that the specifications leave open and the hardware decides.
//! `Settings` asks for them.

use wgpu::{AdapterInfo, DeviceType, Features};

/// Whether the device's `f16` sums and products are IEEE's: rounded to nearest even, with
/// subnormals, infinities and NaN.
///
/// WGSL, Vulkan and Metal also allow rounding toward zero and flushing, and wgpu can ask for
/// neither mode. NVIDIA's, AMD's and Apple's instructions are IEEE's unless a shader asks
/// otherwise, and so are lavapipe's. Other vendors' drivers, some of which flush, compute `f16`
/// through `f32`.
pub(super) fn has_ieee_f16(device: &wgpu::Device) -> bool {
    // Deno and Firefox give no such name, and their older naga may lack the casts of bits.
    #[cfg(target_family = "wasm")]
    return matches!(&*super::browser::vendor(device), "nvidia" | "amd" | "apple");
    #[cfg(not(target_family = "wasm"))]
    {
        const NVIDIA: u32 = 0x10de;
        const AMD: u32 = 0x1002;
        const MESA: u32 = 0x1_0005;
        // Metal gives no vendor's number.
        let info = device.adapter_info();
        let is_apple = info.name.starts_with("Apple");
        // Tests plan these vendors' kernels on the no-op backend.
        matches!(info.vendor, NVIDIA | AMD | MESA)
            || is_apple
            || info.backend == wgpu::Backend::Noop
    }
}

/// The feature that lets the host write into arrays, if kernels use the host's memory anyway.
/// A discrete card would read such arrays across its bus.
pub(super) fn unified_memory(info: &AdapterInfo) -> Features {
    match info.device_type {
        DeviceType::IntegratedGpu | DeviceType::Cpu if !cfg!(target_family = "wasm") => {
            Features::MAPPABLE_PRIMARY_BUFFERS
        }
        _ => Features::empty(),
    }
}
