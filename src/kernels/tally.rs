//! Histograms, and other merges of amounts into bins that give the same result in any order.

use super::launch::{Laned, Launch, With, stops};
use super::{Builder, Operand, Stage, loop_budget};
use crate::error::Result;
use crate::expr::Merge;
use crate::layout::collapse;
use crate::program::{BindingWidth, Template, Tuning};

/// The sizes of a workgroup's own copy of the bins. The largest fills 16 KiB.
const LOCAL_BINS: [u64; 2] = [256, 4096];

impl Builder<'_> {
    /// Merges into what the bins hold already.
    pub(super) fn tally_whole(
        &mut self,
        mut load: Stage,
        shape: &[usize],
        merge: Merge,
        target: &Operand,
    ) -> Result<()> {
        let bins = target.layout.count();
        let mut store = Stage::idle(shape);
        let mut layouts: Vec<_> = load.layouts().chain(store.layouts()).collect();
        collapse(&mut layouts, 0..shape.len());

        let extents = store.writes[0].layout.shape();
        let lane_axis = Some(extents.len() - 1);
        let packs = stops(&extents, 0..extents.len(), lane_axis);
        let (threads, loads) = match self.device.tuning {
            Tuning::Gpu => (256, (packs >> 17).clamp(16, 64)),
            Tuning::Cpu => (8, (packs >> 7).clamp(512, 2048)),
        };
        let packs_per_group = threads * loads.min(loop_budget(load.expr.cost()));
        let fits = |&local: &u64| bins <= local && 4 * local <= self.device.workgroup_bytes as u64;
        let local = LOCAL_BINS.into_iter().find(fits).unwrap_or(0);
        self.launch(Launch {
            template: Template::AtomicScatter,
            constants: vec![
                ("THREADS", threads as u32),
                ("LOCAL_BINS", local as u32),
                ("ADDS", (merge == Merge::Add).into()),
            ],
            settings: vec![("packs", packs), ("packs_per_group", packs_per_group), ("bins", bins)],
            extents: &extents,
            outer: 0,
            loop_step: threads,
            loads: &[Laned(&load, lane_axis)],
            with: With::Nothing,
            store: Laned(&store, None),
            buffers: &[("bins", target, BindingWidth::Atomic)],
            workgroups: packs.div_ceil(packs_per_group),
        })
    }
}
