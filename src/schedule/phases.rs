//! Lets a map compute the reductions of its own rows, as in a softmax, in phases before its store.
//!
//! Phase n reads through the nth load hook, and runs before all lower ones.

use super::group::Core;
use super::{Cut, Scheduler, Term, Use};
use crate::dtype::DType;
use crate::expr::{Method, Operator, Step, Value};
use crate::graph::{Kind, Op};
use crate::layout::{Layout, count};
use crate::program::{Side, Tuning};

const MAX_PHASES: usize = 3;
/// The items of a workgroup and of its teams must fit in workgroup memory.
const MAX_WORDS: usize = 8;
/// One workgroup takes each row. So a longer row than this needs many others to fill a GPU,
const SHORT_ROW: u64 = 4096;
const MANY_ROWS: u64 = 256;
/// and a longer one than this leaves the cache before its next phase.
const LONG_ROW: u64 = 1 << 16;
/// A software driver spends more on starting shorter rows than it saves, unless the whole array is
/// so small that launches are what counts.
const BRIEF_ROW: u64 = 128;
const SMALL: u64 = 1 << 15;

/// What all the phases of a group have in common.
pub(crate) struct Phases {
    /// How many of the group's axes number its rows.
    pub kept: usize,
    /// In the items of them all.
    words: usize,
}

impl Scheduler<'_> {
    /// The phase in which the group behind `uses` could compute a reduction, if they read one
    /// value for each of its rows.
    pub(super) fn phase_for(&self, v: usize, uses: &[Use]) -> Option<usize> {
        let (first, group) = uses.first().map(|first| (first, &self.groups[first.group]))?;
        if group.core.is_some() || !first.layout.is_broadcast() {
            return None;
        }
        let Core { method, shape, along_memory, words, .. } = self.core(v)?;
        let kept = group.shape.strip_suffix(&shape[..])?.len();
        let (rows, len) = (count(&group.shape[..kept]), count(&shape));
        let phase_after = |u: &Use| if let Side::Load(n) = u.side { n + 1 } else { 0 };
        let suits = matches!(&*method, Method::Reduce(operator) if self.can_share(operator))
            && along_memory
            && self.repays(rows, len)
            && are_alike(uses)
            && first.layout.footprint() == rows
            && first.layout.axes[kept..].iter().all(|axis| axis.stride == 0)
            && group.phases.as_ref().is_none_or(|known| known.kept == kept)
            && group.phases.as_ref().map_or(0, |known| known.words) + words <= MAX_WORDS;
        uses.iter().map(phase_after).max().filter(|&phase| suits && phase < MAX_PHASES)
    }

    /// Other phases may run an operator on zeros, on which a user's own might never end. Emulated
    /// arithmetic costs more to repeat than a kernel does.
    fn can_share(&self, Operator { combine, commutative, .. }: &Operator) -> bool {
        let is_emulated =
            |dtype: DType| self.device.dialect.soft_floats && dtype.real() == DType::F64;
        let is_plain =
            |step: &Step| !matches!(step.value, Value::Call(_)) && !is_emulated(step.dtype);
        *commutative && combine.steps.iter().all(is_plain)
    }

    fn repays(&self, rows: u64, len: u64) -> bool {
        let is_brief = self.device.tuning == Tuning::Cpu && len < BRIEF_ROW && rows * len > SMALL;
        !is_brief && (len <= SHORT_ROW || rows >= MANY_ROWS && len <= LONG_ROW)
    }

    /// Whether a node that `uses` read again and again is better computed each time, because that
    /// keeps reductions within their kernel.
    pub(super) fn belongs_to_phases(&self, v: usize, uses: &[Use]) -> bool {
        let (cost, first) = (self.costs[v], &uses[0]);
        match cost.last_fold() {
            Some(fold) => self.phase_for(fold, uses).is_some(),
            None => {
                self.groups[first.group].phases.is_some()
                    && are_alike(uses)
                    && !first.layout.is_broadcast()
                    && cost.is_light()
            }
        }
    }

    /// Makes the terms of `uses` compute a reduction.
    pub(super) fn inline_as_phase(
        &mut self,
        v: usize,
        op: &Op,
        uses: &[Use],
        phase: usize,
    ) -> Result<(), Cut> {
        let (Kind::Core(method, field), Some(core)) = (&op.kind, self.core(v)) else {
            unreachable!("only a reduction has a phase")
        };
        let (g, Layout { offset, axes }) = (uses[0].group, &uses[0].layout);
        let kept = axes.len() - core.shape.len();
        let rows = Layout { offset: *offset, axes: axes[..kept].into() };
        let layouts = self.room_for(v, op, &Use { layout: rows, ..uses[0] }, 1, false)?;
        let read = |(n, layout)| self.read(g, v, n, layout, Side::Load(phase));
        let inputs = layouts.iter().enumerate().map(read).collect();

        let (group, dtype) = (&mut self.groups[g], self.graph.vertices[v].node.dtype);
        group.buffers.retain(|buffer| *buffer != v);
        group.phases.get_or_insert(Phases { kept, words: 0 }).words += core.words;
        group.operations += 1;
        let all = group.push(Term::Phase(phase, method.clone(), inputs));
        uses.iter().for_each(|u| group.define(u.term, Term::Field(all, *field, dtype), None));
        Ok(())
    }
}

/// Whether they differ only in their hooks.
fn are_alike(uses: &[Use]) -> bool {
    uses.iter().all(|u| (u.group, &u.layout) == (uses[0].group, &uses[0].layout))
}
