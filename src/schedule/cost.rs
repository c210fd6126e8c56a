//! What it costs to compute a vertex again in place of storing it.

use crate::ir::{Graph, Kind, VertexId};
use crate::program::TuningProfile;
use crate::trace::Source;

/// The work for one element of a vertex, as if everything behind the vertex were inlined.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    arithmetic: u32,
    loads: u32,
    /// The most elements that the vertex reads from any one array.
    pub source: u64,
    /// If the vertex is made from the results of algorithms: one such result, and the arithmetic since.
    since_fold: Option<(VertexId, u32)>,
    /// If the vertex is made from such results by broadcasting, as from the totals of rows: the
    /// arithmetic since the last of them was read.
    since_total: Option<u32>,
}

impl Cost {
    /// Whether computing the vertex is about as cheap as loading it would be.
    pub fn is_trivial(self, profile: &TuningProfile) -> bool {
        self.loads <= 1 && self.arithmetic <= profile.trivial_cost
    }

    /// Whether computing the vertex again is cheaper than storing it in a kernel of its own.
    pub fn is_light(self, profile: &TuningProfile) -> bool {
        // What comes before a total is judged by itself, and can be stored at no further cost.
        self.loads <= profile.light_loads && self.arithmetic <= profile.light_cost
            || self.since_total.is_some_and(|arithmetic| arithmetic <= profile.light_cost)
    }

    /// The arithmetic in this many `copies` of the vertex.
    pub fn of_copies(self, copies: usize) -> u32 {
        self.arithmetic.saturating_mul(copies as u32)
    }

    /// The result of an algorithm that the vertex only finishes, as a mean finishes a sum.
    pub fn last_fold(self, profile: &TuningProfile) -> Option<VertexId> {
        self.since_fold.filter(|since| since.1 <= profile.row_finish_cost).map(|since| since.0)
    }
}

/// The cost of each vertex of a graph.
pub(super) fn of_each(graph: &Graph, profile: &TuningProfile) -> Vec<Cost> {
    let mut costs: Vec<Cost> = Vec::with_capacity(graph.vertices.len());
    for (v, vertex) in graph.vertices.iter().enumerate() {
        let load = Cost {
            arithmetic: 0,
            loads: 1,
            source: vertex.count(),
            since_fold: None,
            since_total: None,
        };
        if vertex.kind.is_input() || vertex.kind.is_always_stored() {
            costs.push(load);
            continue;
        }
        let computed = |arithmetic| Cost { arithmetic, loads: 0, source: 0, ..load };
        let mut cost = match &vertex.kind {
            Kind::Kernel(..) => Cost { arithmetic: u32::MAX, loads: u32::MAX, ..load },
            Kind::Map(f) => computed(f.cost(vertex.dtype)),
            Kind::Call(call, _) => computed(call.routine.cost),
            Kind::Gather => load,
            _ => computed(0),
        };
        let (own, mut fold, mut since) = (cost.arithmetic, None, cost.arithmetic);
        let mut reads_total = false;
        for view in &vertex.inputs[vertex.kind.tables()..] {
            let &Source::Array(input) = &view.source else {
                let read = if let Source::Iota = view.source { view.layout.footprint() } else { 1 };
                cost.source = cost.source.max(read);
                continue;
            };
            let mut input = costs[input];
            if view.layout.overlaps() {
                // What lies beneath windows is stored unless it is trivial, so the windows never are.
                input = Cost { source: input.source, ..load };
            }
            cost.source = cost.source.max(input.source.min(view.layout.footprint()));
            // A broadcast operand comes from the cache, and is stored unless it is trivial.
            let broadcast = view.layout.is_broadcast();
            let mut twins = vertex.inputs.iter().filter(|other| other.source == view.source);
            if !broadcast && !input.is_trivial(profile) && twins.any(|x| x.layout.is_broadcast()) {
                // So a row less its own first element costs a load, however the row was made.
                input = load;
            }
            if !broadcast || input.is_trivial(profile) {
                cost.arithmetic = cost.arithmetic.saturating_add(input.arithmetic);
            }
            reads_total |= broadcast && input.last_fold(profile).is_some();
            if !broadcast {
                if let Some(since) = input.since_total {
                    cost.since_total = Some(cost.since_total.unwrap_or(own).saturating_add(since));
                }
                cost.loads = cost.loads.saturating_add(input.loads);
                fold = fold.or(input.since_fold.map(|since| since.0));
                since = since.saturating_add(input.since_fold.map_or(input.arithmetic, |s| s.1));
            }
        }
        if reads_total {
            cost.since_total = Some(own);
        }
        let is_algorithm = vertex.kind.kernel().is_some();
        cost.since_fold = if is_algorithm { Some((v, 0)) } else { fold.map(|fold| (fold, since)) };
        cost.since_total.take_if(|_| is_algorithm);
        costs.push(cost);
    }
    costs
}
