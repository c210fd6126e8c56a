//! Decides which nodes are fused into which kernel, and which are stored between kernels.
//!
//! Nodes are visited from the outputs back to the inputs, so all the readers of a node are known
//! when its turn comes. It is then either inlined into those readers, with the layout of each
//! pushed down to its inputs, or stored for a reason: a [`Cut`].

mod cost;
mod cut;
mod group;
mod order;

use smallvec::SmallVec;

use crate::expr::Method;
use crate::graph::{Graph, Kind, Op, Source};
use crate::layout::Layout;
use crate::program::Capabilities;
use cost::Cost;
pub(crate) use cut::Cut;
use group::{Core, MAX_OPERATIONS};
pub(crate) use group::{Group, Output, Term, TermId};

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
    /// Whether it is before the group's core.
    folded: bool,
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
    max_stored_bytes: u64,
}

impl<'a> Scheduler<'a> {
    fn new(graph: &'a Graph, device: &Capabilities, max_bindings: usize) -> Scheduler<'a> {
        Scheduler {
            graph,
            costs: cost::of_each(graph),
            demands: graph.vertices.iter().map(|_| Demand::default()).collect(),
            observable: graph.vertices.iter().map(|vertex| vertex.held).collect(),
            groups: Vec::new(),
            max_bindings,
            max_stored_bytes: device.max_binding_bytes,
        }
    }

    fn run(mut self) -> Schedule {
        for (v, vertex) in self.graph.vertices.iter().enumerate().rev() {
            let Some(op) = vertex.op() else { continue };
            let demand = std::mem::take(&mut self.demands[v]);
            let stored = self.place(v, op, demand);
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
    fn place(&mut self, v: usize, op: &Op, demand: Demand) -> bool {
        let (cut, node) = (self.reason_to_store(v, op, &demand), &self.graph.vertices[v].node);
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
                self.write_piece(
                    v,
                    2,
                    &Layout::dense(&op.inputs[1].layout.shape()),
                    demand.level,
                    Cut::Updated,
                );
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

        // The first kernel to need the node may be able to store it on the way.
        let mut first =
            demand.uses.iter().filter(|u| self.groups[u.group].level + 1 == demand.level);
        if let (Some(only), None, None) = (first.next(), first.next(), demand.cut)
            && !only.folded
            && only.layout.covers(node.count())
            && let Ok(layouts) = self.fit(v, op, only, 1, true)
        {
            self.inline(v, op, only, layouts);
            let (layout, term) = (only.layout.clone(), only.term);
            self.groups[only.group].write(Output { vertex: v, layout, positions: None, term, cut });
            return true;
        }

        let layout = Layout::dense(&node.shape);
        let buffers = [&self.graph.vertices[v].inputs[..], &[Some(v)]].concat();
        let group = self.group_with_room(&layout, demand.level, v, &buffers);
        let term = self.groups[group].push(Term::Positions(layout.clone()));
        let output = Output { vertex: v, layout: layout.clone(), positions: None, term, cut };
        self.groups[group].write(output);
        let layouts = op.inputs.iter().map(|input| input.layout.clone()).collect();
        self.inline(v, op, &Use { group, term, layout, folded: false }, layouts);
        true
    }

    fn reason_to_store(&self, v: usize, op: &Op, demand: &Demand) -> Option<Cut> {
        let vertex = &self.graph.vertices[v];
        if vertex.root {
            return Some(Cut::Output);
        }
        if demand.cut.is_some() {
            return demand.cut;
        }
        if self.costs[v].is_trivial() {
            return None;
        }
        let uses = &demand.uses;
        let needed = uses.iter().fold(0, |sum: u64, u| sum.saturating_add(u.layout.count()));
        if needed <= vertex.node.count() / 2 {
            return None;
        }
        let cut = if uses.iter().any(|u| u.group != uses[0].group) {
            Cut::Shared
        } else if uses.len() > 1 {
            Cut::Layouts
        } else if uses.iter().any(|u| u.layout.is_broadcast()) {
            Cut::Broadcast
        } else if vertex.was_inlined() && demand.fresh_reader {
            Cut::Reused
        } else if matches!(op.kind, Kind::Core(..)) && self.observable[v] {
            Cut::Reduced
        } else {
            return None;
        };
        // These reasons only save work, so what cannot be stored is computed again.
        (vertex.node.bytes() <= self.max_stored_bytes).then_some(cut)
    }

    fn inline_everywhere(&mut self, v: usize, op: &Op, uses: &[Use]) -> Result<(), Cut> {
        let fits = uses.iter().map(|u| self.fit(v, op, u, uses.len(), false));
        let layouts: SmallVec<[_; 1]> = fits.collect::<Result<_, _>>()?;
        for (u, layouts) in uses.iter().zip(layouts) {
            self.groups[u.group].buffers.retain(|buffer| *buffer != v);
            self.inline(v, op, u, layouts);
        }
        Ok(())
    }

    /// The layouts under which `u` would read the node's inputs, or why it cannot.
    fn fit(&self, v: usize, op: &Op, u: &Use, copies: usize, stored: bool) -> Result<Layouts, Cut> {
        let (group, vertex) = (&self.groups[u.group], &self.graph.vertices[v]);
        let core = self.core(v);
        let is_whole = || u.layout == Layout::dense(&vertex.node.shape);
        let (follows, composes) = match core.as_ref().map(|core| core.method) {
            None | Some(Method::Reduce) => (true, true),
            Some(Method::Tally(_)) => (false, false),
            Some(_) => (is_whole(), false),
        };
        if core.is_some() && (!follows || u.folded || copies > 1 || !group.accepts(&core)) {
            return Err(Cut::Reduced);
        }
        if group.operations + copies > MAX_OPERATIONS {
            return Err(Cut::Operations);
        }
        let inputs = vertex.inputs.iter().flatten().copied();
        if group.bindings_with(inputs, Some(&op.kind)) - usize::from(!stored) > self.max_bindings {
            return Err(Cut::Bindings);
        }
        let compose = |(n, input): (usize, &crate::graph::View)| match n >= op.kind.tables() {
            true if composes => input.layout.compose(vertex.node.shape.len(), &u.layout),
            _ => Some(input.layout.clone()),
        };
        op.inputs.iter().enumerate().map(compose).collect::<Option<_>>().ok_or(Cut::Reshaped)
    }

    /// Makes the term of `u` compute the node.
    fn inline(&mut self, v: usize, op: &Op, u: &Use, layouts: Layouts) {
        let (core, dtype) = (self.core(v), self.graph.vertices[v].node.dtype);
        let folded = u.folded || core.is_some();
        let tables: SmallVec<[_; 2]> = (0..op.kind.tables()).map(|n| self.input(v, n)).collect();
        for &table in &tables {
            self.require_buffer(table, self.groups[u.group].level, Cut::Gathered);
            self.groups[u.group].bind(table);
        }
        let args: SmallVec<_> = (layouts.into_iter().enumerate().skip(tables.len()))
            .map(|(n, layout)| self.read(u.group, v, n, layout, folded))
            .collect();
        let term = match &op.kind {
            Kind::View => Term::Same(args[0]),
            Kind::Map(function) => Term::Apply(*function, dtype, args),
            Kind::Gather => Term::Gather(tables[0], dtype, args[0]),
            Kind::Call(routine, n) => Term::Call(routine.clone(), *n, tables, args),
            Kind::Check(check) => Term::Check(check.clone(), [args[0], args[1]]),
            Kind::Core(_, reducer) => Term::Core(*reducer, args),
            Kind::Join(_) | Kind::Update(_) | Kind::Scatter => {
                unreachable!("these are always stored")
            }
        };
        self.groups[u.group].define(u.term, term, core);
    }

    /// The term by which a group reads the nth input of a node.
    fn read(&mut self, group: usize, v: usize, n: usize, layout: Layout, folded: bool) -> TermId {
        let op = self.graph.vertices[v].op().expect("only a pending node has inputs");
        let input = match op.inputs[n].source {
            Source::Constant(constant) => return self.groups[group].push(Term::Constant(constant)),
            Source::Positions => return self.groups[group].push(Term::Positions(layout)),
            Source::Node(_) => self.input(v, n),
        };
        let demand = &mut self.demands[input];
        let same = |u: &&Use| u.group == group && u.folded == folded && u.layout == layout;
        if let Some(known) = demand.uses.iter().rev().find(same) {
            return known.term;
        }
        let reader = &mut self.groups[group];
        let term = reader.push(Term::Load(input, layout.clone()));
        reader.bind(input);
        demand.level = demand.level.max(reader.level + 1);
        demand.uses.push(Use { group, term, layout, folded });
        term
    }

    /// Stores the nth input of a node at the positions `target` of that node.
    fn write_piece(&mut self, v: usize, n: usize, target: &Layout, level: u32, cut: Cut) {
        let op = self.graph.vertices[v].op().expect("only a pending node has inputs");
        let (inputs, scatters) = (&self.graph.vertices[v].inputs, matches!(op.kind, Kind::Scatter));
        let buffers = [Some(v), inputs[n], inputs[n - usize::from(scatters)]];
        let group = self.group_with_room(target, level, v, &buffers);
        let mut read = |n: usize| self.read(group, v, n, op.inputs[n].layout.clone(), false);
        let (positions, term) = (scatters.then(|| read(1)), read(n));
        self.groups[group].write(Output {
            vertex: v,
            layout: target.clone(),
            positions,
            term,
            cut,
        });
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
        let kind = self.graph.vertices[v].op().map(|op| &op.kind);
        let has_room = |&g: &usize| {
            let (group, buffers) = (&self.groups[g], buffers.iter().flatten().copied());
            (group.level, &group.shape) == (level, &shape)
                && group.operations < MAX_OPERATIONS / 2
                && group.welcomes(&core)
                && group.bindings_with(buffers, kind) <= self.max_bindings
        };
        (0..self.groups.len()).rev().take(JOIN_WINDOW).find(has_room).unwrap_or_else(|| {
            self.groups.push(Group::new(level, shape));
            self.groups.len() - 1
        })
    }

    fn core(&self, v: usize) -> Option<Core> {
        let vertex = &self.graph.vertices[v];
        Core::of(vertex.op()?, vertex.node.shape.len())
    }

    fn input(&self, v: usize, n: usize) -> usize {
        self.graph.vertices[v].inputs[n].expect("this input is a node")
    }
}
