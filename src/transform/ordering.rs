//! The order of the work around checkpoints. A plan runs in any order that its data allows, so a second
//! run that should be short-lived has to depend on what comes before it.

use crate::dtype::DType;
use crate::error::Result;
use crate::layout::Layout;
use crate::ops::DynArray;
use crate::trace::Primitive;

/// The same array, which is stored and never fused into its readers.
pub(super) fn stored(x: &DynArray) -> DynArray {
    use Primitive::*;
    match x.node.owner().op() {
        Some(op) if !matches!(op.primitive, Materialize | Update(_)) => x.derived(Materialize, []),
        _ => x.clone(),
    }
}

/// The same array, which depends on an element of each of some others, and so is computed after them.
pub(super) fn after<'a>(
    x: &DynArray,
    others: impl Iterator<Item = &'a DynArray>,
) -> Result<DynArray> {
    let others = others.filter(|other| other.size() > 0);
    let mut flags = others.map(|other| other.viewed(&Layout::default()).cast(DType::Bool));
    let Some(first) = flags.next() else { return Ok(x.clone()) };
    flags.try_fold(first, |any, flag| any.logical_or(flag))?.select(x, x)
}

/// Evaluates some arrays, if none depends on a placeholder. Equal checkpoints then have equal
/// plans, and so few kernels. After a failure the arrays stay lazy, and their read reports the
/// error.
pub(super) fn evaluate_if_concrete(arrays: &[DynArray]) {
    if let Some(first) = arrays.first().filter(|_| arrays.iter().all(|x| !x.node.is_symbolic)) {
        _ = first.device.evaluator().evaluate(arrays.iter().map(|x| &x.node));
    }
}

/// Stores the cotangents that a checkpoint has added to, and makes the first depend on the others.
/// The next checkpoint waits only for the first, and lazy cotangents would keep this checkpoint's
/// second run alive.
pub(super) fn store_totals(totals: &mut [DynArray]) -> Result<()> {
    let Some((first, others)) = totals.split_first_mut() else { return Ok(()) };
    others.iter_mut().for_each(|total| *total = stored(total));
    *first = stored(&after(first, others.iter())?);
    evaluate_if_concrete(totals);
    Ok(())
}
