//! Binds the operands of a launch: stages in, and hooks, bindings and their byte ranges out. Each
//! access gets its class here. `launch` calls this.

use super::stage::{Laned, Operand};
use super::vectors::class_among;
use crate::error::{Result, within_limit};
use crate::layout::{Axis, Layout};
use crate::program::{
    Access, BINDING_ALIGNMENT, Binding, BindingWidth, Bound, Class, Hook, TuningProfile, padded,
};

/// Binds each buffer once, with the widest element type that all its accesses allow. Where a buffer
/// is too large to bind whole, its operands share a binding only if they lie close together.
pub(super) struct Binder<'a> {
    /// The bytes in each slot.
    sizes: &'a [u64],
    /// The most bytes in one binding.
    limit: u64,
    pub bounds: Vec<Bound>,
    pub bindings: Vec<Binding>,
    /// The state of each binding of a hook.
    states: Vec<BindingState>,
}

struct BindingState {
    /// The element size of the binding's first operand.
    element_bytes: usize,
    /// Whether the binding may be extended over a further operand.
    may_grow: bool,
}

/// How a kernel uses an operand.
#[derive(Clone, Copy)]
struct Usage {
    lane_axis: Option<usize>,
    writes: bool,
    /// A table counts its positions from the start of its binding.
    is_table: bool,
}

