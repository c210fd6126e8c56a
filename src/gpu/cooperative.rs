//! Asks an adapter for cooperative matrices while `Gpu::open` describes its device. An application's
//! device goes without them, because only an adapter can say which sizes work.

use wgpu::{CooperativeScalarType, Features};

const NEEDED: Features =
    Features::EXPERIMENTAL_COOPERATIVE_MATRIX.union(Features::SHADER_F16).union(Features::SUBGROUP);

/// The side of the matrices of an application's device. Only wgpu's no-op backend has one: tests plan
/// kernels there, and it runs none, so any size works.
pub(super) fn borrowed(device: &wgpu::Device) -> Option<u64> {
    let is_noop = || device.adapter_info().backend == wgpu::Backend::Noop;
    (device.features().contains(NEEDED) && is_noop()).then_some(16)
}

/// Adds cooperative matrices to `descriptor` and returns their side, if the adapter has square ones
/// that multiply `f16` into `f32`.
pub(super) fn request(
    adapter: &wgpu::Adapter,
    descriptor: &mut wgpu::DeviceDescriptor<'_>,
) -> Option<u64> {
    // The token below would vouch for the user's experimental features too.
    let has_others = descriptor.required_features.intersects(Features::all_experimental_mask());
    let compiles = super::version::BITCASTS_F16 && !cfg!(target_family = "wasm");
    if !compiles || has_others || !adapter.features().contains(NEEDED) {
        return None;
    }
    let info = adapter.get_info();
    // Lavapipe lists its matrices at any vector width, but fails to open or crashes at all but one.
    if info.device_type == wgpu::DeviceType::Cpu && info.subgroup_max_size != 8 {
        return None;
    }
    let suits = |offer: &wgpu::CooperativeMatrixProperties| {
        (offer.ab_type, offer.cr_type) == (CooperativeScalarType::F16, CooperativeScalarType::F32)
            && !offer.saturating_accumulation
            && matches!([offer.m_size, offer.n_size, offer.k_size], [8, 8, 8] | [16, 16, 16])
    };
    let offers = adapter.cooperative_matrix_properties();
    let side = offers.into_iter().filter(suits).map(|offer| offer.m_size).max()?;
    descriptor.required_features |= NEEDED;
    // SAFETY: wgpu checks neither a matrix's size and types against the adapter, nor the bounds of its
    // loads and stores. Only `product/cooperative.wgsl` has matrices, since custom kernels are validated
    // without them. It takes the size found here, and with whole subgroups reaches only into its own
    // workgroup arrays, at places that depend on no data and no array's size.
    #[allow(unsafe_code)]
    let token = unsafe { wgpu::ExperimentalFeatures::enabled() };
    descriptor.experimental_features = token;
    Some(side.into())
}
