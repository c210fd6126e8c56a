//! Small lazy results, such as a loss logged at every step, each of which may be all that keeps a
//! large array alive. They are evaluated when the device's memory has grown.

use std::sync::{Arc, Weak};

use crate::gpu::Gpu;
use crate::graph::Node;

#[derive(Default)]
pub(crate) struct Watchlist {
    nodes: Vec<Weak<Node>>,
    /// The fewest live bytes seen since the list was last emptied.
    low_water: u64,
}

impl Watchlist {
    /// Adds a node. If memory has grown by `slack`, all earlier nodes first go to `evaluate`.
    pub(super) fn add(
        &mut self,
        node: &Arc<Node>,
        gpu: &Gpu,
        slack: u64,
        evaluate: impl FnMut(Arc<Node>),
    ) {
        self.low_water = self.low_water.min(gpu.bytes_live());
        if gpu.bytes_live() >= self.low_water + slack {
            self.nodes.drain(..).filter_map(|node| node.upgrade()).for_each(evaluate);
            self.low_water = gpu.bytes_live();
        }
        if self.nodes.len() == self.nodes.capacity() {
            self.nodes.retain(|node| node.upgrade().is_some_and(|node| !node.is_stored()));
            self.nodes.reserve(self.nodes.len());
        }
        self.nodes.push(Arc::downgrade(node));
    }
}
