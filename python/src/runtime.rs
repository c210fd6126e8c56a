//! The one way into the library: without the GIL, with panics caught, and never in a forked child.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use wgarray::internal::calls::CallError;
use wgarray::wgpu::{PollError, PollType};
use wgarray::{Device, Pending};

use crate::error::raised;

/// Whether this process, or the one that it was forked from, has opened a device.
static HAS_DEVICE: AtomicBool = AtomicBool::new(false);
/// Whether the driver's state came through `fork`, which leaves its threads behind.
static IS_FORKED: AtomicBool = AtomicBool::new(false);
/// How many calls of the library are under way.
static CALLS: AtomicUsize = AtomicUsize::new(0);
/// The thread that is shutting Python down.
static EXITING: OnceLock<ThreadId> = OnceLock::new();

thread_local! {
    /// What a signal handler has raised during this thread's call of the library.
    static INTERRUPT: RefCell<Option<PyErr>> = const { RefCell::new(None) };
    /// When this thread last let Python handle signals during a call.
    static LAST_CHECK: Cell<Instant> = Cell::new(Instant::now());
}

/// How long Python's signal handlers may have to wait for a call.
const PATIENCE: Duration = Duration::from_millis(50);

const FORKED: &str = "wgarray cannot be used in a process that was forked after a device was \
    opened; start processes with multiprocessing.get_context(\"spawn\")";

/// Runs `work` without the GIL, since any call may compile or wait.
pub fn run<T: Send, E: Into<CallError>>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> PyResult<T> {
    if IS_FORKED.load(SeqCst) {
        return Err(PyRuntimeError::new_err(FORKED));
    }
    let outcome = py.detach(|| {
        CALLS.fetch_add(1, SeqCst);
        if EXITING.get().is_some_and(|&exiting| exiting != thread::current().id()) {
            // Python stops its daemon threads in the same way.
            CALLS.fetch_sub(1, SeqCst);
            loop {
                thread::park();
            }
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| work().map_err(Into::into)));
        CALLS.fetch_sub(1, SeqCst);
        outcome
    });
    if let Some(exception) = INTERRUPT.take() {
        return Err(exception);
    }
    let result = outcome.map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref().copied()).unwrap_or("no message");
        PyRuntimeError::new_err(format!("internal error in wgarray: {text}"))
    })?;
    result.map_err(|error| raised(py, error))
}

/// Lets Python handle signals during long work, and returns whether a handler has raised an exception.
/// [`run`] raises it once the work has stopped.
pub fn is_interrupted() -> bool {
    let has_raised = || INTERRUPT.with_borrow(Option::is_some);
    if !has_raised() && LAST_CHECK.get().elapsed() >= PATIENCE && EXITING.get().is_none() {
        INTERRUPT.set(Python::attach(|py| py.check_signals()).err());
        LAST_CHECK.set(Instant::now());
    }
    has_raised()
}

/// Records that the driver is about to be loaded, after which a forked child cannot use it.
pub fn before_opening() {
    HAS_DEVICE.store(true, SeqCst);
}

/// Runs `step` until it has a result. Python handles signals, such as Ctrl-C, between the steps.
pub fn repeat<T: Send>(
    py: Python<'_>,
    mut step: impl FnMut() -> wgarray::Result<Option<T>> + Send,
) -> PyResult<T> {
    loop {
        if let Some(result) = run(py, &mut step)? {
            return Ok(result);
        }
        py.check_signals()?;
    }
}

/// Sleeps until `device` has run what was submitted, or for a moment. Returns whether it has.
pub fn nap(device: &Device) -> bool {
    let wait = PollType::Wait { submission_index: None, timeout: Some(PATIENCE) };
    // wgpu panics if the device is lost during a wait. The library's next poll reports the loss.
    let status = catch_unwind(AssertUnwindSafe(|| device.wgpu_device().poll(wait)));
    !matches!(status, Ok(Err(PollError::Timeout)))
}

/// Waits for a result from `device`.
pub fn wait<T: Send + 'static>(
    py: Python<'_>,
    device: &Device,
    mut pending: Pending<T>,
) -> PyResult<T> {
    repeat(py, || match pending.poll()? {
        None if nap(device) => pending.poll(),
        result => Ok(result),
    })
}

/// Tells the extension that it is now in the child of a `fork`.
#[pyfunction]
pub fn after_fork() {
    IS_FORKED.store(HAS_DEVICE.load(SeqCst), SeqCst);
}

/// Lets other threads end their calls and stops their next, since drivers crash if they are in
/// use at exit. Returns whether this process can use its devices.
#[pyfunction]
pub fn before_exit(py: Python<'_>) -> bool {
    EXITING.get_or_init(|| thread::current().id());
    if IS_FORKED.load(SeqCst) {
        return false;
    }
    // A call that runs a Python function ends only if that function does.
    let deadline = Instant::now() + Duration::from_secs(10);
    py.detach(|| {
        while CALLS.load(SeqCst) > 0 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
    });
    true
}

/// Something on a device. A forked child leaks it, because freeing it would call the driver.
pub struct Owned<T>(Option<T>);

impl<T> From<T> for Owned<T> {
    fn from(value: T) -> Self {
        Owned(Some(value))
    }
}

impl<T> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("present until dropped")
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if IS_FORKED.load(SeqCst) {
            std::mem::forget(self.0.take());
        }
    }
}
