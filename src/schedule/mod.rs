//! Decides which nodes are fused into which kernel, and which are stored between kernels.
//!
//! Nodes are visited from the outputs back to the inputs, so all the readers of a node are known
//! when its turn comes. It is then either inlined into those readers, with the layout of each
//! pushed down to its inputs, or stored for a reason: a [`Cut`].

mod cost;
mod cut;
mod fit;
mod group;
mod order;
mod phases;

use smallvec::SmallVec;

use crate::graph::{Graph, Kind, Op, Source};
use crate::layout::{AxisPermutation, Layout};
use crate::program::{Capabilities, Side};
use cost::Cost;
pub(crate) use cut::Cut;
use group::{Core, MAX_OPERATIONS};
pub(crate) use group::{Group, Output, Table, Term, TermId};

/// How many of the latest groups a new output considers joining.
const JOIN_WINDOW: usize = 64;

pub(crate) struct Schedule {
    /// In the order in which they run.
    pub groups: Vec<Group>,
    /// For each vertex, whether anything can still read it after this evaluation.
    pub observable: Vec<bool>,
}

pub(crate) fn schedule(graph: &Graph, device: &Capabilities) -> Schedule {
    // While a kernel is half built, it may seem to need buffers for values that it will go on to
    // inline. So bindings are first ignored, and counted only if that turns out badly.
    let hopeful = Scheduler::new(graph, device, usize::MAX).run();
    if hopeful.groups.iter().all(|group| group.bindings() <= device.max_bindings) {
        return hopeful;
    }
    Scheduler::new(graph, device, device.max_bindings).run()
}

/// A term that reads a node.
#[derive(Clone)]
struct Use {
    group: usize,
    term: TermId,
    layout: Layout,
    /// The hook that it is in. A group with no core has only a store hook.
    side: Side,
}

#[derive(Default)]
struct Demand {
    uses: SmallVec<[Use; 1]>,
    /// The lowest level at which the node could be stored in time for its readers.
    level: u32,
    /// A reason to store it that a reader has given.
    cut: Option<Cut>,
    /// Whether a node that no evaluation has seen before reads it.
    fresh_reader: bool,
}

type Layouts = SmallVec<[Layout; 2]>;

struct Scheduler<'a> {
    graph: &'a Graph,
    costs: Vec<Cost>,
    demands: Vec<Demand>,
    observable: Vec<bool>,
    groups: Vec<Group>,
    max_bindings: usize,
    device: &'a Capabilities,
}

