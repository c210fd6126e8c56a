//! From a schedule to a program: gives each stored vertex a slot, and each group its commands.

use std::ops::Range;

use smallvec::SmallVec;

use super::job::JobWriter;
use crate::error::{Result, within_limit};
use crate::ir::{Graph, Input, Kind, VertexId};
use crate::kernels::{Algorithm, Builder, Map, Rowwise};
use crate::lower::lower;
use crate::program::{Capabilities, Program, Slot, TuningProfile, padded};
use crate::schedule::{Cut, Group, Output, Schedule, schedule, tiled};
use crate::split;
use crate::trace::{Trace, Type, ValueId};

/// How to compute the roots of a trace.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub program: Program,
    /// What each of the first slots must hold before the program runs.
    pub inputs: Vec<Input>,
    /// The slot of each root, in the order in which the roots are defined.
    pub roots: SmallVec<[Slot; 2]>,
    /// Each computed value that can be read after the program, with its slot unless it is inlined.
    pub results: SmallVec<[(ValueId, Option<Slot>); 2]>,
    pub steps: Vec<Step>,
    /// The new slots that hold values of the trace on the way to the roots, but no root.
    pub intermediates: SmallVec<[Slot; 4]>,
    /// The slots of the arguments that are updated in place. No other argument is overwritten.
    pub updated: SmallVec<[Slot; 2]>,
    /// Whether a small write copies its whole array, because something else reads the old elements.
    pub copies_for_write: bool,
    /// How many of the first commands leave every input intact. Until then the plan can be abandoned.
    pub harmless_commands: usize,
}

/// The commands of one group, and the arrays that they store.
#[derive(Debug)]
pub(crate) struct Step {
    pub commands: Range<usize>,
    pub stores: SmallVec<[(Type, Cut); 1]>,
    /// The slots of the arrays that the commands read, or add to.
    pub reads: SmallVec<[Slot; 4]>,
    /// The slots of the arrays that the commands store.
    pub writes: SmallVec<[Slot; 2]>,
}

impl Plan {
    /// The plan of a trace's roots. Fails only where the work passes a limit.
    pub fn new(trace: &Trace, device: &Capabilities) -> Result<Plan> {
        Plan::of_graph(&lower(trace, device)?, device)
    }

    /// The work in the commands from the nth on.
    pub fn work_from(&self, n: usize, profile: &TuningProfile) -> u64 {
        let commands = self.program.commands[n..].iter();
        commands.fold(0, |sum, command| sum.saturating_add(command.work(profile)))
    }

    pub fn of_graph(graph: &Graph, device: &Capabilities) -> Result<Plan> {
        let whole = schedule(graph, device);
        match tiled(graph, &whole, device) {
            Some(graph) => Plan::of_schedule(&graph, schedule(&graph, device), device),
            None => Plan::of_schedule(graph, whole, device),
        }
    }

    fn of_schedule(graph: &Graph, schedule: Schedule, device: &Capabilities) -> Result<Plan> {
        let Schedule { groups, observable } = schedule;
        let mut last_use = vec![None; graph.vertices.len()];
        for (g, group) in groups.iter().enumerate() {
            group.needs(graph).for_each(|v| last_use[v] = Some(g));
        }
        let (mut plan, mut builder) = (Plan::default(), Builder::new(device));
        let mut slots = vec![None; graph.vertices.len()];
        for (v, vertex) in graph.vertices.iter().enumerate() {
            if let (&Kind::Input(input), Some(_)) = (&vertex.kind, last_use[v]) {
                plan.inputs.push(input);
                slots[v] = Some(builder.given_slot(vertex.bytes()));
            }
            last_use[v].take_if(|_| observable[v]);
        }

        let mut planner = Planner {
            graph,
            builder,
            slots,
            last_use,
            updated: SmallVec::new(),
            copies_for_write: false,
        };
        plan.steps.reserve(groups.len());
        for (g, group) in groups.iter().enumerate() {
            let spares_inputs = !planner.builder.has_spare_input();
            let step = planner.step(g, group)?;
            if spares_inputs
                && plan.harmless_commands == step.commands.start
                && step.writes.iter().all(|&slot| slot >= plan.inputs.len())
            {
                plan.harmless_commands = step.commands.end;
            }
            plan.steps.push(step);
        }
        for (v, vertex) in graph.vertices.iter().enumerate() {
            if let Some(value) = vertex.value.filter(|_| observable[v] && !vertex.kind.is_input()) {
                plan.results.push((value, planner.slots[v]));
            }
            if vertex.usage.is_root {
                plan.roots.push(planner.slot(v));
            }
        }
        let values = graph.vertices.iter().zip(&planner.slots).filter(|v| v.0.value.is_some());
        let mut is_intermediate = vec![false; planner.builder.program.slots.len()];
        values.filter_map(|v| *v.1).for_each(|slot| is_intermediate[slot] = true);
        plan.roots.iter().for_each(|&slot| is_intermediate[slot] = false);
        let intermediates = (plan.inputs.len()..is_intermediate.len())
            .filter(|&slot| is_intermediate[slot])
            .collect();
        let Planner { builder: Builder { program, .. }, updated, copies_for_write, .. } = planner;
        Ok(Plan { program, intermediates, updated, copies_for_write, ..plan })
    }
}

