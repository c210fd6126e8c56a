//! A lowered graph under construction.

use std::cell::{Ref, RefCell, RefMut};

use super::vertex::{Expense, Graph, Input, Kind, Vertex, VertexId};
use crate::dtype::DType;
use crate::layout::Shape;
use crate::program::{Capabilities, Constants};
use crate::trace::{Usage, Views};

/// A graph that grows behind a shared reference, so that formulas on [`Tensor`](super::Tensor)s
/// read like formulas on arrays.
pub(crate) struct Builder<'a> {
    pub device: &'a Capabilities,
    graph: RefCell<Graph>,
    /// The vertex of each constant vector so far.
    constants: RefCell<Vec<(Constants, VertexId)>>,
}

impl<'a> Builder<'a> {
    /// An empty graph with room for `capacity` vertices.
    pub fn new(device: &'a Capabilities, capacity: usize) -> Builder<'a> {
        let graph = RefCell::new(Graph { vertices: Vec::with_capacity(capacity) });
        Builder { device, graph, constants: RefCell::default() }
    }

    pub fn finish(self) -> Graph {
        self.graph.into_inner()
    }

    /// The position that the next vertex will have.
    pub fn next(&self) -> VertexId {
        self.graph.borrow().vertices.len()
    }

    pub fn vertex(&self, v: VertexId) -> Ref<'_, Vertex> {
        Ref::map(self.graph.borrow(), |graph| &graph.vertices[v])
    }

    /// The vertices from `first` on.
    pub fn since(&self, first: VertexId) -> RefMut<'_, [Vertex]> {
        RefMut::map(self.graph.borrow_mut(), |graph| &mut graph.vertices[first..])
    }

    #[inline]
    pub fn push(
        &self,
        dtype: DType,
        shape: Shape,
        kind: Kind,
        inputs: Views<VertexId>,
    ) -> VertexId {
        let (vertices, usage) = (&mut self.graph.borrow_mut().vertices, Usage::default());
        vertices.push(Vertex {
            dtype,
            shape,
            kind,
            inputs,
            value: None,
            usage,
            expense: Expense::Slight,
            original: None,
            tile: None,
        });
        vertices.len() - 1
    }

    /// The vertex of a constant vector, which no kernel may overwrite.
    pub(super) fn constants_vertex(&self, constants: Constants) -> VertexId {
        let known = &mut *self.constants.borrow_mut();
        if let Some(&(_, v)) = known.iter().find(|known| known.0 == constants) {
            return v;
        }
        let kind = Kind::Input(Input::Constants(constants));
        let v = self.push(constants.dtype, [constants.len][..].into(), kind, Views::new());
        self.since(v)[0].usage.is_held = true;
        known.push((constants, v));
        v
    }
}
