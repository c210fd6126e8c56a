//! [`Gpu`]: one wgpu device with its pool, queue and caches. `eval` hands it programs to run.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::checks::Derivation;
use super::connect::Connection;
use super::constants::ConstantCache;
use super::context::Context;
use super::errors::{ErrorScope, ErrorTracker};
use super::interrupt::{check_interrupt, is_interruptible};
use super::pipelines::{Compiled, Pipeline, Pipelines};
#[cfg(not(target_family = "wasm"))]
use super::poller::Poller;
use super::pool::{Buffer, Pool};
use super::queue::{Arguments, Progress, Queue, SubmitPolicy, Work};
use super::quirks::{Driver, Quirk};
use super::settings::Settings;
use super::stats::Stats;
use super::{cooperative, isolation, overruns, subgroups};
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::program::{Capabilities, Constants, DeferredError, Program};

/// An open device. Clones share everything.
#[derive(Clone)]
pub(crate) struct Gpu(pub(super) Arc<Shared>);

/// Where and how a plan may wait for the device.
pub(crate) struct Pause<'a> {
    /// The plan may pause ahead of any of its first so many commands.
    pub commands: usize,
    /// Calls [`Gpu::pause`] with the caller's locks released.
    pub wait: &'a mut dyn FnMut() -> Result<()>,
}

pub(super) struct Shared {
    pub capabilities: Capabilities,
    pub quirks: Vec<Quirk>,
    /// The features that the application asked for. The library may have added others.
    pub application_features: wgpu::Features,
    pub pipelines: Mutex<Pipelines>,
    pub gate_pipeline: OnceLock<Arc<Pipeline>>,
    pub queue: Mutex<Queue>,
    pub constants: Mutex<ConstantCache>,
    #[cfg(not(target_family = "wasm"))]
    pub poller: Poller,
    /// The last field, so that the device outlives everything made from it.
    pub context: Arc<Context>,
}

impl Gpu {
    /// Opens the fastest adapter.
    pub async fn open(settings: &Settings) -> Result<Gpu> {
        let mut matrix_side = None;
        let describe = |adapter: &wgpu::Adapter| {
            let mut descriptor = settings.descriptor(adapter);
            matrix_side = cooperative::request(adapter, settings, &mut descriptor);
            descriptor
        };
        let connection = Connection::open(describe).await?;
        let mut errors = ErrorTracker::default();
        errors.set_lost_callback(connection.device());
        Gpu::start(connection, settings, errors, matrix_side, settings.extra_features)
    }

    /// Works on the application's device, and leaves its callbacks alone.
    pub fn borrow(device: &wgpu::Device, queue: &wgpu::Queue, settings: &Settings) -> Result<Gpu> {
        Gpu::start(
            Connection::new(device.clone(), queue.clone()),
            settings,
            ErrorTracker::default(),
            cooperative::borrowed(device, settings),
            device.features(),
        )
    }

    fn start(
        connection: Connection,
        settings: &Settings,
        errors: ErrorTracker,
        matrix_side: Option<u64>,
        application_features: wgpu::Features,
    ) -> Result<Gpu> {
        let mut driver = Driver::of(connection.device());
        let mut capabilities =
            Capabilities { matrix_side, ..settings.capabilities(connection.device(), &driver)? };
        let pool = Arc::new(Pool::new(&capabilities, settings.budget(&capabilities)));
        let profile = capabilities.profile.clone();
        let offered = connection.device().features();
        let has_unified_memory = !settings.mapping(offered, || driver.info.clone()).is_empty();
        let context = Arc::new(Context {
            profile: profile.clone(),
            has_unified_memory,
            pool,
            errors,
            connection,
        });
        driver.has_short_subgroups = subgroups::are_short(&context, &driver, &capabilities);
        capabilities.subgroups.take_if(|_| driver.has(Quirk::SHORT_SUBGROUPS));
        let queue = || Queue::new(context.device(), &profile, driver.has(Quirk::SILENT_KILLS));
        Ok(Gpu(Arc::new(Shared {
            capabilities,
            quirks: driver.quirks().collect(),
            application_features,
            pipelines: Mutex::new(Pipelines::new(&context, settings)),
            gate_pipeline: OnceLock::new(),
            queue: Mutex::new(context.guard(ErrorScope::None, 0, queue)?),
            constants: Mutex::new(ConstantCache::new(profile)),
            #[cfg(not(target_family = "wasm"))]
            poller: Poller::default(),
            context,
        })))
    }

    pub(super) fn context(&self) -> &Context {
        &self.0.context
    }

    pub fn wgpu_device(&self) -> &wgpu::Device {
        self.context().device()
    }

    pub fn wgpu_queue(&self) -> &wgpu::Queue {
        self.context().queue()
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.0.queue.lock().stats();
        self.0.pipelines.lock().report(&mut stats);
        self.context().pool.report(&mut stats);
        stats
    }

