//! What a device remembers of its user's operations, to decide what to evaluate unasked.

use super::loops::LoopDetector;
use super::writes::Writes;
use crate::graph::{Moment, PendingNodes};
use crate::program::TuningProfile;

#[derive(Default)]
pub(super) struct History {
    pub nodes: PendingNodes,
    pub writes: Writes,
    pub loops: LoopDetector,
    /// The next survey starts from this moment.
    pub surveyed: Moment,
    /// The bytes in the results of the operations since the last survey.
    pub new_bytes: u64,
    /// How many lazy nodes were left after the last survey.
    pub survivors: usize,
    /// The fewest live bytes since the last look for pinned arrays.
    pub low_water: u64,
    /// After a failure, nothing runs unasked before this moment.
    pub resumes: Moment,
}

impl History {
    /// Whether all the operations since the last survey are one chain of small arrays, `depth`
    /// long, that repeats the chain before. A survey could only say to run such a chain whole, so
    /// its operations then count as surveyed.
    pub fn skip_repeated_chain(&mut self, depth: u32, profile: &TuningProfile) -> bool {
        let (now, len) = (self.loops.now(), depth as usize);
        let is_plain = now == self.surveyed + Moment::from(depth)
            && self.new_bytes / u64::from(depth) < profile.slack_bytes
            && self.loops.repeated(len, len, 0) == len;
        if is_plain {
            (self.surveyed, self.new_bytes) = (now, 0);
        }
        is_plain
    }
}