impl<'a> Scheduler<'a> {
    fn new(graph: &'a Graph, device: &'a Capabilities, max_bindings: usize) -> Scheduler<'a> {
        Scheduler {
            graph,
            costs: cost::of_each(graph),
            demands: graph.vertices.iter().map(|_| Demand::default()).collect(),
            observable: graph.vertices.iter().map(|vertex| vertex.held).collect(),
            groups: Vec::new(),
            max_bindings,
            device,
        }
    }

    fn run(mut self) -> Schedule {
        for (v, vertex) in self.graph.vertices.iter().enumerate().rev() {
            let Some(op) = vertex.op() else { continue };
            let demand = std::mem::take(&mut self.demands[v]);
            let stored = self.place(v, op, &demand);
            // Until a view is stored, another thread can reach through it to what lies beneath.
            let keeps_inputs = !stored || matches!(op.kind, Kind::View);
            for &input in vertex.inputs.iter().flatten() {
                self.observable[input] |= self.observable[v] && keeps_inputs;
                self.demands[input].fresh_reader |= !vertex.was_inlined();
            }
        }
        Schedule {
            groups: order::depth_first(self.graph, self.groups),
            observable: self.observable,
        }
    }

    /// Puts a node into one or more groups. Returns whether it is stored.
    fn place(&mut self, v: usize, op: &Op, demand: &Demand) -> bool {
        let (cut, node) = (self.reason_to_store(v, op, demand), &self.graph.vertices[v].node);
        match &op.kind {
            Kind::Join(targets) => {
                for (n, target) in targets.iter().enumerate() {
                    self.write_piece(v, n, target, demand.level, Cut::Joined);
                }
                return true;
            }
            Kind::Update(target) => {
                self.write_piece(v, 1, target, demand.level, Cut::Updated);
                self.require_buffer(self.input(v, 0), demand.level, Cut::Updated);
                return true;
            }
            Kind::Scatter => {
                let updates = Layout::dense(&op.inputs[1].layout.shape());
                self.write_piece(v, 2, &updates, demand.level, Cut::Updated);
                if let Some(base) = self.graph.vertices[v].inputs[0] {
                    self.require_buffer(base, demand.level, Cut::Updated);
                }
                return true;
            }
            _ => {}
        }
        let Some(cut) = cut.or_else(|| self.inline_everywhere(v, op, &demand.uses).err()) else {
            return false;
        };

        let is_core = matches!(op.kind, Kind::Core(..));
        // The first kernel to need the node may be able to store it on the way.
        let mut first =
            demand.uses.iter().filter(|u| self.groups[u.group].level + 1 == demand.level);
        if let (Some(only), None, None) = (first.next(), first.next(), demand.cut)
            && only.side == Side::Store
            && (only.layout.covers(node.count())
                || is_core && AxisPermutation::of(&only.layout, &node.shape).is_some())
            && let Ok(layouts) = self.fit(v, op, only, 1, true)
        {
            self.inline(v, op, only, &layouts);
            let (layout, term) = (only.layout.clone(), only.term);
            self.groups[only.group].buffers.retain(|buffer| *buffer != v);
            self.write(only.group, Output { vertex: v, layout, positions: None, term, cut });
            return true;
        }

        let layout = Layout::dense(&node.shape);
        let buffers = [&self.graph.vertices[v].inputs[..], &[Some(v)]].concat();
        let group = self.group_with_room(&layout, demand.level, v, &buffers);
        let term = self.groups[group].push(Term::Positions(layout.clone()));
        let output = Output { vertex: v, layout: layout.clone(), positions: None, term, cut };
        self.write(group, output);
        let layouts: Layouts = op.inputs.iter().map(|input| input.layout.clone()).collect();
        self.inline(v, op, &Use { group, term, layout, side: Side::Store }, &layouts);
        true
    }

    fn inline_everywhere(&mut self, v: usize, op: &Op, uses: &[Use]) -> Result<(), Cut> {
        if let Some(phase) = self.phase_for(v, uses) {
            return self.inline_as_phase(v, op, uses, phase);
        }
        let mut fits = SmallVec::<[Layouts; 1]>::new();
        for u in uses {
            fits.push(self.fit(v, op, u, uses.len(), false)?);
        }
        for (u, layouts) in uses.iter().zip(&fits) {
            self.groups[u.group].buffers.retain(|buffer| *buffer != v);
            self.inline(v, op, u, layouts);
        }
        Ok(())
    }

    /// Makes the term of `u` compute the node.
    fn inline(&mut self, v: usize, op: &Op, u: &Use, layouts: &[Layout]) {
        let node = &self.graph.vertices[v].node;
        let (mut core, dtype, mut id) = (self.core(v), node.dtype, u.term);
        if let Some((family, n)) = op.kind.family() {
            let group = &mut self.groups[u.group];
            let known = group.relatives(family, u.side, &u.layout);
            id = known.unwrap_or_else(|| group.adopt(family, u.side, &u.layout));
            group.define(u.term, Term::Field(id, n, dtype), None);
            if known.is_some() {
                return;
            }
        }
        if let Some(core) = core
            .as_mut()
            .filter(|core| core.method.operator().is_none() && !core.method.contracts())
        {
            core.turn = AxisPermutation::of(&u.layout, &node.shape);
        }
        let side = |n| core.as_ref().map_or(u.side, |core| Side::Load(core.method.hook_of(n)));
        let (mut tables, mut args) = (SmallVec::<[_; 2]>::new(), SmallVec::new());
        for (n, layout) in layouts.iter().enumerate() {
            if n >= op.kind.tables() {
                args.push(self.read(u.group, v, n, layout, side(n)));
                continue;
            }
            let (table, is_large) = (self.input(v, n), self.is_large(self.input(v, n)));
            tables.push(Table::of(table, layout));
            self.require_buffer(table, self.groups[u.group].level, Cut::Gathered);
            self.groups[u.group].bind(table, is_large);
        }
        let term = match &op.kind {
            Kind::View => Term::Same(args[0]),
            Kind::Map(function) => Term::Apply(*function, dtype, args),
            Kind::Gather => Term::Gather(tables[0], dtype, args[0]),
            Kind::Call(call, _) => Term::Call(call.clone(), tables.into_vec(), args),
            Kind::Check(check) => Term::Check(check.clone(), [args[0], args[1]]),
            Kind::Core(method, _) => Term::Core(method.clone(), args),
            Kind::Join(_) | Kind::Update(_) | Kind::Scatter => {
                unreachable!("these are always stored")
            }
        };
        self.groups[u.group].define(id, term, core);
    }

    /// The term by which a group reads the nth input of a node.
    fn read(&mut self, group: usize, v: usize, n: usize, layout: &Layout, side: Side) -> TermId {
        let op = self.graph.vertices[v].op().expect("only a pending node has inputs");
        let input = match op.inputs[n].source {
            Source::Constant(constant) => return self.groups[group].push(Term::Constant(constant)),
            Source::Variable(n, dtype) => return self.groups[group].push(Term::Variable(n, dtype)),
            Source::Positions => return self.groups[group].push(Term::Positions(layout.clone())),
            Source::Node(_) => self.input(v, n),
        };
        let (is_large, demand) = (self.is_large(input), &mut self.demands[input]);
        let same = |u: &&Use| u.group == group && u.side == side && u.layout == *layout;
        if let Some(known) = demand.uses.iter().rev().find(same) {
            return known.term;
        }
        let reader = &mut self.groups[group];
        let term = reader.push(Term::Load(input, layout.clone()));
        reader.bind(input, is_large);
        demand.level = demand.level.max(reader.level + 1);
        demand.uses.push(Use { group, term, layout: layout.clone(), side });
        term
    }

    /// Stores the nth input of a node at the positions `target` of that node.
    fn write_piece(&mut self, v: usize, n: usize, target: &Layout, level: u32, cut: Cut) {
        let op = self.graph.vertices[v].op().expect("only a pending node has inputs");
        let (inputs, scatters) = (&self.graph.vertices[v].inputs, matches!(op.kind, Kind::Scatter));
        let buffers = [Some(v), inputs[n], inputs[n - usize::from(scatters)]];
        let group = self.group_with_room(target, level, v, &buffers);
        let mut read = |n: usize| self.read(group, v, n, &op.inputs[n].layout, Side::Store);
        let (positions, term) = (scatters.then(|| read(1)), read(n));
        self.write(group, Output { vertex: v, layout: target.clone(), positions, term, cut });
    }

    fn write(&mut self, group: usize, output: Output) {
        let is_large = self.is_large(output.vertex);
        self.groups[group].write(output, is_large);
    }

    /// Whether it passes a binding, so that each view of it may need a binding of its own.
    fn is_large(&self, v: usize) -> bool {
        self.graph.vertices[v].node.bytes() > self.device.max_binding_bytes
    }

    /// The bindings that a group needs after adding views of `vertices`, and an operation.
    fn bindings_with(
        &self,
        group: &Group,
        vertices: impl Iterator<Item = usize> + Clone,
        kind: &Kind,
    ) -> usize {
        let large = vertices.clone().filter(|&v| self.is_large(v)).count();
        large + group.bindings_with(vertices.filter(|&v| !self.is_large(v)), Some(kind))
    }

    fn require_buffer(&mut self, v: usize, reader_level: u32, cut: Cut) {
        let demand = &mut self.demands[v];
        demand.level = demand.level.max(reader_level + 1);
        demand.cut = Some(cut);
    }

    /// A group over the shape of `layout` that can take `v`, and bind `buffers`. Groups of one level never
    /// depend on each other, so any of them may take the new work.
    fn group_with_room(
        &mut self,
        layout: &Layout,
        level: u32,
        v: usize,
        buffers: &[Option<usize>],
    ) -> usize {
        let (shape, core) = (layout.shape(), self.core(v));
        let op = self.graph.vertices[v].op().expect("only a pending node is placed");
        let has_room = |&g: &usize| {
            let (group, buffers) = (&self.groups[g], buffers.iter().flatten().copied());
            (group.level, &group.shape) == (level, &shape)
                && (self.relatives(op, g, Side::Store, layout).is_some()
                    || group.operations < MAX_OPERATIONS / 2
                        && group.welcomes(&core)
                        && group.can_budget(&op.kind))
                && self.bindings_with(group, buffers, &op.kind) <= self.max_bindings
        };
        (0..self.groups.len()).rev().take(JOIN_WINDOW).find(has_room).unwrap_or_else(|| {
            self.groups.push(Group::new(level, shape));
            self.groups.len() - 1
        })
    }

    /// The term in which a group computes an operation already, for another of its results.
    fn relatives(&self, op: &Op, group: usize, side: Side, layout: &Layout) -> Option<TermId> {
        self.groups[group].relatives(op.kind.family()?.0, side, layout)
    }

    fn core(&self, v: usize) -> Option<Core> {
        let vertex = &self.graph.vertices[v];
        Core::of(vertex.op()?, vertex.node.shape.len())
    }

    fn input(&self, v: usize, n: usize) -> usize {
        self.graph.vertices[v].inputs[n].expect("this input is a node")
    }
}
