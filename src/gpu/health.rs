//! Catches wgpu's errors, so that a failure is an `Err` and never a panic or a buffer of zeros.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use futures_util::future::Shared;
use parking_lot::Mutex;
use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

use super::inquest::News;
use crate::error::{Error, Result};
use crate::program::Fault;

pub(super) type Verdict = super::BoxFuture<Option<Error>>;

/// What can go wrong with some calls, on a device that is not lost.
#[derive(Clone, Copy)]
pub(crate) enum Risk {
    None,
    Memory,
    Any,
}

#[derive(Default)]
pub(super) struct Health {
    /// After an error that cannot be tied to one call, no buffer can be trusted.
    failure: Arc<OnceLock<Error>>,
    /// A browser reports errors some time after the call, and checks report after their batch.
    undecided: Mutex<Verdicts>,
    pub news: News,
    pub is_watching: bool,
}

pub(super) type Verdicts = VecDeque<Shared<Verdict>>;

impl Health {
    /// Takes over the lost callback of a device that this library opened.
    pub fn watch(&mut self, device: &wgpu::Device) {
        self.is_watching = true;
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
        risk: Risk,
        bytes: u64,
        calls: impl FnOnce() -> T,
    ) -> Result<T> {
        // Natively even a sound call is refused once the device is lost. A browser is silent then,
        // and takes quadratic time over the scopes of one task.
        let kinds: &[_] = match if cfg!(target_family = "wasm") { risk } else { Risk::Any } {
            Risk::None => &[],
            Risk::Memory => &[OutOfMemory],
            Risk::Any => &[Validation, Internal, OutOfMemory],
        };
        let scopes: Vec<_> = kinds.iter().map(|&kind| device.push_error_scope(kind)).collect();
        let value = calls();
        let answers: Vec<_> = scopes.into_iter().rev().map(|scope| scope.pop()).collect();
        let mut verdict: Verdict = Box::pin(async move {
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
        match (&mut verdict).now_or_never() {
            Some(Some(error)) => return Err(error),
            Some(None) => {}
            None => self.expect(verdict),
        }
        Ok(value)
    }

    /// Adds a verdict, which is polled only once all before it are in.
    pub fn expect(&self, verdict: Verdict) {
        self.undecided.lock().push_back(verdict.shared());
    }

    /// The verdicts on the calls made so far.
    pub fn undecided(&self) -> Verdicts {
        self.undecided.lock().clone()
    }

    /// Any failure that is known by now.
    pub fn check(&self) -> Result<()> {
        let mut undecided = self.undecided.lock();
        while let Some(verdict) = undecided.front().and_then(|first| first.clone().now_or_never()) {
            verdict.into_iter().for_each(|error| self.fail(error));
            undecided.pop_front();
        }
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Any failure that is known once these verdicts are in.
    pub async fn settle(&self, undecided: Verdicts) -> Result<()> {
        for verdict in undecided {
            verdict.await;
        }
        self.check()
    }

    /// The error of a fault, of which the application has then heard.
    pub fn disclose(&self, fault: Option<Fault>) -> Result<()> {
        let Some(error) = fault.as_ref().and_then(|fault| fault.get()) else { return Ok(()) };
        self.news.lock().retain(|unheard| unheard != error);
        Err(error.clone())
    }

    /// The oldest failed check that the application has not heard of.
    pub fn tell_news(&self) -> Result<()> {
        let mut news = self.news.lock();
        if news.is_empty() { Ok(()) } else { Err(news.remove(0)) }
    }
}
