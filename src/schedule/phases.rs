//! Lets a map compute the reductions of its own rows, as in a softmax, in phases before its store.
//!
//! Phase n reads through the nth load hook, and runs before all lower phases.

use super::cut::Cut;
use super::group::{FusionRoot, Group, Phases, Term};
use super::state::{Scheduler, Use};
use crate::dtype::DType;
use crate::expr::{Operator, Step, Value};
use crate::ir::{Kernel, Kind, VertexId};
use crate::kernels::{Pattern, Rowwise};
use crate::layout::{Layout, count};
use crate::program::Side;

/// The most phases that the `rowwise` template has.
const MAX_PHASES: usize = 3;
/// The most words in the items of all phases. A workgroup's items and its teams' must fit in
/// workgroup memory.
const MAX_WORDS: usize = 8;
/// The most words if all fields have one size, and so need no padding. An `f64` mean and variance
/// take this many.
const MAX_UNPADDED_WORDS: usize = 10;

impl Scheduler<'_> {
    /// The phase in which the group behind `uses` could compute the reduction `v`, if the uses read
    /// one value for each of the group's rows.
    pub(super) fn phase_for(&self, v: VertexId, uses: &[Use]) -> Option<usize> {
        let (first, group) = uses.first().map(|first| (first, &self.groups[first.group]))?;
        if group.root.is_some() || !first.layout.is_broadcast() {
            return None;
        }
        let FusionRoot { kernel, shape, along_memory, item_words, .. } = self.fusion_root(v)?;
        let kept = group.shape.strip_suffix(&shape[..])?.len();
        let (rows, len) = (count(&group.shape[..kept]), count(&shape));
        let phase_after = |u: &Use| if let Side::Load(n) = u.side { n + 1 } else { 0 };
        let phase = uses.iter().map(phase_after).max().filter(|&phase| phase < MAX_PHASES)?;
        let shared = self.shared_term(v, first.group, Side::Load(phase), &rows_of(first, kept));
        let suits = kernel.traits.pattern == Pattern::Reduction
            && kernel.operator.as_ref().is_some_and(|operator| self.can_share(operator))
            && along_memory
            && self.repays(rows, len)
            && are_alike(uses)
            && first.layout.footprint() == rows
            && first.layout.axes[kept..].iter().all(|axis| axis.stride == 0)
            && group.phases.as_ref().is_none_or(|known| known.kept == kept)
            && (shared.is_some() || has_room(group, &kernel, item_words));
        suits.then_some(phase)
    }

    /// Whether an operator may share a kernel with other phases. Such a kernel may run the operator
    /// on zeros, on which a user's operator might never end. Emulated arithmetic costs more to
    /// repeat than a kernel does.
    fn can_share(&self, Operator { combine, commutative, .. }: &Operator) -> bool {
        let is_emulated =
            |dtype: DType| self.device.dialect.soft_floats && dtype.real() == DType::F64;
        let is_plain =
            |step: &Step| !matches!(step.value, Value::Call(_)) && !is_emulated(step.dtype);
        *commutative && combine.steps.iter().all(is_plain)
    }

    /// Whether `rows` rows of length `len` are faster when their map folds them.
    fn repays(&self, rows: u64, len: u64) -> bool {
        let profile = self.profile;
        let is_too_short =
            len < profile.rowwise_least_row && rows * len > profile.rowwise_small_array;
        !is_too_short
            && (profile.rowwise_parts.is_some() || Rowwise::suits_teams(profile, rows, len))
    }

    /// Whether a vertex that `uses` read again and again is better computed each time, because that
    /// keeps reductions within their kernel.
    pub(super) fn belongs_to_phases(&self, v: VertexId, uses: &[Use]) -> bool {
        let (cost, first) = (self.costs[v], &uses[0]);
        if first.layout.is_broadcast() {
            let fold = cost.last_fold(self.profile);
            return fold.is_some_and(|fold| self.phase_for(fold, uses).is_some());
        }
        self.groups[first.group].phases.is_some() && are_alike(uses) && cost.is_light(self.profile)
    }

    /// Makes the terms of `uses` compute the reduction `v`.
    pub(super) fn inline_as_phase(
        &mut self,
        v: VertexId,
        uses: &[Use],
        phase: usize,
    ) -> Result<(), Cut> {
        let vertex = self.vertex(v);
        let (Kind::Kernel(kernel, field), Some(root)) = (&vertex.kind, self.fusion_root(v)) else {
            unreachable!("only a reduction has a phase")
        };
        let (g, side) = (uses[0].group, Side::Load(phase));
        let kept = uses[0].layout.rank() - root.shape.len();
        let rows = rows_of(&uses[0], kept);
        // The results of one reduction share its fields.
        let all = match self.shared_term(v, g, side, &rows) {
            Some(all) => all,
            None => {
                let layouts =
                    self.room_for(v, &Use { layout: rows.clone(), ..uses[0] }, 1, false)?;
                let read = |(n, layout)| self.read(g, v, n, layout, side);
                let inputs = layouts.iter().enumerate().map(read).collect();
                let group = &mut self.groups[g];
                group.phases.get_or_insert(Phases { kept, item_words: 0 }).item_words +=
                    root.item_words;
                let all = group.add_family(field.family, side, &rows);
                group.define(all, Term::Phase(phase, kernel.clone(), inputs), None, self.profile);
                all
            }
        };
        let group = &mut self.groups[g];
        group.buffers.retain(|buffer| *buffer != v);
        for u in uses {
            group.define(u.term, Term::Field(all, field.index, vertex.dtype), None, self.profile);
        }
        Ok(())
    }
}

/// The layout by which a use reads one value for each row, the axes after the first `kept`.
fn rows_of(Use { layout, .. }: &Use, kept: usize) -> Layout {
    Layout { offset: layout.offset, axes: layout.axes[..kept].into() }
}

/// Whether a group's phases have room for a kernel whose item has `item_words` words.
fn has_room(group: &Group, kernel: &Kernel, item_words: usize) -> bool {
    let words = group.phases.as_ref().map_or(0, |known| known.item_words) + item_words;
    let phases = group.terms.iter().filter_map(|term| match term {
        Term::Phase(_, kernel, _) => Some(&**kernel),
        _ => None,
    });
    let operators = phases.chain([kernel]).flat_map(|kernel| &kernel.operator);
    let mut sizes = operators.flat_map(|x| x.combine.result_dtypes()).map(DType::size);
    let first = sizes.next();
    words <= MAX_WORDS || words <= MAX_UNPADDED_WORDS && sizes.all(|size| Some(size) == first)
}

/// Whether some uses differ only in their hooks.
fn are_alike(uses: &[Use]) -> bool {
    uses.iter().all(|u| (u.group, &u.layout) == (uses[0].group, &uses[0].layout))
}
