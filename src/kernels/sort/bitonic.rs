//! Sorts short rows in one launch, by a bitonic network.

use super::keys::{Sort, keyed, past_key};
use crate::error::Result;
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::stage::{Laned, Stage};
use crate::layout::count;
use crate::program::Template;

/// The elements that fit the workgroup memory of any device: keys of 64 bits and their positions
/// fill 12 KiB. The template with no entries in registers holds no more.
const TILE: u64 = 1024;

/// The shape of a bitonic kernel.
#[derive(Clone, Copy)]
pub(super) struct Network {
    threads: u64,
    /// The entries of all a workgroup's rows, with their padding.
    slots: u64,
    in_registers: bool,
}

impl Network {
    /// The network for the rows of `shape`, if they are short enough. `cost` is the cost of the
    /// load and the store together.
    pub fn fitting(builder: &Builder<'_>, shape: &[usize], order: Sort, cost: u32) -> Option<Self> {
        let (device, last) = (builder.device, shape.len() - 1);
        let (rows, span) = (count(&shape[..last]), (shape[last] as u64).next_power_of_two());
        let (profile, budget) = (device.profile(), builder.loop_budget(cost));
        let (threads, most) = (profile.bitonic_threads, profile.bitonic_elements);

        if let Some(least_keys) = profile.bitonic_thread_keys {
            let entry_bytes = if order.bits > 32 { 12 } else { 8 };
            let room = TILE.max(1 << (device.workgroup_bytes / entry_bytes).ilog2());
            let slots = most.min(room).max(span);
            let keys = least_keys.max(slots / threads);
            if slots <= room && keys <= budget {
                return Some(Network { threads: slots / keys, slots, in_registers: true });
            }
        }

        let most = most.min(TILE);
        let longest = if count(shape) > profile.bitonic_small_array { most } else { TILE };
        // A costly load needs more threads to stay within the budget of each.
        let threads = if TILE / threads > budget { device.max_threads } else { threads };
        let slots = (most / span).clamp(1, rows) * span;
        (span <= longest).then_some(Network { threads, slots, in_registers: false })
    }
}

impl Builder<'_> {
    pub(super) fn bitonic(
        &mut self,
        Network { threads, slots, in_registers }: Network,
        load: Stage,
        store: Stage,
        shape: &[usize],
        order: Sort,
    ) -> Result<()> {
        let last = shape.len() - 1;
        let (rows, span) = (count(&shape[..last]), (shape[last] as u64).next_power_of_two());
        let mut constants = vec![
            ("THREADS", threads as u32),
            ("LAST", last as u32),
            ("WIDE", (order.bits > 32).into()),
        ];
        let mut settings = vec![("rows", rows), ("len", shape[last] as u64), ("span", span)];
        let template = if in_registers {
            constants.push(("KEYS", (slots / threads) as u32));
            Template::BitonicRegisters
        } else {
            settings.push(("slots", slots));
            Template::Bitonic
        };
        self.launch(Launch {
            template,
            constants,
            settings,
            extents: shape,
            outer: last,
            loop_step: 0,
            loads: &[Laned(&keyed(load, order), None)],
            injected: Injected::None,
            store: Laned(&past_key(store), None),
            buffers: &[],
            workgroups: rows.div_ceil(slots / span),
        })
    }
}
