//! What an application should ask of its adapter, if it opens the wgpu device itself.

use wgpu::{Features, Limits};

use super::handle::Device;
use crate::gpu;

/// For an application that opens its own wgpu device. Everything works without these features and
/// limits.
impl Device {
    /// The adapter's features that help: 64-bit integers and floats, which are otherwise emulated;
    /// subgroups, for reductions; coherent buffers, for factorisations; timestamps, for the profiler;
    /// and the pipeline cache.
    ///
    /// ```
    /// use wgarray::{Device, wgpu};
    ///
    /// # pollster::block_on(async {
    /// # let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    /// let adapter = instance.request_adapter(&Default::default()).await?;
    /// let descriptor = wgpu::DeviceDescriptor {
    ///     required_features: Device::helpful_features(&adapter),
    ///     required_limits: Device::helpful_limits(&adapter, wgpu::Limits::downlevel_defaults()),
    ///     ..Default::default()
    /// };
    /// let (device, queue) = adapter.request_device(&descriptor).await?;
    /// let gpu = Device::from_wgpu(&device, &queue)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    pub fn helpful_features(adapter: &wgpu::Adapter) -> Features {
        gpu::helpful_features(adapter.features())
    }

    /// The application's `own` limits, with the limits that help raised to the adapter's: larger
    /// buffers and bindings for larger arrays, and more bindings and workgroup memory for fewer
    /// kernels.
    pub fn helpful_limits(adapter: &wgpu::Adapter, own: Limits) -> Limits {
        gpu::helpful_limits(adapter, own)
    }
}
