//! Turns a template and its stages into a dispatch: binds buffers, classifies each access, and
//! separates the key from the parameters.

use super::{Builder, Operand, Stage};
use crate::error::{Result, within_limit};
use crate::expr::{Call, Operator, Value};
use crate::layout::{Layout, count};
use crate::program::{
    Access, Binding, Class, Command, Dispatch, Granule, Guest, Hook, Key, Parameter, Side, Slot,
    Template, Variable, padded,
};

/// Counters in kernels have 32 bits, and need room to run past their end.
const MAX_COUNT: u64 = 1 << 31;
pub(crate) const MAX_GRID_SIDE: u64 = 65_535;

pub(super) struct Launch<'a> {
    pub template: Template,
    pub constants: Vec<(&'static str, u32)>,
    pub settings: Vec<(&'static str, u64)>,
    pub extents: &'a [usize],
    pub outer: usize,
    /// How many loads `advance` moves on by.
    pub hop: u64,
    pub loads: &'a [Laned<'a>],
    pub with: With<'a>,
    pub store: Laned<'a>,
    /// Buffers that the template itself writes or reads, by its names for them.
    pub buffers: &'a [(&'static str, &'a Operand, Granule)],
    pub workgroups: u64,
}

/// What becomes the [`Guest`] of a kernel.
#[derive(Clone, Copy)]
pub(super) enum With<'a> {
    Nothing,
    Operator(&'a Operator),
    /// And its grid, in the place of a number of workgroups.
    Raw(&'a Call, [u32; 3]),
}

/// A stage, and the axis along which its packs lie.
#[derive(Clone, Copy)]
pub(super) struct Laned<'a>(pub &'a Stage, pub Option<usize>);

impl Builder<'_> {
    pub(super) fn launch(&mut self, launch: Launch<'_>) -> Result<()> {
        let counts = launch.extents.iter().map(|&extent| extent as u64);
        for count in counts.chain(launch.settings.iter().map(|setting| setting.1)) {
            within_limit("eval", count, "steps along one loop of a kernel", MAX_COUNT)?;
        }
        let mut binder =
            Binder { sizes: &self.used, slots: vec![], bindings: vec![], element_bytes: vec![] };
        let laned = || launch.loads.iter().chain([&launch.store]);
        let mut loads: Vec<_> = laned().map(|&stage| binder.hook(stage)).collect();
        loads.iter_mut().for_each(|hook| binder.settle(hook));
        let store = loads.pop().expect("the last hook");
        let Binder { mut slots, mut bindings, .. } = binder;
        for &(name, buffer, granule) in launch.buffers {
            slots.extend(buffer.slot);
            bindings.push(Binding { granule, writable: true, name: Some(name) });
        }
        let slots: Vec<_> = slots.into_iter().map(|slot| (slot, padded(self.used[slot]))).collect();
        for &(_, bytes) in &slots {
            let limit = self.device.max_binding_bytes;
            within_limit("eval", bytes, "bytes in one operand of a kernel", limit)?;
        }

        let key = Key {
            template: launch.template,
            dialect: self.device.dialect,
            constants: launch.constants.clone(),
            settings: launch.settings.iter().map(|setting| setting.0).collect(),
            rank: launch.extents.len(),
            outer: launch.outer,
            bindings,
            loads,
            guest: match launch.with {
                With::Nothing => Guest::None,
                With::Operator(Operator { combine, neutral, coefficients, .. }) => {
                    let (combine, neutral) = (combine.clone(), neutral.clone());
                    Guest::Operator { combine, neutral, coefficients: coefficients.len() }
                }
                With::Raw(call, _) => Guest::Raw(call.clone()),
            },
            store,
        };
        let buffers = (key.bindings.len() + usize::from(key.has_checks())) as u64;
        within_limit("eval", buffers, "buffers in one kernel", self.device.max_bindings as u64)?;
        let mut traffic = [0; 2];
        for &Laned(stage, _) in laned() {
            traffic[0] += stage.reads.iter().map(Operand::bytes).sum::<u64>();
            traffic[1] += stage.writes.iter().map(Operand::bytes).sum::<u64>();
            for (n, table) in stage.tables.iter().enumerate() {
                let reached = count(launch.extents).saturating_mul(table.element_bytes as u64);
                traffic[usize::from(scatters(stage, n))] += table.bytes().min(reached);
            }
        }
        let rows = launch.workgroups.div_ceil(MAX_GRID_SIDE);
        let parameters = key.parameters();
        self.program.commands.push(Command::Dispatch(Box::new(Dispatch {
            parameters: parameters.iter().map(|&p| launch.value(p)).collect(),
            variables: launch.variables(&parameters),
            key,
            slots,
            checks: laned().flat_map(|stage| stage.0.checks.iter().cloned()).collect(),
            workgroups: match launch.with {
                With::Raw(_, grid) => grid,
                _ => [launch.workgroups.div_ceil(rows) as u32, rows as u32, 1],
            },
            bytes_read: traffic[0],
            bytes_written: traffic[1],
        })));
        Ok(())
    }
}

