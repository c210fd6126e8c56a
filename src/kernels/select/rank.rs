//! The key of a rank in each of many short rows, which may span several axes, as windows do.

use crate::error::Result;
use crate::kernels::algorithm::{Algorithm, Job, Pattern, Traits};
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch, load_count};
use crate::kernels::stage::Laned;
use crate::layout::{Layout, collapse, count, sort_axes};
use crate::program::{Capabilities, Template};

/// Selects among the axes that the job's store stage lacks. An item has three `u32` fields: the low
/// and the high word of a key, and the rank that is wanted of its row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rank {
    /// How many of a key's low bits hold its value.
    pub bits: u32,
    /// How many of a row's smallest keys to hold in registers. Every rank is below this number.
    /// With `None`, the key is found by bisection.
    pub held: Option<u32>,
}

impl Rank {
    /// The steps of a thread's loops for each key of a row.
    pub fn steps(self) -> u64 {
        self.held.map_or(self.bits / 2, |held| held + 1).into()
    }
}

impl Algorithm for Rank {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Selection, has_hook_per_input: false, scratch_bindings: 0 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        let words = u64::from(self.bits.div_ceil(32));
        // A step of a bisection loads its key again, from the cache, and compares it three times.
        job.work(device, words * self.steps() * if self.held.is_some() { 2 } else { 16 })
    }

    fn emit(&self, builder: &mut Builder<'_>, mut job: Job) -> Result<()> {
        let (mut load, mut store) = (job.loads.remove(0), job.store);
        let (lead, mut space) = (store.writes[0].layout.clone(), Layout::uniform(&job.shape));
        let mut layouts: Vec<_> = load.layouts().chain([&mut space]).collect();
        collapse(&mut layouts, lead.rank()..job.shape.len());
        layouts.extend(store.layouts());
        sort_axes(&mut layouts, 0..lead.rank(), &lead);
        let kept = collapse(&mut layouts, 0..lead.rank());

        let (extents, lane_axis) = (space.shape(), Some(kept - 1));
        let tasks = load_count(&extents, 0..kept, lane_axis);
        let threads = builder.device.profile().rank_threads;
        let mut constants = vec![("THREADS", threads as u32), ("WIDE", (self.bits > 32).into())];
        constants.extend(self.held.map(|held| ("HELD", held)));
        let len = count(&extents[kept..]);
        builder.launch(Launch {
            template: self.held.map_or(Template::Bisection, |_| Template::Insertion),
            constants,
            settings: vec![("tasks", tasks), ("len", len), ("bits", self.bits.into())],
            extents: &extents,
            outer: kept,
            loop_step: 1,
            loads: &[Laned(&load, lane_axis)],
            injected: Injected::None,
            store: Laned(&store, lane_axis),
            buffers: &[],
            workgroups: tasks.div_ceil(threads),
        })
    }
}
