//! Cuts work that is too large for one launch into windows.
//!
//! Work is too large when an operand spans more than a binding, when it would outlast a driver's
//! watchdog or a 32-bit counter, or when its scratch passes a limit. It is then cut along one axis,
//! and each window is tried in the same way. These are the entries to the algorithms.

mod folds;
mod rows;

use std::ops::Range;

use super::{Builder, Operand, Stage};
use crate::dtype::{Constant, DType};
use crate::error::{Error, Result, within_limit};
use crate::expr::{Function, Merge};
use crate::layout::{Shape, count};
use crate::program::{BINDING_ALIGNMENT, Command, MAX_WORK, WORK_PER_BYTE};

/// Planning more than this would take the host seconds and gigabytes.
const MAX_COMMANDS: u64 = 1 << 18;
/// For the work of one operation. Cuts come out uneven, and folds add launches of their own.
const MAX_LAUNCHES: u64 = MAX_COMMANDS / 32;
/// More windows along one axis would be slivers, so the next cut may choose another.
const MAX_PIECES: u128 = 16;
/// No algorithm needs more scratch than this for each index.
const SCRATCH_BYTES: u64 = 128;

/// The stages of a kernel over an index space. An operand may lack the last axes.
#[derive(Clone)]
struct Job {
    shape: Shape,
    loads: Vec<Stage>,
    store: Stage,
}

/// Windows of `step` indices along `axis`.
#[derive(Clone, Copy)]
struct Cut {
    axis: usize,
    step: usize,
}

type Algorithm<'a> = &'a dyn Fn(&mut Builder<'_>, Job) -> Result<()>;
/// Whether an axis may be cut.
type Axes<'a> = &'a dyn Fn(usize) -> bool;

impl Job {
    fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.loads.iter().chain([&self.store])
    }

    fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.stages().flat_map(|stage| stage.reads.iter().chain(&stage.writes))
    }

    fn pieces(&self, cut: Cut) -> usize {
        self.shape[cut.axis].div_ceil(cut.step)
    }

    fn window(&self, Cut { axis, step }: Cut, n: usize) -> Job {
        let (mut job, len) = (self.clone(), step.min(self.shape[axis] - n * step));
        job.shape[axis] = len;
        let layouts = job.loads.iter_mut().chain([&mut job.store]).flat_map(Stage::layouts);
        layouts.filter(|layout| axis < layout.rank()).for_each(|x| x.narrow(axis, n * step, len));
        job
    }

    /// Cuts the longest of `axes` into about so many windows, unless none is longer than 1.
    fn cut_into(&self, pieces: u128, axes: Axes<'_>) -> Option<Cut> {
        let longest = (0..self.shape.len()).rev().filter(|&axis| axes(axis));
        let axis = longest.max_by_key(|&axis| self.shape[axis]).filter(|&a| self.shape[a] > 1)?;
        Some(Cut::new(axis, self.shape[axis].div_ceil(pieces.clamp(2, MAX_PIECES) as usize)))
    }
}

impl Cut {
    /// Windows of at most `most` indices, which keep packs and tiles whole where they can.
    fn new(axis: usize, most: usize) -> Cut {
        let unit = (most / 4).clamp(1, 256).next_power_of_two();
        Cut { axis, step: most.max(1) / unit * unit }
    }
}

impl Operand {
    /// The bytes from the first element along an axis to the last.
    fn reach(&self, axis: usize) -> u64 {
        let along =
            |axis: &crate::layout::Axis| axis.stride.unsigned_abs() * (axis.size as u64 - 1);
        self.layout.axes.get(axis).map_or(0, along) * self.element_bytes as u64
    }
}

