//! The algorithms. Each chooses a kernel shape for the device and appends commands to a program.
//! They are entered through `windows`, which sees to it that the work fits a launch.

mod bind;
mod fold;
mod fourier;
mod launch;
mod map;
mod product;
mod raw;
mod reduce;
mod rowwise;
mod scan;
mod sort;
mod tally;
#[cfg(test)]
mod tests;
mod transpose;
mod windows;

use std::sync::Arc;

use crate::dtype::{Constant, DType};
use crate::expr::{Call, Expr, Id, Invocation, Value};
use crate::layout::{Layout, Shape, collapse, count, sort_axes};
use crate::program::{
    Capabilities, Check, Command, MAX_WORK, Program, Slot, Variable, WORK_PER_BYTE,
};
pub(crate) use fold::Fold;
pub(crate) use launch::MAX_GRID_SIDE;

/// A strided view of a buffer, over the index space of a kernel.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Operand {
    /// Without a buffer, each element is its own position, and writes go nowhere.
    pub slot: Option<Slot>,
    pub element_bytes: usize,
    pub layout: Layout,
}

impl Operand {
    pub fn new(slot: Slot, dtype: DType, layout: Layout) -> Operand {
        Operand { slot: Some(slot), element_bytes: dtype.size(), layout }
    }

    pub fn unbound(layout: Layout) -> Operand {
        Operand { slot: None, element_bytes: 4, layout }
    }

    fn bytes(&self) -> u64 {
        self.slot.map_or(0, |_| self.layout.footprint() * self.element_bytes as u64)
    }
}

/// An expression with its operands: what becomes one hook of a template.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stage {
    pub expr: Expr,
    pub reads: Vec<Operand>,
    /// Runs of buffers, to be indexed at computed positions.
    pub tables: Vec<Operand>,
    pub scalars: Vec<Constant>,
    /// Those of the scalars that only hold the place of a variable.
    pub variables: Vec<(usize, Variable)>,
    /// The blocks of its calls, in their order.
    pub words: Vec<u32>,
    pub checks: Vec<Arc<Check>>,
    /// Where each result goes, if this is a kernel's last stage.
    pub writes: Vec<Operand>,
}

impl Stage {
    /// The stage whose results are the elements of `reads`.
    fn reading(dtypes: impl IntoIterator<Item = DType>, reads: Vec<Operand>) -> Stage {
        Stage { expr: Expr::forwarding(dtypes, Value::Read), reads, ..Stage::default() }
    }

    /// The stage that stores the fields of its item through `writes`.
    fn writing(dtypes: impl IntoIterator<Item = DType>, writes: Vec<Operand>) -> Stage {
        Stage { expr: Expr::forwarding(dtypes, Value::Item), writes, ..Stage::default() }
    }

    /// The stage for a kernel over `shape` that stores nothing through its hook.
    fn idle(shape: &[usize]) -> Stage {
        Stage::writing([DType::U32], vec![Operand::unbound(Layout::uniform(shape))])
    }

    /// This store stage as a map, with the fields of its item read from `fields`.
    fn reading_items(self, fields: Vec<Operand>) -> Stage {
        self.with_reads(|value| if let Value::Item(n) = value { Some(&fields[*n]) } else { None })
    }

    /// This stage with a read in the place of each value that `operand_for` has one for.
    fn with_reads<'a>(mut self, operand_for: impl Fn(&Value) -> Option<&'a Operand>) -> Stage {
        for step in &mut self.expr.steps {
            if let Some(operand) = operand_for(&step.value) {
                step.value = Value::Read(self.reads.len());
                self.reads.push(operand.clone());
            }
        }
        self
    }

    pub fn scalar(&mut self, constant: Constant) -> Id {
        self.scalars.push(constant);
        self.expr.push(constant.dtype, Value::Scalar(self.scalars.len() - 1))
    }

    /// A call whose tables are the next to be added. Its blocks become those of the stage.
    pub fn call(&mut self, invocation: &Invocation, args: &[Id]) -> Call {
        self.words.extend(invocation.blocks.iter().flatten());
        let blocks = invocation.blocks.iter().map(Vec::len).collect();
        Call { first_table: self.tables.len(), blocks, ..Call::plain(&invocation.routine, args) }
    }

    pub fn layouts(&mut self) -> impl Iterator<Item = &mut Layout> {
        self.reads.iter_mut().chain(&mut self.writes).map(|operand| &mut operand.layout)
    }
}

