//! The walk from the roots back, which puts each vertex into one or more groups.

use smallvec::SmallVec;

use super::cut::Cut;
use super::group::{Group, Output, Table, Term, TermId};
use super::order::depth_first;
use super::state::{Demand, Layouts, Scheduler, Use};
use crate::ir::{Expense, Graph, Kind, Vertex, VertexId};
use crate::kernels::Pattern;
use crate::layout::{AxisPermutation, Layout};
use crate::program::{Capabilities, Side};
use crate::trace::Source;

pub(crate) struct Schedule {
    /// The groups, in the order in which they run.
    pub groups: Vec<Group>,
    /// For each vertex, whether anything can still read it after this evaluation.
    pub observable: Vec<bool>,
}

/// Fuses the vertices that a graph's roots need into groups, and orders the groups.
pub(crate) fn schedule(graph: &Graph, device: &Capabilities) -> Schedule {
    // A kernel that watches a user's loops takes a binding to report to.
    let is_watched = device.dialect.watches_loops && graph.vertices.iter().any(may_have_user_loop);
    let max_bindings = device.max_bindings - usize::from(is_watched);
    // While a kernel is half built, it may seem to need buffers for values that it will go on to
    // inline. So bindings are counted only as a last resort. Before that comes a try that repeats
    // cheap broadcast values, since each stored one takes a binding.
    for broadcast_cost in [0, device.profile().launch_cost] {
        let optimistic = Scheduler { broadcast_cost, ..Scheduler::new(graph, device, None) }.run();
        if optimistic.groups.iter().all(|group| group.bindings() <= max_bindings) {
            return optimistic;
        }
    }
    Scheduler::new(graph, device, Some(max_bindings)).run()
}

fn may_have_user_loop(vertex: &Vertex) -> bool {
    match &vertex.kind {
        Kind::Call(call, _) => call.routine.has_user_loop,
        Kind::Kernel(kernel, _) => {
            let mut parts = kernel.operator.iter().flat_map(|x| [&x.combine, &x.neutral]);
            kernel.traits.pattern == Pattern::Unknown
                || parts.any(|expr| expr.calls(|routine| routine.has_user_loop))
        }
        _ => false,
    }
}

