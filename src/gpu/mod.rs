//! The only caller of wgpu: buffers, pipelines, submissions and transfers.

mod connect;
#[cfg(not(target_family = "wasm"))]
mod disk;
mod encode;
mod health;
mod inquest;
mod limits;
mod options;
mod pipelines;
mod pool;
mod queue;
mod staging;
mod stopwatch;
mod tables;
mod transfer;
mod wait;
mod watchlist;

use std::fmt;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use crate::dtype::DType;
use crate::error::Result;
use crate::program::{Capabilities, Fault, Program, Tuning};
use connect::Connection;
use health::Health;
pub(crate) use health::Risk;
pub use options::DeviceOptions;
pub(crate) use pipelines::Compiled;
use pipelines::Pipelines;
pub use pipelines::rewrite_shaders;
pub(crate) use pool::Buffer;
use pool::Pool;
#[cfg(test)]
pub(crate) use pool::REFUSALS;
pub(crate) use queue::Pace;
use queue::Queue;
use staging::Mapped;
pub(crate) use stopwatch::Span;
pub(crate) use tables::TableKey;
pub(crate) use transfer::{Contents, READ_PART_BYTES};
pub(crate) use watchlist::{Watched, Watchlist};

pub(crate) use wgpu::WasmNotSend as NativeSend;

#[cfg(not(target_family = "wasm"))]
pub(crate) type BoxFuture<T> = futures_util::future::BoxFuture<'static, T>;
#[cfg(target_family = "wasm")]
pub(crate) type BoxFuture<T> = futures_util::future::LocalBoxFuture<'static, T>;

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
pub struct Device(Arc<Shared>);

struct Shared {
    capabilities: Capabilities,
    graph: Mutex<Watchlist>,
    pipelines: Mutex<Pipelines>,
    queue: Mutex<Queue>,
    pool: Arc<Pool>,
    tables: Mutex<tables::Tables>,
    health: Health,
    /// Last, so that it outlives everything made from it.
    connection: Connection,
}