impl Builder<'_> {
    /// Computes and stores a stage at every index of its operands.
    pub fn map(&mut self, stage: Stage) -> Result<()> {
        let Some(store) = self.unless_copied(stage) else { return Ok(()) };
        let job = Job { shape: store.writes[0].layout.shape(), loads: Vec::new(), store };
        self.apart(job, 0, &|_| true, &|builder, job| builder.map_whole(job.store))
    }

    /// `load` gives a bin and an amount at each index of `shape`. Bins that pass a binding take a
    /// pass for each window of them.
    pub fn tally(
        &mut self,
        load: Stage,
        shape: &[usize],
        merge: Merge,
        bins: &Operand,
    ) -> Result<()> {
        let slot = bins.slot.expect("bins are stored");
        self.program.commands.push(Command::Clear(slot, bins.bytes()));
        for window in self.table_windows(bins) {
            let (mut load, mut bins) = (load.clone(), bins.clone());
            bins.layout.narrow(0, window.start, window.len());
            if self.is_large(&bins) {
                let start = load.scalar(Constant::whole(window.start as i128, DType::U32));
                let bin = load.expr.results[0];
                load.expr.results[0] = load.expr.apply(Function::Subtract, &[bin, start]);
            }
            let job = Job { shape: shape.into(), loads: vec![load], store: Stage::default() };
            self.apart(job, 32, &|_| true, &|builder, mut job| {
                builder.tally_whole(job.loads.remove(0), &job.shape, merge, &bins)
            })?;
        }
        Ok(())
    }

    /// Runs of a dense vector's positions that each fit a binding.
    pub fn table_windows(&self, table: &Operand) -> Vec<Range<usize>> {
        let len = table.layout.count() as usize;
        let step = (self.device.max_binding_bytes / table.element_bytes as u64).min(len as u64);
        (0..len).step_by(step as usize).map(|at| at..at + (len - at).min(step as usize)).collect()
    }

    /// Whether it lies in a buffer that cannot be bound whole.
    pub fn is_large(&self, operand: &Operand) -> bool {
        operand.slot.is_some_and(|slot| self.used[slot] > self.device.max_binding_bytes)
    }

    /// For an algorithm whose windows along `axes` have nothing to do with each other.
    fn apart(&mut self, job: Job, cost: u32, axes: Axes<'_>, whole: Algorithm<'_>) -> Result<()> {
        let work = self.work(&job, cost);
        let Some((job, cut)) = self.whole_or_cut(job, work, axes, whole)? else { return Ok(()) };
        (0..job.pieces(cut)).try_for_each(|n| self.apart(job.window(cut, n), cost, axes, whole))
    }

    /// Runs the job if it fits, and otherwise returns it with a way to cut it.
    fn whole_or_cut(
        &mut self,
        job: Job,
        work: u128,
        axes: Axes<'_>,
        whole: Algorithm<'_>,
    ) -> Result<Option<(Job, Cut)>> {
        let (indices, launches) = (count(&job.shape), work.div_ceil(MAX_WORK.into()));
        if launches > (MAX_LAUNCHES).into() {
            let limit = (u128::from(indices) * u128::from(MAX_LAUNCHES) / launches) as u64;
            within_limit("eval", indices, "steps in one operation of this cost", limit)?;
        }
        within_limit("eval", self.program.commands.len() as u64, "launches at once", MAX_COMMANDS)?;
        let for_time = || job.cut_into(launches, axes).filter(|_| launches > 1);
        if let Some(cut) = self.cut_to_bind(&job, axes).or_else(for_time) {
            return Ok(Some((job, cut)));
        }

        // Only the algorithm knows its scratch and its counters, so large work is given a try.
        let may_fail = indices * SCRATCH_BYTES > self.device.max_binding_bytes
            || job.operands().any(|operand| self.is_large(operand));
        let halves = job.cut_into(2, axes).filter(|_| may_fail);
        let retreat = halves.map(|cut| (job.clone(), cut, self.mark()));
        let outer = std::mem::replace(&mut self.work, work.min(MAX_WORK.into()) as u64);
        let result = whole(self, job);
        self.work = outer;
        match (result, retreat) {
            (Err(Error::Limit { .. }), Some((job, cut, mark))) => {
                self.return_to(mark);
                Ok(Some((job, cut)))
            }
            (result, _) => result.map(|()| None),
        }
    }

    /// If an operand spans more than a binding, the cut that does most to shorten it. Windows aim
    /// for half a binding, so that the shifted views of a stencil can share one.
    fn cut_to_bind(&self, job: &Job, axes: Axes<'_>) -> Option<Cut> {
        let (limit, all) = (self.device.max_binding_bytes, 0..job.shape.len());
        let span = |operand: &Operand| all.clone().map(|axis| operand.reach(axis)).sum::<u64>();
        let widest = job.operands().filter(|x| self.is_large(x)).max_by_key(|x| span(x));
        let widest = widest.filter(|x| span(x) + 2 * BINDING_ALIGNMENT > limit)?;
        let axis = all.clone().filter(|&axis| axes(axis)).max_by_key(|&axis| widest.reach(axis))?;
        let (size, reach) = (job.shape[axis] as u64, widest.reach(axis));
        let steps = (limit / 2).checked_div(reach.checked_div(size - 1)?)?;
        Some(Cut::new(axis, steps.min(size.div_ceil(2)) as usize))
    }

    /// An estimate in the units of [`MAX_WORK`], with a further `cost` for each index.
    fn work(&self, job: &Job, cost: u32) -> u128 {
        let of_stage = |stage: &Stage| {
            let is_emulated = self.device.dialect.soft_floats
                && stage.expr.steps.iter().any(|step| step.dtype.real() == DType::F64);
            let arithmetic = u64::from(stage.expr.cost()) * if is_emulated { 8 } else { 1 };
            // A gather may fetch a whole cache line for one element.
            let accesses = 2 * stage.reads.len() + 32 * stage.tables.len();
            let indices = stage.writes.first().map_or(count(&job.shape), |x| x.layout.count());
            u128::from(indices) * u128::from(1 + arithmetic + accesses as u64)
        };
        job.stages().map(of_stage).sum::<u128>()
            + job.operands().map(|x| u128::from(x.bytes() * WORK_PER_BYTE)).sum::<u128>()
            + u128::from(count(&job.shape)) * u128::from(cost)
    }
}