impl<'a> Binder<'a> {
    pub fn new(sizes: &'a [u64], limit: u64) -> Binder<'a> {
        Binder { sizes, limit, bounds: Vec::new(), bindings: Vec::new(), states: Vec::new() }
    }

    /// Binds the operands of a stage, and returns its hook.
    pub fn hook(&mut self, Laned(stage, lane_axis): Laned<'_>) -> Hook {
        let mut bind = |operands: &[Operand], usage: &dyn Fn(usize) -> Usage| {
            (0..operands.len()).map(|n| self.access(operands, n, usage(n))).collect()
        };
        let strided = |writes| Usage { lane_axis, writes, is_table: false };
        let table = |n| Usage { lane_axis: None, writes: stage.scatters(n), is_table: true };
        Hook {
            expr: stage.expr.clone(),
            rank: stage.reads.iter().chain(&stage.writes).next().map_or(0, |x| x.layout.rank()),
            lane_axis,
            reads: bind(&stage.reads, &|_| strided(false)),
            tables: bind(&stage.tables, &table),
            writes: bind(&stage.writes, &|_| strided(true)),
            checks: stage.checks.len(),
            words: stage.words.len(),
        }
    }

    /// Adds a buffer that the template itself reads and writes. Such buffers must be added after
    /// all the hooks.
    pub fn named(&mut self, name: &'static str, operand: &Operand, width: BindingWidth) {
        self.bounds.extend(self.needed(operand));
        self.bindings.push(Binding { width, writable: true, name: Some(name) });
    }

    /// Returns a limit error if a binding is too large, or if writable bindings would overlap.
    pub fn check(&mut self) -> Result<()> {
        for (n, own) in self.bounds.iter().enumerate() {
            let mut span = own.end - own.start;
            for (k, other) in
                self.bounds.iter().enumerate().filter(|other| other.1.slot == own.slot)
            {
                // A buffer is writable in all its bindings or in none, and writable bindings must
                // not overlap.
                self.bindings[n].writable |= self.bindings[k].writable;
                if self.bindings[n].writable && other.start < own.end && own.start < other.end {
                    span = span.max(own.end.max(other.end) - own.start.min(other.start));
                }
            }
            within_limit(
                "eval",
                span,
                "bytes in a table, a row or a raw kernel's operand",
                self.limit,
            )?;
        }
        Ok(())
    }

    /// The bytes to bind for an operand: its whole buffer if that fits a binding, or else its own
    /// span.
    fn needed(&self, operand: &Operand) -> Option<Bound> {
        let (slot, bytes) = (operand.slot?, operand.element_bytes as u64);
        let (start, end) = match self.sizes[slot] {
            whole if whole <= self.limit => (0, whole),
            _ => operand.layout.span().map(|position| position * bytes).into(),
        };
        Some(Bound { slot, start: start - start % BINDING_ALIGNMENT, end: padded(end) })
    }

    /// Finds, extends or adds a binding that covers `needed`, and returns its number.
    fn bind(&mut self, needed: Bound, element_bytes: usize, may_grow: bool) -> usize {
        for (n, bound) in self.bounds.iter_mut().enumerate() {
            let both = Bound {
                start: bound.start.min(needed.start),
                end: bound.end.max(needed.end),
                ..needed
            };
            let is_near =
                may_grow && self.states[n].may_grow && both.end - both.start <= self.limit;
            if bound.slot == needed.slot && (is_near || *bound == needed) {
                *bound = both;
                self.states[n].may_grow &= may_grow;
                return n;
            }
        }
        self.bounds.push(needed);
        self.bindings.push(Binding { width: BindingWidth::Vector, writable: false, name: None });
        self.states.push(BindingState { element_bytes, may_grow });
        self.bounds.len() - 1
    }

    fn access(
        &mut self,
        operands: &[Operand],
        n: usize,
        Usage { lane_axis, writes, is_table }: Usage,
    ) -> Access {
        let operand = &operands[n];
        let element_bytes = operand.element_bytes;
        let Some(needed) = self.needed(operand) else {
            let is_aligned = |axis| read_class(&operand.layout, axis) == Class::Aligned;
            let class = lane_axis.map_or(Class::Splat, |axis| {
                if is_aligned(axis) { Class::Aligned } else { Class::Strided }
            });
            return Access { binding: None, element_bytes, class };
        };
        let elements = self.sizes[needed.slot] / element_bytes as u64;
        let class = match lane_axis {
            None if is_table => Class::Splat,
            None => class_among(operands, n, writes),
            Some(axis) if writes => write_class(&operand.layout, axis, elements),
            Some(axis) => read_class(&operand.layout, axis),
        };

        let n = self.bind(needed, element_bytes, !is_table);
        let widest = match class {
            Class::Member { .. } => BindingWidth::Vector,
            // A write to part of a binding's element may rewrite the rest of that element, and so race.
            _ if writes && class != Class::Aligned => BindingWidth::of(element_bytes),
            Class::Aligned => pack_width(element_bytes),
            Class::Splat | Class::Strided if element_bytes > 4 => BindingWidth::of(element_bytes),
            _ => pack_width(element_bytes),
        };
        let is_mixed = self.states[n].element_bytes != element_bytes;
        let binding = &mut self.bindings[n];
        binding.writable |= writes;
        binding.width =
            binding.width.min(if is_mixed { widest.min(BindingWidth::Word) } else { widest });
        Access { binding: Some(n), element_bytes, class }
    }

    /// Falls back to single elements wherever a binding's width turned out not to suit packs, and
    /// to words wherever no packs are left.
    pub fn finish_classes(&mut self, hooks: &mut [Hook], profile: &TuningProfile) {
        let is_too_wide = |bytes| bytes > profile.widest_shifted_bytes;
        for access in hooks.iter().flat_map(|hook| &hook.reads) {
            if let Access {
                binding: Some(n),
                element_bytes: 8,
                class: Class::Shifted | Class::Reversed { .. },
            } = *access
                && is_too_wide(8)
            {
                self.bindings[n].width = self.bindings[n].width.min(BindingWidth::Pair);
            }
        }
        let mut has_packs = vec![false; self.bindings.len()];
        for access in
            hooks.iter_mut().flat_map(|hook| hook.reads.iter_mut().chain(&mut hook.writes))
        {
            let (Some(n), bytes) = (access.binding, access.element_bytes) else { continue };
            let by_pack = self.bindings[n].width == pack_width(bytes);
            access.class = match access.class {
                Class::Aligned if !by_pack || bytes > 8 => Class::Strided,
                Class::Shifted | Class::Reversed { .. } if !by_pack || is_too_wide(bytes) => {
                    Class::Strided
                }
                Class::Member { .. } if !by_pack => Class::Splat,
                class => class,
            };
            has_packs[n] |= !matches!(access.class, Class::Splat | Class::Strided);
        }
        for (n, binding) in self.bindings.iter_mut().enumerate().filter(|(n, _)| !has_packs[*n]) {
            binding.width =
                binding.width.min(BindingWidth::of(self.states[n].element_bytes.max(4)));
        }
    }
}

/// The binding width that holds four elements, or else the widest.
fn pack_width(element_bytes: usize) -> BindingWidth {
    BindingWidth::of(4 * element_bytes)
}

/// How the packs along `lane_axis` lie in memory.
pub(super) fn read_class(layout: &Layout, lane_axis: usize) -> Class {
    let rows_align = |(k, axis): (usize, &Axis)| k == lane_axis || axis.stride % 4 == 0;
    let starts_at =
        |lane| layout.offset % 4 == lane && layout.axes.iter().enumerate().all(rows_align);
    match layout.axes[lane_axis].stride {
        0 => Class::Splat,
        1 if starts_at(0) => Class::Aligned,
        1 => Class::Shifted,
        -1 => Class::Reversed { is_aligned: starts_at(3) },
        _ => Class::Strided,
    }
}

/// As [`read_class`], for a write to a buffer of so many `elements`. A short last pack may be
/// written whole only where it spills into the buffer's padding.
pub(super) fn write_class(layout: &Layout, lane_axis: usize, elements: u64) -> Class {
    let size = layout.axes[lane_axis].size as u64;
    let ends_buffer = layout.count() == size && layout.offset as u64 + size == elements;
    match read_class(layout, lane_axis) {
        Class::Aligned if size.is_multiple_of(4) || ends_buffer => Class::Aligned,
        Class::Splat => Class::Splat,
        _ => Class::Strided,
    }
}
