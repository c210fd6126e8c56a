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
    /// The point of the program that the surveyor asked about.
    pub point: ValueId,
}

impl Evaluator {
    /// Surveys the lazy arrays since `moment`, and as many earlier ones as the new operations and
    /// the bytes `at_stake` repay. Those that are left out only make their inputs seem held.
    pub(super) fn survey(
        &self,
        _: &GraphLock<'_>,
        moment: Option<Moment>,
        at_stake: u64,
    ) -> Survey {
        let (device, mut history) = (self.gpu.capabilities(), self.history.lock());
        let (profile, now) = (device.profile(), history.loops.now());
        let recent = now - history.surveyed.min(moment.unwrap_or(now));
        let affordable =
            (recent + 8) * profile.survey_per_operation + at_stake / profile.survey_bytes;
        let lazy = history.nodes.latest(usize::try_from(affordable).unwrap_or(usize::MAX));
        (history.surveyed, history.survivors) = (now, history.nodes.len());
        drop(history);

        let first = moment.and_then(|moment| lazy.iter().find(|entry| entry.0 >= moment));
        let first = first.map(|entry| Arc::downgrade(&entry.1));
        let mut snapshot = Snapshot::of_pending(lazy.into_iter().map(|entry| entry.1).collect());
        let trace = std::mem::take(&mut snapshot.trace);
        let weak = |v| snapshot.node(v).map_or_else(Weak::new, Arc::downgrade);
        let nodes: Vec<_> = (0..trace.values.len()).map(weak).collect();
        let point = first.and_then(|first| nodes.iter().position(|node| node.ptr_eq(&first)));
        Survey {
            point: point.unwrap_or(nodes.len()),
            liveness: Liveness::new(trace, device),
            nodes,
        }
    }
}

impl Survey {
    /// The values of those of some nodes that the survey has.
    pub fn values_of(&self, nodes: &[Arc<Node>]) -> Vec<ValueId> {
        let wanted: foldhash::HashSet<_> = nodes.iter().map(Arc::as_ptr).collect();
        (0..self.nodes.len()).filter(|&v| wanted.contains(&self.nodes[v].as_ptr())).collect()
    }

    /// The nodes of those of some values that still exist.
    pub fn nodes_of(&self, _: &GraphLock<'_>, values: Vec<ValueId>) -> Vec<Arc<Node>> {
        values.into_iter().filter_map(|v| self.nodes[v].upgrade()).collect()
    }

    /// Gives each node the backlog that it has once the roots are stored.
    pub fn reset_backlogs(&self, _: &GraphLock<'_>) {
        for (node, depth) in self.nodes.iter().zip(self.liveness.remaining_depths()) {
            node.upgrade().inspect(|node| node.set_backlog(Backlog { depth, operations: depth }));
        }
    }
}
