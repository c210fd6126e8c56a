//! A program under construction: its commands, and the slots that they use and reuse. `plan` makes
//! the builder, and each algorithm appends to it.

use super::stage::Operand;
use crate::dtype::DType;
use crate::expr::Routine;
use crate::layout::{Layout, count};
use crate::program::{Capabilities, Command, Program, Slot};

pub(crate) struct Builder<'a> {
    pub program: Program,
    pub device: &'a Capabilities,
    /// The work of the job that is being emitted, with which each of its launches is charged.
    pub work: u64,
    /// Whether a map between contiguous runs may become a block copy.
    pub makes_block_copies: bool,
    /// For each slot, the bytes of what the slot holds at this point of the program.
    pub(super) used: Vec<u64>,
    /// How many of the first slots have buffers already, and so cannot grow.
    given: usize,
    /// Slots whose contents no later command needs.
    spare: Vec<Slot>,
}

/// An earlier state of a builder.
pub(crate) struct Checkpoint {
    commands: usize,
    slots: Vec<u64>,
    used: Vec<u64>,
    spare: Vec<Slot>,
}

impl<'a> Builder<'a> {
    pub fn new(device: &'a Capabilities) -> Builder<'a> {
        Builder {
            program: Program::default(),
            device,
            work: 0,
            makes_block_copies: true,
            used: vec![],
            given: 0,
            spare: vec![],
        }
    }

    /// The slot of a stored array. These slots come before all others.
    pub fn given_slot(&mut self, bytes: u64) -> Slot {
        self.given += 1;
        self.slot(bytes)
    }

    /// A slot for so many `bytes`, to be overwritten. If possible it is a spare slot of about that
    /// size.
    pub fn slot(&mut self, bytes: u64) -> Slot {
        let (sizes, tolerance) =
            (&mut self.program.slots, bytes / self.device.profile().slot_size_tolerance);
        let fits = |&slot: &Slot| {
            sizes[slot].abs_diff(bytes) <= tolerance && (slot >= self.given || sizes[slot] >= bytes)
        };
        let Some(at) = self.spare.iter().rposition(fits) else {
            sizes.push(bytes);
            self.used.push(bytes);
            return sizes.len() - 1;
        };
        let slot = self.spare.remove(at);
        (sizes[slot], self.used[slot]) = (sizes[slot].max(bytes), bytes);
        slot
    }

    /// Makes a slot spare, once no later command needs its contents.
    pub fn release(&mut self, slot: Slot) {
        self.spare.push(slot);
    }

    /// Whether the slot of a stored array is spare, so that later commands may overwrite it.
    pub fn has_spare_input(&self) -> bool {
        self.spare.iter().any(|&slot| slot < self.given)
    }

    /// A dense array for one algorithm's own use.
    pub fn scratch(&mut self, dtype: DType, shape: &[usize]) -> Operand {
        Operand::new(self.slot(count(shape) * dtype.size() as u64), dtype, Layout::dense(shape))
    }

    /// Releases the slots of some scratch operands. Operands that share a slot must be neighbours
    /// in the list.
    pub fn release_all(&mut self, scratch: &[Operand]) {
        let buffers = scratch.chunk_by(|a, b| a.slot == b.slot);
        self.spare.extend(buffers.filter_map(|fields| fields[0].slot));
    }

    /// Whether an operand lies in a buffer that cannot be bound whole.
    pub fn is_large(&self, operand: &Operand) -> bool {
        operand.slot.is_some_and(|slot| self.used[slot] > self.device.max_binding_bytes)
    }

    /// Copies bytes from a place in one slot to a place in another.
    pub fn copy(&mut self, from: (Slot, u64), to: (Slot, u64), bytes: u64) {
        self.program.commands.push(Command::Copy { from, to, bytes });
    }

    /// The most packs that one thread may loop over, when each feeds expressions of this total cost.
    pub(super) fn loop_budget(&self, cost: u32) -> u64 {
        // A user's loop may be of any length, so a thread takes as few packs as can be.
        if cost >= Routine::UNBOUNDED {
            return 2;
        }
        (self.device.profile().loop_iterations / (4 * u64::from(cost) + 2)).max(2)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let (commands, slots) = (self.program.commands.len(), self.program.slots.clone());
        Checkpoint { commands, slots, used: self.used.clone(), spare: self.spare.clone() }
    }

    pub fn roll_back(&mut self, Checkpoint { commands, slots, used, spare }: Checkpoint) {
        self.program.commands.truncate(commands);
        (self.program.slots, self.used, self.spare) = (slots, used, spare);
    }
}