impl Scheduler<'_> {
    fn run(mut self) -> Schedule {
        for (v, vertex) in self.graph.vertices.iter().enumerate().rev() {
            if vertex.kind.is_input() {
                continue;
            }
            // A reader that stays lazy will read the duplicate, and not its original.
            self.outlives[v] |= vertex.original.is_some_and(|original| self.outlives[original]);
            let demand = std::mem::take(&mut self.demands[v]);
            let is_needed = vertex.usage.is_root || demand.cut.is_some() || !demand.uses.is_empty();
            // Only a value of the trace can keep its buffer, and so let go of its inputs.
            let is_kept = is_needed && self.place(v, &demand) && vertex.value.is_some();
            for input in vertex.sources() {
                self.outlives[input] |= self.outlives[v] && !is_kept;
                self.demands[input].has_fresh_reader |= is_needed && !vertex.usage.was_inlined;
            }
            self.outlives[v] &= vertex.value.is_some() || vertex.usage.is_root;
        }
        Schedule { groups: depth_first(self.graph, self.groups), observable: self.outlives }
    }

    /// Puts a vertex into one or more groups. Returns whether the vertex is stored.
    fn place(&mut self, v: VertexId, demand: &Demand) -> bool {
        let vertex = self.vertex(v);
        if vertex.kind.is_always_stored() {
            self.write_from_inputs(v, demand.level);
            return true;
        }
        let cut = self.reason_to_store(v, demand);
        let Some(cut) = cut.or_else(|| self.inline_everywhere(v, &demand.uses).err()) else {
            return false;
        };

        // The first kernel to need the vertex may be able to store it on the way.
        let mut first =
            demand.uses.iter().filter(|u| self.groups[u.group].level + 1 == demand.level);
        if let (Some(only), None, None) = (first.next(), first.next(), demand.cut)
            && only.side == Side::Store
            && (only.layout.covers(vertex.count())
                || self.stores_through_permutation(v)
                    && AxisPermutation::of(&only.layout, &vertex.shape).is_some())
            && let Ok(layouts) = self.fit(v, only, 1, true)
        {
            self.inline(v, only, &layouts);
            let (layout, term) = (only.layout.clone(), only.term);
            self.groups[only.group].buffers.retain(|buffer| *buffer != v);
            self.write(only.group, Output { vertex: v, layout, positions: None, term, cut });
            return true;
        }

        let layout = Layout::dense(&vertex.shape);
        let buffers = vertex.sources().chain([v]);
        let group = self.group_with_room(&layout, demand.level, vertex.tile, v, buffers);
        let term = self.groups[group].push(Term::Iota(layout.clone()));
        self.write(group, Output { vertex: v, layout: layout.clone(), positions: None, term, cut });
        let layouts: Layouts = vertex.inputs.iter().map(|input| input.layout.clone()).collect();
        self.inline(v, &Use { group, term, layout, side: Side::Store }, &layouts);
        true
    }

    /// Whether a reader may store `v` on the way even if it reads `v` transposed. A map is better
    /// stored as it lies, but the result of an algorithm would take a kernel more.
    fn stores_through_permutation(&self, v: VertexId) -> bool {
        self.vertex(v).kind.kernel().is_some() || self.vertex(v).expense != Expense::Slight
    }

    /// Inlines `v` into all its uses, or into none and returns why.
    fn inline_everywhere(&mut self, v: VertexId, uses: &[Use]) -> Result<(), Cut> {
        if let Some(phase) = self.phase_for(v, uses) {
            return self.inline_as_phase(v, uses, phase);
        }
        let mut fits = SmallVec::<[Layouts; 1]>::new();
        for u in uses {
            fits.push(self.fit(v, u, uses.len(), false)?);
        }
        for (u, layouts) in uses.iter().zip(&fits) {
            self.groups[u.group].buffers.retain(|buffer| *buffer != v);
            self.inline(v, u, layouts);
        }
        Ok(())
    }

    /// Makes the term of `u` compute the vertex, whose inputs it reads through `layouts`.
    fn inline(&mut self, v: VertexId, u: &Use, layouts: &[Layout]) {
        let vertex = self.vertex(v);
        let (mut root, dtype, mut id) = (self.fusion_root(v), vertex.dtype, u.term);
        if let Some(field) = vertex.kind.field() {
            let group = &mut self.groups[u.group];
            let known = group.family_term(field.family, u.side, &u.layout);
            id = known.unwrap_or_else(|| group.add_family(field.family, u.side, &u.layout));
            group.define(u.term, Term::Field(id, field.index, dtype), None, self.profile);
            if known.is_some() {
                return;
            }
        }
        if let Some(root) = root.as_mut().filter(|root| {
            root.kernel.operator.is_none() && !root.kernel.traits.pattern.contracts()
        }) {
            root.permutation = AxisPermutation::of(&u.layout, &vertex.shape);
        }
        let side =
            |n| root.as_ref().map_or(u.side, |root| Side::Load(root.kernel.traits.hook_of(n)));
        let (mut tables, mut args) = (SmallVec::<[_; 2]>::new(), SmallVec::new());
        for (n, layout) in layouts.iter().enumerate() {
            if n >= vertex.kind.tables() {
                args.push(self.read(u.group, v, n, layout, side(n)));
                continue;
            }
            let table = vertex.input(n).expect("a table is a vertex");
            tables.push(Table::of(table, layout));
            self.require_buffer(table, self.groups[u.group].level, Cut::Gathered);
            let is_large = self.is_large(table);
            self.groups[u.group].bind(table, is_large);
        }
        let term = match &vertex.kind {
            Kind::View => Term::Same(args[0]),
            Kind::Map(function) => Term::Apply(*function, dtype, args),
            Kind::Gather => Term::Gather(tables[0], dtype, args[0]),
            Kind::Call(call, _) => Term::Call(call.clone(), tables.into_vec(), args),
            Kind::Check(check) => Term::Check(*check, [args[0], args[1]]),
            Kind::Kernel(kernel, _) => Term::Kernel(kernel.clone(), args),
            _ => unreachable!("the other kinds are always stored"),
        };
        self.groups[u.group].define(id, term, root, self.profile);
    }

    /// The term by which a group reads the nth input of a vertex.
    pub(super) fn read(
        &mut self,
        group: usize,
        v: VertexId,
        n: usize,
        layout: &Layout,
        side: Side,
    ) -> TermId {
        let input = match self.vertex(v).inputs[n].source {
            Source::Constant(constant) => return self.groups[group].push(Term::Constant(constant)),
            Source::Variable(n, dtype) => return self.groups[group].push(Term::Variable(n, dtype)),
            Source::Iota => return self.groups[group].push(Term::Iota(layout.clone())),
            Source::Array(input) => input,
        };
        let (is_large, demand) = (self.is_large(input), &mut self.demands[input]);
        let same = |u: &&Use| u.group == group && u.side == side && u.layout == *layout;
        if let Some(known) = demand.uses.iter().rev().find(same) {
            return known.term;
        }
        let reader = &mut self.groups[group];
        let term = reader.push(Term::Load(input, layout.clone()));
        let is_beside = |u: &Use| u.group == group && u.layout.is_beside(layout);
        reader.bind(input, is_large && !demand.uses.iter().any(is_beside));
        demand.level = demand.level.max(reader.level + 1);
        demand.uses.push(Use { group, term, layout: layout.clone(), side });
        term
    }

    /// Places a vertex that is always stored.
    fn write_from_inputs(&mut self, v: VertexId, level: u32) {
        let vertex = self.vertex(v);
        match &vertex.kind {
            Kind::Concat(targets) => {
                for (n, target) in targets.iter().enumerate() {
                    self.write_piece(v, n, target, level, Cut::Concatenated);
                }
            }
            Kind::Update(target) => self.write_piece(v, 1, target, level, Cut::Updated),
            Kind::Scatter { .. } => {
                for n in (2..vertex.inputs.len()).step_by(2) {
                    let updates = Layout::dense(&vertex.inputs[n - 1].layout.shape());
                    self.write_piece(v, n, &updates, level, Cut::Updated);
                }
            }
            _ => self.write_piece(v, 0, &Layout::dense(&vertex.shape), level, Cut::Materialized),
        }
        if let Some(base) = vertex.base() {
            self.require_buffer(base, level, Cut::Updated);
        }
    }

    /// Stores the nth input of a vertex at the positions `target` of that vertex.
    fn write_piece(&mut self, v: VertexId, n: usize, target: &Layout, level: u32, cut: Cut) {
        let vertex = self.vertex(v);
        let scatters = matches!(vertex.kind, Kind::Scatter { .. });
        let buffers = [Some(v), vertex.input(n), vertex.input(n - usize::from(scatters))];
        let tile = vertex.tile.or_else(|| self.vertex(vertex.input(n)?).tile);
        let group = self.group_with_room(target, level, tile, v, buffers.into_iter().flatten());
        let mut read = |n: usize| self.read(group, v, n, &vertex.inputs[n].layout, Side::Store);
        let (positions, mut term) = (scatters.then(|| read(n - 1)), read(n));
        if matches!(vertex.kind, Kind::Scatter { moves } if n <= 2 * moves) {
            // The result's buffer starts as the base, which nothing then reads, so the two can be one.
            let whole = Table::of(v, &Layout::dense(&vertex.shape));
            term = self.groups[group].push(Term::Gather(whole, vertex.dtype, term));
        }
        self.write(group, Output { vertex: v, layout: target.clone(), positions, term, cut });
    }

    fn write(&mut self, group: usize, output: Output) {
        let is_beside =
            |x: &Output| x.vertex == output.vertex && x.layout.is_beside(&output.layout);
        let is_apart =
            self.is_large(output.vertex) && !self.groups[group].outputs.iter().any(is_beside);
        self.groups[group].write(output, is_apart);
    }

    /// Demands that `v` be stored before a reader at this level runs.
    fn require_buffer(&mut self, v: VertexId, reader_level: u32, cut: Cut) {
        let demand = &mut self.demands[v];
        demand.level = demand.level.max(reader_level + 1);
        demand.cut = Some(cut);
    }

    /// A group over the shape of `layout` that can take `v`, and bind `buffers`. Groups of one level
    /// never depend on each other, so any of them may take the new work.
    fn group_with_room(
        &mut self,
        layout: &Layout,
        level: u32,
        tile: Option<usize>,
        v: VertexId,
        buffers: impl Iterator<Item = VertexId> + Clone,
    ) -> usize {
        let (shape, root, kind) = (layout.shape(), self.fusion_root(v), &self.vertex(v).kind);
        let has_room = |&g: &usize| {
            let group = &self.groups[g];
            (group.level, &group.shape) == (level, &shape)
                && (self.shared_term(v, g, Side::Store, layout).is_some()
                    || group.operations < self.profile.kernel_operations / 2
                        && group.should_merge(&root)
                        && group.can_budget(kind))
                && self
                    .max_bindings
                    .is_none_or(|most| self.bindings_with(group, buffers.clone(), kind) <= most)
        };
        let candidates = (0..self.groups.len()).rev().filter(|&g| self.groups[g].tile == tile);
        candidates.take(self.profile.join_candidates).find(has_room).unwrap_or_else(|| {
            self.groups.push(Group::new(level, tile, shape));
            self.groups.len() - 1
        })
    }
}
