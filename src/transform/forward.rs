//! Forward mode: a program and the tangents of its inputs go in, and the tangents of its results come out.

use super::program::{Dual, Mode, Program, Step};
use super::rules::{Application, is_differentiable, tangents};
use crate::device::Device;
use crate::dtype::Kind;
use crate::error::Result;
use crate::ops::DynArray;

impl Program {
    /// The results, with a tangent for each that is `wanted`. In reverse `mode` the tangents are
    /// placeholders, and what is made from them is to be transposed.
    pub(super) fn differentiate(
        &self,
        op: &'static str,
        device: &Device,
        inputs: Vec<Dual>,
        wanted: &[bool],
        mode: Mode,
    ) -> Result<Vec<Dual>> {
        let is_wanted = self.wanted_tangents(wanted);
        self.interpret(inputs, |step, sources| {
            let is_wanted = &is_wanted[step.outputs.clone()];
            let has_tangent = |source: &Dual| source.tangent.is_some();
            let is_active =
                propagates(step, is_wanted) && sources.iter().flatten().any(has_tangent);
            let operand = |(n, source): (usize, Option<Dual>)| {
                let (value, tangent) = source.map(|x| (x.value, x.tangent)).unzip();
                let tangent = tangent.flatten().filter(|_| is_active);
                let tangent = tangent.map(|tangent| tangent.viewed(&step.inputs[n].layout));
                (step.operand(device, n, value.as_ref()), tangent)
            };
            let (operands, given): (Vec<_>, Vec<_>) =
                sources.into_iter().enumerate().map(operand).unzip();
            if let Some(subroutine) = step.subroutine.as_ref().filter(|_| is_active) {
                return subroutine.differentiate(op, operands, given, is_wanted, mode);
            }
            if !is_active {
                return Ok(duals(step.apply(operands)?, []));
            }
            let outputs = step.apply(operands.clone())?;
            let (operands, given) = (&operands[..], &given[..]);
            let found =
                tangents(&Application { op, step, operands, outputs: &outputs, is_wanted }, given)?;
            Ok(duals(outputs, found))
        })
    }

    /// For each value, whether its tangent can reach a result that is `wanted`. An operation with
    /// no rule is an error only on such a path.
    fn wanted_tangents(&self, wanted: &[bool]) -> Vec<bool> {
        let mut is_wanted = vec![false; self.types.len()];
        let is_float = |v: usize| self.types[v].dtype.kind() >= Kind::Float;
        self.results
            .iter()
            .zip(wanted)
            .for_each(|(&v, &is_so)| is_wanted[v] |= is_so && is_float(v));
        for step in self.steps.iter().rev() {
            let outputs = &is_wanted[step.outputs.clone()];
            if propagates(step, outputs) {
                let inside = step.checkpointed().map(|body| body.wanted_tangents(outputs));
                for (n, view) in step.inputs.iter().enumerate() {
                    let is_passed = inside.as_ref().is_none_or(|inside| inside[n]);
                    if let Some(&v) = view.array().filter(|_| is_passed) {
                        is_wanted[v] = is_float(v);
                    }
                }
            }
        }
        is_wanted
    }

    /// For each result, whether it can have a tangent if just the inputs that are `active` have one.
    pub(super) fn active_results(&self, mut active: Vec<bool>) -> Vec<bool> {
        for step in &self.steps {
            let given = step.inputs.iter().map(|view| view.array().is_some_and(|&v| active[v]));
            let given = Vec::from_iter(given);
            let is_active = given.contains(&true) && is_differentiable(&step.primitive);
            match step.checkpointed() {
                Some(body) => active.extend(body.active_results(given)),
                None => active.extend(
                    step.types.iter().map(|ty| is_active && ty.dtype.kind() >= Kind::Float),
                ),
            }
        }
        self.results.iter().map(|&v| active[v]).collect()
    }
}

/// Whether a step turns tangents of its inputs into a tangent that is wanted.
fn propagates(step: &Step, is_wanted: &[bool]) -> bool {
    is_wanted.contains(&true) && is_differentiable(&step.primitive)
}

/// Each value with its tangent. A value has none if it is empty, is no float, or lies past the end
/// of `tangents`.
pub(super) fn duals(
    values: Vec<DynArray>,
    tangents: impl IntoIterator<Item = Option<DynArray>>,
) -> Vec<Dual> {
    let mut tangents = tangents.into_iter();
    let dual = |value: DynArray| {
        let can_vary = value.dtype().kind() >= Kind::Float && value.size() > 0;
        Dual { tangent: tangents.next().flatten().filter(|_| can_vary), value }
    };
    values.into_iter().map(dual).collect()
}

/// The values, and their tangents with zeros written out.
pub(super) fn unzip_duals(duals: Vec<Dual>) -> Result<(Vec<DynArray>, Vec<DynArray>)> {
    let pair = |Dual { value, tangent }| {
        let tangent = tangent.map_or_else(|| value.full_like(false), Ok)?;
        Ok((value, tangent))
    };
    duals.into_iter().map(pair).collect()
}
