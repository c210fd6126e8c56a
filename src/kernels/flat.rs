//! Maps whose results are one contiguous run, but whose rows are not whole packs, such as rows of 3.
//!
//! The load hook reads, one element at a time, the operands that have gaps between their rows. The
//! store hook takes all the others as one long row, and computes the whole expression.

use super::builder::Builder;
use super::launch::{Injected, Launch};
use super::stage::{Laned, Operand, Stage};
use crate::error::Result;
use crate::layout::{Axis, CopyKind, Layout, classify};
use crate::program::{Template, TuningProfile};

/// The operand's layout as one row, unless it has gaps between its rows.
fn flattened(operand: &Operand) -> Option<Layout> {
    operand.layout.reshape(&[usize::try_from(operand.layout.count()).ok()?])
}

/// Whether aligned stores repay reading some operands by single elements.
pub(super) fn is_worthwhile(stage: &Stage, profile: &TuningProfile) -> bool {
    let target = &stage.writes[0];
    let columns = target.layout.axes[target.layout.rank() - 1].size;
    let is_aligned_run = |x: &Operand| {
        x.slot.is_some()
            && flattened(x).is_some_and(|row| row.axes[0].stride == 1 && row.offset % 4 == 0)
    };
    let gapped = || stage.reads.iter().filter(|read| flattened(read).is_none());
    let is_transposed = |x: &Operand| {
        x.slot.is_some() && matches!(classify(&x.layout, &target.layout), CopyKind::Transpose(_))
    };
    let most_reads = profile.flat_map_reads * target.lone_store_cost();
    !columns.is_multiple_of(4)
        && target.element_bytes < 16
        && stage.writes.iter().all(is_aligned_run)
        && (1..=most_reads).contains(&gapped().count())
        && (columns <= profile.flat_map_transposed_columns || !gapped().any(is_transposed))
}

impl Builder<'_> {
    pub(super) fn flat(&mut self, mut store: Stage) -> Result<()> {
        let mut extents = store.writes[0].layout.shape();
        let elements = store.writes[0].layout.count();
        extents.insert(0, elements as usize);
        let mut load = store.split_off_reads(|read, _| flattened(read).is_none());
        load.layouts().for_each(|layout| layout.axes.insert(0, Axis::UNIT));
        for operand in store.reads.iter_mut().chain(&mut store.writes) {
            operand.layout = flattened(operand).expect("the load hook has the others");
        }
        let threads = self.device.profile().map.threads;
        self.launch(Launch {
            template: Template::MapFlat,
            constants: vec![("THREADS", threads as u32)],
            settings: vec![("elements", elements)],
            extents: &extents,
            outer: 1,
            loop_step: 1,
            loads: &[Laned(&load, None)],
            injected: Injected::None,
            store: Laned(&store, Some(0)),
            buffers: &[],
            workgroups: elements.div_ceil(4 * threads),
        })
    }
}