/// Counters since the device was opened, and the memory that it holds now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Kernels launched.
    pub dispatches: u64,
    /// Block copies between arrays, which need no kernel.
    pub copies: u64,
    /// Batches of commands handed to the device.
    pub submissions: u64,
    /// Pipelines compiled.
    pub compiles: u64,
    /// Launches whose pipeline was in the cache.
    pub cache_hits: u64,
    /// Pipelines dropped from the cache to make room.
    pub cache_evictions: u64,
    /// Buffers asked of the driver because the pool had none to fit.
    pub buffers_created: u64,
    /// Bytes in buffers that arrays, prepared functions and unfinished reads use.
    pub bytes_live: u64,
    /// Bytes in idle buffers kept for reuse.
    pub bytes_pooled: u64,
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

    fn start(connection: Connection, options: &DeviceOptions, health: Health) -> Result<Device> {
        let (wgpu, pool) = (connection.device(), Arc::<Pool>::default());
        pool.set_budget(options.memory_budget);
        Ok(Device(Arc::new(Shared {
            capabilities: options.capabilities(wgpu)?,
            graph: Mutex::default(),
            pipelines: Mutex::new(Pipelines::new(wgpu, options)),
            queue: Mutex::new(health.guard(wgpu, Risk::None, 0, || Queue::new(wgpu))?),
            pool,
            tables: Mutex::default(),
            health,
            connection,
        })))
    }

    /// The underlying wgpu device, on which to make buffers for `write_to`.
    pub fn wgpu_device(&self) -> &wgpu::Device {
        self.0.connection.device()
    }

    /// The underlying wgpu queue.
    pub fn wgpu_queue(&self) -> &wgpu::Queue {
        self.0.connection.queue()
    }

    /// The family of kernel shapes in use.
    pub fn tuning(&self) -> Tuning {
        self.0.capabilities.tuning
    }

    /// Whether arithmetic in `dtype` is built from integer operations because the adapter lacks
    /// the type. The answers are the same, but come several times slower.
    #[doc(alias = "native")]
    pub fn emulates(&self, dtype: DType) -> bool {
        match dtype.real() {
            DType::I64 | DType::U64 => self.0.capabilities.dialect.soft_integers,
            DType::F64 => self.0.capabilities.dialect.soft_floats,
            _ => false,
        }
    }

    /// What the device has done so far.
    pub fn stats(&self) -> Stats {
        let mut stats = self.0.queue.lock().stats();
        self.0.pipelines.lock().report(&mut stats);
        self.0.pool.report(&mut stats);
        stats
    }

    /// Limits the bytes in arrays, scratch and idle buffers together; `None` lifts the limit.
    ///
    /// When a buffer would pass it, idle ones are freed and cached tables dropped. If that is not
    /// enough, the call returns [`OutOfMemory`](crate::Error::OutOfMemory), and the device and all
    /// arrays still work. Transfers pass through buffers of the host's, which it does not limit.
    pub fn set_memory_budget(&self, bytes: Option<u64>) {
        self.0.pool.set_budget(bytes);
    }

    /// Writes the file of [`DeviceOptions::pipeline_cache`] now, if there is one and it lacks
    /// something. Dropping the device and all its arrays does that too, but tells of no failure.
    ///
    /// # Errors
    /// When the file cannot be written.
    #[cfg(not(target_family = "wasm"))]
    pub fn save_pipelines(&self) -> Result<()> {
        self.0.pipelines.lock().disk.as_mut().map_or(Ok(()), disk::Disk::save)
    }

    /// Waits for all evaluated work to finish. Arrays that are still lazy stay so.
    ///
    /// # Errors
    /// When the device has failed. A mistake that only the device can find, such as an index out of
    /// range, is returned once, unless a read has returned it.
    #[cfg(not(target_family = "wasm"))]
    pub fn sync(&self) -> Result<()> {
        self.block_on(self.finish())?;
        self.0.health.tell_news()
    }

    /// As `sync`, without blocking the thread.
    pub async fn sync_async(&self) -> Result<()> {
        self.drive(self.finish()).await?;
        self.0.health.tell_news()
    }

    /// Starts all evaluated work and reports any failure known so far, without waiting for that
    /// work. A frame loop that never reads calls this.
    pub fn check(&self) -> Result<()> {
        // A submission polls the device by itself.
        if !self.0.queue.lock().submit(self) {
            self.poll(wgpu::PollType::Poll);
        }
        self.0.health.check()?;
        self.0.health.tell_news()
    }

    pub(crate) fn capabilities(&self) -> &Capabilities {
        &self.0.capabilities
    }

    pub(crate) fn bytes_live(&self) -> u64 {
        self.0.pool.live()
    }

    /// How much memory lazy arrays may keep alive before they are evaluated unasked.
    pub(crate) fn slack(&self) -> u64 {
        self.0.pool.budget().map_or(u64::MAX, |budget| budget / 4).min(256 << 20)
    }

    /// Held while the graph of lazy arrays is examined or evaluated.
    pub(crate) fn lock_graph(&self) -> MutexGuard<'_, Watchlist> {
        self.0.graph.lock()
    }

    /// A buffer for an array, or for scratch.
    pub(crate) fn allocate(&self, bytes: u64) -> Result<Arc<Buffer>> {
        self.with_room(|| self.0.pool.allocate(self, bytes, u64::MAX))
    }

    /// Queues a program, and returns the buffer in each of its slots. Those that `given` leaves
    /// empty are allocated. On an error nothing has been queued.
    pub(crate) fn run(
        &self,
        program: &Program,
        compiled: &Compiled,
        given: Vec<Option<Arc<Buffer>>>,
        pace: Pace,
    ) -> Result<Vec<Arc<Buffer>>> {
        self.0.health.check()?;
        let provide =
            |(given, &bytes): (Option<_>, _)| given.map_or_else(|| self.allocate(bytes), Ok);
        let buffers: Vec<_> =
            given.into_iter().zip(&program.slots).map(provide).collect::<Result<_>>()?;
        self.0.queue.lock().record(self, program, compiled, &buffers, pace);
        Ok(buffers)
    }

    /// The fault that follows the first of these, once the work queued so far has run.
    pub(crate) fn first_of(&self, faults: impl Iterator<Item = Fault>) -> Option<Fault> {
        let either = |causes| self.0.queue.lock().inquest.either(causes);
        faults.reduce(|a, b| if Arc::ptr_eq(&a, &b) { a } else { either([a, b]) })
    }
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
