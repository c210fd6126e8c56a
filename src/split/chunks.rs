//! Deciding whether a job fits one launch, and cutting it along one axis if it does not.
//!
//! A job is too large when an operand spans more than a binding, when it would outlast a driver's
//! watchdog or a 32-bit counter, or when its scratch passes a limit. Each chunk is tried likewise.

use std::ops::Range;

use crate::error::{Error, Result, within_limit};
use crate::kernels::{Algorithm, Builder, Job, Map, Operand, Pattern, Stage};
use crate::layout::{Axis, count};
use crate::program::BINDING_ALIGNMENT;

/// The most commands in a plan. More would take the host seconds and gigabytes.
const MAX_COMMANDS: u64 = 1 << 18;
/// The most launches for the work of one job. Cuts come out uneven, and folds add launches.
const MAX_LAUNCHES: u64 = MAX_COMMANDS / 32;
/// The most launches for a job of a slow dtype, whose operations would otherwise be refused at
/// modest sizes.
const MAX_SLOW_LAUNCHES: u64 = MAX_COMMANDS / 2;
/// The most scratch that an algorithm needs for each index, unless it works on whole matrices.
const SCRATCH_BYTES: u64 = 128;

/// Chunks of `step` indices along `axis`.
#[derive(Clone, Copy)]
pub(super) struct Chunking {
    pub axis: usize,
    step: usize,
}

/// Whether an axis may be cut.
pub(super) type Axes<'a> = &'a dyn Fn(usize) -> bool;

impl Chunking {
    /// Chunks of at most `most` indices.
    fn new(builder: &Builder<'_>, axis: usize, most: usize) -> Chunking {
        Chunking { axis, step: builder.device.profile().chunk_len(most) }
    }

    /// Cuts the longest of `axes` into about this many `chunks`, unless no axis is longer than 1.
    pub fn longest(
        builder: &Builder<'_>,
        job: &Job,
        chunks: u128,
        axes: Axes<'_>,
    ) -> Option<Chunking> {
        let allowed = (0..job.shape.len()).rev().filter(|&axis| axes(axis));
        let axis =
            allowed.max_by_key(|&axis| job.shape[axis]).filter(|&axis| job.shape[axis] > 1)?;
        let chunks = chunks.clamp(2, builder.device.profile().chunks_per_axis.into());
        Some(Chunking::new(builder, axis, job.shape[axis].div_ceil(chunks as usize)))
    }

    /// Cuts one of `axes` so that scratch of `bytes` fits a binding, unless it fits already.
    pub fn for_scratch(
        builder: &Builder<'_>,
        job: &Job,
        bytes: u128,
        axes: Axes<'_>,
    ) -> Option<Chunking> {
        let bindings = bytes.div_ceil(builder.device.max_binding_bytes.into());
        Chunking::longest(builder, job, bindings, axes).filter(|_| bindings > 1)
    }

    /// If an operand spans more than a binding, the cut that does most to shorten it. Chunks aim
    /// for half a binding, so that the shifted views of a stencil can share one.
    fn to_bind(builder: &Builder<'_>, job: &Job, axes: Axes<'_>) -> Option<Chunking> {
        let (limit, all) = (builder.device.max_binding_bytes, 0..job.shape.len());
        let span = |operand: &Operand| all.clone().map(|axis| reach(operand, axis)).sum::<u64>();
        let widest = job.operands().filter(|x| builder.is_large(x)).max_by_key(|x| span(x));
        let widest = widest.filter(|x| span(x) + 2 * BINDING_ALIGNMENT > limit)?;
        let axis =
            all.clone().filter(|&axis| axes(axis)).max_by_key(|&axis| reach(widest, axis))?;
        let size = job.shape[axis] as u64;
        let steps = (limit / 2).checked_div(reach(widest, axis).checked_div(size - 1)?)?;
        Some(Chunking::new(builder, axis, steps.min(size.div_ceil(2)) as usize))
    }

    /// How many chunks the cut makes of a job.
    pub fn count(self, job: &Job) -> usize {
        job.shape[self.axis].div_ceil(self.step)
    }

