//! Histograms, and other merges of amounts into bins that give the same result in any order.

use super::algorithm::{Algorithm, Job, Pattern, Traits};
use super::builder::Builder;
use super::launch::{Launch, With, stops};
use super::stage::{Laned, Stage};
use crate::error::Result;
use crate::layout::collapse;
use crate::program::{BindingWidth, Capabilities, Template};

/// Merges items of `u32` (bin, amount) into what the bins hold already, and drops an item with no
/// bin. The bins are the one table of the store stage, which has nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicScatter {
    Add,
    Max,
}

impl Algorithm for AtomicScatter {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Bins, has_hook_per_input: false, scratch_bindings: 0 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        job.work(device, device.profile().work_per_atomic)
    }

    fn emit(
        &self,
        builder: &mut Builder<'_>,
        Job { shape, mut loads, store, .. }: Job,
    ) -> Result<()> {
        let (mut load, target, profile) =
            (loads.remove(0), &store.tables[0], builder.device.profile());
        let bins = target.layout.count();
        let mut store = Stage::idle(&shape);
        let mut layouts: Vec<_> = load.layouts().chain(store.layouts()).collect();
        collapse(&mut layouts, 0..shape.len());

        let extents = store.writes[0].layout.shape();
        let lane_axis = Some(extents.len() - 1);
        let packs = stops(&extents, 0..extents.len(), lane_axis);
        let (threads, loads) = (profile.atomic.threads, profile.atomic.loads_for(packs));
        let packs_per_group = threads * loads.min(builder.loop_budget(load.expr.cost()));
        let fits =
            |&local: &u64| bins <= local && 4 * local <= builder.device.workgroup_bytes as u64;
        let local = profile.atomic_local_bins.into_iter().find(fits).unwrap_or(0);
        builder.launch(Launch {
            template: Template::AtomicScatter,
            constants: vec![
                ("THREADS", threads as u32),
                ("LOCAL_BINS", local as u32),
                ("ADDS", (*self == AtomicScatter::Add).into()),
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
