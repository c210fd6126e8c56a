//! Keeps compiles off a thread that must not stall. `Device::if_compiled` and `Pending::poll` mark
//! the thread, and `Gpu::compile` then starts another thread and fails. The other thread only
//! compiles: a submission from there would make an application's `Surface::configure` panic.

use std::cell::Cell;
use std::task::Poll;

use super::handle::Gpu;
use crate::error::Result;
use crate::program::Program;

/// How the current thread treats a pipeline that is not compiled yet.
#[derive(Clone, Copy, Default)]
struct Caller {
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    avoids_compiles: bool,
    is_polling: bool,
    /// Whether a pipeline was missing. Later requests are mostly fallbacks for the failed work, and
    /// not worth compiling.
    has_missed: bool,
}

thread_local! {
    static CALLER: Cell<Caller> = Cell::default();
}

/// Calls `work` as `caller`, and says whether a pipeline was lacking.
fn as_caller<T>(caller: Caller, work: impl FnOnce() -> T) -> (T, bool) {
    struct Restore(Caller);
    impl Drop for Restore {
        fn drop(&mut self) {
            CALLER.set(self.0);
        }
    }
    let _outer = Restore(CALLER.replace(caller));
    (work(), CALLER.get().has_missed)
}

/// The result of `work`, or `None` if it lacked a pipeline, which is then being compiled. Even an
/// `Ok` is then dropped, since a `Pending` in it may hold the failure.
pub(crate) fn if_compiled<T>(work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    match as_caller(Caller { avoids_compiles: true, ..Caller::default() }, work) {
        (_, true) => Ok(None),
        (result, false) => result.map(Some),
    }
}

/// Polls a future, in which all that may need a new pipeline goes through [`once_compiled`].
pub(super) fn polling<T>(poll: impl FnOnce() -> T) -> T {
    as_caller(Caller { avoids_compiles: true, is_polling: true, has_missed: false }, poll).0
}

/// Calls `work`. Under [`polling`], calls it again at each poll until its pipelines are there.
pub(crate) fn once_compiled<T>(work: impl Fn() -> Result<T>) -> impl Future<Output = Result<T>> {
    std::future::poll_fn(move |_| match CALLER.get().is_polling {
        true => match as_caller(Caller { has_missed: false, ..CALLER.get() }, &work) {
            (Err(_), true) => Poll::Pending,
            (result, _) => Poll::Ready(result),
        },
        false => Poll::Ready(work()),
    })
}

impl Gpu {
    /// Fails if this thread avoids compiles and a pipeline of `program` is not ready. Another
    /// thread then compiles the pipelines that nobody is compiling yet.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn defer_compiles(&self, program: &Program) -> Result<()> {
        use super::pipelines::Pipelines;
        use crate::error::Error;

        let caller = CALLER.get();
        if !caller.avoids_compiles {
            return Ok(());
        }
        let mut pipelines = self.0.pipelines.lock();
        if !pipelines.awaits_compiles(program) {
            return Ok(());
        }
        let keys = if caller.has_missed { Vec::new() } else { pipelines.claim(program) };
        drop(pipelines);
        if !keys.is_empty() {
            let gpu = self.clone();
            let compile = move || {
                keys.iter().for_each(|key| Pipelines::warm(&gpu.0.pipelines, gpu.context(), key));
            };
            let thread = std::thread::Builder::new().name("wgarray compiler".into());
            if thread.spawn(compile).is_err() {
                return Ok(());
            }
        }
        CALLER.set(Caller { has_missed: true, ..caller });
        Err(Error::device("a kernel is still being compiled in the background"))
    }

    /// Never defers, since a browser compiles in another process.
    #[cfg(target_family = "wasm")]
    pub(super) fn defer_compiles(&self, _: &Program) -> Result<()> {
        Ok(())
    }
}
