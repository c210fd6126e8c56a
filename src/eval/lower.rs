//! From a schedule to a program: gives each stored node a slot, and each group its kernels.

use std::ops::Range;

use super::stage::Stages;
use crate::error::{Error, Result, within_limit};
use crate::graph::{Graph, State};
use crate::kernels::Builder;
use crate::program::{Capabilities, Program, Slot, padded};
use crate::schedule::{Group, Output, Schedule, schedule};

pub(super) struct Plan {
    pub program: Program,
    /// For each vertex, its slot if it is stored. Only an observable one keeps it to the end.
    pub slots: Vec<Option<Slot>>,
    pub observable: Vec<bool>,
    /// Each group, with its commands.
    pub groups: Vec<(Group, Range<usize>)>,
}

impl Plan {
    pub fn new(graph: &Graph, device: &Capabilities) -> Result<Plan> {
        for vertex in &graph.vertices {
            if let State::Missing(cause) = &vertex.state {
                return Err(Error::clone(cause));
            }
        }
        let Schedule { groups, observable } = schedule(graph, device);
        let mut last_use = vec![None; graph.vertices.len()];
        for (g, group) in groups.iter().enumerate() {
            group.needs(graph).filter(|&v| !observable[v]).for_each(|v| last_use[v] = Some(g));
        }
        let mut builder = Builder::new(device);
        let slots = (graph.vertices.iter())
            .map(|vertex| vertex.op().is_none().then(|| builder.given_slot(vertex.node.bytes())))
            .collect();
        let mut lowering = Lowering { graph, builder, slots, last_use };

        let mut lowered = Vec::new();
        for (g, group) in groups.into_iter().enumerate() {
            for output in &group.outputs {
                let bytes = padded(graph.vertices[output.vertex].node.bytes());
                within_limit("eval", bytes, "bytes in one array", device.max_buffer_bytes)?;
            }
            let first = lowering.builder.program.commands.len();
            lowering.group(g, &group)?;
            lowered.push((group, first..lowering.builder.program.commands.len()));
        }
        let Lowering { builder, slots, .. } = lowering;
        Ok(Plan { program: builder.program, slots, observable, groups: lowered })
    }
}

struct Lowering<'a> {
    graph: &'a Graph,
    builder: Builder<'a>,
    slots: Vec<Option<Slot>>,
    /// For each vertex, the group after which its slot is free, until that slot is passed on.
    last_use: Vec<Option<usize>>,
}

impl Lowering<'_> {
    fn group(&mut self, g: usize, group: &Group) -> Result<()> {
        for output in &group.outputs {
            if self.slots[output.vertex].is_none() {
                self.slots[output.vertex] = Some(self.slot_for(g, group, output));
            }
        }
        Stages::new(self.graph, group, &self.slots).emit(&mut self.builder)?;
        for v in group.needs(self.graph) {
            if self.last_use[v].take_if(|last| *last == g).is_some() {
                self.builder.release(self.slot(v));
            }
        }
        Ok(())
    }

    /// The slot of an input that this group uses up, where that is safe, and otherwise another.
    fn slot_for(&mut self, g: usize, group: &Group, output: &Output) -> Slot {
        let vertex = &self.graph.vertices[output.vertex];
        let (bytes, base) = (vertex.node.bytes(), output.base(self.graph));
        let is_piece = vertex.op().is_some_and(|op| op.kind.is_pieced());
        let is_input = |v: usize| group.outputs.iter().all(|other| other.vertex != v);
        let inputs = group.buffers.iter().copied().filter(|&v| !is_piece && is_input(v));
        let donor = base.into_iter().chain(inputs).find(|&v| {
            let node = &self.graph.vertices[v].node;
            let is_other_base =
                |other: &Output| other.vertex != output.vertex && other.base(self.graph) == Some(v);
            self.last_use[v] == Some(g)
                && (node.count(), node.bytes()) == (vertex.node.count(), bytes)
                && group.reads_in_step(v, output)
                && !group.outputs.iter().any(is_other_base)
        });
        if let Some(donor) = donor {
            self.last_use[donor] = None;
            return self.slot(donor);
        }
        let slot = self.builder.slot(bytes);
        if let Some(base) = base {
            self.builder.copy((self.slot(base), 0), (slot, 0), padded(bytes));
        }
        slot
    }

    fn slot(&self, v: usize) -> Slot {
        self.slots[v].expect("a group runs after those that store its inputs")
    }
}
