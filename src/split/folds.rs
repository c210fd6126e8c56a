//! Cutting reductions, products and scans. Chunks along a folded axis each leave an item, and the
//! items are folded in turn.

use super::chunks::{Chunking, whole_or_cut};
use crate::error::Result;
use crate::expr::{Operator, Reducer, Sweep};
use crate::kernels::{Algorithm, Builder, Job, Operand, Reduce, Scan, Stage};
use crate::layout::{Axis, count};

/// Emits a reduction, a product or a normalized filter of any size.
pub(super) fn contract(
    builder: &mut Builder<'_>,
    algorithm: &dyn Algorithm,
    job: Job,
) -> Result<()> {
    let Some((job, cut)) = whole_or_cut(builder, algorithm, job, &|_| true)? else { return Ok(()) };
    let sum =
        || Reducer::Sum.operator(job.loads[0].expr.result_dtypes().next().expect("an operand"));
    let (operator, kept) =
        (job.operators.first().cloned().unwrap_or_else(sum), job.store.writes[0].layout.rank());
    // To keep the order, folded axes before the cut are left for the fold of the items.
    let outer = |cut: Chunking| if operator.commutative { kept } else { cut.axis.max(kept) };
    let cut = with_room_for_items(builder, &job, cut, &operator, &outer, kept);
    if cut.axis < kept {
        return cut.chunks(&job).try_for_each(|chunk| contract(builder, algorithm, chunk));
    }

    let items = builder.partials(&job.shape[..outer(cut)], &operator, cut.count(&job), false);
    for (n, chunk) in cut.chunks(&job).enumerate() {
        let store = Stage::writing(operator.combine.result_dtypes(), of_chunk(&items, n, None));
        contract(builder, algorithm, Job { store, ..chunk })?;
    }
    contract(builder, &Reduce, Job::fold(items.clone(), operator, job.store))?;
    builder.release_all(&items);
    Ok(())
}

/// Emits a normalized scan of any size.
pub(super) fn scan(builder: &mut Builder<'_>, job: Job, exclusive: bool) -> Result<()> {
    let last = job.shape.len() - 1;
    let algorithm = Scan(Sweep { axis: last, reverse: false, exclusive });
    let Some((job, cut)) = whole_or_cut(builder, &algorithm, job, &|_| true)? else {
        return Ok(());
    };
    let operator = &job.operators[0];
    let cut = with_room_for_items(builder, &job, cut, operator, &|_| last, last);
    if cut.axis < last {
        return cut.chunks(&job).try_for_each(|chunk| scan(builder, chunk, exclusive));
    }

    let [totals, prefixes] =
        [(); 2].map(|()| builder.partials(&job.shape[..last], operator, cut.count(&job), false));
    let dtypes = || operator.combine.result_dtypes();
    for (n, mut chunk) in cut.chunks(&job).enumerate() {
        chunk.loads.truncate(1);
        let store = Stage::writing(dtypes(), of_chunk(&totals, n, None));
        contract(builder, &Reduce, Job { store, ..chunk })?;
    }
    let mut carries = job.loads[1].clone();
    carries.layouts().for_each(|layout| layout.narrow(last, 0, cut.count(&job)));
    let mut of_totals =
        Job::fold(totals.clone(), operator.clone(), Stage::writing(dtypes(), prefixes.clone()));
    of_totals.loads.push(carries);
    scan(builder, of_totals, true)?;
    for (n, mut chunk) in cut.chunks(&job).enumerate() {
        chunk.loads[1].reads = of_chunk(&prefixes, n, Some(Axis::new(chunk.shape[last], 0)));
        scan(builder, chunk, exclusive)?;
    }
    builder.release_all(&totals);
    builder.release_all(&prefixes);
    Ok(())
}

/// `cut` if the items of its chunks fit one binding, and otherwise a cut along one of the `outer` axes,
/// which number the items. A cut along one of the first `kept` axes leaves no items.
fn with_room_for_items(
    builder: &Builder<'_>,
    job: &Job,
    mut cut: Chunking,
    operator: &Operator,
    outer: &dyn Fn(Chunking) -> usize,
    kept: usize,
) -> Chunking {
    while cut.axis >= kept {
        let items = (count(&job.shape[..outer(cut)]) * cut.count(job) as u64).next_multiple_of(16);
        let bytes = u128::from(items) * u128::from(operator.item_bytes());
        let Some(earlier) = Chunking::for_scratch(builder, job, bytes, &|axis| axis < outer(cut))
        else {
            break;
        };
        cut = earlier;
    }
    cut
}

/// The items of the nth chunk, which may be given another last axis.
fn of_chunk(partials: &[Operand], n: usize, last: Option<Axis>) -> Vec<Operand> {
    let mut items = partials.to_vec();
    for Operand { layout, .. } in &mut items {
        layout.narrow(layout.rank() - 1, n, 1);
        layout.axes.pop();
        layout.axes.extend(last);
    }
    items
}
