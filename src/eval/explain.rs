//! Describes the kernels that an evaluation would run.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use super::blame::blamed;
use super::evaluator::{Evaluator, unevaluated};
use crate::error::Error;
use crate::graph::{Node, Snapshot};
use crate::plan::{Plan, Step};
use crate::program::{Command, Key, Template};
use crate::schedule::Cut;
use crate::trace::Type;

/// What evaluating an array would run, or what a block of code has launched. `{}` prints a summary and
/// then the WGSL; `{:#}` prints the summary alone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The kernels and block copies, in order. There are none for an array that is stored.
    pub kernels: Vec<KernelReport>,
    /// Why evaluation would fail, if that is known already.
    pub error: Option<Error>,
    /// Why the kernels are not the whole story, in words that may change: part of the formula has run
    /// already, unasked, or the formula may run in stages.
    pub notes: Vec<String>,
}

/// One kernel, or one block copy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelReport {
    /// The kernel's template and the functions fused into it, such as `reduce(multiply, add)`.
    pub name: String,
    /// Each array that the kernel stores, and why that is not fused into what follows, in words that may
    /// change. The first of a run of block copies speaks for them all.
    pub stores: Vec<String>,
    /// Bytes read, counting a broadcast element once.
    pub bytes_read: u64,
    /// Bytes written.
    pub bytes_written: u64,
    /// The kernel's source. A block copy has none.
    pub wgsl: Option<String>,
    template: Option<Template>,
}

/// The name of each shader template, for tests of coverage. A raw kernel has no template.
pub fn templates() -> impl Iterator<Item = String> {
    Template::ALL.iter().filter(|&&template| template != Template::Raw).map(|t| format!("{t:?}"))
}

/// The name, as in [`templates`], of the template that a kernel was made from.
pub fn template_of(kernel: &KernelReport) -> Option<String> {
    kernel.template.map(|template| format!("{template:?}"))
}

impl Evaluator {
    /// What evaluating a node would run now.
    pub fn explain(&self, node: &Arc<Node>) -> Explanation {
        let mut lock = self.lock_graph();
        let mut snapshot = Snapshot::to_evaluate(&unevaluated([node]));
        snapshot.trace.take_numbers();
        let plan =
            snapshot.complete_trace().and_then(|trace| lock.plan(trace, self.gpu.capabilities()));
        let owner = node.owner();
        let mut read =
            (0..snapshot.trace.values.len()).filter_map(|v| snapshot.node(v)).chain([&owner]);
        let notes = [
            (read.any(|node| node.is_stored() && node.ran_unasked()), RAN_UNASKED),
            (plan.as_ref().is_ok_and(|plan| self.may_waste(plan)), IN_STAGES),
        ];
        Explanation {
            kernels: plan.as_deref().map(reports).unwrap_or_default(),
            error: plan.err().map(|error| blamed(error, &snapshot)),
            notes: notes.into_iter().filter(|note| note.0).map(|note| note.1.into()).collect(),
        }
    }

    /// The result of `work`, and all that was launched while it ran.
    pub fn launches<T>(&self, work: impl FnOnce() -> T) -> (T, Explanation) {
        let (result, plans) = self.listings.during(work);
        // A loop repeats its plans, and their sources take time to write.
        let (mut known, mut kernels) = (HashMap::default(), Vec::new());
        for plan in &plans {
            let reports = known.entry(Arc::as_ptr(plan)).or_insert_with(|| reports(plan));
            kernels.extend_from_slice(reports);
        }
        (result, Explanation { kernels, error: None, notes: Vec::new() })
    }
}

const RAN_UNASKED: &str =
    "this is only the tail of the formula, whose start has run already, unasked";
const IN_STAGES: &str =
    "this may run in stages, with other kernels, if that saves memory or a copy";

/// A report on each kernel and block copy of a plan.
fn reports(plan: &Plan) -> Vec<KernelReport> {
    let describe = |(Type { dtype, shape }, cut): &(Type, Cut)| {
        format!("{dtype} {shape:?}, because {}", cut.reason())
    };
    let mut reports = Vec::new();
    for Step { commands, stores, .. } in &plan.steps {
        for n in commands.clone() {
            let command = &plan.program.commands[n];
            let key = match command {
                Command::Dispatch(kernel) => Some(&kernel.key),
                Command::Copy { .. } => None,
                Command::Clear(..) => continue,
            };
            let name = key.map_or("block copy".into(), Key::label);
            let (wgsl, template) = key.map(|key| (crate::wgsl::source(key), key.template)).unzip();
            let follows_a_copy =
                n > commands.start && matches!(plan.program.commands[n - 1], Command::Copy { .. });
            let stores = match wgsl {
                Some(_) if n + 1 < commands.end => {
                    vec!["partial results, because the work takes several launches".into()]
                }
                None if follows_a_copy => Vec::new(),
                _ => stores.iter().map(describe).collect(),
            };
            let (bytes_read, bytes_written) = command.traffic();
            reports.push(KernelReport { name, stores, bytes_read, bytes_written, wgsl, template });
        }
    }
    reports
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(error) = &self.error {
            return write!(f, "cannot run: {error}");
        }
        let read = Bytes(self.kernels.iter().map(|kernel| kernel.bytes_read).sum());
        let written = Bytes(self.kernels.iter().map(|kernel| kernel.bytes_written).sum());
        match self.kernels.len() {
            0 => f.write_str("nothing to run")?,
            1 => write!(f, "1 kernel, {read} read, {written} written")?,
            count => write!(f, "{count} kernels, {read} read, {written} written")?,
        }
        for (kernel, n) in self.kernels.iter().zip(1..) {
            let (read, written) = (Bytes(kernel.bytes_read), Bytes(kernel.bytes_written));
            write!(f, "\n{n}. {}: reads {read}, writes {written}", kernel.name)?;
            kernel.stores.iter().try_for_each(|stored| write!(f, "\n   stores {stored}"))?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\nnote: {note}"))?;
        for (kernel, n) in self.kernels.iter().zip(1..) {
            if let Some(wgsl) = kernel.wgsl.as_ref().filter(|_| !f.alternate()) {
                write!(f, "\n\n// ==== {n}. {} ====\n{}", kernel.name, wgsl.trim_end())?;
            }
        }
        Ok(())
    }
}

/// A count of bytes, which prints with a binary unit.
struct Bytes(u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.max(1).ilog2() / 10).min(3) {
            0 => write!(f, "{} B", self.0),
            n => {
                let unit = ["KiB", "MiB", "GiB"][n as usize - 1];
                write!(f, "{:.1} {unit}", self.0 as f64 / f64::from(1 << (10 * n)))
            }
        }
    }
}
