//! Undoing a write that is too large to evaluate. A write rebinds its handle to a lazy node, so
//! without this the old value would be out of reach for as long as that node cannot be stored.

use std::sync::Arc;

use foldhash::HashSet;

use super::evaluator::{Evaluator, GraphLock, unevaluated};
use super::writes::Write;
use crate::graph::{Node, Snapshot};

impl Evaluator {
    /// Records that a write has made `new` from `old`. A node that another handle shares is no
    /// result of the write alone, and is left out.
    pub fn note_write(&self, new: &Arc<Node>, old: &Arc<Node>) {
        if new.is_symbolic || Arc::strong_count(new) > 1 || new.owner().is_stored() {
            return;
        }
        let write = Write { new: Arc::downgrade(new), old: Arc::downgrade(&old.owner()) };
        self.history.lock().writes.push(write);
    }

    /// After `roots` have failed, gives each write that they need and that cannot be stored its old
    /// value, if that value is stored. Returns whether there was such a write.
    pub(super) fn undo_writes(&self, lock: &mut GraphLock<'_>, roots: &[Arc<Node>]) -> bool {
        let mut has_undone = false;
        for Write { new, old } in self.needed_writes(roots) {
            let stored_old = || old.upgrade().map(|old| old.owner()).filter(|old| old.is_stored());
            let Some(new) = new.upgrade().filter(|_| stored_old().is_some()) else { continue };
            let has_failed = self.store(lock, &unevaluated([&new])).is_err_and(|e| e.is_of_size());
            if let Some(old) = stored_old().filter(|_| has_failed) {
                new.redirect(&old);
                has_undone = true;
            }
        }
        has_undone
    }

    /// The lazy writes that must be stored on the way to `roots`, in program order. A formula that
    /// fuses into its readers is not among them, since it is not why they have failed.
    fn needed_writes(&self, roots: &[Arc<Node>]) -> Vec<Write> {
        let snapshot = Snapshot::behind(&unevaluated(roots));
        let mut needs_buffer = vec![false; snapshot.trace.values.len()];
        for equation in &snapshot.trace.equations {
            let is_so = !equation.primitive.is_computable_in_parts()
                || equation.arrays().any(|input| needs_buffer[input]);
            needs_buffer[equation.outputs.clone()].fill(is_so);
        }
        let nodes = (0..needs_buffer.len()).filter(|&v| needs_buffer[v]);
        let nodes = nodes.filter_map(|v| snapshot.node(v)).chain(roots);
        let mut needed: HashSet<_> = nodes.map(Arc::as_ptr).collect();

        let mut writes = self.history.lock().writes.entries.clone();
        writes.reverse();
        writes.retain(|Write { new, old }| {
            let is_needed =
                new.upgrade().is_some_and(|new| needed.contains(&Arc::as_ptr(&new.owner())));
            needed.extend(is_needed.then_some(old.as_ptr()));
            is_needed
        });
        writes.reverse();
        writes
    }
}
