//! [`Device`]: the public handle of a GPU, and of the evaluator of the arrays on it.

use std::fmt;
use std::sync::Arc;

use crate::dtype::DType;
use crate::error::Result;
use crate::eval::{Evaluator, Explanation};
use crate::gpu::{Gpu, Quirk, Stats};
use crate::program::{Capabilities, Tuning};

/// A GPU, or a software driver standing in for one. It makes arrays and runs their work.
///
/// Clones share one device, with its pipeline cache and its buffer pool.
///
/// ```
/// let gpu = wgarray::Device::new()?; // or `Device::request().await?`
/// let x = gpu.array::<f32>(&[1.0, 2.0, 3.0], 3)? + gpu.ones(3);
/// assert_eq!(gpu.stats().dispatches, 0);
/// assert_eq!(x.to_vec()?, [2.0, 3.0, 4.0]);
/// assert_eq!(gpu.stats().dispatches, 1);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Evaluator>);

impl Device {
    pub(super) fn on(gpu: Gpu) -> Device {
        Device(Arc::new(Evaluator::new(gpu)))
    }

    /// The underlying wgpu device, on which to make buffers for `write_to`.
    pub fn wgpu_device(&self) -> &wgpu::Device {
        self.gpu().wgpu_device()
    }

    /// The underlying wgpu queue.
    pub fn wgpu_queue(&self) -> &wgpu::Queue {
        self.gpu().wgpu_queue()
    }

    /// The family of kernel shapes in use.
    pub fn tuning(&self) -> Tuning {
        self.capabilities().tuning
    }

    /// Whether arithmetic in `dtype` is built from integer operations because the adapter lacks
    /// the type. The answers are the same, but come several times slower.
    #[doc(alias = "native")]
    pub fn emulates(&self, dtype: DType) -> bool {
        self.capabilities().emulates(dtype)
    }

    /// The faults of this device's driver that the library works around.
    ///
    /// ```
    /// for quirk in wgarray::Device::new()?.quirks() {
    ///     println!("{quirk}");
    /// }
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    pub fn quirks(&self) -> &[Quirk] {
        self.gpu().quirks()
    }

    /// What the device has done so far.
    pub fn stats(&self) -> Stats {
        self.gpu().stats()
    }

    /// Runs `work`, and lists the kernels and block copies that this device launches meanwhile, on any
    /// thread: for reads, for `eval`, for prepared functions, and unasked. It waits for none of them,
    /// and arrays that are still lazy stay so.
    ///
    /// ```
    /// # let gpu = wgarray::Device::new()?;
    /// let x = gpu.array::<f32>(&[1.0, 2.0, 3.0], 3)?;
    /// let (total, launched) = gpu.launches(|| x.square().eval()?.sum(..).item());
    /// assert_eq!((total?, launched.kernels.len()), (14.0, 2));
    /// println!("{launched:#}");
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    pub fn launches<T>(&self, work: impl FnOnce() -> T) -> (T, Explanation) {
        self.evaluator().launches(work)
    }

    /// Calls `work`, and returns `None` in place of stalling on a compile.
    ///
    /// A call in `work` that needs a new kernel, such as `eval`, a read, a copy to a texture or
    /// `prepare`, has it compiled on another thread, and fails with every array as it was. Try the same
    /// work again in a later frame, and go on to other work only once it has given `Some`.
    ///
    /// ```
    /// # let gpu = wgarray::Device::new()?;
    /// let mut x = gpu.linspace::<f32>(0.0, 1.0, 1000);
    /// let mut steps = 0;
    /// while steps < 3 {
    ///     if let Some(next) = gpu.if_compiled(|| x.cos().eval())? {
    ///         (x, steps) = (next, steps + 1);
    ///     }
    ///     // Draw the frame, with or without the new step.
    /// }
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// In a browser, which compiles in another process, the result is never `None`.
    ///
    /// # Errors
    /// Those of `work`, for any other cause.
    pub fn if_compiled<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        crate::gpu::if_compiled(work)
    }

    /// Limits the bytes in arrays, scratch and idle buffers together; `None` lifts the limit.
    ///
    /// When a buffer would pass it, idle ones are freed and cached tables dropped. If that is not
    /// enough, the call returns [`OutOfMemory`](crate::Error::OutOfMemory), and the device and all
    /// arrays still work. Transfers pass through buffers of the host's, which it does not limit.
    ///
    /// A native device starts with no budget. In a browser, the default is the size of the device's
    /// largest buffer, but at least 1 GiB and at most 4 GiB.
    pub fn set_memory_budget(&self, bytes: Option<u64>) {
        self.gpu().set_memory_budget(bytes);
    }

    /// Writes the file of [`DeviceOptions::pipeline_cache`](crate::DeviceOptions::pipeline_cache)
    /// now, if there is one and it lacks something. Dropping the device and all its arrays does that
    /// too, but tells of no failure.
    ///
    /// # Errors
    /// When the file cannot be written.
    #[cfg(not(target_family = "wasm"))]
    pub fn save_pipelines(&self) -> Result<()> {
        self.gpu().save_pipelines()
    }

    /// Waits for all evaluated work to finish. Arrays that are still lazy stay so.
    ///
    /// # Errors
    /// When the device has failed. A mistake that only the device can find, such as an index out of
    /// range, is returned once, unless a read has returned it.
    #[cfg(not(target_family = "wasm"))]
    pub fn sync(&self) -> Result<()> {
        self.gpu().sync()?;
        self.0.lost_write.report()
    }

    /// As `sync`, without blocking the thread.
    pub async fn sync_async(&self) -> Result<()> {
        self.gpu().sync_async().await?;
        self.0.lost_write.report()
    }

    /// Starts all evaluated work and reports any failure known so far, without waiting for that
    /// work. A frame loop that never reads calls this.
    pub fn check(&self) -> Result<()> {
        self.gpu().check()?;
        self.0.lost_write.report()
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.0.gpu
    }

    pub(crate) fn evaluator(&self) -> &Evaluator {
        &self.0
    }

    pub(crate) fn capabilities(&self) -> &Capabilities {
        self.gpu().capabilities()
    }
}

/// Passes each new shader through `rewrite` on its way to wgpu.
pub fn rewrite_shaders(device: &Device, rewrite: fn(String) -> String) {
    device.gpu().rewrite_shaders(rewrite);
}

/// Clones of one device are equal.
impl PartialEq for Device {
    fn eq(&self, other: &Device) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

/// The adapter, its backend and its driver.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let info = self.wgpu_device().adapter_info();
        let parts = [&info.name, info.backend.to_str(), &info.driver_info];
        f.write_str(
            &parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "),
        )
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
