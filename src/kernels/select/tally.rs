//! Counts into a few bins with almost no atomics, for the passes of a radix selection.

use super::cost::looping_cost;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernels::algorithm::{Algorithm, Job, Pattern, Traits};
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch, load_count};
use crate::kernels::stage::{Laned, Stage};
use crate::layout::collapse;
use crate::program::{BindingWidth, LoopShape, Template};

/// Adds one to the bin that each `u32` item names, and drops an item with no bin. The bins are the
/// one table of the store stage, which has nothing else.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally(pub LoopShape);

impl Tally {
    /// The most bins. Each thread loops over all of them twice.
    pub const BINS: u64 = 4096;
}

impl Algorithm for Tally {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Bins, has_hook_per_input: false, scratch_bindings: 1 }
    }

    fn emit(&self, builder: &mut Builder<'_>, mut job: Job) -> Result<()> {
        let (mut load, bins) = (job.loads.remove(0), &job.store.tables[0]);
        let mut store = Stage::idle(&job.shape);
        collapse(&mut Vec::from_iter(load.layouts().chain(store.layouts())), 0..job.shape.len());

        let extents = store.writes[0].layout.shape();
        let (lane_axis, threads) = (Some(extents.len() - 1), self.0.threads);
        let packs = load_count(&extents, 0..extents.len(), lane_axis);
        // A hook may loop over its lanes, and the loops over the bins need their share.
        let budget = builder.loop_budget(looping_cost(&load.expr, builder.device.profile()) + 2);
        let packs_per_group = threads * self.0.loads_for(packs).min(budget);
        let workgroups = packs.div_ceil(packs_per_group);
        let words = workgroups * threads * bins.layout.count();
        let copies = builder.scratch(DType::U32, &[words as usize]);
        builder.launch(Launch {
            template: Template::Tally,
            constants: vec![("THREADS", threads as u32)],
            settings: vec![
                ("packs", packs),
                ("packs_per_group", packs_per_group),
                ("bins", bins.layout.count()),
            ],
            extents: &extents,
            outer: 0,
            loop_step: threads,
            loads: &[Laned(&load, lane_axis)],
            injected: Injected::None,
            store: Laned(&store, None),
            buffers: &[
                ("bins", bins, BindingWidth::Atomic),
                ("copies", &copies, BindingWidth::Word),
            ],
            workgroups,
        })?;
        builder.release_all(&[copies]);
        Ok(())
    }
}
