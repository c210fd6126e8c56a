//! All that differs between the supported versions of wgpu. The package in `wgpu30/` sets `cfg(wgpu30)`.

#[cfg(not(target_family = "wasm"))]
pub(super) use native::*;

/// Whether naga takes `f64` with no `enable wgpu_f64`.
pub(super) const IMPLICIT_F64: bool = cfg!(wgpu30);

/// Whether naga can bitcast between `u32` and `vec2<f16>`, as kernels with native `f16` do.
pub(super) const BITCASTS_F16: bool = !cfg!(wgpu30);

/// Whether naga drops lanes 32 to 63 of a ballot on Metal.
pub(super) const NARROW_METAL_BALLOTS: bool = cfg!(wgpu30);

#[cfg(all(not(wgpu30), not(target_family = "wasm")))]
mod native {
    /// Whether wgpu has given a device up.
    pub fn is_lost(device: &wgpu::Device) -> bool {
        device.as_core().is_some_and(|device| !device.is_valid())
    }

    /// A handle that lists no buffers yet. A handle lists the buffers made through it, so as to unmap
    /// them when it is destroyed, and goes through the whole list whenever one is dropped.
    pub fn new_handle(device: &wgpu::Device) -> wgpu::Device {
        device.as_core().map_or_else(|| device.clone(), wgpu::Device::from_core)
    }
}

#[cfg(all(wgpu30, not(target_family = "wasm")))]
mod native {
    /// Whether wgpu has given a device up, which shows only in buffers that cannot be mapped.
    pub fn is_lost(device: &wgpu::Device) -> bool {
        let descriptor = wgpu::BufferDescriptor {
            label: Some("wgarray probe"),
            size: 4,
            usage: wgpu::BufferUsages::MAP_WRITE,
            mapped_at_creation: true,
        };
        let memory = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let fails = device.create_buffer(&descriptor).get_mapped_range(..).is_err();
        fails && pollster::block_on(memory.pop()).is_none()
    }

    /// Handles list no buffers in this version, so any will do.
    pub fn new_handle(device: &wgpu::Device) -> wgpu::Device {
        device.clone()
    }
}

/// What `Queue::submit` returned, which wgpu 30 does not wrap in an `Option`.
pub(super) fn submission(
    index: impl Into<Option<wgpu::SubmissionIndex>>,
) -> Option<wgpu::SubmissionIndex> {
    index.into()
}
