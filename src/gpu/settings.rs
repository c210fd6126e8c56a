//! The settings with which a device opens, and the capabilities that follow from them.
//! `DeviceOptions` makes the settings, and `Gpu` opens with them.

use std::num::NonZeroUsize;

use wgpu::{DeviceType, Features};

use super::quirks::{Driver, Quirk};
use super::{limits, version};
use crate::error::{Error, Result};
use crate::program::{BINDING_ALIGNMENT, Capabilities, Choices, Dialect, Tuning, TuningProfile};

const LEAST_BINDING: u64 = 4096;
/// The budget of a thread's iterations on a driver that ends loops at 65,535.
const LIMITED_ITERATIONS: u64 = 60_000;
/// The bounds on a browser's default memory budget.
const BROWSER_BUDGET: [u64; 2] = [1 << 30, 4 << 30];

/// `DeviceOptions`, which documents each field, after the environment has filled its gaps.
pub(crate) struct Settings {
    pub webgpu_limits: bool,
    pub tuning: Option<Tuning>,
    pub max_binding: Option<u64>,
    pub memory_budget: Option<u64>,
    pub max_pipelines: Option<usize>,
    pub fast_math: bool,
    pub debug_floats: bool,
    pub cooperative_matrices: Option<bool>,
    pub extra_features: Features,
    #[cfg(not(target_family = "wasm"))]
    pub cache_folder: Option<std::path::PathBuf>,
    pub choices: Option<Choices>,
}

impl Settings {
    /// The limits to work within, on an adapter or a device that offers `offered`.
    fn limits(&self, offered: wgpu::Limits) -> wgpu::Limits {
        if self.webgpu_limits {
            wgpu::Limits::default().or_worse_values_from(&offered)
        } else {
            offered
        }
    }

    /// The features to use, out of `offered`.
    fn used_features(&self, offered: wgpu::Features) -> wgpu::Features {
        if self.webgpu_limits { Features::empty() } else { limits::helpful_features(offered) }
    }

    /// The feature for uploads with no staging copy, if it is offered and suits the adapter. Only
    /// then is `info` called, since an older browser's adapter has none.
    pub(super) fn mapping(
        &self,
        offered: Features,
        info: impl FnOnce() -> wgpu::AdapterInfo,
    ) -> Features {
        let mapping = offered & Features::MAPPABLE_PRIMARY_BUFFERS;
        // A discrete card would read such arrays across its bus.
        let is_unified =
            || matches!(info().device_type, DeviceType::IntegratedGpu | DeviceType::Cpu);
        let is_unwanted = self.webgpu_limits || cfg!(target_family = "wasm");
        if is_unwanted || mapping.is_empty() || !is_unified() { Features::empty() } else { mapping }
    }

    pub(super) fn descriptor(&self, adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("wgarray"),
            required_features: self.used_features(adapter.features())
                | self.mapping(adapter.features(), || adapter.get_info())
                | self.extra_features,
            required_limits: self.limits(adapter.limits()),
            ..Default::default()
        }
    }

    pub(super) fn capabilities(
        &self,
        device: &wgpu::Device,
        driver: &Driver,
    ) -> Result<Capabilities> {
        let limits = self.limits(device.limits());
        limits::check_minimum(&limits)?;
        let info = &driver.info;
        let software = info.device_type == DeviceType::Cpu;
        // Kernels address one-byte elements with 32 bits.
        let addressable = limits.max_storage_buffer_binding_size.min(1 << 32);
        let binding = addressable.min(self.max_binding.unwrap_or(u64::MAX));
        if binding < LEAST_BINDING {
            let reason =
                format!("a binding of {binding} bytes is below the least, {LEAST_BINDING}");
            return Err(Error::invalid("open", reason));
        }
        let max_threads =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        let tuning = match self.tuning {
            _ if max_threads < 256 => Tuning::Cpu,
            chosen => chosen.unwrap_or(if software { Tuning::Cpu } else { Tuning::Gpu }),
        };
        let (features, fast_math) = (self.used_features(device.features()), self.fast_math);
        Ok(Capabilities {
            tuning,
            profile: self.profile(tuning, driver)?.into(),
            max_threads: if max_threads < 256 { 128 } else { 256 },
            dialect: Dialect {
                implicit_f64: version::IMPLICIT_F64,
                soft_floats: !features.contains(Features::SHADER_F64),
                soft_integers: !features.contains(Features::SHADER_INT64),
                // A software driver divides with the processor's own, exact instructions.
                refined: !(software && tuning == Tuning::Cpu),
                fast_math,
                native_f16: tuning == Tuning::Gpu
                    && version::BITCASTS_F16
                    && features.contains(Features::SHADER_F16)
                    && !driver.has(Quirk::LOOSE_F16),
                coherent: features.contains(Features::MEMORY_DECORATION_COHERENT),
                hides_scalars: driver.has(Quirk::SCALAR_SEARCH),
                watches_loops: driver.has(Quirk::LOOP_LIMIT),
            },
            debug_floats: self.debug_floats,
            subgroups: features
                .contains(Features::SUBGROUP)
                .then(|| [info.subgroup_min_size, info.subgroup_max_size].map(u64::from)),
            has_whole_ballots: !driver.has(Quirk::NARROW_BALLOTS),
            // Only an adapter can tell, so `Gpu::open` fills this in.
            matrix_side: None,
            max_bindings: limits.max_storage_buffers_per_shader_stage.min(16) as usize,
            // More workgroup memory would leave a GPU too few workgroups to hide its latencies
            // with. What fits there must also fit a binding.
            workgroup_bytes: u64::from(limits.max_compute_workgroup_storage_size.min(32 << 10))
                .min(binding / 2) as usize,
            max_binding_bytes: binding - binding % BINDING_ALIGNMENT,
            max_buffer_bytes: limits.max_buffer_size,
        })
    }

    fn profile(&self, tuning: Tuning, driver: &Driver) -> Result<TuningProfile> {
        let (mut profile, info) = (tuning.profile().clone(), &driver.info);
        if driver.has(Quirk::LOOP_LIMIT) {
            profile.loop_iterations = LIMITED_ITERATIONS;
        }
        if info.device_type == DeviceType::DiscreteGpu {
            profile.max_work = profile.discrete_max_work;
        }
        if let Some(choices) = &self.choices {
            let adapter = format!("{}, {}", info.name.trim(), info.backend.to_str());
            let [theirs, own] = [(&choices.adapter, choices.tuning), (&adapter, tuning)];
            if theirs != own {
                let [theirs, own] = [theirs, own]
                    .map(|(name, tuning)| format!("{name:?} in the {tuning:?} tuning"));
                let reason = format!("the tuning file is for {theirs}, but this is {own}");
                return Err(Error::invalid("open", reason));
            }
            choices.apply(&mut profile);
        }
        Ok(profile)
    }

    /// The memory budget to start with. A browser always has one, because a buffer that its driver
    /// refuses fails the whole device. WebGPU does not tell how much memory there is, so the size of
    /// the largest buffer stands for that.
    pub(super) fn budget(&self, device: &Capabilities) -> Option<u64> {
        let [least, most] = BROWSER_BUDGET;
        let in_browser = device.max_buffer_bytes.clamp(least, most);
        self.memory_budget.or(cfg!(target_family = "wasm").then_some(in_browser))
    }

    pub(super) fn cache_capacity(&self) -> NonZeroUsize {
        NonZeroUsize::new(self.max_pipelines.unwrap_or(512)).unwrap_or(NonZeroUsize::MIN)
    }
}
