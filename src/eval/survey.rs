//! A look at all of a device's lazy work, and not only at what lies behind one result.

use std::sync::{Arc, Weak};

use super::evaluator::{Evaluator, GraphLock};
use crate::graph::{Backlog, Moment, Node, Snapshot};
use crate::plan::Liveness;
use crate::trace::ValueId;

pub(super) struct Survey {
    pub liveness: Liveness,
    /// The node of each value. A strong reference would keep its buffer from being freed or reused.
    nodes: Vec<Weak<Node>>,
    /// The moment and the value of each node that was looked up.
    moments: Vec<(Moment, ValueId)>,
}

impl Evaluator {
    /// Surveys the lazy arrays that are new since the last survey, and a number of earlier ones in
    /// proportion to the new bytes and the bytes `at_stake`. That keeps the host's time linear.
    /// Arrays that are left out only make their inputs seem held.
    pub(super) fn survey(&self, _: &GraphLock<'_>, at_stake: u64) -> Survey {
        let (device, mut history) = (self.gpu.capabilities(), self.history.lock());
        let at_stake = at_stake.saturating_add(std::mem::take(&mut history.new_bytes));
        let more = usize::try_from(at_stake / device.profile().survey_bytes).unwrap_or(usize::MAX);
        let since = history.surveyed;
        let lazy = history.nodes.since(since, more);
        (history.surveyed, history.survivors) = (history.loops.now(), history.nodes.len());
        drop(history);

        let (mut snapshot, moments) = Snapshot::of_pending(lazy);
        let trace = std::mem::take(&mut snapshot.trace);
        let weak = |v| snapshot.node(v).map_or_else(Weak::new, Arc::downgrade);
        let nodes = (0..trace.values.len()).map(weak).collect();
        Survey { liveness: Liveness::new(trace, device), nodes, moments }
    }
}

impl Survey {
    /// The point of the program at a moment.
    pub fn point_at(&self, moment: Moment) -> ValueId {
        let first = self.moments.iter().find(|entry| entry.0 >= moment);
        first.map_or(self.liveness.end(), |entry| entry.1)
    }

    /// The moment of the first operation from a point on, if there is one.
    pub fn moment_at(&self, point: ValueId) -> Option<Moment> {
        self.moments.iter().find(|entry| entry.1 >= point).map(|entry| entry.0)
    }

    /// The values of some nodes. Nodes that the survey lacks are left out.
    pub fn values_of(&self, nodes: &[Arc<Node>]) -> Vec<ValueId> {
        let wanted: foldhash::HashSet<_> = nodes.iter().map(Arc::as_ptr).collect();
        (0..self.nodes.len()).filter(|&v| wanted.contains(&self.nodes[v].as_ptr())).collect()
    }

    /// The nodes of some values. Nodes that have been dropped are left out.
    pub fn nodes_of(&self, _: &GraphLock<'_>, values: &[ValueId]) -> Vec<Arc<Node>> {
        values.iter().filter_map(|&v| self.nodes[v].upgrade()).collect()
    }

    /// Gives each node the backlog that it has once the roots are stored.
    pub fn reset_backlogs(&self, _: &GraphLock<'_>) {
        for (node, depth) in self.nodes.iter().zip(self.liveness.remaining_depths()) {
            node.upgrade().inspect(|node| node.set_backlog(Backlog { depth, operations: depth }));
        }
    }
}
