//! Stages: the expressions, with their operands, that become the hooks of a template.

use crate::dtype::{Constant, DType};
use crate::expr::{Call, Expr, Id, Invocation, Value};
use crate::layout::{Axis, Layout, Shape, collapse, sort_axes};
use crate::program::{CheckId, Slot, Variable};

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

    /// The cost of storing one element by itself, where a word costs 1. Less than a word needs atomics.
    pub(super) fn lone_store_cost(&self) -> usize {
        if self.element_bytes < 4 { 4 } else { 1 }
    }

    /// The bytes that the operand visits, counting a broadcast element once.
    pub fn bytes(&self) -> u64 {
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
    /// Each scalar that only holds the place of a variable, and that variable.
    pub variables: Vec<(usize, Variable)>,
    /// The blocks of the expression's calls, in their order.
    pub words: Vec<u32>,
    pub checks: Vec<CheckId>,
    /// Where each result goes, if this is a kernel's last stage.
    pub writes: Vec<Operand>,
}

/// A stage, and the axis along which its packs lie.
#[derive(Clone, Copy)]
pub(super) struct Laned<'a>(pub &'a Stage, pub Option<usize>);

impl Stage {
    /// The stage whose results are the elements of `reads`.
    pub fn reading(dtypes: impl IntoIterator<Item = DType>, reads: Vec<Operand>) -> Stage {
        Stage { expr: Expr::forwarding(dtypes, Value::Read), reads, ..Stage::default() }
    }

    /// The stage that stores the fields of its item through `writes`.
    pub fn writing(dtypes: impl IntoIterator<Item = DType>, writes: Vec<Operand>) -> Stage {
        Stage { expr: Expr::forwarding(dtypes, Value::Item), writes, ..Stage::default() }
    }

    /// The stage for a kernel over `shape` that stores nothing through its hook.
    pub(super) fn idle(shape: &[usize]) -> Stage {
        Stage::writing([DType::U32], vec![Operand::unbound(Layout::uniform(shape))])
    }

    /// This store stage as a map, with the fields of its item read from `fields`.
    pub fn reading_items(self, fields: Vec<Operand>) -> Stage {
        self.with_reads(|value| if let Value::Item(n) = value { Some(&fields[*n]) } else { None })
    }

    /// This stage with a read in the place of each value that `operand_for` has one for.
    pub(super) fn with_reads<'a>(
        mut self,
        operand_for: impl Fn(&Value) -> Option<&'a Operand>,
    ) -> Stage {
        for step in &mut self.expr.steps {
            if let Some(operand) = operand_for(&step.value) {
                step.value = Value::Read(self.reads.len());
                self.reads.push(operand.clone());
            }
        }
        self
    }

    /// Moves some reads into a stage of their own, whose item replaces them. `moves` sees each
    /// read, and the reads that have moved before it.
    pub(super) fn split_off_reads(
        &mut self,
        moves: impl Fn(&Operand, &[Operand]) -> bool,
    ) -> Stage {
        let reads = std::mem::take(&mut self.reads);
        let (mut dtypes, mut moved) = (Vec::new(), Vec::new());
        for step in &mut self.expr.steps {
            let Value::Read(n) = step.value else { continue };
            let read = reads[n].clone();
            if moves(&read, &moved) {
                step.value = Value::Item(moved.len());
                dtypes.push(step.dtype);
                moved.push(read);
            } else {
                step.value = Value::Read(self.reads.len());
                self.reads.push(read);
            }
        }
        Stage::reading(dtypes, moved)
    }

    /// The dtype of the stage's first result.
    pub(super) fn dtype(&self) -> DType {
        self.expr.result_dtypes().next().expect("a stage has a result")
    }

    pub fn scalar(&mut self, constant: Constant) -> Id {
        self.scalars.push(constant);
        self.expr.push(constant.dtype, Value::Scalar(self.scalars.len() - 1))
    }

    /// The call of a routine whose tables are the next to be added to the stage. Appends the
    /// routine's blocks to the stage's words.
    pub fn call(&mut self, invocation: &Invocation, args: &[Id]) -> Call {
        self.words.extend(invocation.blocks.iter().flatten());
        let blocks = invocation.blocks.iter().map(Vec::len).collect();
        Call { first_table: self.tables.len(), blocks, ..Call::plain(&invocation.routine, args) }
    }

    /// Whether the expression writes to the nth table.
    pub fn scatters(&self, table: usize) -> bool {
        self.expr.steps.iter().any(|step| matches!(step.value, Value::Scatter(n, _) if n == table))
    }

    pub fn layouts(&mut self) -> impl Iterator<Item = &mut Layout> {
        self.reads.iter_mut().chain(&mut self.writes).map(|operand| &mut operand.layout)
    }
}

/// Moves `axis` to the end in both stages, and orders and collapses the others to suit the results.
/// Returns the new shape.
pub(super) fn into_rows(load: &mut Stage, store: &mut Stage, axis: usize) -> Shape {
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

/// Gives both stages a first axis that numbers the parts of a row. Returns the new shape.
pub(super) fn with_parts(
    load: &mut Stage,
    store: &mut Stage,
    shape: &[usize],
    parts: u64,
) -> Vec<usize> {
    for layout in load.layouts().chain(store.layouts()) {
        layout.axes.insert(0, Axis::new(parts as usize, 0));
    }
    [&[parts as usize], shape].concat()
}
