//! Cutting algorithms that need a whole row at once. A row that is spread over more than a binding,
//! such as a column of a large matrix, goes through dense scratch.

use std::ops::Range;

use super::chunks::{Chunking, independent, is_spread, map};
use super::folds::contract;
use crate::error::Result;
use crate::expr::{Expr, Operator, Value};
use crate::kernels::{Algorithm, Builder, Job, Operand, Reduce, Rowwise, Stage, Traits};
use crate::layout::count;
use crate::program::Capabilities;

/// Emits a sort or a transform of any size, if each row along the axis `row` fits a binding.
pub(super) fn whole_rows(
    builder: &mut Builder<'_>,
    algorithm: &dyn Algorithm,
    mut job: Job,
    row: usize,
) -> Result<()> {
    let algorithm = WithTables { algorithm, tables: job.loads.split_off(1) };
    by_rows(builder, &algorithm, job, &(row..row + 1))
}

/// Emits a factorisation of a stack of any size, if each matrix fits a binding.
pub(super) fn whole_matrices(
    builder: &mut Builder<'_>,
    algorithm: &dyn Algorithm,
    mut job: Job,
) -> Result<()> {
    // Scratch grows with the results too, which may be larger than the first input.
    let (results, rows) = (job.store.writes[0].layout.shape(), job.shape.len() - 2);
    (rows..rows + 2).for_each(|axis| job.shape[axis] = job.shape[axis].max(results[axis]));
    by_rows(builder, algorithm, job, &(rows..rows + 2))
}

/// Emits a map of any size that folds its own rows, the axes after `kept`.
pub(super) fn folded_rows(builder: &mut Builder<'_>, job: Job, kept: usize) -> Result<()> {
    let others = |axis| axis < kept;
    let has_spread_rows = job.operands().any(|x| is_spread(builder, x, kept..job.shape.len()));
    let row_work = Rowwise(kept).work(&job, builder.device) / u128::from(count(&job.shape[..kept]));
    if !has_spread_rows && row_work <= builder.device.profile().max_work.into() {
        return independent(builder, &Rowwise(kept), job, &others);
    }
    let item: u64 = job.operators.iter().map(Operator::item_bytes).sum();
    let bytes = count(&job.shape[..kept]).next_multiple_of(16) * item;
    match Chunking::for_scratch(builder, &job, bytes.into(), &others) {
        Some(cut) => cut.chunks(&job).try_for_each(|chunk| folded_rows(builder, chunk, kept)),
        None => Rowwise(kept).phase_by_phase(
            builder,
            job,
            |builder, job| contract(builder, &Reduce, job),
            map,
        ),
    }
}

/// An algorithm with the loads that every chunk reads whole, and that must not be narrowed.
struct WithTables<'a> {
    algorithm: &'a dyn Algorithm,
    tables: Vec<Stage>,
}

impl Algorithm for WithTables<'_> {
    fn traits(&self) -> Traits {
        self.algorithm.traits()
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        self.algorithm.work(job, device)
    }

    fn emit(&self, builder: &mut Builder<'_>, mut job: Job) -> Result<()> {
        job.loads.extend_from_slice(&self.tables);
        self.algorithm.emit(builder, job)
    }
}

/// Emits a job that needs all of the axes `row` at once.
fn by_rows(
    builder: &mut Builder<'_>,
    algorithm: &dyn Algorithm,
    mut job: Job,
    row: &Range<usize>,
) -> Result<()> {
    let others = |axis| !row.contains(&axis);
    let has_spread_rows = |stage: &Stage| {
        let mut operands = stage.reads.iter().chain(&stage.writes);
        operands.any(|operand| is_spread(builder, operand, row.clone()))
    };
    let far_loads =
        Vec::from_iter((0..job.loads.len()).filter(|&n| has_spread_rows(&job.loads[n])));
    let stores_far = has_spread_rows(&job.store);
    if far_loads.is_empty() && !stores_far {
        return independent(builder, algorithm, job, &others);
    }
    let shape = job.store.writes[0].layout.shape();
    let dtypes: Vec<_> = job.loads[0].expr.result_dtypes().collect();
    let widest = dtypes.iter().map(|dtype| dtype.size()).max().unwrap_or(0);
    let bytes = count(&job.shape).max(count(&shape)) * widest as u64;
    if let Some(cut) = Chunking::for_scratch(builder, &job, bytes.into(), &others) {
        return cut.chunks(&job).try_for_each(|chunk| by_rows(builder, algorithm, chunk, row));
    }

    let mut scratch = Vec::new();
    for n in far_loads {
        let (first, shape) = (scratch.len(), job.loads[n].reads[0].layout.shape());
        let mut load = std::mem::take(&mut job.loads[n]);
        // What several rows share, as the queries of an attention share their keys, is copied once.
        for axis in (0..shape.len()).filter(|&axis| others(axis)) {
            if load.layouts().all(|layout| layout.axes[axis].stride == 0) {
                load.layouts().for_each(|layout| layout.narrow(axis, 0, 1));
            }
        }
        let own = load.reads[0].layout.shape();
        scratch.extend(dtypes.iter().map(|&dtype| builder.scratch(dtype, &own)));
        job.loads[n] = Stage::reading(dtypes.clone(), scratch[first..].to_vec());
        for layout in job.loads[n].layouts() {
            *layout = layout.broadcast(&shape).expect("only unit axes differ");
        }
        map(builder, Job::map(Stage { writes: scratch[first..].to_vec(), ..load }))?;
    }
    let finish = stores_far.then(|| divert_items(builder, &mut job.store, &shape, &mut scratch));
    independent(builder, algorithm, job, &others)?;
    finish.map_or(Ok(()), |stage| map(builder, Job::map(stage)))?;
    builder.release_all(&scratch);
    Ok(())
}

/// Makes `store` write the fields that it uses to new scratch, and returns the map that finishes them.
fn divert_items(
    builder: &mut Builder<'_>,
    store: &mut Stage,
    shape: &[usize],
    scratch: &mut Vec<Operand>,
) -> Stage {
    let (mut expr, mut writes) = (Expr::default(), Vec::new());
    let mut finish = std::mem::take(store);
    for step in &mut finish.expr.steps {
        let Value::Item(_) = step.value else { continue };
        let field = std::mem::replace(&mut step.value, Value::Item(writes.len()));
        let id = expr.push(step.dtype, field);
        expr.results.push(id);
        writes.push(builder.scratch(step.dtype, shape));
    }
    scratch.extend_from_slice(&writes);
    *store = Stage { expr, writes: writes.clone(), ..Stage::default() };
    finish.reading_items(writes)
}
