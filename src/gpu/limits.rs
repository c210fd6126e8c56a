//! What the library needs of a device, and what else it can use. `Settings` and `Device` pass in
//! what an adapter offers.

use wgpu::{Features, Limits};

use super::connect;
use crate::error::{Error, Result};

/// `own`, with the limits that help raised to what `adapter` offers.
pub(crate) fn helpful_limits(adapter: &wgpu::Adapter, own: Limits) -> Limits {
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

/// The features in `offered` that the library can use.
pub(crate) fn helpful_features(offered: Features) -> Features {
    let mut useful = Features::SHADER_INT64 | Features::TIMESTAMP_QUERY | Features::PIPELINE_CACHE;
    useful.set(Features::SHADER_F64, offered.contains(Features::SHADER_INT64));
    useful.set(Features::SUBGROUP, connect::wgsl_has_subgroup_id());
    offered & (useful | Features::SHADER_F16 | Features::MEMORY_DECORATION_COHERENT)
}

/// Refuses limits below the least that any device with compute shaders offers.
pub(super) fn check_minimum(limits: &Limits) -> Result<()> {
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
