//! Whether a group can take in a node.

use super::group::MAX_OPERATIONS;
use super::{Cut, Group, Layouts, Scheduler, Use};
use crate::expr::Method;
use crate::graph::{Kind, Op, View};
use crate::layout::{AxisPermutation, Layout};
use crate::program::Side;

impl Scheduler<'_> {
    /// The layouts under which `u` would read the node's inputs, or why it cannot.
    pub(super) fn fit(
        &self,
        v: usize,
        op: &Op,
        u: &Use,
        copies: usize,
        stored: bool,
    ) -> Result<Layouts, Cut> {
        let (group, vertex) = (&self.groups[u.group], &self.graph.vertices[v]);
        if self.relatives(op, u.group, u.side, &u.layout).is_some() {
            let has_room = !stored || group.bindings() <= self.max_bindings;
            return if has_room { Ok(Layouts::new()) } else { Err(Cut::Bindings) };
        }
        let (core, shape) = (self.core(v), &vertex.node.shape);
        // Whether it can store through this view.
        let follows = match core.as_ref().map(|core| &*core.method) {
            None | Some(Method::Reduce(_) | Method::Product) => true,
            Some(Method::Scan(..)) => u.layout == Layout::dense(shape),
            Some(Method::Tally(_)) => false,
            Some(_) => AxisPermutation::of(&u.layout, shape).is_some(),
        };
        if core.is_some()
            && (!follows || u.side != Side::Store || copies > 1 || !group.accepts(&core))
        {
            return Err(Cut::Reduced);
        }
        self.room_for(v, op, u, copies, stored)
    }

    /// The same, once the group is known to accept the node's method, if it has one.
    pub(super) fn room_for(
        &self,
        v: usize,
        op: &Op,
        u: &Use,
        copies: usize,
        stored: bool,
    ) -> Result<Layouts, Cut> {
        let (group, vertex) = (&self.groups[u.group], &self.graph.vertices[v]);
        if group.operations + copies > MAX_OPERATIONS || !group.can_budget(&op.kind) {
            return Err(Cut::Operations);
        }
        let inputs = || vertex.inputs.iter().flatten().copied();
        // Each further copy of the node may be in this group too, with views of its own.
        let large = inputs().filter(|&input| self.is_large(input)).count();
        let further = (copies - 1) * large.saturating_sub(self.is_large(v).into());
        let bindings =
            self.bindings_with(group, inputs(), &op.kind) + further - usize::from(!stored);
        // A group starts with too many only for a wide accumulator, which it must go on to inline.
        let is_wide = group.bindings() > self.max_bindings;
        if bindings - if is_wide { self.followers(group, inputs()) } else { 0 } > self.max_bindings
        {
            return Err(Cut::Bindings);
        }
        // Whether the view goes down to its inputs.
        let composes = !matches!(&op.kind, Kind::Core(method, _) if !method.contracts());
        let mut layouts = Layouts::new();
        for (n, View { layout, .. }) in op.inputs.iter().enumerate() {
            layouts.push(match composes && n >= op.kind.tables() {
                true => layout.compose(vertex.node.shape.len(), &u.layout).ok_or(Cut::Reshaped)?,
                false => layout.clone(),
            });
        }
        Ok(layouts)
    }

    /// How many of a group's buffers and of `more` are further results of one call or method. Those
    /// are inlined all together or not at all.
    fn followers(&self, group: &Group, more: impl Iterator<Item = usize>) -> usize {
        let unplaced = |&v: &usize| group.outputs.iter().all(|output| output.vertex != v);
        let all = group.buffers.iter().copied().chain(more.filter(|v| !group.buffers.contains(v)));
        let family = |v: usize| Some(self.graph.vertices[v].op()?.kind.family()?.0);
        let families: Vec<_> = all.filter(unplaced).filter_map(family).collect();
        (0..families.len()).filter(|&n| families[..n].contains(&families[n])).count()
    }
}
