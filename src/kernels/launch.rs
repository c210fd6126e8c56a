//! Turns a template and its stages into a dispatch, and separates the key from the parameters.

use super::bind::Binder;
use super::builder::Builder;
use super::stage::{Laned, Operand, Stage};
use crate::error::{Result, within_limit};
use crate::expr::{Call, Operator};
use crate::program::{
    BindingWidth, Bound, Command, Dispatch, InjectedCode, Key, Parameter, Side, Template, Variable,
};

/// Counters in kernels have 32 bits, and need room to run past their end.
const MAX_COUNT: u64 = 1 << 31;
/// The most workgroups along one side of a grid, on any device.
pub(crate) const MAX_GRID_SIDE: u64 = 65_535;

/// All that an algorithm decides about one dispatch.
pub(super) struct Launch<'a> {
    pub template: Template,
    /// The template's compile-time constants, which are part of the key.
    pub constants: Vec<(&'static str, u32)>,
    /// The template's run-time parameters.
    pub settings: Vec<(&'static str, u64)>,
    /// The length of each axis of the index space.
    pub extents: &'a [usize],
    /// How many leading axes stay fixed while a thread loops.
    pub outer: usize,
    /// How many loads `advance` moves on by.
    pub loop_step: u64,
    pub loads: &'a [Laned<'a>],
    pub injected: Injected<'a>,
    pub store: Laned<'a>,
    /// Buffers that the template itself writes or reads, by its names for them.
    pub buffers: &'a [(&'static str, &'a Operand, BindingWidth)],
    pub workgroups: u64,
}

/// What becomes the [`InjectedCode`] of a kernel.
#[derive(Clone, Copy)]
pub(super) enum Injected<'a> {
    None,
    Operator(&'a Operator),
    /// A raw kernel and its grid, which takes the place of a number of workgroups.
    Raw(&'a Call, [u32; 3]),
}

impl Builder<'_> {
    /// Appends a dispatch, or returns a limit error if it does not fit the device.
    pub(super) fn launch(&mut self, launch: Launch<'_>) -> Result<()> {
        let counts = launch.extents.iter().map(|&extent| extent as u64);
        for count in counts.chain(launch.settings.iter().map(|setting| setting.1)) {
            within_limit("eval", count, "steps along one loop of a kernel", MAX_COUNT)?;
        }
        let mut binder = Binder::new(&self.used, self.device.max_binding_bytes);
        let laned = || launch.loads.iter().chain([&launch.store]);
        let mut loads: Vec<_> = laned().map(|&stage| binder.hook(stage)).collect();
        binder.finish_classes(&mut loads, self.device.profile());
        let store = loads.pop().expect("the last hook");
        launch.buffers.iter().for_each(|&(name, x, width)| binder.named(name, x, width));
        binder.check()?;
        let Binder { bounds, bindings, .. } = binder;

        let key = Key {
            template: launch.template,
            dialect: self.device.dialect,
            constants: launch.constants.clone(),
            settings: launch.settings.iter().map(|setting| setting.0).collect(),
            rank: launch.extents.len(),
            outer: launch.outer,
            bindings,
            loads,
            injected: match launch.injected {
                Injected::None => InjectedCode::None,
                Injected::Operator(Operator { combine, neutral, coefficients, .. }) => {
                    let (combine, neutral) = (combine.clone(), neutral.clone());
                    InjectedCode::Operator { combine, neutral, coefficients: coefficients.len() }
                }
                Injected::Raw(call, _) => InjectedCode::Raw(call.clone()),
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
                let reached =
                    launch.extents.iter().fold(table.element_bytes as u64, |bytes, &extent| {
                        bytes.saturating_mul(extent as u64)
                    });
                traffic[usize::from(stage.scatters(n))] += table.bytes().min(reached);
            }
        }
        let rows = launch.workgroups.div_ceil(MAX_GRID_SIDE);
        let parameters = key.parameters();
        self.program.commands.push(Command::Dispatch(Box::new(Dispatch {
            parameters: parameters.iter().map(|&p| launch.value(p, &key, &bounds)).collect(),
            variables: launch.variables(&parameters),
            key,
            bounds,
            checks: laned().flat_map(|stage| stage.0.checks.iter().copied()).collect(),
            workgroups: match launch.injected {
                Injected::Raw(_, grid) => grid,
                _ => [launch.workgroups.div_ceil(rows) as u32, rows as u32, 1],
            },
            bytes_read: traffic[0],
            bytes_written: traffic[1],
            work: self.work,
        })));
        Ok(())
    }
}

impl Launch<'_> {
    fn stage(&self, side: Side) -> &Stage {
        if let Side::Load(n) = side { self.loads[n].0 } else { self.store.0 }
    }

    /// The parameters that hold variables, in the form of [`Dispatch::variables`].
    fn variables(&self, parameters: &[Parameter]) -> Vec<(usize, Variable, usize)> {
        let variable = |(at, parameter): (usize, &Parameter)| {
            let &Parameter::Scalar(side, n, word) = parameter else { return None };
            Some((at, self.stage(side).variables.iter().find(|known| known.0 == n)?.1, word))
        };
        parameters.iter().enumerate().filter_map(variable).collect()
    }

    /// The word that a parameter holds. Signed values wrap, as the kernel's arithmetic does.
    fn value(&self, parameter: Parameter, key: &Key, bounds: &[Bound]) -> u32 {
        let stage = |side| self.stage(side);
        let layout = |side, n: usize| {
            let Stage { reads, writes, .. } = stage(side);
            &reads.get(n).unwrap_or_else(|| &writes[n - reads.len()]).layout
        };
        match parameter {
            Parameter::Setting(n) => self.settings[n].1 as u32,
            Parameter::Extent(axis) => self.extents[axis] as u32,
            Parameter::LoopStep(axis) => {
                let within: u64 =
                    (axis + 1..self.extents.len()).map(|a| self.loads_along(a)).product();
                let steps = self.loop_step / within;
                (if axis == self.outer { steps } else { steps % self.loads_along(axis) }) as u32
            }
            Parameter::Zero => 0,
            Parameter::Coefficient(word) => match self.injected {
                Injected::Operator(operator) => operator.coefficients[word],
                _ => unreachable!("only an operator has coefficients"),
            },
            Parameter::Word(side, word) => stage(side).words[word],
            Parameter::Scalar(side, n, word) => stage(side).scalars[n].words[word],
            Parameter::TableEnd(side, n) => (stage(side).tables[n].layout.count() - 1) as u32,
            Parameter::Offset(side, n) => {
                let hook = key.hook(side);
                let access =
                    hook.reads.get(n).unwrap_or_else(|| &hook.writes[n - hook.reads.len()]);
                let start = access.binding.map_or(0, |binding| bounds[binding].start);
                (layout(side, n).offset - (start / access.element_bytes as u64) as i64) as u32
            }
            Parameter::Stride(side, n, axis) => layout(side, n).axes[axis].stride as u32,
        }
    }

    fn loads_along(&self, axis: usize) -> u64 {
        load_count(self.extents, axis..axis + 1, self.loads[0].1)
    }
}

/// How many loads it takes to cover `axes`, when packs lie along `lane_axis`.
pub(super) fn load_count(
    extents: &[usize],
    axes: std::ops::Range<usize>,
    lane_axis: Option<usize>,
) -> u64 {
    let width = |axis| if lane_axis == Some(axis) { 4 } else { 1 };
    axes.map(|axis| (extents[axis] as u64).div_ceil(width(axis))).product()
}
