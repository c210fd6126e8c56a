//! Writing traces by hand, for the planner's tests, which have no device to make arrays on.

use super::equations::{Trace, Type, Usage, ValueId};
use super::primitive::{Fold, Primitive};
use super::view::View;
use crate::dtype::{Constant, DType};
use crate::expr::Function;

/// A view of a value.
pub(crate) type Array = View<ValueId>;

impl Array {
    pub fn permuted(&self, order: &[usize]) -> Array {
        View { layout: self.layout.permute(order), ..self.clone() }
    }

    pub fn narrowed(&self, axis: usize, start: usize, len: usize) -> Array {
        let mut view = self.clone();
        view.layout.narrow(axis, start, len);
        view
    }

    /// The same array under a shape with axes of length 1, broadcast to another shape.
    pub fn broadcast(&self, own: &[usize], shape: &[usize]) -> Array {
        View { layout: self.layout.reshape(own).unwrap().broadcast(shape).unwrap(), ..self.clone() }
    }

    /// An `f32` number beside this array.
    pub fn number(&self, value: f64) -> Array {
        View::constant(Constant::nearest(value, DType::F32), &self.layout.shape())
    }
}

impl Trace {
    /// A stored array that its user keeps.
    pub fn stored(&mut self, dtype: DType, shape: &[usize]) -> Array {
        let array = View::whole(self.input(Type::new(dtype, shape)), shape);
        self.usage(&array).is_held = true;
        array
    }

    /// Adds an equation with one output.
    pub fn one(
        &mut self,
        primitive: Primitive,
        inputs: &[&Array],
        dtype: DType,
        shape: &[usize],
    ) -> Array {
        let inputs = inputs.iter().map(|&input| input.clone()).collect();
        View::whole(self.apply(primitive, inputs, &[Type::new(dtype, shape)]), shape)
    }

    /// A primitive whose output is like its first input.
    pub fn like(&mut self, primitive: Primitive, inputs: &[&Array]) -> Array {
        self.one(primitive, inputs, self.dtype(inputs[0]), &inputs[0].layout.shape())
    }

    pub fn map(&mut self, function: Function, inputs: &[&Array]) -> Array {
        self.like(Primitive::Elementwise(function), inputs)
    }

    /// Folds the last axis.
    pub fn reduce(&mut self, fold: Fold, x: &Array) -> Array {
        let shape = x.layout.shape();
        self.one(Primitive::Reduce(fold), &[x], self.dtype(x), &shape[..shape.len() - 1])
    }

    pub fn usage(&mut self, x: &Array) -> &mut Usage {
        &mut self.values[*x.array().unwrap()].usage
    }

    /// A copy of the trace that asks for some arrays.
    pub fn asking_for(&self, roots: &[&Array]) -> Trace {
        let mut trace = self.clone();
        roots.iter().for_each(|root| trace.usage(root).is_root = true);
        trace
    }

    fn dtype(&self, x: &Array) -> DType {
        x.dtype_by(|&value| self.values[value].ty.dtype)
    }
}

/// Compares a listing with its expected lines, which may be indented.
#[track_caller]
pub(crate) fn assert_lines(listing: impl ToString, expected: &str) {
    let listing = listing.to_string();
    let lines = |text: &str| Vec::from_iter(text.trim().lines().map(|line| line.trim().to_owned()));
    assert!(lines(&listing) == lines(expected), "the listing is:\n{listing}");
}