struct Planner<'a> {
    graph: &'a Graph,
    builder: Builder<'a>,
    /// The slot of each vertex that is stored so far.
    slots: Vec<Option<Slot>>,
    /// For each vertex, the group after which its slot is free, until that slot is passed on.
    last_use: Vec<Option<usize>>,
    updated: SmallVec<[Slot; 2]>,
    copies_for_write: bool,
}

impl Planner<'_> {
    /// Appends the commands of the gth group.
    fn step(&mut self, g: usize, group: &Group) -> Result<Step> {
        let (first, mut stores) = (self.builder.program.commands.len(), SmallVec::new());
        let stored = || group.outputs.iter().map(|output| output.vertex);
        let reads = group.needs(self.graph).chain(stored()).filter_map(|v| self.slots[v]).collect();
        for outputs in group.outputs.chunk_by(|a, b| a.vertex == b.vertex) {
            let (output, vertex) = (&outputs[0], &self.graph.vertices[outputs[0].vertex]);
            within_limit(
                "eval",
                padded(vertex.bytes()),
                "bytes in one array",
                self.builder.device.max_buffer_bytes,
            )?;
            if self.slots[output.vertex].is_none() {
                self.slots[output.vertex] = Some(self.slot_for(g, group, output));
            }
            stores.push((Type::new(vertex.dtype, &vertex.shape), output.cut));
        }
        let algorithm: &dyn Algorithm = match (&group.root, &group.phases) {
            (Some(root), _) => &*root.kernel.algorithm,
            (None, Some(phases)) => &Rowwise(phases.kept),
            (None, None) => &Map,
        };
        split::emit(
            &mut self.builder,
            algorithm,
            JobWriter::new(self.graph, group, &self.slots).job(),
        )?;
        split::long_copies(&mut self.builder, first);
        for v in group.needs(self.graph) {
            if self.last_use[v].take_if(|last| *last == g).is_some() && !self.is_argument(v) {
                self.builder.release(self.slot(v));
            }
        }
        let writes = stored().map(|v| self.slot(v)).collect();
        Ok(Step { commands: first..self.builder.program.commands.len(), stores, reads, writes })
    }

    /// The slot for an output of the gth group: the slot of an input that dies there, if that is
    /// safe, and otherwise a free one.
    fn slot_for(&mut self, g: usize, group: &Group, output: &Output) -> Slot {
        let vertices = &self.graph.vertices;
        let vertex = &vertices[output.vertex];
        let (bytes, base) = (vertex.bytes(), vertex.base());
        let is_input = |v: VertexId| group.outputs.iter().all(|other| other.vertex != v);
        let inputs =
            group.buffers.iter().copied().filter(|&v| {
                !vertex.kind.is_always_stored() && is_input(v) && !self.is_argument(v)
            });
        let donor = base.into_iter().chain(inputs).find(|&v| {
            let is_other_base = |other: &Output| {
                other.vertex != output.vertex && vertices[other.vertex].base() == Some(v)
            };
            self.last_use[v] == Some(g)
                && (vertices[v].count(), vertices[v].bytes()) == (vertex.count(), bytes)
                && group.reads_in_step(v, output)
                && !group.outputs.iter().any(is_other_base)
        });
        if let Some(donor) = donor {
            self.last_use[donor] = None;
            if self.is_argument(donor) {
                self.updated.push(self.slot(donor));
            }
            return self.slot(donor);
        }
        let slot = self.builder.slot(bytes);
        if let Some(base) = base {
            self.builder.copy((self.slot(base), 0), (slot, 0), padded(bytes));
            let profile = self.builder.device.profile();
            self.copies_for_write |= profile.is_small_write(output.layout.count(), vertex.count());
        }
        slot
    }

    /// Whether `v` is an argument, whose slot is passed on only to an update. An argument that its
    /// caller still holds is copied ahead of a plan that overwrites it, and only an update would
    /// make that copy anyway.
    fn is_argument(&self, v: VertexId) -> bool {
        self.graph.vertices[v].usage.is_argument
    }

    fn slot(&self, v: VertexId) -> Slot {
        self.slots[v].expect("a group runs after the groups that store its inputs")
    }
}
