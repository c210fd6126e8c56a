//! What a device remembers of its user's operations, to decide what to evaluate unasked.

use super::loops::LoopDetector;
use crate::graph::{Moment, PendingNodes};

#[derive(Default)]
pub(super) struct History {
    pub nodes: PendingNodes,
    pub loops: LoopDetector,
    /// The next survey starts from this moment.
    pub surveyed: Moment,
    /// The bytes in the results of the operations since the last survey.
    pub new_bytes: u64,
    /// The lazy nodes that there were after the last survey.
    pub survivors: usize,
    /// The fewest live bytes since the last look for pinned arrays.
    pub low_water: u64,
    /// After a failure, nothing runs unasked before this moment.
    pub resumes: Moment,
}