impl Launch<'_> {
    fn stage(&self, side: Side) -> &Stage {
        if let Side::Load(n) = side { self.loads[n].0 } else { self.store.0 }
    }

    fn variables(&self, parameters: &[Parameter]) -> Vec<(usize, Variable, usize)> {
        let variable = |(at, parameter): (usize, &Parameter)| {
            let &Parameter::Scalar(side, n, word) = parameter else { return None };
            Some((at, self.stage(side).variables.iter().find(|known| known.0 == n)?.1, word))
        };
        parameters.iter().enumerate().filter_map(variable).collect()
    }

    /// Signed values wrap, as the kernel's arithmetic does.
    fn value(&self, parameter: Parameter) -> u32 {
        let stage = |side| self.stage(side);
        let layout = |side, n: usize| {
            let Stage { reads, writes, .. } = stage(side);
            &reads.get(n).unwrap_or_else(|| &writes[n - reads.len()]).layout
        };
        match parameter {
            Parameter::Setting(n) => self.settings[n].1 as u32,
            Parameter::Extent(axis) => self.extents[axis] as u32,
            Parameter::Hop(axis) => {
                let within: u64 = (axis + 1..self.extents.len()).map(|a| self.stops(a)).product();
                let hops = self.hop / within;
                (if axis == self.outer { hops } else { hops % self.stops(axis) }) as u32
            }
            Parameter::Zero => 0,
            Parameter::Coefficient(word) => match self.with {
                With::Operator(operator) => operator.coefficients[word],
                _ => unreachable!("only an operator has coefficients"),
            },
            Parameter::Word(side, word) => stage(side).words[word],
            Parameter::Scalar(side, n, word) => stage(side).scalars[n].words[word],
            Parameter::TableEnd(side, n) => (stage(side).tables[n].layout.count() - 1) as u32,
            Parameter::Offset(side, n) => layout(side, n).offset as u32,
            Parameter::Stride(side, n, axis) => layout(side, n).axes[axis].stride as u32,
        }
    }

    fn stops(&self, axis: usize) -> u64 {
        stops(self.extents, axis..axis + 1, self.loads[0].1)
    }
}

/// How many loads it takes to cover `axes`, when packs lie along `lane_axis`.
pub(super) fn stops(
    extents: &[usize],
    axes: std::ops::Range<usize>,
    lane_axis: Option<usize>,
) -> u64 {
    let width = |axis| if lane_axis == Some(axis) { 4 } else { 1 };
    axes.map(|axis| (extents[axis] as u64).div_ceil(width(axis))).product()
}

/// Binds each buffer once, with the widest granule that all its accesses allow.
struct Binder<'a> {
    sizes: &'a [u64],
    slots: Vec<Slot>,
    bindings: Vec<Binding>,
    /// For each binding, that of its first operand.
    element_bytes: Vec<usize>,
}

