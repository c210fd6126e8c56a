//! What it costs to compute a node again instead of storing it.

use crate::expr::TRIVIAL_COST;
use crate::graph::{Graph, Kind};

/// Work for one element, as if everything behind the node were inlined.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    arithmetic: u32,
    loads: u32,
    /// The most elements that it reads from any one array.
    pub source: u64,
    /// If it is made from the results of methods: one of them, and the arithmetic since.
    since_fold: Option<(usize, u32)>,
}

/// The most arithmetic that is worth repeating to save a kernel.
const LIGHT: u32 = 48;
/// The same, for what would otherwise be done once for a whole row.
const FINISH: u32 = 20;

impl Cost {
    /// Whether computing it is about as cheap as loading it would be.
    pub fn is_trivial(self) -> bool {
        self.loads <= 1 && self.arithmetic <= TRIVIAL_COST
    }

    /// Whether computing it again is cheaper than storing it in a kernel of its own.
    pub fn is_light(self) -> bool {
        self.loads <= 2 && self.arithmetic <= LIGHT
    }

    /// The vertex of a method whose results it only finishes, as a mean does those of a sum.
    pub fn last_fold(self) -> Option<usize> {
        self.since_fold.filter(|since| since.1 <= FINISH).map(|since| since.0)
    }
}

pub(super) fn of_each(graph: &Graph) -> Vec<Cost> {
    let mut costs: Vec<Cost> = Vec::with_capacity(graph.vertices.len());
    for (v, vertex) in graph.vertices.iter().enumerate() {
        let load = Cost { arithmetic: 0, loads: 1, source: vertex.node.count(), since_fold: None };
        let Some(op) = vertex.op().filter(|op| !op.kind.is_pieced()) else {
            costs.push(load);
            continue;
        };
        let computed = |arithmetic| Cost { arithmetic, loads: 0, source: 0, ..load };
        let mut cost = match &op.kind {
            Kind::Core(..) => Cost { arithmetic: u32::MAX, loads: u32::MAX, ..load },
            Kind::Map(f) => computed(f.cost(vertex.node.dtype)),
            Kind::Call(call, _) => computed(call.routine.cost),
            Kind::Gather => load,
            _ => computed(0),
        };
        let (mut fold, mut since) = (None, cost.arithmetic);
        let inputs = op.inputs.iter().zip(&vertex.inputs).skip(op.kind.tables());
        for (view, input) in inputs {
            let source = input.map_or(u64::MAX, |v| costs[v].source).min(view.layout.footprint());
            cost.source = cost.source.max(source);
            let Some(input) = input.map(|v| costs[v]) else { continue };
            // A broadcast operand comes from the cache, and is stored unless it is trivial.
            let broadcast = view.layout.is_broadcast();
            if !broadcast || input.is_trivial() {
                cost.arithmetic = cost.arithmetic.saturating_add(input.arithmetic);
            }
            if !broadcast {
                cost.loads = cost.loads.saturating_add(input.loads);
                fold = fold.or(input.since_fold.map(|since| since.0));
                since = since.saturating_add(input.since_fold.map_or(input.arithmetic, |s| s.1));
            }
        }
        let is_method = matches!(op.kind, Kind::Core(..));
        cost.since_fold = if is_method { Some((v, 0)) } else { fold.map(|fold| (fold, since)) };
        costs.push(cost);
    }
    costs
}