    pub fn set_memory_budget(&self, bytes: Option<u64>) {
        self.context().pool.set_budget(bytes);
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn save_pipelines(&self) -> Result<()> {
        self.0.pipelines.lock().disk.as_mut().map_or(Ok(()), super::disk::DiskCache::save)
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn sync(&self) -> Result<()> {
        self.block_on(self.finish())?;
        self.context().errors.take_unreported()
    }

    pub async fn sync_async(&self) -> Result<()> {
        self.drive(self.finish()).await?;
        self.context().errors.take_unreported()
    }

    pub fn check(&self) -> Result<()> {
        // A submission polls the device by itself.
        if !self.0.queue.lock().submit(self.context()) {
            self.context().poll(wgpu::PollType::Poll);
        }
        self.context().errors.check()?;
        self.context().errors.take_unreported()
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.0.capabilities
    }

    pub fn quirks(&self) -> &[Quirk] {
        &self.0.quirks
    }

    pub fn bytes_live(&self) -> u64 {
        self.context().pool.live()
    }

    pub fn memory_budget(&self) -> Option<u64> {
        self.context().pool.budget()
    }

    /// Whether the budget seems to have room for so many more bytes, which only a budget needs counted.
    pub fn has_room_for(&self, bytes: impl FnOnce() -> u64) -> bool {
        self.memory_budget().is_none_or(|budget| self.bytes_live() + bytes() <= budget)
    }

    /// A buffer for an array, or for scratch.
    pub fn allocate(&self, bytes: u64) -> Result<Arc<Buffer>> {
        self.with_room(|| self.context().allocate(bytes, u64::MAX))
    }

    /// If `allocate` runs out of memory, gives back all that can be spared and calls it again.
    /// The queue must not be locked.
    pub(super) fn with_room<T>(&self, allocate: impl Fn() -> Result<T>) -> Result<T> {
        self.context().errors.check()?;
        let first = allocate();
        if !matches!(first, Err(Error::OutOfMemory { .. })) {
            return first;
        }
        self.0.queue.lock().submit(self.context());
        self.0.constants.lock().clear();
        self.context().pool.drain();
        // The driver frees a buffer once the work on it has run.
        self.context().poll(wgpu::PollType::wait_indefinitely());
        allocate()
    }

    /// The buffer that `make` gave for this key, now or before. Nothing may overwrite the buffer.
    pub fn constants(
        &self,
        key: Constants,
        make: &dyn Fn() -> Result<Arc<Buffer>>,
    ) -> Result<Arc<Buffer>> {
        let known = self.0.constants.lock().get(&key);
        if let Some(known) = known.filter(|buffer| buffer.unconfirmed().failure().is_none()) {
            return Ok(known);
        }
        // `make` runs with the cache unlocked, because running out of memory clears it.
        make().inspect(|buffer| self.0.constants.lock().insert(key, buffer.clone()))
    }

    /// Passes each new shader through `rewrite` on its way to wgpu.
    pub fn rewrite_shaders(&self, rewrite: fn(String) -> String) {
        self.0.pipelines.lock().rewrite = rewrite;
    }

    /// The pipelines of a program, unless one of them has yet to be compiled.
    pub fn cached(&self, program: &Program) -> Option<Compiled> {
        self.0.pipelines.lock().cached(program)
    }

    /// Finds or compiles the pipelines of a program. No lock is held while the driver compiles.
    pub fn compile(&self, program: &Program) -> Result<Compiled> {
        self.context().errors.check()?;
        if let Some(compiled) = self.cached(program) {
            return Ok(compiled);
        }
        self.defer_compiles(program)?;
        let get = |key| {
            check_interrupt()?;
            Pipelines::get(&self.0.pipelines, self.context(), key)
        };
        program.dispatches().map(|dispatch| get(&dispatch.key)).collect::<Result<_>>().map(Compiled)
    }

    /// Queues a plan, and returns the buffer in each of its slots. The slots that `given` leaves
    /// empty get new buffers. On an error nothing has been queued, except for the commands
    /// ahead of a `pause` that was interrupted.
    pub fn run(
        &self,
        plan: &Plan,
        compiled: &Compiled,
        given: Vec<Option<Arc<Buffer>>>,
        arguments: Arguments<'_>,
        policy: SubmitPolicy,
        mut pause: Option<Pause<'_>>,
    ) -> Result<Vec<Arc<Buffer>>> {
        self.context().errors.check()?;
        let provide =
            |(given, &bytes): (Option<_>, _)| given.map_or_else(|| self.allocate(bytes), Ok);
        let buffers: Vec<_> =
            given.into_iter().zip(&plan.program.slots).map(provide).collect::<Result<_>>()?;
        let unconfirmed = isolation::mark(plan, compiled, &buffers);
        let pausable = pause.as_ref().filter(|_| is_interruptible()).map_or(0, |x| x.commands);
        let overruns = &overruns::checks(compiled);
        let work = Work {
            program: &plan.program,
            compiled,
            unconfirmed: &unconfirmed,
            overruns,
            pausable,
        };
        let record = |start| {
            self.0.queue.lock().record(self.context(), work, start, &buffers, arguments, policy)
        };
        let mut left = record(Progress::default());
        while let (Some(progress), Some(pause)) = (left, &mut pause) {
            (pause.wait)()?;
            left = record(progress);
        }
        if self.capabilities().dialect.watches_loops {
            overruns::mark(plan, overruns, &buffers, |errors| self.all_of(errors.into_iter()));
        }
        Ok(buffers)
    }

    /// A deferred error that has the faults of all of `errors`, once the work queued so far has run.
    pub fn all_of(&self, errors: impl Iterator<Item = DeferredError>) -> Option<DeferredError> {
        let both = |causes| self.0.queue.lock().checks.derive(Derivation::Both(causes));
        errors.reduce(|a, b| if Arc::ptr_eq(&a, &b) { a } else { both([a, b]) })
    }

    /// The deferred error of a guarded scatter, from those of its target, its values and its indices.
    pub fn after_write(
        &self,
        [target, values, indices]: [Option<DeferredError>; 3],
    ) -> Option<DeferredError> {
        let added = match indices {
            Some(indices) => {
                Some(self.0.queue.lock().checks.derive(Derivation::Write { values, indices }))
            }
            None => values,
        };
        self.all_of(target.into_iter().chain(added))
    }
}
