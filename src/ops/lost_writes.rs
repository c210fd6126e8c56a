//! Marks views and the writes into them, so that `graph` can notice a write that is lost.

use std::panic::Location;

use super::DynArray;

impl DynArray {
    /// This new array, into which a NumPy user would write in order to change `base`.
    pub(super) fn marked_as_view_of(self, base: &DynArray) -> DynArray {
        self.node.unused.set_view_of(&base.node);
        self
    }

    /// Call this after a write into the handle, with what `is_unused_view` said of its node before.
    #[track_caller]
    pub(crate) fn note_write(&self, was_unused_view: bool) {
        if was_unused_view {
            self.node.unused.set_write(Location::caller(), &self.device.evaluator().lost_write);
        }
    }
}
