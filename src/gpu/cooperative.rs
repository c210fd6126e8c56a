//! Asks an adapter for cooperative matrices while `Gpu::open` describes its device. An application's
//! device goes without them, because only an adapter can say which sizes work. The pipeline cache
//! comes here for a kernel to use where one with such matrices does not compile.

use wgpu::{CooperativeScalarType, Features};

use super::quirks::{Driver, Quirk};
use super::settings::Settings;
use crate::program::{Key, Template};

const NEEDED: Features =
    Features::EXPERIMENTAL_COOPERATIVE_MATRIX.union(Features::SHADER_F16).union(Features::SUBGROUP);

#[cfg(test)]
thread_local! {
    /// The side of the matrices that this thread's next devices claim to have, and do not ask for.
    pub(crate) static CLAIMED_SIDE: std::cell::Cell<Option<u64>> = Default::default();
}

/// The side of the matrices of an application's device. Only wgpu's no-op backend has one: tests plan
/// kernels there, and it runs none, so any size works.
pub(super) fn borrowed(device: &wgpu::Device, settings: &Settings) -> Option<u64> {
    let is_noop = || device.adapter_info().backend == wgpu::Backend::Noop;
    let is_wanted = !settings.webgpu_limits && settings.cooperative_matrices != Some(false);
    (is_wanted && device.features().contains(NEEDED) && is_noop()).then_some(16)
}

/// Adds cooperative matrices to `descriptor` and returns their side, if they are wanted and the
/// adapter has square ones that multiply `f16` into `f32`.
pub(super) fn request(
    adapter: &wgpu::Adapter,
    settings: &Settings,
    descriptor: &mut wgpu::DeviceDescriptor<'_>,
) -> Option<u64> {
    #[cfg(test)]
    if let Some(side) = CLAIMED_SIDE.get() {
        return Some(side);
    }
    // The token below would vouch for the user's experimental features too.
    let has_others = descriptor.required_features.intersects(Features::all_experimental_mask());
    let compiles = super::version::BITCASTS_F16 && !cfg!(target_family = "wasm");
    if settings.webgpu_limits || !compiles || has_others || !adapter.features().contains(NEEDED) {
        return None;
    }
    let driver = Driver::new(adapter.get_info());
    // wgpu also offers them on Intel Macs, which lack them. On Vulkan, naga's barriers formally order
    // nothing in a shader that has them (wgpu issue 8805).
    let is_wanted = settings.cooperative_matrices.unwrap_or(driver.is_apple_gpu());
    // A kernel that watches its loops has atomics, and naga writes invalid SPIR-V for those beside matrices.
    if !is_wanted || driver.has(Quirk::BROKEN_MATRICES) || driver.has(Quirk::LOOP_LIMIT) {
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

/// If a kernel has cooperative matrices, the ordinary product with the same tile. That product has the
/// same bindings, parameters and grid, so it can stand in for the kernel in any plan.
pub(super) fn fallback(key: &Key) -> Option<Key> {
    let &(_, side) = key.constants.iter().find(|constant| constant.0 == "MATRIX_SIDE")?;
    // A tile has 8×8 matrices. The ordinary product covers 64×64 results with each block.
    let blocks = (side / 8).pow(2);
    let own = [("THREADS", 256), ("TEAM", 256), ("BLOCKS", blocks), ("DEPTH", 16), ("UNROLLED", 1)];
    let is_kept = |name| name != "MATRIX_SIDE" && own.iter().all(|constant| constant.0 != name);
    let kept = key.constants.iter().copied().filter(|constant| is_kept(constant.0));
    let constants = kept.chain(own).collect();
    Some(Key { template: Template::ProductShared, constants, ..key.clone() })
}
