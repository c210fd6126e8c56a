//! Small lazy results, such as a loss logged at every step, each of which may be all that keeps a
//! large array alive. They are evaluated when the device's memory has grown.

use std::sync::{Arc, Weak};

use super::Device;

pub(crate) trait Watched: wgpu::WasmNotSendSync {
    fn is_pending(&self) -> bool;
    /// Evaluates it, under the lock that holds the list.
    fn settle(self: Arc<Self>, device: &Device);
}

/// It lives inside the graph's lock, because an evaluation may overwrite the inputs of a node that
/// nothing holds, and such a node must not be revived meanwhile.
#[derive(Default)]
pub(crate) struct Watchlist {
    entries: Vec<Weak<dyn Watched>>,
    /// The fewest live bytes seen since the last sweep.
    low_water: u64,
}

impl Watchlist {
    pub fn add(&mut self, device: &Device, entry: Weak<dyn Watched>) {
        self.low_water = self.low_water.min(device.bytes_live());
        if device.bytes_live() >= self.low_water + device.slack() {
            let alive = self.entries.drain(..).filter_map(|entry| entry.upgrade());
            alive.for_each(|entry| entry.settle(device));
            self.low_water = device.bytes_live();
        }
        if self.entries.len() == self.entries.capacity() {
            self.entries.retain(|entry| entry.upgrade().is_some_and(|entry| entry.is_pending()));
            self.entries.reserve(self.entries.len());
        }
        self.entries.push(entry);
    }
}
