//! When a vertex is stored although its readers could take it in.

use super::cut::Cut;
use super::state::{Demand, Scheduler, Use};
use crate::ir::{Expense, Kind, VertexId};
use crate::kernels::Pattern;
use crate::program::Side;

impl Scheduler<'_> {
    /// Why `v` should be stored, even if it would fit into all its readers.
    pub(super) fn reason_to_store(&self, v: VertexId, demand: &Demand) -> Option<Cut> {
        let (vertex, uses) = (self.vertex(v), &demand.uses);
        if vertex.usage.is_root {
            return Some(Cut::Output);
        }
        if demand.cut.is_some() {
            return demand.cut;
        }
        let can_be_stored = vertex.bytes() <= self.device.max_buffer_bytes;
        let reads_all = |u: &Use| !u.layout.overlaps() && u.layout.footprint() >= vertex.count();
        if matches!(vertex.kind, Kind::Check(_)) && can_be_stored && !uses.iter().any(reads_all) {
            return Some(Cut::Checked);
        }
        // What a later evaluation would have to do again, since only the trace's values are kept.
        let later = if self.outlives[v] { vertex.expense } else { Expense::Slight };
        let needed = || uses.iter().fold(0, |sum: u64, u| sum.saturating_add(u.layout.count()));
        let is_shared = uses.iter().any(|u| u.group != uses[0].group);
        let copies = self.costs[v].of_copies(if is_shared { 1 } else { uses.len() });
        if later != Expense::Whole
            && (self.costs[v].is_trivial(self.profile)
                && !uses.iter().any(|u| self.multiplies_windows(u))
                && copies <= self.profile.trivial_copies_cost
                || needed() <= vertex.count() / self.profile.small_part_ratio)
        {
            return None;
        }
        let repeats = |u: &Use| u.layout.is_broadcast() || u.layout.count() > vertex.count();
        let is_cheap_to_repeat =
            || needed().saturating_mul(self.costs[v].of_copies(1).into()) < self.broadcast_cost;
        let is_reused = vertex.usage.was_inlined && demand.has_fresh_reader;
        // Slices of one shape in one hook, such as the terms of an unrolled reduction, repeat no
        // work.
        let is_sliced = || {
            uses.iter().all(|u| (u.side, &u.layout.axes) == (uses[0].side, &uses[0].layout.axes))
                && needed() <= vertex.count()
                && copies <= self.profile.sliced_cost
        };
        let cut = if is_shared {
            Cut::Shared
        } else if !is_reused && self.belongs_to_phases(v, uses) {
            return None;
        } else if uses.len() > 1 && !is_sliced() {
            Cut::Layouts
        } else if uses.iter().any(repeats) && !is_cheap_to_repeat() {
            Cut::Broadcast
        } else if is_reused {
            Cut::Reused
        } else if later != Expense::Slight {
            Cut::Reduced
        } else {
            return None;
        };
        // These reasons only save work. A large array made from far smaller ones, such as all pairs,
        // is better computed again.
        let is_blown_up =
            self.is_large(v) && self.costs[v].source < vertex.count() / self.profile.blow_up_ratio;
        (can_be_stored && !is_blown_up).then_some(cut)
    }

    /// Whether a product reads windows of the vertex. Its inner loop would repeat even a trivial
    /// formula, such as a pad, for each tap of each tile.
    fn multiplies_windows(&self, u: &Use) -> bool {
        let root = self.groups[u.group].root.as_ref();
        root.is_some_and(|root| root.kernel.traits.pattern == Pattern::Product)
            && u.side != Side::Store
            && u.layout.overlaps()
    }
}
