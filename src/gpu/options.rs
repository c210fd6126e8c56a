//! Settings for opening a device, from code and from environment variables.

use std::num::NonZeroUsize;

use wgpu::Features;

use super::connect::Connection;
use super::{Device, Health, limits};
use crate::error::{Error, Result};
use crate::program::{BINDING_ALIGNMENT, Capabilities, Dialect, Tuning};

const LEAST_BINDING: u64 = 4096;

/// How to open a [`Device`]. What is not set here comes from the environment variable named.
///
/// ```
/// use wgarray::{DeviceOptions, Tuning};
///
/// let gpu = DeviceOptions::new().webgpu_limits(true).tuning(Tuning::Gpu).open()?;
/// assert_eq!(gpu.tuning(), Tuning::Gpu);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DeviceOptions {
    webgpu_limits: Option<bool>,
    tuning: Option<Tuning>,
    max_binding: Option<u64>,
    pub(super) memory_budget: Option<u64>,
    max_pipelines: Option<usize>,
    fast_math: Option<bool>,
    debug_floats: Option<bool>,
    extra_features: wgpu::Features,
    #[cfg(not(target_family = "wasm"))]
    pub(super) cache_folder: Option<std::path::PathBuf>,
}

impl DeviceOptions {
    /// Nothing set.
    pub fn new() -> DeviceOptions {
        DeviceOptions::default()
    }

    /// Keeps to WebGPU's default limits and uses no optional feature: `WGARRAY_LIMITS=webgpu`.
    pub fn webgpu_limits(self, only: bool) -> DeviceOptions {
        DeviceOptions { webgpu_limits: Some(only), ..self }
    }

    /// Overrides the kernel shapes chosen from the adapter's type: `WGARRAY_TUNING=gpu|cpu`.
    pub fn tuning(self, tuning: Tuning) -> DeviceOptions {
        DeviceOptions { tuning: Some(tuning), ..self }
    }

    /// Lowers the limit on the bytes in one binding, to no less than 4,096: `WGARRAY_MAX_BINDING=BYTES`.
    pub fn max_binding(self, bytes: u64) -> DeviceOptions {
        DeviceOptions { max_binding: Some(bytes), ..self }
    }

    /// Starts with a [memory budget](Device::set_memory_budget): `WGARRAY_MEMORY_BUDGET=BYTES`.
    pub fn memory_budget(self, bytes: u64) -> DeviceOptions {
        DeviceOptions { memory_budget: Some(bytes), ..self }
    }

    /// Uses the driver's own `f32` functions, which can be faster and far less accurate:
    /// `WGARRAY_MATH=fast`.
    pub fn fast_math(self, fast: bool) -> DeviceOptions {
        DeviceOptions { fast_math: Some(fast), ..self }
    }

    /// Turns fusion off, and makes a read fail with the name of the first operation on its way that
    /// made a NaN or an infinity out of numbers: `WGARRAY_DEBUG=floats`. This is slow.
    #[doc(alias = "debug_nans")]
    pub fn debug_floats(self, debug: bool) -> DeviceOptions {
        DeviceOptions { debug_floats: Some(debug), ..self }
    }

    /// How many compiled pipelines to keep: 512 by default, and at least one.
    pub fn max_pipelines(self, count: usize) -> DeviceOptions {
        DeviceOptions { max_pipelines: Some(count), ..self }
    }

    /// Keeps compiled pipelines in a file in this folder, so that the next run starts sooner. Only
    /// Vulkan has such a cache, and elsewhere this does nothing. A damaged file, or one from another
    /// driver, is ignored. Choose a folder that other users cannot write to.
    #[cfg(not(target_family = "wasm"))]
    pub fn pipeline_cache(self, folder: impl Into<std::path::PathBuf>) -> DeviceOptions {
        DeviceOptions { cache_folder: Some(folder.into()), ..self }
    }

    /// Turns on features that the application needs for its own work on the device. Opening
    /// fails if the adapter lacks one.
    pub fn features(self, features: wgpu::Features) -> DeviceOptions {
        DeviceOptions { extra_features: features, ..self }
    }

    /// Opens the fastest adapter. `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow the choice.
    ///
    /// # Errors
    /// When there is no adapter, or a variable has a value that means nothing.
    #[cfg(not(target_family = "wasm"))]
    pub fn open(self) -> Result<Device> {
        pollster::block_on(self.request())
    }

