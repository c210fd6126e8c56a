//! The lazy arrays of a device, in the order in which its user made them. Nodes refer only to their
//! inputs, so this list is the one way to find the readers that keep an array alive.

use std::sync::{Arc, Weak};

use super::node::Node;

/// The number of operations that came before some point of the user's program.
pub(crate) type Moment = u64;

#[derive(Default)]
pub(crate) struct PendingNodes {
    /// The nodes that were lazy when they were pushed. Some have been stored or dropped since.
    entries: Vec<(Moment, Weak<Node>)>,
    /// The length at which dropped nodes are next removed.
    limit: usize,
}

impl PendingNodes {
    pub fn push(&mut self, now: Moment, node: &Arc<Node>) {
        if self.entries.len() >= self.limit {
            self.entries.retain(|(_, node)| node.strong_count() > 0);
            self.limit = 2 * self.entries.len() + 64;
        }
        self.entries.push((now, Arc::downgrade(node)));
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The lazy nodes from `moment` on, and among the `more` entries before it. Call this under the
    /// graph's lock, because an evaluation may be overwriting the inputs of a node that nothing
    /// holds.
    pub fn since(&mut self, moment: Moment, more: usize) -> Vec<(Moment, Arc<Node>)> {
        let first = self.entries.partition_point(|entry| entry.0 < moment);
        let recent = self.entries.drain(first.saturating_sub(more)..);
        let lazy: Vec<_> = recent
            .filter_map(|(moment, node)| Some((moment, node.upgrade()?)))
            .filter(|(_, node)| !node.is_stored())
            .collect();
        self.entries.extend(lazy.iter().map(|(moment, node)| (*moment, Arc::downgrade(node))));
        lazy
    }
}
