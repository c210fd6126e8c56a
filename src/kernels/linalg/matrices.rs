//! A stack of matrices in scratch, and views of a block of each.

use std::ops::Range;

use crate::dtype::DType;
use crate::expr::Function;
use crate::kernels::algorithm::{Pattern, Traits};
use crate::kernels::builder::Builder;
use crate::kernels::stage::{Operand, Stage};
use crate::layout::{Axis, Layout, count};

/// The traits of an algorithm on each matrix of a stack.
pub(super) const TRAITS: Traits =
    Traits { pattern: Pattern::Matrices, has_hook_per_input: true, scratch_bindings: 1 };

/// An operand with three axes: the stack, the rows and the columns.
#[derive(Clone, Debug)]
pub(super) struct Matrices {
    pub dtype: DType,
    pub operand: Operand,
    /// Whether a read takes the conjugates of the elements.
    pub is_conjugated: bool,
}

impl Matrices {
    /// Scratch whose rows start at whole packs. Its elements, and those between its rows, are junk.
    pub fn new(builder: &mut Builder<'_>, dtype: DType, shape: [usize; 3]) -> Matrices {
        let [stack, rows, columns] = shape;
        let mut operand = builder.scratch(dtype, &[stack, rows, columns.next_multiple_of(4)]);
        operand.layout.narrow(2, 0, columns);
        Matrices { dtype, operand, is_conjugated: false }
    }

    pub fn release(self, builder: &mut Builder<'_>) {
        builder.release_all(&[self.operand]);
    }

    pub fn shape(&self) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.operand.layout.axes[axis].size)
    }

    /// The elements from one matrix to the next, from one row to the next, and between columns.
    pub fn strides(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.operand.layout.axes[axis].stride as u64)
    }

    pub fn block(&self, rows: Range<usize>, columns: Range<usize>) -> Matrices {
        self.restride(|layout| {
            layout.narrow(1, rows.start, rows.len());
            layout.narrow(2, columns.start, columns.len());
        })
    }

    pub fn transposed(&self) -> Matrices {
        self.restride(|layout| layout.axes.swap(1, 2))
    }

    pub fn adjoint(&self) -> Matrices {
        let is_complex = self.dtype != self.dtype.real();
        Matrices { is_conjugated: is_complex && !self.is_conjugated, ..self.transposed() }
    }

    pub fn restride(&self, change: impl FnOnce(&mut Layout)) -> Matrices {
        let mut changed = self.clone();
        change(&mut changed.operand.layout);
        changed
    }

    /// The stage whose result is each element.
    pub fn reading(&self) -> Stage {
        Matrices::reading_all(&[self])
    }

    /// The stage whose results are the elements of several matrices.
    pub fn reading_all(all: &[&Matrices]) -> Stage {
        let reads = all.iter().map(|x| x.operand.clone()).collect();
        let mut stage = Stage::reading(all.iter().map(|x| x.dtype), reads);
        for n in (0..all.len()).filter(|&n| all[n].is_conjugated) {
            stage.expr.results[n] = stage.expr.apply(Function::Conj, &[stage.expr.results[n]]);
        }
        stage
    }

    /// The stage that stores its item in each element.
    pub fn writing(&self) -> Stage {
        Stage::writing([self.dtype], vec![self.operand.clone()])
    }

    /// The operand with these axes in place of its stack, as the stages of a job have them.
    pub fn over(&self, stack: &[usize]) -> Operand {
        debug_assert_eq!(count(stack), self.shape()[0] as u64);
        let mut operand = self.operand.clone();
        let step = operand.layout.axes.remove(0).stride;
        let spread = |axis: Axis| Axis::new(axis.size, axis.stride * step);
        operand.layout.axes.insert_many(0, Layout::dense(stack).axes.into_iter().map(spread));
        operand
    }
}