    /// As `open`, in a form that also works in a browser.
    pub async fn request(self) -> Result<Device> {
        let options = self.with_environment()?;
        let connection = Connection::open(|adapter| options.descriptor(adapter)).await?;
        let mut health = Health::default();
        health.watch(connection.device());
        Device::start(connection, &options, health)
    }

    /// As [`Device::from_wgpu`], with these options.
    pub fn open_on(self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Device> {
        let connection = Connection::new(device.clone(), queue.clone());
        Device::start(connection, &self.with_environment()?, Health::default())
    }

    fn with_environment(&self) -> Result<DeviceOptions> {
        let limits = choice("WGARRAY_LIMITS", [("webgpu", true), ("adapter", false)])?;
        let tuning = choice("WGARRAY_TUNING", [("gpu", Tuning::Gpu), ("cpu", Tuning::Cpu)])?;
        let fast_math = choice("WGARRAY_MATH", [("fast", true), ("accurate", false)])?;
        let debug_floats = choice("WGARRAY_DEBUG", [("floats", true), ("off", false)])?;
        let bytes = |name| variable(name, "a number of bytes", |text| text.parse().ok());
        Ok(DeviceOptions {
            webgpu_limits: self.webgpu_limits.or(limits),
            tuning: self.tuning.or(tuning),
            max_binding: self.max_binding.or(bytes("WGARRAY_MAX_BINDING")?),
            memory_budget: self.memory_budget.or(bytes("WGARRAY_MEMORY_BUDGET")?),
            fast_math: self.fast_math.or(fast_math),
            debug_floats: self.debug_floats.or(debug_floats),
            ..self.clone()
        })
    }

    fn is_bare(&self) -> bool {
        self.webgpu_limits == Some(true)
    }

    /// The limits to work within, on an adapter or a device that offers `offered`.
    fn limits(&self, offered: wgpu::Limits) -> wgpu::Limits {
        if self.is_bare() {
            wgpu::Limits::default().or_worse_values_from(&offered)
        } else {
            offered
        }
    }

    /// The features to use, among those `offered`.
    fn used_features(&self, offered: wgpu::Features) -> wgpu::Features {
        if self.is_bare() { Features::empty() } else { limits::helpful(offered) }
    }

    fn descriptor(&self, adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("wgarray"),
            required_features: self.used_features(adapter.features()) | self.extra_features,
            required_limits: self.limits(adapter.limits()),
            ..Default::default()
        }
    }

    pub(super) fn capabilities(&self, device: &wgpu::Device) -> Result<Capabilities> {
        let limits = self.limits(device.limits());
        limits::suffice(&limits)?;
        let software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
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
        let (features, fast_math) =
            (self.used_features(device.features()), self.fast_math == Some(true));
        Ok(Capabilities {
            tuning,
            max_threads: if max_threads < 256 { 128 } else { 256 },
            dialect: Dialect {
                soft_floats: !features.contains(Features::SHADER_F64),
                soft_integers: !features.contains(Features::SHADER_INT64),
                // A software driver divides with the processor's own, exact instructions.
                refined: !(fast_math || (software && tuning == Tuning::Cpu)),
                fast_math,
            },
            debug_floats: self.debug_floats == Some(true),
            subgroups: features.contains(Features::SUBGROUP).then(|| {
                let info = device.adapter_info();
                [info.subgroup_min_size, info.subgroup_max_size].map(u64::from)
            }),
            max_bindings: limits.max_storage_buffers_per_shader_stage.min(16) as usize,
            // More would leave a GPU too few workgroups to hide its latencies with. What fits
            // there must also fit a binding.
            workgroup_bytes: u64::from(limits.max_compute_workgroup_storage_size.min(32 << 10))
                .min(binding / 2) as usize,
            max_binding_bytes: binding - binding % BINDING_ALIGNMENT,
            max_buffer_bytes: limits.max_buffer_size,
        })
    }

    pub(super) fn cache_capacity(&self) -> NonZeroUsize {
        NonZeroUsize::new(self.max_pipelines.unwrap_or(512)).unwrap_or(NonZeroUsize::MIN)
    }
}

fn choice<T: Copy>(name: &str, choices: [(&str, T); 2]) -> Result<Option<T>> {
    let expected = format!("{} or {}", choices[0].0, choices[1].0);
    variable(name, &expected, |text| {
        choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1)
    })
}

/// An empty variable counts as unset.
fn variable<T>(name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
    let Some(text) = std::env::var_os(name).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let refuse = || Error::invalid("open", format!("{name} is {text:?}, but must be {expected}"));
    parse(&text.to_string_lossy().trim().to_ascii_lowercase()).map(Some).ok_or_else(refuse)
}