impl Binder<'_> {
    fn hook(&mut self, Laned(stage, lane_axis): Laned<'_>) -> Hook {
        let mut bind = |operands: &[Operand], lane_axis, write: &dyn Fn(usize) -> bool| {
            let access = |(n, operand)| self.access(operand, lane_axis, write(n));
            operands.iter().enumerate().map(access).collect()
        };
        Hook {
            expr: stage.expr.clone(),
            rank: stage.reads.iter().chain(&stage.writes).next().map_or(0, |x| x.layout.rank()),
            lane_axis,
            reads: bind(&stage.reads, lane_axis, &|_| false),
            tables: bind(&stage.tables, None, &|n| scatters(stage, n)),
            writes: bind(&stage.writes, lane_axis, &|_| true),
            checks: stage.checks.len(),
            words: stage.words.len(),
        }
    }

    fn access(&mut self, operand: &Operand, lane_axis: Option<usize>, write: bool) -> Access {
        let element_bytes = operand.element_bytes;
        let Some(slot) = operand.slot else {
            let is_aligned = |axis| read_class(&operand.layout, axis) == Class::Aligned;
            let class = lane_axis.map_or(Class::Splat, |axis| {
                if is_aligned(axis) { Class::Aligned } else { Class::Strided }
            });
            return Access { binding: None, element_bytes, class };
        };
        let elements = self.sizes[slot] / element_bytes as u64;
        let class = match lane_axis {
            None => Class::Splat,
            Some(axis) if write => write_class(&operand.layout, axis, elements),
            Some(axis) => read_class(&operand.layout, axis),
        };

        let n = self.slots.iter().position(|&bound| bound == slot).unwrap_or_else(|| {
            self.slots.push(slot);
            self.bindings.push(Binding { granule: Granule::Vector, writable: false, name: None });
            self.element_bytes.push(element_bytes);
            self.slots.len() - 1
        });
        let widest = match class {
            // A write to part of a granule may rewrite the rest of it, and so race.
            _ if write && class != Class::Aligned => Granule::of(element_bytes),
            Class::Aligned => pack_granule(element_bytes),
            _ if element_bytes > 4 => Granule::of(element_bytes),
            _ => pack_granule(element_bytes),
        };
        let is_mixed = self.element_bytes[n] != element_bytes;
        let binding = &mut self.bindings[n];
        binding.writable |= write;
        binding.granule =
            binding.granule.min(if is_mixed { widest.min(Granule::Word) } else { widest });
        Access { binding: Some(n), element_bytes, class }
    }

    /// Falls back to single elements wherever a buffer's granule turned out not to suit packs.
    fn settle(&self, hook: &mut Hook) {
        for access in hook.reads.iter_mut().chain(&mut hook.writes) {
            let (Some(n), bytes) = (access.binding, access.element_bytes) else { continue };
            let by_pack = self.bindings[n].granule == pack_granule(bytes);
            access.class = match access.class {
                Class::Aligned if !by_pack || bytes > 8 => Class::Strided,
                Class::Shifted if !by_pack || bytes > 4 => Class::Strided,
                class => class,
            };
        }
    }
}

fn scatters(stage: &Stage, table: usize) -> bool {
    stage.expr.steps.iter().any(|step| matches!(step.value, Value::Scatter(n, _) if n == table))
}

/// The granule that holds four elements, or as many of them as any can.
fn pack_granule(element_bytes: usize) -> Granule {
    Granule::of(4 * element_bytes)
}

fn read_class(layout: &Layout, lane_axis: usize) -> Class {
    let rows_align =
        |(k, axis): (usize, &crate::layout::Axis)| k == lane_axis || axis.stride % 4 == 0;
    match layout.axes[lane_axis].stride {
        0 => Class::Splat,
        1 if layout.offset % 4 == 0 && layout.axes.iter().enumerate().all(rows_align) => {
            Class::Aligned
        }
        1 => Class::Shifted,
        _ => Class::Strided,
    }
}

/// A short last pack may be written whole only where it spills into the buffer's padding.
fn write_class(layout: &Layout, lane_axis: usize, elements: u64) -> Class {
    let size = layout.axes[lane_axis].size as u64;
    let ends_buffer = layout.count() == size && layout.offset as u64 + size == elements;
    match read_class(layout, lane_axis) {
        Class::Aligned if size.is_multiple_of(4) || ends_buffer => Class::Aligned,
        Class::Splat => Class::Splat,
        _ => Class::Strided,
    }
}
