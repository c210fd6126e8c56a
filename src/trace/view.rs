//! The inputs of operations. Each is a layout over a source, so that views and broadcasts need no
//! operations of their own.

use smallvec::SmallVec;

use crate::dtype::{Constant, DType};
use crate::layout::Layout;
use crate::program::Variable;

/// The elements at some positions of a source. `A` names an array: a node, a value or a vertex.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct View<A> {
    pub source: Source<A>,
    pub layout: Layout,
}

/// The inputs of one operation.
pub(crate) type Views<A> = SmallVec<[View<A>; 2]>;

/// The same views, with each array's name mapped by `name`. Planning does this twice to every
/// operation, and `collect` would take twice as long on the usual one or two views.
pub(crate) fn renamed<A, B>(views: &[View<A>], mut name: impl FnMut(&A) -> B) -> Views<B> {
    match views {
        [a] => Views::from_buf_and_len([a.renamed(&mut name), View::iota(Layout::default())], 1),
        [a, b] => Views::from_buf([a.renamed(&mut name), b.renamed(&mut name)]),
        _ => views.iter().map(|view| view.renamed(&mut name)).collect(),
    }
}

/// Where the elements of a view come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source<A> {
    /// An array, whose positions count its elements in row-major order.
    Array(A),
    /// The same number at every position.
    Constant(Constant),
    /// The same number at every position, which each run of a prepared function gives anew.
    Variable(Variable, DType),
    /// Each position itself, as a `u32`.
    Iota,
}

impl<A> View<A> {
    /// All of an array, under a shape with as many elements.
    pub fn whole(array: A, shape: &[usize]) -> View<A> {
        View { source: Source::Array(array), layout: Layout::dense(shape) }
    }

    pub fn constant(constant: Constant, shape: &[usize]) -> View<A> {
        View { source: Source::Constant(constant), layout: Layout::uniform(shape) }
    }

    pub fn iota(layout: Layout) -> View<A> {
        View { source: Source::Iota, layout }
    }

    pub fn array(&self) -> Option<&A> {
        if let Source::Array(array) = &self.source { Some(array) } else { None }
    }

    /// Whether the source is one number, a constant or a variable.
    pub fn is_scalar(&self) -> bool {
        matches!(self.source, Source::Constant(_) | Source::Variable(..))
    }

    /// The dtype of the elements, given a way to find an array's dtype.
    pub fn dtype_by(&self, of_array: impl FnOnce(&A) -> DType) -> DType {
        match &self.source {
            Source::Array(array) => of_array(array),
            Source::Constant(constant) => constant.dtype,
            Source::Variable(_, dtype) => *dtype,
            Source::Iota => DType::U32,
        }
    }

    /// The same view, with its array's name mapped by `name`.
    #[inline(always)]
    fn renamed<B>(&self, name: impl FnOnce(&A) -> B) -> View<B> {
        let source = match self.source {
            Source::Array(ref array) => Source::Array(name(array)),
            Source::Constant(constant) => Source::Constant(constant),
            Source::Variable(variable, dtype) => Source::Variable(variable, dtype),
            Source::Iota => Source::Iota,
        };
        View { source, layout: self.layout.clone() }
    }
}
