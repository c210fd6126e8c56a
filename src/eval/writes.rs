//! The record of a device's lazy writes, from which `undo` finds their old values.

use std::sync::{Arc, Weak};

use crate::graph::Node;

/// The references are weak, so that the write can reuse the old buffer.
#[derive(Clone)]
pub(super) struct Write {
    pub new: Weak<Node>,
    pub old: Weak<Node>,
}

#[derive(Default)]
pub(super) struct Writes {
    /// The writes that were lazy when they were pushed, in program order.
    pub entries: Vec<Write>,
    /// The length at which dropped writes are next removed.
    limit: usize,
    /// Some lazy writes, each with a reference that keeps its old value.
    retained: Vec<(Weak<Node>, Arc<Node>)>,
}

impl Writes {
    pub fn push(&mut self, write: Write) {
        if self.entries.len() >= self.limit {
            self.entries.retain(|write| write.new.strong_count().min(write.old.strong_count()) > 0);
            self.limit = 2 * self.entries.len() + 64;
        }
        self.entries.push(write);
    }

    /// Keeps the old value of each lazy write that replaces a whole array by a view of a formula.
    /// Unlike other writes, that view does not read the old value, so a stage of the formula could
    /// overwrite it before a later stage fails. Call this under the graph's lock.
    pub fn retain_old_values(&mut self) {
        let retained = |Write { new, old }: &Write| {
            let is_at_risk = new.upgrade()?.reshapes().is_some() && is_lazy(new);
            Some((new.clone(), old.upgrade().filter(|old| is_at_risk && old.is_stored())?))
        };
        self.retained = self.entries.iter().filter_map(retained).collect();
    }

    /// Lets go of the old values of the writes that have been stored, undone or dropped.
    pub fn release_old_values(&mut self) {
        self.retained.retain(|(new, _)| is_lazy(new));
    }
}

fn is_lazy(node: &Weak<Node>) -> bool {
    node.upgrade().is_some_and(|node| !node.owner().is_stored())
}
