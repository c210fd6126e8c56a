//! Mistakes that only the device can find, such as an index out of range.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::error::Error;

/// The most unreported faults that an array or a device keeps.
pub(crate) const MAX_FAULTS: usize = 16;

/// The failed checks behind an array, oldest first. It is set once the device reports a failure.
pub(crate) type DeferredError = Arc<OnceLock<Vec<Fault>>>;

/// What a failed check means for the arrays that depend on it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    /// Their elements are wrong, so every read fails.
    Spoils,
    /// As `Spoils`, until the fault reaches a guarded scatter, which skips its write.
    GuardsWrite,
    /// A write was skipped. The elements are sound, so only one read fails.
    SkipsWrite,
}

/// Whether the application has heard of a failure. The checks of one call of a prepared function,
/// or of one loop, share a report, so that the call or the loop raises one error.
#[derive(Clone, Default)]
pub(crate) struct Report(Arc<AtomicBool>);

/// One failure of a check or a shader.
#[derive(Clone)]
pub(crate) struct Fault {
    pub error: Error,
    pub effect: Effect,
    report: Report,
}

/// A bound on the `u32` elements of an array. The host learns the largest element that breaks the
/// bound.
pub(crate) struct Check {
    pub error: DeferredError,
    effect: Effect,
    report: Report,
    describe: Arc<dyn Fn(u32) -> Error + Send + Sync>,
}

impl Check {
    pub fn new(effect: Effect, describe: impl Fn(u32) -> Error + Send + Sync + 'static) -> Check {
        let (error, report) = Default::default();
        Check { error, effect, report, describe: Arc::new(describe) }
    }

    /// The same bound, for another use.
    pub fn renewed(&self) -> Check {
        self.renewed_with(Report::default())
    }

    /// The same bound, for another use that shares `report`.
    pub fn renewed_with(&self, report: Report) -> Check {
        let (error, describe) = (DeferredError::default(), self.describe.clone());
        Check { error, effect: self.effect, report, describe }
    }

    /// Takes a kernel's error flag, and returns the fault if it is a new one.
    pub fn resolve(&self, flag: u32) -> Option<Fault> {
        let error = (flag != 0).then(|| (self.describe)(flag))?;
        let fault = Fault { error, effect: self.effect, report: self.report.clone() };
        self.error.set(vec![fault.clone()]).ok().map(|()| fault)
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Check")
    }
}

impl Fault {
    pub fn spoiling(error: Error) -> Fault {
        Fault { error, effect: Effect::Spoils, report: Report::default() }
    }

    pub fn spoils(&self) -> bool {
        self.effect != Effect::SkipsWrite
    }

    pub fn is_reported(&self) -> bool {
        self.report.0.load(Ordering::Relaxed)
    }

    pub fn mark_reported(&self) {
        self.report.0.store(true, Ordering::Relaxed);
    }

    pub fn shares_report(&self, other: &Fault) -> bool {
        Arc::ptr_eq(&self.report.0, &other.report.0)
    }

    /// The faults that an array inherits from its inputs: the oldest unreported ones, and the first
    /// of each effect that spoils.
    pub fn inherited<'a>(faults: impl IntoIterator<Item = &'a Fault>) -> Vec<Fault> {
        let mut kept: Vec<Fault> = Vec::new();
        for fault in faults {
            let mut alike = kept.iter().filter(|other| other.effect == fault.effect).peekable();
            let is_first_to_spoil = fault.spoils() && alike.peek().is_none();
            let is_new = !fault.is_reported() && !alike.any(|other| other.shares_report(fault));
            if is_first_to_spoil || is_new && kept.len() < MAX_FAULTS {
                kept.push(fault.clone());
            }
        }
        kept
    }

    /// The faults that a guarded scatter adds to its target. If it skips the write, nothing of the
    /// values reaches the target, so their faults give way to its own. `x[i] += 1` then raises one
    /// error for a bad `i`, though both its read and its write fail.
    pub fn of_write(values: &[Fault], indices: &[Fault]) -> Vec<Fault> {
        let own = indices.iter().filter(|fault| fault.effect == Effect::GuardsWrite);
        let own: Vec<_> =
            own.map(|fault| Fault { effect: Effect::SkipsWrite, ..fault.clone() }).collect();
        let all = values.iter().chain(indices);
        if own.is_empty() {
            return Fault::inherited(all);
        }
        all.filter(|fault| fault.spoils() && !own.iter().any(|own| own.shares_report(fault)))
            .for_each(Fault::mark_reported);
        own
    }
}