    pub fn chunks(self, job: &Job) -> impl Iterator<Item = Job> {
        let (Chunking { axis, step }, size) = (self, job.shape[self.axis]);
        (0..size).step_by(step).map(move |start| {
            let (mut chunk, len) = (job.clone(), step.min(size - start));
            chunk.shape[axis] = len;
            let layouts = chunk.stages_mut().flat_map(Stage::layouts);
            layouts.filter(|layout| axis < layout.rank()).for_each(|x| x.narrow(axis, start, len));
            chunk
        })
    }
}

/// The bytes from an operand's first element along an axis to its last.
fn reach(operand: &Operand, axis: usize) -> u64 {
    let along = |axis: &Axis| axis.stride.unsigned_abs() * (axis.size as u64 - 1);
    operand.layout.axes.get(axis).map_or(0, along) * operand.element_bytes as u64
}

/// Whether an operand's rows, along the axes `row`, are spread too far to be bound where they lie.
pub(super) fn is_spread(builder: &Builder<'_>, operand: &Operand, row: Range<usize>) -> bool {
    let row_reach = || row.map(|axis| reach(operand, axis)).sum::<u64>();
    builder.is_large(operand) && row_reach() > builder.device.max_binding_bytes / 2
}

/// Emits a job whose chunks along `axes` have nothing to do with each other.
pub(super) fn independent(
    builder: &mut Builder<'_>,
    algorithm: &dyn Algorithm,
    job: Job,
    axes: Axes<'_>,
) -> Result<()> {
    let Some((job, cut)) = whole_or_cut(builder, algorithm, job, axes)? else { return Ok(()) };
    cut.chunks(&job).try_for_each(|chunk| independent(builder, algorithm, chunk, axes))
}

/// Emits a map of any size.
pub(super) fn map(builder: &mut Builder<'_>, job: Job) -> Result<()> {
    Map.normalize(builder, job).map_or(Ok(()), |job| independent(builder, &Map, job, &|_| true))
}

/// Emits a job if it fits, and otherwise returns the job with a way to cut it.
pub(super) fn whole_or_cut(
    builder: &mut Builder<'_>,
    algorithm: &dyn Algorithm,
    job: Job,
    axes: Axes<'_>,
) -> Result<Option<(Job, Chunking)>> {
    let (work, max_work) =
        (algorithm.work(&job, builder.device), builder.device.profile().max_work.into());
    let (indices, launches) = (count(&job.shape), work.div_ceil(max_work));
    let most = if job.has_slow_dtype(builder.device) { MAX_SLOW_LAUNCHES } else { MAX_LAUNCHES };
    if launches > most.into() {
        let limit = (u128::from(indices) * u128::from(most) / launches) as u64;
        within_limit("eval", indices, "steps in one operation of this cost", limit)?;
    }
    within_limit("eval", builder.program.commands.len() as u64, "launches at once", MAX_COMMANDS)?;
    let for_time = || Chunking::longest(builder, &job, launches, axes).filter(|_| launches > 1);
    if let Some(cut) = Chunking::to_bind(builder, &job, axes).or_else(for_time) {
        return Ok(Some((job, cut)));
    }

    // Only the algorithm knows its scratch and its counters, so a large job is given a try.
    let may_fail = indices * SCRATCH_BYTES > builder.device.max_binding_bytes
        || algorithm.traits().pattern == Pattern::Matrices
        || job.operands().any(|operand| builder.is_large(operand));
    let halves = may_fail.then(|| Chunking::longest(builder, &job, 2, axes)).flatten();
    let fallback = halves.map(|cut| (job.clone(), cut, builder.checkpoint()));
    builder.work = work.min(max_work) as u64;
    let result = algorithm.emit(builder, job);
    builder.work = 0;
    match (result, fallback) {
        (Err(Error::Limit { .. }), Some((job, cut, checkpoint))) => {
            builder.roll_back(checkpoint);
            Ok(Some((job, cut)))
        }
        (result, _) => result.map(|()| None),
    }
}
