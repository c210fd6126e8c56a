//! [`Gpu`]: one wgpu device with its pool, queue and caches. `eval` hands it programs to run.

use std::sync::Arc;

use parking_lot::Mutex;

use super::connect::Connection;
use super::errors::{ErrorScope, ErrorTracker};
use super::pipelines::{Compiled, Pipelines};
use super::pool::{Buffer, Pool};
use super::queue::{Queue, SubmitPolicy};
use super::settings::Settings;
use super::stats::Stats;
use super::tables::Tables;
use crate::error::Result;
use crate::program::{Capabilities, DeferredError, Program};

/// An open device. Clones share everything.
#[derive(Clone)]
pub(crate) struct Gpu(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub capabilities: Capabilities,
    pub pipelines: Mutex<Pipelines>,
    pub queue: Mutex<Queue>,
    pub pool: Arc<Pool>,
    pub tables: Mutex<Tables>,
    pub errors: ErrorTracker,
    /// Last, so that it outlives everything made from it.
    pub connection: Connection,
}

impl Gpu {
    /// Opens the fastest adapter.
    pub async fn open(settings: &Settings) -> Result<Gpu> {
        let connection = Connection::open(|adapter| settings.descriptor(adapter)).await?;
        let mut errors = ErrorTracker::default();
        errors.set_lost_callback(connection.device());
        Gpu::start(connection, settings, errors)
    }

    /// Works on the application's device, and leaves its callbacks alone.
    pub fn borrow(device: &wgpu::Device, queue: &wgpu::Queue, settings: &Settings) -> Result<Gpu> {
        Gpu::start(
            Connection::new(device.clone(), queue.clone()),
            settings,
            ErrorTracker::default(),
        )
    }

    fn start(connection: Connection, settings: &Settings, errors: ErrorTracker) -> Result<Gpu> {
        let (wgpu, pool) = (connection.device(), Arc::<Pool>::default());
        pool.set_budget(settings.memory_budget);
        Ok(Gpu(Arc::new(Shared {
            capabilities: settings.capabilities(wgpu)?,
            pipelines: Mutex::new(Pipelines::new(wgpu, settings)),
            queue: Mutex::new(errors.guard(wgpu, ErrorScope::None, 0, || Queue::new(wgpu))?),
            pool,
            tables: Mutex::default(),
            errors,
            connection,
        })))
    }

    pub fn wgpu_device(&self) -> &wgpu::Device {
        self.0.connection.device()
    }

    pub fn wgpu_queue(&self) -> &wgpu::Queue {
        self.0.connection.queue()
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.0.queue.lock().stats();
        self.0.pipelines.lock().report(&mut stats);
        self.0.pool.report(&mut stats);
        stats
    }

    pub fn set_memory_budget(&self, bytes: Option<u64>) {
        self.0.pool.set_budget(bytes);
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn save_pipelines(&self) -> Result<()> {
        self.0.pipelines.lock().disk.as_mut().map_or(Ok(()), super::disk::Disk::save)
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn sync(&self) -> Result<()> {
        self.block_on(self.finish())?;
        self.0.errors.take_unreported()
    }

    pub async fn sync_async(&self) -> Result<()> {
        self.drive(self.finish()).await?;
        self.0.errors.take_unreported()
    }

    pub fn check(&self) -> Result<()> {
        // A submission polls the device by itself.
        if !self.0.queue.lock().submit(self) {
            self.poll(wgpu::PollType::Poll);
        }
        self.0.errors.check()?;
        self.0.errors.take_unreported()
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.0.capabilities
    }

    pub fn bytes_live(&self) -> u64 {
        self.0.pool.live()
    }

    /// How much memory lazy arrays may keep alive before they are evaluated unasked.
    pub fn slack(&self) -> u64 {
        self.0.pool.budget().map_or(u64::MAX, |budget| budget / 4).min(256 << 20)
    }

    /// A buffer for an array, or for scratch.
    pub fn allocate(&self, bytes: u64) -> Result<Arc<Buffer>> {
        self.with_room(|| self.0.pool.allocate(self, bytes, u64::MAX))
    }

    /// Queues a program, and returns the buffer in each of its slots. Those that `given` leaves
    /// empty are allocated. On an error nothing has been queued.
    pub fn run(
        &self,
        program: &Program,
        compiled: &Compiled,
        given: Vec<Option<Arc<Buffer>>>,
        policy: SubmitPolicy,
    ) -> Result<Vec<Arc<Buffer>>> {
        self.0.errors.check()?;
        let provide =
            |(given, &bytes): (Option<_>, _)| given.map_or_else(|| self.allocate(bytes), Ok);
        let buffers: Vec<_> =
            given.into_iter().zip(&program.slots).map(provide).collect::<Result<_>>()?;
        self.0.queue.lock().record(self, program, compiled, &buffers, policy);
        Ok(buffers)
    }

    /// The deferred error that follows the first of these, once the work queued so far has run.
    pub fn first_of(&self, errors: impl Iterator<Item = DeferredError>) -> Option<DeferredError> {
        let either = |causes| self.0.queue.lock().checks.either(causes);
        errors.reduce(|a, b| if Arc::ptr_eq(&a, &b) { a } else { either([a, b]) })
    }
}
