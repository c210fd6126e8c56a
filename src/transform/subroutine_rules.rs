//! What the three interpreters do with a [`Subroutine`]. Each rule runs an interpreter in its turn.

use std::sync::Arc;

use super::forward::{duals, unzip_duals};
use super::ordering::{after, evaluate_if_concrete, stored};
use super::program::{Batched, Derivative, Dual, Mode, Program, Step, Subroutine};
use super::reverse::{or_zeros, placed};
use super::subroutines::{MAX_NESTED_RULES, checkpoint, custom, names};
use super::traced::{Closure, Traced};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::ops::DynArray;
use crate::trace::Primitive;

impl Subroutine {
    /// The results, with a tangent for each that is `wanted`.
    pub(super) fn differentiate(
        self: &Arc<Self>,
        op: &'static str,
        inputs: Vec<DynArray>,
        tangents: Vec<Option<DynArray>>,
        wanted: &[bool],
        mode: Mode,
    ) -> Result<Vec<Dual>> {
        let (device, arguments) = (&inputs[0].device.clone(), self.body.arguments);
        let Derivative::Custom(own, _) = self.derivative else {
            let active = Vec::from_iter(tangents.iter().map(Option::is_some));
            let (results, found) = match mode {
                Mode::Forward => {
                    self.recomputed_with_tangents(op, device, inputs, tangents, wanted)?
                }
                Mode::Reverse => self.stored_with_tangents(inputs, tangents)?,
            };
            // A result that cannot vary gets no tangent. A tangent of zeros would make all later
            // steps be differentiated too.
            let found = self.body.active_results(active).into_iter().zip(found);
            return Ok(duals(
                results,
                found.map(|(is_active, tangent)| is_active.then_some(tangent)),
            ));
        };
        if tangents[arguments..].iter().any(Option::is_some) {
            let reason = "it captures an array that is being differentiated; make that an argument";
            return Err(Error::invalid(names(own).0, reason));
        }
        let results = self.call(inputs.clone())?;
        let (inputs, tangents) = unzip_duals(duals(inputs, tangents))?;
        let found = match (own, mode) {
            (Mode::Forward, Mode::Forward) => {
                self.by_rule(&inputs, &results, &tangents[..arguments])?
            }
            (Mode::Forward, Mode::Reverse) => {
                // A tangent that depends on no placeholder is zero, and leaves nothing to transpose.
                let found = self.by_rule(&inputs, &results, &tangents[..arguments])?.into_iter();
                return Ok(duals(results, found.map(|x| x.node.is_transformed().then_some(x))));
            }
            (Mode::Reverse, Mode::Reverse) => self
                .step(Primitive::SubroutineTangent, &[&inputs[..], &results, &tangents].concat())?,
            (Mode::Reverse, Mode::Forward) => {
                let pull = |cotangents: Vec<_>| self.by_rule(&inputs, &results, &cotangents);
                let tangents = tangents.into_iter().take(arguments).map(Some).collect();
                let found = Traced::new(op, device, &results, pull)?.transposed(op, tangents)?;
                return Ok(duals(results, found));
            }
        };
        Ok(duals(results, found.into_iter().map(Some)))
    }

    /// A checkpoint's results, and one step for their tangents, whose transpose runs the body again.
    fn stored_with_tangents(
        self: &Arc<Self>,
        inputs: Vec<DynArray>,
        tangents: Vec<Option<DynArray>>,
    ) -> Result<(Vec<DynArray>, Vec<DynArray>)> {
        let results = Vec::from_iter(self.call(inputs.clone())?.iter().map(stored));
        evaluate_if_concrete(&results);
        let (inputs, tangents) = unzip_duals(duals(inputs, tangents))?;
        Ok((results, self.step(Primitive::SubroutineTangent, &[inputs, tangents].concat())?))
    }

    /// A checkpoint of the body and its tangents, for any reverse mode around this forward one.
    fn recomputed_with_tangents(
        &self,
        op: &'static str,
        device: &Device,
        inputs: Vec<DynArray>,
        tangents: Vec<Option<DynArray>>,
        wanted: &[bool],
    ) -> Result<(Vec<DynArray>, Vec<DynArray>)> {
        let (body, active) = (&self.body, Vec::from_iter(tangents.iter().map(Option::is_some)));
        let arguments = Vec::from_iter(inputs.into_iter().chain(tangents.into_iter().flatten()));
        let mut results = checkpoint(device, &arguments, |mut values| {
            let tangents = placed(&active, values.split_off(body.inputs()).into_iter().map(Some));
            let inputs = duals(values, tangents);
            let (values, tangents) =
                unzip_duals(body.differentiate(op, device, inputs, wanted, Mode::Forward)?)?;
            Ok([values, tangents].concat())
        })?;
        let tangents = results.split_off(body.results.len());
        Ok((results, tangents))
    }

