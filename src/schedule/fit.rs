//! Whether a group can take in a vertex.

use super::cut::Cut;
use super::group::Group;
use super::state::{Layouts, Scheduler, Use};
use crate::ir::{VertexId, View};
use crate::kernels::Pattern;
use crate::layout::{AxisPermutation, Layout};
use crate::program::Side;
use crate::trace::Source;

impl Scheduler<'_> {
    /// The layouts under which the use `u` would read the inputs of `v`, or why `u` cannot inline
    /// `v`. The vertex is to be computed `copies` times, and may be `stored` too.
    pub(super) fn fit(
        &self,
        v: VertexId,
        u: &Use,
        copies: usize,
        stored: bool,
    ) -> Result<Layouts, Cut> {
        let (group, shape) = (&self.groups[u.group], &self.vertex(v).shape);
        if self.shared_term(v, u.group, u.side, &u.layout).is_some() {
            let has_room = !stored || self.max_bindings.is_none_or(|most| group.bindings() <= most);
            return if has_room { Ok(Layouts::new()) } else { Err(Cut::Bindings) };
        }
        if let Some(root) = self.fusion_root(v) {
            let can_store_through_view = match root.kernel.traits.pattern {
                Pattern::Map | Pattern::Reduction | Pattern::Product | Pattern::Selection => true,
                Pattern::Scan(_) | Pattern::FoldedRows(_) => u.layout == Layout::dense(shape),
                Pattern::Rows(_) | Pattern::Matrices | Pattern::Windows | Pattern::Unknown => {
                    AxisPermutation::of(&u.layout, shape).is_some()
                }
                Pattern::Bins => false,
            };
            if !can_store_through_view
                || u.side != Side::Store
                || copies > 1
                || !group.accepts(&root)
            {
                return Err(Cut::Reduced);
            }
        }
        self.room_for(v, u, copies, stored)
    }

    /// As [`fit`](Self::fit), once the group is known to accept the vertex's algorithm, if it has one.
    pub(super) fn room_for(
        &self,
        v: VertexId,
        u: &Use,
        copies: usize,
        stored: bool,
    ) -> Result<Layouts, Cut> {
        let (group, vertex) = (&self.groups[u.group], self.vertex(v));
        if group.operations + copies > self.profile.kernel_operations
            || !group.can_budget(&vertex.kind)
        {
            return Err(Cut::Operations);
        }
        if self.max_bindings.is_some_and(|most| !self.can_bind(group, v, copies, stored, most)) {
            return Err(Cut::Bindings);
        }
        let view_reaches_inputs =
            vertex.kind.kernel().is_none_or(|kernel| kernel.traits.pattern.contracts());
        let mut layouts = Layouts::new();
        for (n, View { source, layout }) in vertex.inputs.iter().enumerate() {
            layouts.push(match source {
                // A number is the same under any layout.
                Source::Constant(_) | Source::Variable(..) => Layout::default(),
                _ if view_reaches_inputs && n >= vertex.kind.tables() => {
                    layout.compose(vertex.shape.len(), &u.layout).ok_or(Cut::Reshaped)?
                }
                _ => layout.clone(),
            });
        }
        Ok(layouts)
    }

    /// Whether a group would have at most `most` bindings with `v` in it.
    fn can_bind(
        &self,
        group: &Group,
        v: VertexId,
        copies: usize,
        stored: bool,
        most: usize,
    ) -> bool {
        let vertex = self.vertex(v);
        // Each further copy of the vertex may be in this group too, with views of its own.
        let large = vertex.sources().filter(|&input| self.is_large(input)).count();
        let further = (copies - 1) * large.saturating_sub(self.is_large(v).into());
        let bindings = self.bindings_with(group, vertex.sources(), &vertex.kind) + further
            - usize::from(!stored);
        // A group starts with too many only for a wide accumulator, which it must go on to inline.
        let spared =
            if group.bindings() > most { self.further_results(group, vertex.sources()) } else { 0 };
        bindings - spared <= most
    }

    /// How many of a group's buffers and of `more` are further results of one routine or algorithm.
    /// Such results are inlined all together or not at all.
    fn further_results(&self, group: &Group, more: impl Iterator<Item = VertexId>) -> usize {
        let unplaced = |&v: &VertexId| group.outputs.iter().all(|output| output.vertex != v);
        let all = group.buffers.iter().copied().chain(more.filter(|v| !group.buffers.contains(v)));
        let family = |v| Some(self.vertex(v).kind.field()?.family);
        let families: Vec<_> = all.filter(unplaced).filter_map(family).collect();
        (0..families.len()).filter(|&n| families[..n].contains(&families[n])).count()
    }
}
