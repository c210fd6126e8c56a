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

use crate::graph::{Graph, Kind, Op, Source};
use crate::layout::Layout;
use crate::program::Capabilities;
use cost::Cost;
pub(crate) use cut::Cut;
pub(crate) use group::{Group, Output, Term, TermId};
use group::{MAX_OPERATIONS, Reduction};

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
    /// Whether it is inside the group's reduction.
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
            self.groups[only.group].write(v, only.layout.clone(), only.term, cut);
            return true;
        }

        let layout = Layout::dense(&node.shape);
        let buffers = [&self.graph.vertices[v].inputs[..], &[Some(v)]].concat();
        let group = self.group_with_room(&layout, demand.level, self.reduction(v, op), &buffers);
        let term = self.groups[group].push(Term::Positions(layout.clone()));
        self.groups[group].write(v, layout.clone(), term, cut);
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
        } else if matches!(op.kind, Kind::Reduce(_) | Kind::Scan(..)) && self.observable[v] {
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
        let reduction = self.reduction(v, op);
        if reduction.is_some() && (u.folded || copies > 1 || !group.accepts(&reduction)) {
            return Err(Cut::Reduced);
        }
        if matches!(op.kind, Kind::Scan(..)) && u.layout != Layout::dense(&vertex.node.shape) {
            return Err(Cut::Reduced);
        }
        if group.operations + copies > MAX_OPERATIONS {
            return Err(Cut::Operations);
        }
        let inputs = vertex.inputs.iter().flatten().copied();
        if group.bindings_with(inputs, reduction.is_some()) - usize::from(!stored)
            > self.max_bindings
        {
            return Err(Cut::Bindings);
        }
        let compose = |(n, input): (usize, &crate::graph::View)| match (&op.kind, n) {
            (Kind::Gather, 0) => Some(input.layout.clone()),
            _ => input.layout.compose(vertex.node.shape.len(), &u.layout),
        };
        op.inputs.iter().enumerate().map(compose).collect::<Option<_>>().ok_or(Cut::Reshaped)
    }

    /// Makes the term of `u` compute the node.
    fn inline(&mut self, v: usize, op: &Op, u: &Use, layouts: Layouts) {
        let reduction = self.reduction(v, op);
        let folded = u.folded || reduction.is_some();
        let skipped = usize::from(matches!(op.kind, Kind::Gather));
        let args: SmallVec<_> = (layouts.into_iter().enumerate().skip(skipped))
            .map(|(n, layout)| self.read(u.group, v, n, layout, folded))
            .collect();
        let term = match op.kind {
            Kind::View => Term::Same(args[0]),
            Kind::Map(function) => Term::Apply(function, self.graph.vertices[v].node.dtype, args),
            Kind::Reduce(reducer) | Kind::Scan(reducer, _) => Term::Reduce(reducer, args),
            Kind::Gather => {
                let table = self.input(v, 0);
                self.require_buffer(table, self.groups[u.group].level, Cut::Gathered);
                self.groups[u.group].bind(table);
                Term::Gather(table, self.graph.vertices[v].node.dtype, args[0])
            }
            Kind::Join(_) | Kind::Update(_) => unreachable!("these are always stored"),
        };
        self.groups[u.group].define(u.term, term, reduction);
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
        let group =
            self.group_with_room(target, level, None, &[Some(v), self.graph.vertices[v].inputs[n]]);
        let term = self.read(group, v, n, op.inputs[n].layout.clone(), false);
        self.groups[group].write(v, target.clone(), term, cut);
    }

    fn require_buffer(&mut self, v: usize, reader_level: u32, cut: Cut) {
        let demand = &mut self.demands[v];
        demand.level = demand.level.max(reader_level + 1);
        demand.cut = Some(cut);
    }

    /// A group over the shape of `layout` that can also bind `buffers`. Groups of one level never
    /// depend on each other, so any of them may take the new work.
    fn group_with_room(
        &mut self,
        layout: &Layout,
        level: u32,
        reduction: Option<Reduction>,
        buffers: &[Option<usize>],
    ) -> usize {
        let shape = layout.shape();
        let has_room = |&g: &usize| {
            let (group, buffers) = (&self.groups[g], buffers.iter().flatten().copied());
            (group.level, &group.shape) == (level, &shape)
                && group.operations < MAX_OPERATIONS / 2
                && group.accepts(&reduction)
                && group.bindings_with(buffers, reduction.is_some()) <= self.max_bindings
        };
        (0..self.groups.len()).rev().take(JOIN_WINDOW).find(has_room).unwrap_or_else(|| {
            self.groups.push(Group::new(level, shape));
            self.groups.len() - 1
        })
    }

    fn reduction(&self, v: usize, op: &Op) -> Option<Reduction> {
        let kept = self.graph.vertices[v].node.shape.len();
        match op.kind {
            Kind::Reduce(_) => Some(Reduction::of(&op.inputs, kept, None)),
            Kind::Scan(_, sweep) => Some(Reduction::of(&op.inputs, kept, Some(sweep))),
            _ => None,
        }
    }

    fn input(&self, v: usize, n: usize) -> usize {
        self.graph.vertices[v].inputs[n].expect("this input is a node")
    }
}
