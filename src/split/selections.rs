//! Cutting selections, which need all the axes that they choose among at once. Rows that are spread
//! over more than a binding go through dense scratch.

use super::chunks::{Chunking, independent, is_spread, map};
use crate::error::Result;
use crate::kernels::{Algorithm, Builder, Job, Stage};
use crate::layout::count;

/// Emits a selection of any size, if each row fits a binding.
pub(super) fn selection(
    builder: &mut Builder<'_>,
    algorithm: &dyn Algorithm,
    mut job: Job,
) -> Result<()> {
    let kept = job.store.writes[0].layout.rank();
    let others = |axis| axis < kept;
    if !job.operands().any(|x| is_spread(builder, x, kept..job.shape.len())) {
        return independent(builder, algorithm, job, &others);
    }
    let dtypes = Vec::from_iter(job.loads[0].expr.result_dtypes());
    let bytes = count(&job.shape) * dtypes.iter().map(|dtype| dtype.size() as u64).sum::<u64>();
    if let Some(cut) = Chunking::for_scratch(builder, &job, bytes.into(), &others) {
        return cut.chunks(&job).try_for_each(|chunk| selection(builder, algorithm, chunk));
    }
    let scratch = Vec::from_iter(dtypes.iter().map(|&dtype| builder.scratch(dtype, &job.shape)));
    let load = std::mem::replace(&mut job.loads[0], Stage::reading(dtypes, scratch.clone()));
    map(builder, Job::map(Stage { writes: scratch.clone(), ..load }))?;
    independent(builder, algorithm, job, &others)?;
    builder.release_all(&scratch);
    Ok(())
}
