//! Small lazy results, such as a loss logged at every step, each of which may be all that keeps a
//! large array alive. They are evaluated when the device's memory has grown.

use std::sync::Weak;

use super::{Evaluator, run, unevaluated};
use crate::graph::{Graph, Node};

/// It lives inside the graph's lock, because an evaluation may overwrite the inputs of a node that
/// nothing holds, and such a node must not be revived meanwhile.
#[derive(Default)]
pub(crate) struct Watchlist {
    entries: Vec<Weak<Node>>,
    /// The fewest live bytes seen since the last sweep.
    low_water: u64,
}

impl Watchlist {
    pub fn add(&mut self, evaluator: &Evaluator, entry: Weak<Node>) {
        self.low_water = self.low_water.min(evaluator.gpu.bytes_live());
        if evaluator.gpu.bytes_live() >= self.low_water + evaluator.gpu.slack() {
            let alive = self.entries.drain(..).filter_map(|entry| entry.upgrade());
            for node in alive {
                // On an error nothing is lost, and the read will report it.
                _ = run(evaluator, &Graph::behind(&unevaluated([&node])));
            }
            self.low_water = evaluator.gpu.bytes_live();
        }
        if self.entries.len() == self.entries.capacity() {
            self.entries
                .retain(|entry| entry.upgrade().is_some_and(|node| node.buffer().is_none()));
            self.entries.reserve(self.entries.len());
        }
        self.entries.push(entry);
    }
}
