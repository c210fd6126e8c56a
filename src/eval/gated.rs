//! What a recording needs so that the device can skip its runs: a gate, and buffers of its own.

use std::sync::Arc;

use crate::error::Result;
use crate::gpu::{Buffer, Gate, Gpu};
use crate::program::{Program, Slot};

/// The gate of a conditional step, and the buffers of its outputs.
pub(super) struct Gated {
    pub gate: Gate,
    /// For each slot, the buffers that take turns as its output. The host learns only later which
    /// of them hold the last results, so none may go back to the pool.
    outputs: Vec<Vec<Arc<Buffer>>>,
}

impl Gated {
    pub fn new(gpu: &Gpu, program: &Program) -> Result<Gated> {
        Ok(Gated { gate: gpu.gate(program)?, outputs: vec![Vec::new(); program.slots.len()] })
    }

    /// A buffer for an output's slot: an earlier one that `is_free` accepts, or else a new one from
    /// `allocate`.
    pub fn output(
        &mut self,
        slot: Slot,
        is_free: impl Fn(&Arc<Buffer>) -> bool,
        allocate: impl FnOnce() -> Result<Arc<Buffer>>,
    ) -> Result<Arc<Buffer>> {
        let buffers = &mut self.outputs[slot];
        match buffers.iter().find(|buffer| is_free(buffer)) {
            Some(free) => Ok(free.clone()),
            None => allocate().inspect(|new| buffers.push(new.clone())),
        }
    }
}
