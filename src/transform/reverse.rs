//! Reverse mode. Forward mode on placeholders for the tangents leaves a linear function, whose captures
//! are all that must be kept of the first pass. Its transpose takes cotangents back to the inputs.

use super::forward::{duals, unzip_duals};
use super::ordering::store_totals;
use super::program::{Mode, Program};
use super::rules::{accumulate, transposed};
use super::traced::Traced;
use crate::device::Device;
use crate::dtype::Kind;
use crate::error::Result;
use crate::layout::Layout;
use crate::ops::DynArray;
use crate::trace::Type;

impl Program {
    /// The results, and the linear function from the tangents of the `active` inputs to the
    /// tangents of the first `wanted.len()` results. A tangent that is not wanted may be left zero.
    pub(super) fn linearize(
        &self,
        op: &'static str,
        device: &Device,
        inputs: Vec<DynArray>,
        active: &[bool],
        wanted: &[bool],
    ) -> Result<(Vec<DynArray>, Traced)> {
        let types = inputs.iter().zip(active).filter(|input| *input.1).map(|input| input.0.ty());
        let (types, mut results) = (types.collect(), Vec::new());
        let linear = |tangents: Vec<DynArray>| {
            let inputs = duals(inputs, placed(active, tangents.into_iter().map(Some)));
            let mut tangents;
            (results, tangents) =
                unzip_duals(self.differentiate(op, device, inputs, wanted, Mode::Reverse)?)?;
            tangents.truncate(wanted.len());
            Ok(tangents)
        };
        let linear = Traced::of_types(op, device, types, Box::new(linear))?;
        Ok((results, linear))
    }

    /// The cotangents of the arguments of this linear function, unless they are zero. Each capture is
    /// dropped after its last use.
    pub(super) fn transpose(
        &self,
        op: &'static str,
        device: &Device,
        captures: Vec<DynArray>,
        cotangents: Vec<Option<DynArray>>,
    ) -> Result<Vec<Option<DynArray>>> {
        let (mut known, mut uses) = (vec![None; self.types.len()], self.uses());
        known[self.arguments..].iter_mut().zip(captures).for_each(|(slot, x)| *slot = Some(x));
        let is_linear = |v: usize| !(self.arguments..self.inputs()).contains(&v);
        let mut totals: Vec<Option<DynArray>> = vec![None; self.types.len()];
        let add = |totals: &mut [Option<_>], v: usize, layout: &Layout, part: Option<DynArray>| {
            let can_vary = is_linear(v) && self.types[v].dtype.kind() >= Kind::Float;
            if let Some(part) = part.filter(|_| can_vary) {
                totals[v] = Some(accumulate(totals[v].take(), &self.types[v], layout, part)?);
            }
            Result::<()>::Ok(())
        };
        for (&v, cotangent) in self.results.iter().zip(cotangents) {
            add(&mut totals, v, &Layout::dense(&self.types[v].shape), cotangent)?;
        }

        for step in self.steps.iter().rev() {
            let cotangents =
                Vec::from_iter(totals[step.outputs.clone()].iter_mut().map(Option::take));
            let operand = |n: usize| match step.inputs[n].array() {
                Some(&v) if is_linear(v) => None,
                Some(&v) => {
                    let operand = step.operand(device, n, known[v].as_ref());
                    uses[v] -= 1;
                    known[v].take_if(|_| uses[v] == 0);
                    Some(operand)
                }
                None => Some(step.operand(device, n, None)),
            };
            let operands = Vec::from_iter((0..step.inputs.len()).map(operand));
            if cotangents.iter().all(Option::is_none) {
                continue;
            }
            let dtypes = step.inputs.iter().map(|view| view.dtype_by(|&v| self.types[v].dtype));
            let parts = match &step.subroutine {
                Some(subroutine) => subroutine.transpose(op, device, step, operands, cotangents)?,
                None => transposed(op, step, &operands, &Vec::from_iter(dtypes), cotangents)?,
            };
            for (view, part) in step.inputs.iter().zip(parts) {
                view.array().map_or(Ok(()), |&v| add(&mut totals, v, &view.layout, part))?;
            }
            if step.checkpointed().is_some() {
                let taken = step.arrays().filter_map(|v| Some((v, totals[v].take()?)));
                let (values, mut arrays): (Vec<_>, Vec<_>) = taken.unzip();
                store_totals(&mut arrays)?;
                values.into_iter().zip(arrays).for_each(|(v, total)| totals[v] = Some(total));
            }
        }
        totals.truncate(self.arguments);
        Ok(totals)
    }
}

impl Traced {
    /// As [`Program::transpose`], for a linear function that is needed no more.
    pub(super) fn transposed(
        self,
        op: &'static str,
        cotangents: Vec<Option<DynArray>>,
    ) -> Result<Vec<Option<DynArray>>> {
        self.program.transpose(op, &self.device, self.captures, cotangents)
    }
}

/// Some arrays in the places that are `active`, and nothing in the others.
pub(super) fn placed(
    active: &[bool],
    arrays: impl IntoIterator<Item = Option<DynArray>>,
) -> Vec<Option<DynArray>> {
    let mut arrays = arrays.into_iter();
    active.iter().map(|&is_active| is_active.then(|| arrays.next()??.into())?).collect()
}

/// An array of each type: the one that is given, or else zeros.
pub(super) fn or_zeros<'a>(
    device: &Device,
    arrays: impl IntoIterator<Item = Option<DynArray>>,
    types: impl IntoIterator<Item = &'a Type>,
) -> Result<Vec<DynArray>> {
    let filled = |(ty, x): (_, Option<_>)| x.map_or_else(|| DynArray::zeros(device, ty), Ok);
    types.into_iter().zip(arrays).map(filled).collect()
}
