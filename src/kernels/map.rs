//! Elementwise kernels and strided copies.

use super::algorithm::{Algorithm, Job, Pattern, Traits};
use super::builder::Builder;
use super::launch::{Launch, With, stops};
use super::stage::{Laned, Operand, Stage};
use super::transpose::worthwhile_axis;
use crate::error::Result;
use crate::expr::Value;
use crate::layout::{CopyKind, classify, collapse, sort_axes};
use crate::program::{Slot, Template};

/// Computes and stores a job's store stage at every index.
pub(crate) struct Map;

impl Algorithm for Map {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Map, has_hook_per_input: false, scratch_bindings: 0 }
    }

    /// Orders and collapses the axes. A copy between contiguous runs needs no kernel.
    fn normalize(&self, builder: &mut Builder<'_>, Job { mut store, .. }: Job) -> Option<Job> {
        store.expr.move_floats_as_bits();
        let lead = store.writes[0].layout.clone();
        let mut layouts: Vec<_> = store.layouts().collect();
        sort_axes(&mut layouts, 0..lead.rank(), &lead);
        collapse(&mut layouts, 0..lead.rank());

        let Some(copies) = block_copies(&store) else { return Some(Job::map(store)) };
        copies.into_iter().for_each(|([from, to], bytes)| builder.copy(from, to, bytes));
        None
    }

    fn emit(&self, builder: &mut Builder<'_>, Job { store, .. }: Job) -> Result<()> {
        match worthwhile_axis(&store, builder.device.profile()) {
            Some(axis) => builder.transpose(store, axis),
            None => builder.strided(store),
        }
    }
}

impl Builder<'_> {
    fn strided(&mut self, mut load: Stage) -> Result<()> {
        let store = Stage::writing(load.expr.result_dtypes(), std::mem::take(&mut load.writes));
        let extents = store.writes[0].layout.shape();
        let lane_axis = Some(extents.len() - 1);
        let packs = stops(&extents, 0..extents.len(), lane_axis);
        let shape = self.device.profile().map;
        let (threads, loads) = (shape.threads, shape.loads_for(packs));
        let packs_per_group = threads * loads.min(self.loop_budget(load.expr.cost()));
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
    let copy = |(&id, target): (_, &Operand)| {
        let Value::Read(n) = stage.expr.step(id).value else { return None };
        let source = &stage.reads[n];
        let place = |operand: &Operand| {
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
