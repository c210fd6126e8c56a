//! Planning a function that runs many times. What every run would store with the same elements is
//! computed once, ahead of them all.

use super::planner::Plan;
use crate::error::Result;
use crate::ir::{Graph, Input, Kind, Vertex};
use crate::lower::lower;
use crate::program::Capabilities;
use crate::schedule::schedule;
use crate::trace::{Source, Trace};

impl Plan {
    /// The plan to run once, and the plan of each run, which reads the first plan's roots. All the
    /// trace's inputs but its arguments must be held.
    pub fn hoisted(trace: &Trace, device: &Capabilities) -> Result<[Plan; 2]> {
        let mut each_run = lower(trace, device)?;
        let (varies, mut is_hoisted) = (varying(&each_run), vec![false; each_run.vertices.len()]);
        for output in schedule(&each_run, device).groups.iter().flat_map(|group| &group.outputs) {
            is_hoisted[output.vertex] =
                !varies[output.vertex] && !each_run.vertices[output.vertex].usage.is_root;
        }
        // What only other hoisted values read need not be kept, and may be computed in tiles.
        let mut is_read = vec![false; is_hoisted.len()];
        for (v, vertex) in each_run.vertices.iter().enumerate().rev() {
            is_hoisted[v] &= is_read[v];
            if vertex.usage.is_root || is_read[v] && !is_hoisted[v] {
                vertex.sources().for_each(|input| is_read[input] = true);
            }
        }

        let mut once = each_run.clone();
        for (vertex, &is_hoisted) in once.vertices.iter_mut().zip(&is_hoisted) {
            (vertex.usage.is_root, vertex.usage.is_held) = (is_hoisted, vertex.kind.is_input());
        }
        let hoisted = each_run.vertices.iter_mut().zip(is_hoisted).filter(|vertex| vertex.1);
        for (n, (vertex, _)) in hoisted.enumerate() {
            (vertex.kind, vertex.usage.is_held) = (Kind::Input(Input::Hoisted(n)), true);
            vertex.inputs.clear();
        }
        Ok([Plan::of_graph(&once, device)?, Plan::of_graph(&each_run, device)?])
    }
}

/// For each vertex, whether it depends on an argument.
fn varying(graph: &Graph) -> Vec<bool> {
    let mut varies = Vec::with_capacity(graph.vertices.len());
    for Vertex { usage, inputs, .. } in &graph.vertices {
        let inherits = inputs.iter().any(|input| match input.source {
            Source::Array(v) => varies[v],
            Source::Variable(..) => true,
            Source::Constant(_) | Source::Iota => false,
        });
        varies.push(usage.is_argument || inherits);
    }
    varies
}
