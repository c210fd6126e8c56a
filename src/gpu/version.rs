//! All that differs between the supported versions of wgpu. The package in `wgpu30/` sets `cfg(wgpu30)`.

#[cfg(not(target_family = "wasm"))]
pub(super) use native::*;

#[cfg(all(not(wgpu30), not(target_family = "wasm")))]
mod native {
    use crate::gpu::context::Context;

    /// Whether wgpu has given a device up.
    pub fn is_lost(context: &Context) -> bool {
        context.device().as_core().is_some_and(|device| !device.is_valid())
    }

    /// A handle that lists no buffers yet. A handle lists the buffers made through it, so as to unmap
    /// them when it is destroyed, and goes through the whole list whenever one is dropped.
    pub fn new_handle(device: &wgpu::Device) -> wgpu::Device {
        device.as_core().map_or_else(|| device.clone(), wgpu::Device::from_core)
    }
}

#[cfg(all(wgpu30, not(target_family = "wasm")))]
mod native {
    use crate::gpu::context::Context;
    use crate::gpu::errors::ErrorScope;

    /// Whether wgpu has given a device up, which shows only in buffers that cannot be mapped.
    pub fn is_lost(context: &Context) -> bool {
        let descriptor = wgpu::BufferDescriptor {
            label: Some("wgarray probe"),
            size: 4,
            usage: wgpu::BufferUsages::MAP_WRITE,
            mapped_at_creation: true,
        };
        let fails = || context.device().create_buffer(&descriptor).get_mapped_range(..).is_err();
        context.guard(ErrorScope::Any, descriptor.size, fails).unwrap_or(false)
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
