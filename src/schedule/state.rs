//! The scheduler's state during its walk: the groups so far, and what their terms demand of each
//! vertex.

use smallvec::SmallVec;

use super::cost::{self, Cost};
use super::cut::Cut;
use super::group::{FusionRoot, Group, TermId};
use crate::ir::{Graph, Kind, Vertex, VertexId};
use crate::layout::Layout;
use crate::program::{Capabilities, Side, TuningProfile};

pub(super) struct Scheduler<'a> {
    pub graph: &'a Graph,
    pub device: &'a Capabilities,
    pub profile: &'a TuningProfile,
    /// The most buffers in a group: the device's limit, unless bindings are being ignored.
    pub max_bindings: Option<usize>,
    /// A broadcast value is not stored if repeating it takes fewer additions than this.
    pub broadcast_cost: u64,
    pub costs: Vec<Cost>,
    pub demands: Vec<Demand>,
    /// For each vertex, whether something outside the plan may still need its elements afterwards.
    pub outlives: Vec<bool>,
    pub groups: Vec<Group>,
}

/// What the readers of a vertex want of it.
#[derive(Default)]
pub(super) struct Demand {
    pub uses: SmallVec<[Use; 1]>,
    /// The lowest level at which the vertex could be stored in time for its readers.
    pub level: u32,
    /// A reason to store the vertex that a reader has given.
    pub cut: Option<Cut>,
    /// Whether one of the readers is new to this evaluation.
    pub has_fresh_reader: bool,
}

/// A term that reads a vertex.
#[derive(Clone)]
pub(super) struct Use {
    pub group: usize,
    pub term: TermId,
    pub layout: Layout,
    /// The hook that has the term. A group with no fusion root has only a store hook.
    pub side: Side,
}

/// A layout for each input of a vertex.
pub(super) type Layouts = SmallVec<[Layout; 2]>;

impl<'a> Scheduler<'a> {
    pub fn new(
        graph: &'a Graph,
        device: &'a Capabilities,
        max_bindings: Option<usize>,
    ) -> Scheduler<'a> {
        Scheduler {
            graph,
            device,
            profile: device.profile(),
            max_bindings,
            broadcast_cost: 0,
            costs: cost::of_each(graph, device.profile()),
            demands: graph.vertices.iter().map(|_| Demand::default()).collect(),
            outlives: graph.vertices.iter().map(|x| x.usage.is_held || x.usage.is_root).collect(),
            groups: Vec::new(),
        }
    }

    pub fn vertex(&self, v: VertexId) -> &'a Vertex {
        &self.graph.vertices[v]
    }

    /// Whether a vertex is larger than a binding, so that each view of it may need a binding of its
    /// own.
    pub fn is_large(&self, v: VertexId) -> bool {
        self.vertex(v).bytes() > self.device.max_binding_bytes
    }

    /// The bindings that a group needs after adding views of `vertices`, and an operation.
    pub fn bindings_with(
        &self,
        group: &Group,
        vertices: impl Iterator<Item = VertexId> + Clone,
        kind: &Kind,
    ) -> usize {
        let large = vertices.clone().filter(|&v| self.is_large(v)).count();
        large + group.bindings_with(vertices.filter(|&v| !self.is_large(v)), Some(kind))
    }

    /// The term in which a group computes the operation of `v` already, for another of its results.
    pub fn shared_term(
        &self,
        v: VertexId,
        group: usize,
        side: Side,
        layout: &Layout,
    ) -> Option<TermId> {
        self.groups[group].family_term(self.vertex(v).kind.field()?.family, side, layout)
    }

    pub fn fusion_root(&self, v: VertexId) -> Option<FusionRoot> {
        FusionRoot::of(self.graph, self.vertex(v))
    }
}
