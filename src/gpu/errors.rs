//! Catches wgpu's errors, so that a failure is an `Err` and never a panic or a buffer of zeros.
//! `Context::guard` passes calls through here, and every read and wait asks for the result.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use futures_util::future::Shared;
use parking_lot::Mutex;
use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

use super::compilation::{Compilation, Unconfirmed};
use super::future::BoxFuture;
use crate::error::{Error, Result};
use crate::program::{DeferredError, Fault};

/// The outcome of some calls or checks, once it is known: an error if the device has failed.
pub(super) type ErrorFuture = BoxFuture<Option<Error>>;

/// The errors of failed checks and shaders that have not been reported to the application, oldest
/// first.
pub(super) type UnreportedErrors = Arc<Mutex<Vec<Fault>>>;

/// What can go wrong with some calls, on a device that is not lost.
#[derive(Clone, Copy)]
pub(crate) enum ErrorScope {
    None,
    Memory,
    /// Commands on what exists already. WebGPU has no other errors for them: it loses the device.
    Validation,
    Any,
}

const ALL_KINDS: [wgpu::ErrorFilter; 3] = [Validation, Internal, OutOfMemory];

/// The errors of one device: those that are known, and those that may still come.
#[derive(Default)]
pub(super) struct ErrorTracker {
    /// The first error that cannot be tied to one call. After such an error no buffer can be
    /// trusted.
    failure: Arc<OnceLock<Error>>,
    /// The answers still to come, oldest first. A browser reports errors some time after the call,
    /// and checks report after their batch.
    pending: Mutex<ErrorFutures>,
    pub unreported: UnreportedErrors,
    pub has_lost_callback: bool,
}

pub(super) type ErrorFutures = VecDeque<Shared<ErrorFuture>>;

impl ErrorTracker {
    /// Takes over the lost callback of a device that this library opened.
    pub fn set_lost_callback(&mut self, device: &wgpu::Device) {
        self.has_lost_callback = true;
        let failure = self.failure.clone();
        device.set_device_lost_callback(move |reason, message| {
            let cause = match reason {
                wgpu::DeviceLostReason::Destroyed => "it was lost, because it was destroyed".into(),
                _ => format!("it was lost: {message}"),
            };
            failure.get_or_init(|| Error::device(cause.trim_end_matches([':', ' '])));
        });
    }

