//! What the library needs of a device, and what else it can use.

use wgpu::{Features, Limits};

use super::{Device, connect};
use crate::error::{Error, Result};

/// For an application that opens its own wgpu device. Everything works without either.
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
impl Device {
    /// Those of the adapter's features that help: 64-bit integers and floats, which are otherwise
    /// emulated; subgroups, for reductions; timestamps, for the profiler; and the pipeline cache.
    pub fn helpful_features(adapter: &wgpu::Adapter) -> Features {
        helpful(adapter.features())
    }

    /// The application's `own` limits, with those that help raised to the adapter's: larger buffers
    /// and bindings for larger arrays, and more bindings and workgroup memory for fewer kernels.
    pub fn helpful_limits(adapter: &wgpu::Adapter, own: Limits) -> Limits {
        let best = adapter.limits();
        Limits {
            max_buffer_size: best.max_buffer_size,
            max_storage_buffer_binding_size: best.max_storage_buffer_binding_size,
            max_storage_buffers_per_shader_stage: best.max_storage_buffers_per_shader_stage,
            max_compute_workgroup_storage_size: best.max_compute_workgroup_storage_size,
            max_compute_invocations_per_workgroup: best.max_compute_invocations_per_workgroup,
            max_compute_workgroup_size_x: best.max_compute_workgroup_size_x,
            ..own
        }
    }
}

pub(super) fn helpful(offered: Features) -> Features {
    let mut useful = Features::SHADER_INT64 | Features::TIMESTAMP_QUERY | Features::PIPELINE_CACHE;
    useful.set(Features::SHADER_F64, offered.contains(Features::SHADER_INT64));
    useful.set(Features::SUBGROUP, connect::wgsl_has_subgroup_id());
    offered & useful
}

/// Refuses limits below those that every device with compute shaders offers.
pub(super) fn suffice(limits: &Limits) -> Result<()> {
    macro_rules! at_least {
        ($($name:ident: $least:literal),*) => { [$((stringify!($name), limits.$name as u64, $least)),*] };
    }
    let needs = at_least! {
        max_storage_buffers_per_shader_stage: 4,
        max_compute_invocations_per_workgroup: 128,
        max_compute_workgroup_size_x: 128,
        max_compute_workgroup_storage_size: 16_352,
        max_compute_workgroups_per_dimension: 65_535,
        max_uniform_buffer_binding_size: 16_384,
        max_dynamic_uniform_buffers_per_pipeline_layout: 1,
        max_storage_buffer_binding_size: 262_144,
        max_buffer_size: 262_144
    };
    needs.into_iter().find(|(_, has, least)| has < least).map_or(Ok(()), |(name, has, least)| {
        let reason = format!("the device's {name} is {has}, but must be at least {least}");
        Err(Error::invalid("open", reason))
    })
}
