//! The reasons for which a value is stored.

use super::{Demand, Scheduler, Use};
use crate::expr::Method;
use crate::graph::{Kind, Op};

/// Why a kernel ends at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    Output,
    Reduced,
    Shared,
    Layouts,
    Broadcast,
    Reshaped,
    Reused,
    Gathered,
    Joined,
    Updated,
    Bindings,
    Operations,
    Checked,
    Debugged,
}

impl Cut {
    pub fn reason(self) -> &'static str {
        match self {
            Cut::Output => "it was asked for",
            Cut::Reduced => "it is the result of a reduction or another algorithm",
            Cut::Shared => "several kernels need it",
            Cut::Layouts => "it is read through several different views",
            Cut::Broadcast => "it is broadcast, or an operand of a product",
            Cut::Reshaped => "it is reshaped in a way that strides cannot express",
            Cut::Reused => "an earlier evaluation has already computed it once",
            Cut::Gathered => "it is read at computed positions",
            Cut::Joined => "it is put together from pieces",
            Cut::Updated => "a part of it is assigned to",
            Cut::Bindings => "the next kernel can bind no more buffers",
            Cut::Checked => "all of it must be checked, though only a part is read",
            Cut::Debugged => "the device debugs floats, and so fuses nothing",
            Cut::Operations => "the next kernel can hold no more operations",
        }
    }
}

impl Scheduler<'_> {
    /// Why a node should be stored even if its readers could take it in.
    pub(super) fn reason_to_store(&self, v: usize, op: &Op, demand: &Demand) -> Option<Cut> {
        let vertex = &self.graph.vertices[v];
        if vertex.root {
            return Some(Cut::Output);
        }
        if demand.cut.is_some() {
            return demand.cut;
        }
        let can_be_stored = vertex.node.bytes() <= self.device.max_buffer_bytes;
        if self.device.debug_floats
            && can_be_stored
            && !matches!(op.kind, Kind::View)
            && !op.kind.has_relatives()
        {
            return Some(Cut::Debugged);
        }
        let reads_all = |u: &Use| u.layout.footprint() >= vertex.node.count();
        if matches!(op.kind, Kind::Check(_)) && can_be_stored && !demand.uses.iter().any(reads_all)
        {
            return Some(Cut::Checked);
        }
        if self.costs[v].is_trivial() {
            return None;
        }
        let uses = &demand.uses;
        let needed = uses.iter().fold(0, |sum: u64, u| sum.saturating_add(u.layout.count()));
        if needed <= vertex.node.count() / 2 {
            return None;
        }
        let repeats = |u: &Use| u.layout.is_broadcast() || u.layout.count() > vertex.node.count();
        let is_reused = vertex.was_inlined() && demand.fresh_reader;
        let cut = if uses.iter().any(|u| u.group != uses[0].group) {
            Cut::Shared
        } else if !is_reused && self.belongs_to_phases(v, uses) {
            return None;
        } else if uses.len() > 1 {
            Cut::Layouts
        } else if uses.iter().any(repeats) {
            Cut::Broadcast
        } else if is_reused {
            Cut::Reused
        } else if self.observable[v]
            && matches!(&op.kind, Kind::Core(method, _) if !matches!(**method, Method::Raw(..)))
        {
            Cut::Reduced
        } else {
            return None;
        };
        // These reasons only save work. A large array made from far smaller ones, such as all pairs,
        // is better computed again.
        let is_blown_up = self.is_large(v) && self.costs[v].source < vertex.node.count() / 16;
        (can_be_stored && !is_blown_up).then_some(cut)
    }
}