    pub fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
    }

    /// Makes wgpu calls that allocate about `bytes`. An error that is known at once is returned;
    /// one that arrives later fails the device.
    pub fn guard<T>(
        &self,
        device: &wgpu::Device,
        scope: ErrorScope,
        bytes: u64,
        calls: impl FnOnce() -> T,
    ) -> Result<T> {
        // Natively even a sound call is refused once the device is lost. A browser is silent then,
        // and takes quadratic time over the scopes of one task.
        let kinds: &[_] = match if cfg!(target_family = "wasm") { scope } else { ErrorScope::Any } {
            ErrorScope::None => &[],
            ErrorScope::Memory => &[OutOfMemory],
            ErrorScope::Validation => &[Validation],
            ErrorScope::Any => &ALL_KINDS,
        };
        let (value, mut future) = scoped(device, kinds, bytes, calls);
        match (&mut future).now_or_never() {
            Some(Some(error)) => return Err(error),
            Some(None) => {}
            None => self.track(future),
        }
        Ok(value)
    }

    /// Makes the wgpu calls that compile the pipeline `label`. An error that is known at
    /// once is returned; one that arrives later goes to the [`Compilation`], and spares the device.
    pub fn guard_compile<T>(
        &self,
        device: &wgpu::Device,
        label: Arc<str>,
        calls: impl FnOnce() -> T,
    ) -> Result<(T, Compilation)> {
        let (value, mut future) = scoped(device, &ALL_KINDS, 0, calls);
        if let Some(answer) = (&mut future).now_or_never() {
            let error = answer.map(|error| with_advice(error, &label));
            return error.map_or(Ok((value, Arc::new(Ok(()).into()))), Err);
        }
        let compilation = Compilation::default();
        let outcome = compilation.clone();
        self.track(Box::pin(async move {
            let mut error = future.await;
            if let Some(Error::Device { cause }) = &mut error {
                *cause =
                    format!("the shader of `{label}` did not compile; other work goes on: {cause}");
            }
            _ = outcome.set(error.map_or(Ok(()), Err));
            None
        }));
        Ok((value, compilation))
    }

    /// Submits work that depends on unconfirmed compiles. If one of them fails, the refusal of the
    /// work is reported to the application, and does not fail the device.
    pub fn submit_unconfirmed(
        &self,
        device: &wgpu::Device,
        behind: Unconfirmed,
        submit: impl FnOnce(),
    ) {
        let ((), future) = scoped(device, &[Validation], 0, submit);
        let unreported = self.unreported.clone();
        self.track(Box::pin(async move {
            let refusal = future.await?;
            let Some(cause) = behind.failure() else { return Some(refusal) };
            let mut unreported = unreported.lock();
            if !unreported.iter().any(|known| known.error == *cause) {
                unreported.push(Fault::spoiling(cause.clone()));
            }
            None
        }));
    }

    /// Adds an error future, which is polled only once all earlier futures have ended.
    pub fn track(&self, future: ErrorFuture) {
        self.pending.lock().push_back(future.shared());
    }

    /// The unfinished error futures of the calls made so far.
    pub fn pending(&self) -> ErrorFutures {
        self.pending.lock().clone()
    }

    /// Any failure that is known by now.
    pub fn check(&self) -> Result<()> {
        let mut pending = self.pending.lock();
        while let Some(future) = pending.front().and_then(|first| first.clone().now_or_never()) {
            future.into_iter().for_each(|error| self.fail(error));
            pending.pop_front();
        }
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Any failure that is known once the `pending` futures have ended.
    pub async fn wait_for(&self, pending: ErrorFutures) -> Result<()> {
        for future in pending {
            future.await;
        }
        self.check()
    }

    /// Returns the error of a shader or a check behind an array, if there is one, and counts all the
    /// array's faults as reported. A shader's error comes first, since a check may have failed only
    /// for lack of the shader's results. `deferred` holds the errors of the array's buffer and of its node.
    pub fn report(
        &self,
        shaders: &Unconfirmed,
        deferred: [Option<DeferredError>; 2],
    ) -> Result<()> {
        let faults = || deferred.iter().flatten().filter_map(|deferred| deferred.get()).flatten();
        let due = faults().find(|fault| fault.spoils() || !fault.is_reported());
        let Some(error) = shaders.failure().or(due.map(|fault| &fault.error)) else {
            return Ok(());
        };
        faults().for_each(Fault::mark_reported);
        self.unreported.lock().retain(|known| known.error != *error);
        Err(error.clone())
    }

    /// Returns the oldest error that has not been reported to the application, and counts it and
    /// its repetitions as reported.
    pub fn take_unreported(&self) -> Result<()> {
        let mut unreported = self.unreported.lock();
        unreported.retain(|fault| !fault.is_reported());
        let Some(Fault { error, .. }) = unreported.first() else { return Ok(()) };
        unreported.iter().filter(|fault| fault.error == *error).for_each(Fault::mark_reported);
        Err(error.clone())
    }
}

/// The error of the pipeline `label`, with the remedy if FXC has refused the shader. wgpu does not
/// say which compiler DX12 uses, so only the error's text can tell.
fn with_advice(error: Error, label: &str) -> Error {
    match error {
        Error::Device { cause } if cause.contains("FXC D3DCompile error") => {
            Error::device(format!(
                "FXC, the older shader compiler of Windows, cannot compile `{label}`; other work goes \
             on. Build with wgarray's cargo feature `dxc`, or put dxcompiler.dll beside the program: \
             {cause}"
            ))
        }
        other => other,
    }
}

/// Makes wgpu calls that allocate about `bytes`, and returns their error of these kinds, when it comes.
fn scoped<T>(
    device: &wgpu::Device,
    kinds: &[wgpu::ErrorFilter],
    bytes: u64,
    calls: impl FnOnce() -> T,
) -> (T, ErrorFuture) {
    let scopes: Vec<_> = kinds.iter().map(|&kind| device.push_error_scope(kind)).collect();
    let value = calls();
    let answers: Vec<_> = scopes.into_iter().rev().map(|scope| scope.pop()).collect();
    let future = Box::pin(async move {
        for answer in answers {
            match answer.await {
                Some(wgpu::Error::OutOfMemory { .. }) => {
                    return Some(Error::out_of_memory(bytes));
                }
                Some(error) => return Some(Error::device(error)),
                None => {}
            }
        }
        None
    });
    (value, future)
}