/// A program under construction.
pub(crate) struct Builder<'a> {
    pub program: Program,
    device: &'a Capabilities,
    /// For each slot, the bytes of what it holds at this point of the program.
    used: Vec<u64>,
    /// The first slots have buffers already, and so cannot grow.
    given: usize,
    /// Slots whose contents no later command needs.
    spare: Vec<Slot>,
    /// That of the job in hand, with which each of its launches is charged.
    work: u64,
}

/// A builder's commands, slots, their contents and spare slots, as they once were.
struct Mark(usize, Vec<u64>, Vec<u64>, Vec<Slot>);

impl<'a> Builder<'a> {
    pub fn new(device: &'a Capabilities) -> Builder<'a> {
        Builder {
            program: Program::default(),
            device,
            used: vec![],
            given: 0,
            spare: vec![],
            work: 0,
        }
    }

    /// The slot of a stored array. These come before all others.
    pub fn given_slot(&mut self, bytes: u64) -> Slot {
        self.given += 1;
        self.slot(bytes)
    }

    /// A slot to overwrite: if possible, a spare one of about that size.
    pub fn slot(&mut self, bytes: u64) -> Slot {
        let sizes = &mut self.program.slots;
        let fits = |&slot: &Slot| {
            sizes[slot].abs_diff(bytes) <= bytes / 8 && (slot >= self.given || sizes[slot] >= bytes)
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

    pub fn release(&mut self, slot: Slot) {
        self.spare.push(slot);
    }

    /// Copies bytes between two slots, in parts that a watchdog allows.
    pub fn copy(&mut self, from: (Slot, u64), to: (Slot, u64), bytes: u64) {
        let most = MAX_WORK / (2 * WORK_PER_BYTE);
        self.program.commands.extend((0..bytes.div_ceil(most)).map(|n| {
            let [from, to] = [from, to].map(|(slot, start)| (slot, start + n * most));
            Command::Copy { from, to, bytes: most.min(bytes - n * most) }
        }));
    }

    fn mark(&self) -> Mark {
        let Program { slots, commands } = &self.program;
        Mark(commands.len(), slots.clone(), self.used.clone(), self.spare.clone())
    }

    fn return_to(&mut self, Mark(commands, slots, used, spare): Mark) {
        self.program.commands.truncate(commands);
        (self.program.slots, self.used, self.spare) = (slots, used, spare);
    }

    /// A dense array for one algorithm's own use.
    fn scratch(&mut self, dtype: DType, shape: &[usize]) -> Operand {
        Operand::new(self.slot(count(shape) * dtype.size() as u64), dtype, Layout::dense(shape))
    }

    fn release_all(&mut self, scratch: &[Operand]) {
        let buffers = scratch.chunk_by(|a, b| a.slot == b.slot);
        self.spare.extend(buffers.filter_map(|planes| planes[0].slot));
    }
}

/// Moves `axis` to the end in both stages, and orders and collapses the others to suit the results.
/// Returns the new shape.
fn into_rows(load: &mut Stage, store: &mut Stage, axis: usize) -> Shape {
    for layout in load.layouts().chain(store.layouts()) {
        let row = layout.axes.remove(axis);
        layout.axes.push(row);
    }
    let lead = store.writes[0].layout.clone();
    let mut layouts: Vec<&mut Layout> = load.layouts().chain(store.layouts()).collect();
    sort_axes(&mut layouts, 0..lead.rank() - 1, &lead);
    collapse(&mut layouts, 0..lead.rank() - 1);
    store.writes[0].layout.shape()
}

/// The most loads that one thread may loop over, when each feeds expressions of this total cost.
/// Mesa 22 silently ends a thread's loops after 65,535 iterations in all.
fn loop_budget(cost: u32) -> u64 {
    (60_000 / (4 * u64::from(cost) + 2)).max(2)
}
