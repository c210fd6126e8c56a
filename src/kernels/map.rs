//! Elementwise kernels and strided copies: a job in, and a buffer copy, a plain map, a flat map or
//! a transpose out.

use std::ops::Range;

use super::algorithm::{Algorithm, Job, Pattern, Traits};
use super::bind::write_class;
use super::builder::Builder;
use super::flat;
use super::launch::{Injected, Launch, load_count};
use super::stage::{Laned, Operand, Stage};
use super::transpose::worthwhile_axis;
use crate::error::Result;
use crate::expr::{Step, Value};
use crate::layout::{CopyKind, classify, collapse, sort_axes};
use crate::program::{Class, Slot, Template};

/// Computes and stores a job's store stage at every index.
pub(crate) struct Map;

impl Algorithm for Map {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Map, has_hook_per_input: false, scratch_bindings: 0 }
    }

    /// Orders and collapses the axes. A copy between contiguous runs needs no kernel.
    fn normalize(&self, builder: &mut Builder<'_>, Job { mut store, .. }: Job) -> Option<Job> {
        store.expr.move_floats_as_bits();
        let Operand { layout: lead, element_bytes, .. } = store.writes[0].clone();
        let mut layouts: Vec<_> = store.layouts().collect();
        // A pack can be read backward, but is stored whole only forward.
        if builder.device.profile().widest_shifted_bytes >= element_bytes {
            for axis in (0..lead.rank()).filter(|&axis| lead.axes[axis].stride < 0) {
                layouts.iter_mut().for_each(|layout| layout.flip(axis));
            }
        }
        sort_axes(&mut layouts, 0..lead.rank(), &lead);
        collapse(&mut layouts, 0..lead.rank());

        let copies = block_copies(&store).filter(|_| builder.makes_block_copies);
        let Some(copies) = copies else { return Some(Job::map(store)) };
        copies.into_iter().for_each(|([from, to], bytes)| builder.copy(from, to, bytes));
        None
    }

    fn emit(&self, builder: &mut Builder<'_>, Job { mut store, .. }: Job) -> Result<()> {
        if flat::is_worthwhile(&store, builder.device.profile()) {
            return builder.flat(store);
        }
        if let Some([head, body, tail]) = builder.peeled(&store) {
            for edge in [head, tail].into_iter().filter(|edge| !edge.is_empty()) {
                builder.strided(columns_of(&store, edge))?;
            }
            store = columns_of(&store, body);
        }
        match worthwhile_axis(&store, builder.device.profile()) {
            Some(axis) => builder.transpose(store, axis),
            None => builder.strided(store),
        }
    }
}

impl Builder<'_> {
    /// The columns before, among and after the whole packs of a large target, if it has such edges.
    /// A buffer that takes single elements cannot also be bound as vectors.
    fn peeled(&self, stage: &Stage) -> Option<[Range<usize>; 3]> {
        let [least, least_columns] = self.device.profile().peeled_map_least?;
        let target @ Operand { layout, .. } = &stage.writes[0];
        let (last, outer) = layout.axes.split_last()?;
        let elements = self.used[target.slot?] / target.element_bytes as u64;
        let is_worthwhile = write_class(layout, outer.len(), elements) == Class::Strided
            && last.stride == 1
            && outer.iter().all(|axis| axis.stride % 4 == 0)
            && target.element_bytes < 16
            && last.size as u64 >= least_columns.max(8)
            && layout.count() * target.lone_store_cost() as u64 >= least;
        is_worthwhile.then(|| {
            let start = (-layout.offset).rem_euclid(4) as usize;
            let end = last.size - (last.size - start) % 4;
            [0..start, start..end, end..last.size]
        })
    }

    fn strided(&mut self, mut load: Stage) -> Result<()> {
        let store = Stage::writing(load.expr.result_dtypes(), std::mem::take(&mut load.writes));
        let extents = store.writes[0].layout.shape();
        let is_wide =
            |step: &Step| matches!(&step.value, Value::Call(call) if call.routine.is_wide);
        let lane_axis = (!load.expr.steps.iter().any(is_wide)).then_some(extents.len() - 1);
        let packs = load_count(&extents, 0..extents.len(), lane_axis);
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
            injected: Injected::None,
            store: Laned(&store, lane_axis),
            buffers: &[],
            workgroups: packs.div_ceil(packs_per_group),
        })
    }
}

/// The stage for some indices of its last axis.
fn columns_of(stage: &Stage, columns: Range<usize>) -> Stage {
    let mut part = stage.clone();
    part.layouts().for_each(|x| x.narrow(x.rank() - 1, columns.start, columns.len()));
    part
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
