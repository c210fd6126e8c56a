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
    const CORE: Cost = Cost { arithmetic: u32::MAX, loads: u32::MAX };

    /// Whether computing it is about as cheap as loading it would be.
    pub fn is_trivial(self) -> bool {
        self.loads <= 1 && self.arithmetic <= 12
    }
}

pub(super) fn of_each(graph: &Graph) -> Vec<Cost> {
    let mut costs: Vec<Cost> = Vec::with_capacity(graph.vertices.len());
    for vertex in &graph.vertices {
        let Some(op) = vertex.op().filter(|op| !op.kind.is_pieced()) else {
            costs.push(Cost::LOAD);
            continue;
        };
        let mut cost = match &op.kind {
            Kind::Core(..) => Cost::CORE,
            Kind::Map(f) => Cost { arithmetic: f.cost(vertex.node.dtype), loads: 0 },
            Kind::Call(call, _) => Cost { arithmetic: call.routine.cost, loads: 0 },
            Kind::Gather => Cost::LOAD,
            _ => Cost { arithmetic: 0, loads: 0 },
        };
        let inputs = op.inputs.iter().zip(&vertex.inputs).skip(op.kind.tables());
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
