//! The bookkeeping of writes, by which `graph` notices one that is lost and `eval` undoes one that
//! fails.

use std::panic::Location;

use super::DynArray;

impl DynArray {
    /// This new array, into which a NumPy user would write in order to change `base`.
    pub(super) fn marked_as_view_of(self, base: &DynArray) -> DynArray {
        self.node.unused.set_view_of(&base.node);
        self
    }

    /// Records that a write has made this array from `old`, so that the write can be undone if it
    /// proves too large to evaluate.
    pub(crate) fn note_write_over(&self, old: &DynArray) {
        self.device.evaluator().note_write(&self.node, &old.node);
    }

    /// Rebinds this handle to the result of a write into it. `was_unused_view` is what its node said
    /// before the result was made.
    #[track_caller]
    pub(crate) fn finish_write(&mut self, result: DynArray, was_unused_view: bool) {
        result.note_write_over(self);
        *self = result;
        self.watch_write(was_unused_view);
    }

    /// After a write into a view that nothing has used, makes it an error to drop the result unread.
    #[track_caller]
    pub(super) fn watch_write(&self, was_unused_view: bool) {
        if was_unused_view {
            self.node.unused.set_write(Location::caller(), &self.device.evaluator().lost_write);
        }
    }
}
