//! Elementwise kernels and strided copies.

use super::launch::{Laned, Launch, With, stops};
use super::{Builder, Stage, loop_budget};
use crate::error::Result;
use crate::expr::Value;
use crate::layout::{CopyKind, classify, collapse, sort_axes};
use crate::program::{Slot, Template, Tuning};

impl Builder<'_> {
    /// Simplifies a map, and returns it unless block copies have done its work.
    pub(super) fn unless_copied(&mut self, mut stage: Stage) -> Option<Stage> {
        stage.expr.move_floats_as_bits();
        let lead = stage.writes[0].layout.clone();
        let mut layouts: Vec<_> = stage.layouts().collect();
        sort_axes(&mut layouts, 0..lead.rank(), &lead);
        collapse(&mut layouts, 0..lead.rank());

        let Some(copies) = block_copies(&stage) else { return Some(stage) };
        copies.into_iter().for_each(|([from, to], bytes)| self.copy(from, to, bytes));
        None
    }

    pub(super) fn map_whole(&mut self, stage: Stage) -> Result<()> {
        match super::transpose::worthwhile_axis(&stage) {
            Some(axis) => self.transpose(stage, axis),
            None => self.strided(stage),
        }
    }

    fn strided(&mut self, mut load: Stage) -> Result<()> {
        let store = Stage::writing(load.expr.result_dtypes(), std::mem::take(&mut load.writes));
        let extents = store.writes[0].layout.shape();
        let lane_axis = Some(extents.len() - 1);
        let packs = stops(&extents, 0..extents.len(), lane_axis);
        let (threads, loads) = match self.device.tuning {
            Tuning::Gpu => (256, if packs >= 1 << 20 { 2 } else { 1 }),
            // One SIMD register of threads, so that a workgroup streams through memory in order.
            Tuning::Cpu => (8, (packs / 1024).clamp(32, 1024)),
        };
        let packs_per_group = threads * loads.min(loop_budget(load.expr.cost()));
        self.launch(Launch {
            template: Template::Map,
            constants: vec![("THREADS", threads as u32)],
            settings: vec![("packs", packs), ("packs_per_group", packs_per_group)],
            extents: &extents,
            outer: 0,
            loop_step: threads,
            loads: &[Laned(&load, lane_axis)],
            with: With::Nothing,
            store: Laned(&store, lane_axis),
            buffers: &[],
            workgroups: packs.div_ceil(packs_per_group),
        })
    }
}

/// A slot, and a byte in it.
type Place = (Slot, u64);

/// The two ends and the bytes of a copy for each result, if each is a run of whole words from another buffer.
fn block_copies(stage: &Stage) -> Option<Vec<([Place; 2], u64)>> {
    let copy = |(&id, target): (_, &super::Operand)| {
        let Value::Read(n) = stage.expr.step(id).value else { return None };
        let source = &stage.reads[n];
        let place = |operand: &super::Operand| {
            Some((operand.slot?, operand.layout.offset as u64 * operand.element_bytes as u64))
        };
        let (from, to) = (place(source)?, place(target)?);
        let bytes = target.layout.count() * target.element_bytes as u64;
        let is_block = classify(&source.layout, &target.layout) == CopyKind::Block;
        let overwritten = stage.writes.iter().any(|write| write.slot == source.slot);
        (is_block && !overwritten && (from.1 | to.1 | bytes).is_multiple_of(4))
            .then_some(([from, to], bytes))
    };
    stage.expr.results.iter().zip(&stage.writes).map(copy).collect()
}
