//! Settings for opening a device, from code and from environment variables. The application's
//! [`DeviceOptions`] go in, and a [`Device`] comes out.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use super::handle::Device;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Settings, variable};
use crate::program::{Choices, Tuning};

/// How to open a [`Device`]. What is not set here comes from the environment variable named.
///
/// ```
/// use wgarray::{DType, DeviceOptions, Tuning};
///
/// let gpu = DeviceOptions::new().webgpu_limits(true).tuning(Tuning::Gpu).open()?;
/// assert_eq!(gpu.tuning(), Tuning::Gpu);
/// assert!(gpu.emulates(DType::F64));
/// gpu.set_memory_budget(Some(1 << 20));
/// assert!(gpu.array(&vec![0u8; 2 << 20], 2 << 20).is_err());
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DeviceOptions {
    webgpu_limits: Option<bool>,
    tuning: Option<Tuning>,
    max_binding: Option<u64>,
    memory_budget: Option<u64>,
    max_pipelines: Option<usize>,
    fast_math: Option<bool>,
    debug_floats: Option<bool>,
    cooperative_matrices: Option<bool>,
    extra_features: wgpu::Features,
    #[cfg(not(target_family = "wasm"))]
    cache_folder: Option<PathBuf>,
    tuning_file: Option<PathBuf>,
}

impl DeviceOptions {
    /// Options with nothing set.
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

    /// Loads the kernel shapes that `scripts/bench --tune` measured on this adapter:
    /// `WGARRAY_TUNING_FILE=PATH`. Opening fails if the file is damaged, or is for another adapter.
    #[cfg(not(target_family = "wasm"))]
    pub fn tuning_file(self, path: impl Into<PathBuf>) -> DeviceOptions {
        DeviceOptions { tuning_file: Some(path.into()), ..self }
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

    /// Stores every float result, and makes a read fail with the name of the first operation on its
    /// way that made a NaN or an infinity out of numbers: `WGARRAY_DEBUG=floats`. This is slow.
    #[doc(alias = "debug_nans")]
    pub fn debug_floats(self, debug: bool) -> DeviceOptions {
        DeviceOptions { debug_floats: Some(debug), ..self }
    }

    /// Whether products of `f16` use the adapter's cooperative matrices, if it has any:
    /// `WGARRAY_COOPERATIVE_MATRICES=on|off`. By default only Apple's own GPUs do.
    #[doc(alias = "tensor_cores")]
    pub fn cooperative_matrices(self, used: bool) -> DeviceOptions {
        DeviceOptions { cooperative_matrices: Some(used), ..self }
    }

    /// How many compiled pipelines to keep: 512 by default, and at least one.
    pub fn max_pipelines(self, count: usize) -> DeviceOptions {
        DeviceOptions { max_pipelines: Some(count), ..self }
    }

    /// Keeps compiled pipelines in a file in this folder, so that the next run starts sooner. Only
    /// Vulkan has such a cache, and elsewhere this does nothing. A damaged file, or one from another
    /// driver, is ignored. Choose a folder that other users cannot write to.
    #[cfg(not(target_family = "wasm"))]
    pub fn pipeline_cache(self, folder: impl Into<PathBuf>) -> DeviceOptions {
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
        Gpu::open(&self.settings()?).await.map(Device::on)
    }

    /// As [`Device::from_wgpu`], with these options.
    pub fn open_on(self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Device> {
        Gpu::borrow(device, queue, &self.settings()?).map(Device::on)
    }

    /// These options, with their gaps filled from the environment.
    fn settings(&self) -> Result<Settings> {
        let limits = choice("WGARRAY_LIMITS", [("webgpu", true), ("adapter", false)])?;
        let tuning = choice("WGARRAY_TUNING", [("gpu", Tuning::Gpu), ("cpu", Tuning::Cpu)])?;
        let fast_math = choice("WGARRAY_MATH", [("fast", true), ("accurate", false)])?;
        let debug_floats = choice("WGARRAY_DEBUG", [("floats", true), ("off", false)])?;
        let matrices = choice("WGARRAY_COOPERATIVE_MATRICES", [("on", true), ("off", false)])?;
        let bytes = |name| parsed(name, "a number of bytes", |text| text.parse().ok());
        let path = self.tuning_file.clone().or(variable("WGARRAY_TUNING_FILE").map(Into::into));
        let choices = path.filter(|_| !cfg!(target_family = "wasm")).map(load).transpose()?;
        let tuning = tuning.or(choices.as_ref().map(|choices| choices.tuning));
        Ok(Settings {
            webgpu_limits: self.webgpu_limits.or(limits) == Some(true),
            tuning: self.tuning.or(tuning),
            max_binding: self.max_binding.or(bytes("WGARRAY_MAX_BINDING")?),
            memory_budget: self.memory_budget.or(bytes("WGARRAY_MEMORY_BUDGET")?),
            fast_math: self.fast_math.or(fast_math) == Some(true),
            debug_floats: self.debug_floats.or(debug_floats) == Some(true),
            cooperative_matrices: self.cooperative_matrices.or(matrices),
            max_pipelines: self.max_pipelines,
            extra_features: self.extra_features,
            #[cfg(not(target_family = "wasm"))]
            cache_folder: self.cache_folder.clone(),
            choices,
        })
    }
}

/// The choices in a tuning file. Such a file has a dozen lines, so only a file's start is read.
fn load(path: PathBuf) -> Result<Choices> {
    let text = File::open(&path).and_then(|file| io::read_to_string(file.take(64 << 10)));
    let choices = text.map_err(|error| error.to_string()).and_then(|text| Choices::parse(&text));
    choices.map_err(|cause| {
        Error::invalid("open", format!("the tuning file {}: {cause}", path.display()))
    })
}

impl Device {
    /// Opens the fastest adapter, with the settings of the environment variables.
    ///
    /// # Errors
    /// When there is no adapter, or a variable has a value that means nothing.
    #[cfg(not(target_family = "wasm"))]
    pub fn new() -> Result<Device> {
        DeviceOptions::new().open()
    }

    /// As `Device::new`, in a form that also works in a browser.
    pub async fn request() -> Result<Device> {
        DeviceOptions::new().request().await
    }

    /// Works on a device that the application opened, with whatever features and limits it has.
    /// Its error handler and its lost callback stay the application's. See also
    /// [`helpful_features`](Self::helpful_features).
    ///
    /// # Errors
    /// When the device cannot run compute shaders, as under the limits of WebGL.
    pub fn from_wgpu(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Device> {
        DeviceOptions::new().open_on(device, queue)
    }
}

fn choice<T: Copy>(name: &str, choices: [(&str, T); 2]) -> Result<Option<T>> {
    let expected = format!("{} or {}", choices[0].0, choices[1].0);
    parsed(name, &expected, |text| {
        choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1)
    })
}

/// The value of an environment variable, if it is set. `expected` says what `parse` accepts.
fn parsed<T>(name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
    let Some(text) = variable(name) else {
        return Ok(None);
    };
    let refuse = || Error::invalid("open", format!("{name} is {text:?}, but must be {expected}"));
    parse(&text.trim().to_ascii_lowercase()).map(Some).ok_or_else(refuse)
}