    /// What a custom rule makes of some tangents or cotangents. The rule's checkpoints are inlined,
    /// since they would hide from a transpose which values depend on `changes`, and whether
    /// linearly.
    fn by_rule(
        &self,
        inputs: &[DynArray],
        results: &[DynArray],
        changes: &[DynArray],
    ) -> Result<Vec<DynArray>> {
        let Derivative::Custom(mode, rule) = &self.derivative else {
            unreachable!("it has a rule")
        };
        let Some(rule) = rule else {
            let reason = format!("its rules call one another more than {MAX_NESTED_RULES} deep");
            return Err(Error::invalid(names(*mode).0, reason));
        };
        let (arguments, captures) = (&inputs[..self.body.arguments], &inputs[self.body.inputs()..]);
        rule.run_inlined(inputs[0].device(), [arguments, results, changes, captures].concat())
    }

    /// The cotangents of the operands of a step that are linear, and so are not known.
    pub(super) fn transpose(
        &self,
        op: &'static str,
        device: &Device,
        step: &Step,
        operands: Vec<Option<DynArray>>,
        cotangents: Vec<Option<DynArray>>,
    ) -> Result<Vec<Option<DynArray>>> {
        let rule_captures = match &self.derivative {
            Derivative::Custom(_, Some(rule)) => &rule.types[rule.arguments..rule.inputs()],
            _ => &[],
        };
        let types = [&self.body.types[..self.body.inputs()], rule_captures].concat();
        let first = operands.len() - types.len();
        let active = Vec::from_iter(operands[first..].iter().map(Option::is_none));
        // A rule may apply the subroutine itself to tangents. It is then linear in them, and has the same
        // derivative everywhere.
        let mut operands = operands.into_iter();
        let mut inputs = or_zeros(device, operands.by_ref(), &types)?;

        let found = if let Derivative::Custom(Mode::Reverse, _) = self.derivative {
            let results = or_zeros(device, operands.chain(std::iter::repeat(None)), &step.types)?;
            let cotangents = or_zeros(device, cotangents, &step.types)?;
            self.by_rule(&inputs, &results, &cotangents)?.into_iter().map(Some).collect()
        } else {
            // The second run starts only once the cotangents are there, which also keeps it from
            // being merged with the first as a common subexpression.
            let (body, active) = (&self.body, &active[..self.body.inputs()]);
            let cotangents = Vec::from_iter(cotangents.into_iter().map(|x| x.as_ref().map(stored)));
            inputs.truncate(body.inputs());
            for argument in &mut inputs[..body.arguments] {
                *argument = after(argument, cotangents.iter().flatten())?;
            }
            let wanted = Vec::from_iter(cotangents.iter().map(Option::is_some));
            let (_, linear) = body.linearize(op, device, inputs, active, &wanted)?;
            placed(active, linear.transposed(op, cotangents)?)
        };
        Ok([vec![None; first], found].concat())
    }

    /// The results of `size` examples, as a subroutine of the same kind.
    pub(super) fn batch(
        &self,
        device: &Device,
        size: usize,
        inputs: Vec<Batched>,
    ) -> Result<Vec<Batched>> {
        let (arguments, rest) = inputs.split_at(self.body.arguments);
        let (captures, rule_captures) = rest.split_at(self.body.captures);
        let Derivative::Custom(mode, rule) = &self.derivative else {
            let arrays = Vec::from_iter(arguments.iter().map(|x| x.array.clone()));
            let like = |(array, x): (_, &Batched)| Batched { array, ..*x };
            let mut traced = Vec::new();
            let results = checkpoint(device, &arrays, |arrays| {
                let own = arrays.into_iter().zip(arguments).map(like);
                let inputs = own.chain(captures.iter().cloned()).collect();
                traced = self.body.batch_or_share(device, size, inputs)?;
                Ok(traced.iter().map(|x| x.array.clone()).collect())
            })?;
            return Ok(results.into_iter().zip(&traced).map(like).collect());
        };
        // With every argument batched, the cotangents of a shared one are summed by its broadcast.
        fn of_all<'a>(
            program: &'a Program,
            device: &'a Device,
            size: usize,
            captures: &'a [Batched],
        ) -> Closure<'a> {
            Box::new(move |arrays| {
                let own = arrays.into_iter().map(|array| Batched { array, is_batched: true });
                program.batch(device, size, own.chain(captures.iter().cloned()).collect())
            })
        }
        let arguments = arguments.iter().map(|x| x.for_all(size)).collect::<Result<Vec<_>>>()?;
        let rule = rule.as_ref().map(|rule| of_all(rule, device, size, rule_captures));
        let body = of_all(&self.body, device, size, captures);
        let results = custom(*mode, device, &arguments, body, rule)?.into_iter();
        Ok(results.map(|array| Batched { array, is_batched: true }).collect())
    }
}
