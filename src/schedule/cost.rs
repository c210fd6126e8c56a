//! What it costs to compute a node again instead of storing it.

use crate::graph::{Graph, Kind};

/// Work for one element, as if everything behind the node were inlined.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    arithmetic: u32,
    loads: u32,
}

impl Cost {
    const LOAD: Cost = Cost { arithmetic: 0, loads: 1 };
    const REDUCTION: Cost = Cost { arithmetic: u32::MAX, loads: u32::MAX };

    /// Whether computing it is about as cheap as loading it would be.
    pub fn is_trivial(self) -> bool {
        self.loads <= 1 && self.arithmetic <= 12
    }
}

pub(super) fn of_each(graph: &Graph) -> Vec<Cost> {
    let mut costs: Vec<Cost> = Vec::with_capacity(graph.vertices.len());
    for vertex in &graph.vertices {
        let (mut cost, inlined) = match vertex.op().map(|op| (&op.kind, &op.inputs)) {
            None | Some((Kind::Join(_) | Kind::Update(_), _)) => (Cost::LOAD, None),
            Some((Kind::Reduce(_) | Kind::Scan(..), _)) => (Cost::REDUCTION, None),
            Some((Kind::View, inputs)) => (Cost { arithmetic: 0, loads: 0 }, Some((inputs, 0))),
            Some((Kind::Map(f), inputs)) => {
                (Cost { arithmetic: f.cost(vertex.node.dtype), loads: 0 }, Some((inputs, 0)))
            }
            Some((Kind::Gather, inputs)) => (Cost::LOAD, Some((inputs, 1))),
        };
        let inputs = inlined
            .into_iter()
            .flat_map(|(views, skip)| views.iter().zip(&vertex.inputs).skip(skip));
        for (view, input) in inputs {
            let Some(input) = input.map(|v| costs[v]) else { continue };
            // A broadcast operand comes from the cache, and is stored unless it is trivial.
            let broadcast = view.layout.is_broadcast();
            if !broadcast || input.is_trivial() {
                cost.arithmetic = cost.arithmetic.saturating_add(input.arithmetic);
            }
            if !broadcast {
                cost.loads = cost.loads.saturating_add(input.loads);
            }
        }
        costs.push(cost);
    }
    costs
}
