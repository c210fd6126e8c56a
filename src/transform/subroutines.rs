//! Checkpoints and custom rules: how each becomes a [`Subroutine`], and what the interpreters do with one.

use std::cell::Cell;
use std::sync::Arc;

use super::forward::{apart, duals};
use super::program::{Batched, Derivative, Dual, Mode, Program, Step, Subroutine};
use super::reverse::placed;
use super::traced::{Closure, Traced, expect_types};
use crate::device::Device;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::ops::DynArray;
use crate::trace::{Primitive, Type};

/// A rule is traced along with its function, and may call that function. So the rules within rules must
/// end somewhere, and with them the order of the derivatives.
const MAX_NESTED_RULES: usize = 4;

thread_local! {
    /// How many custom rules this thread is in the midst of tracing.
    static NESTED_RULES: Cell<usize> = const { Cell::new(0) };
}

/// The results of `function`, which reverse mode computes again in place of keeping what they need.
pub(crate) fn checkpoint(
    device: &Device,
    arguments: &[DynArray],
    function: impl FnOnce(Vec<DynArray>) -> Result<Vec<DynArray>>,
) -> Result<Vec<DynArray>> {
    let Traced { program, captures, .. } = Traced::new("checkpoint", device, arguments, function)?;
    let subroutine = Subroutine { body: program, derivative: Derivative::Recomputed };
    Arc::new(subroutine).call([arguments, &captures].concat())
}

/// The results of `function`, whose derivative in this `mode` is `rule`. The rule takes the arguments,
/// the results, and the tangents of the first or the cotangents of the second.
pub(crate) fn custom(
    mode: Mode,
    device: &Device,
    arguments: &[DynArray],
    function: Closure<'_>,
    rule: Option<Closure<'_>>,
) -> Result<Vec<DynArray>> {
    if !arguments.iter().any(|argument| argument.node.is_transformed()) {
        return function(arguments.to_vec());
    }
    let (op, noun) = names(mode);
    let body = Traced::new(op, device, arguments, function)?;
    let mut sides =
        [Vec::from_iter(arguments.iter().map(DynArray::ty)), body.results().cloned().collect()];
    let both = sides.concat();
    sides.rotate_left(usize::from(mode == Mode::Reverse));
    let [taken, given] = sides;

    let trace = |rule| {
        let _nested = Nested(NESTED_RULES.replace(NESTED_RULES.get() + 1));
        let trace = || Traced::of_types(op, device, [both, taken].concat(), rule);
        let rule = DynArray::unwatched(device, trace)?;
        expect_types(op, noun, rule.results().cloned(), given.iter())?;
        Result::<_>::Ok((rule.program, rule.captures))
    };
    let rule = rule.filter(|_| NESTED_RULES.get() < MAX_NESTED_RULES).map(trace).transpose()?;
    let (rule, captures) = rule.unzip();
    let inputs = [arguments, &body.captures, &captures.unwrap_or_default()].concat();
    Arc::new(Subroutine { body: body.program, derivative: Derivative::Custom(mode, rule) })
        .call(inputs)
}

/// Puts [`NESTED_RULES`] back, even if a rule panics.
struct Nested(usize);

impl Drop for Nested {
    fn drop(&mut self) {
        NESTED_RULES.set(self.0);
    }
}

/// The function that gives a rule in this mode, and what the rule returns.
fn names(mode: Mode) -> (&'static str, &'static str) {
    match mode {
        Mode::Forward => ("custom_jvp", "tangent"),
        Mode::Reverse => ("custom_vjp", "cotangent"),
    }
}

impl Subroutine {
    /// The results with their tangents.
    pub(super) fn differentiate(
        self: &Arc<Self>,
        op: &'static str,
        inputs: Vec<DynArray>,
        tangents: Vec<Option<DynArray>>,
        mode: Mode,
    ) -> Result<Vec<Dual>> {
        let (device, arguments) = (&inputs[0].device.clone(), self.body.arguments);
        let own = match &self.derivative {
            Derivative::Recomputed if mode == Mode::Forward => {
                return self.recomputed_with_tangents(op, device, duals(inputs, tangents));
            }
            Derivative::Recomputed => None,
            Derivative::Custom(own, _) if tangents[arguments..].iter().any(Option::is_some) => {
                let reason =
                    "it captures an array that is being differentiated; make that an argument";
                return Err(Error::invalid(names(*own).0, reason));
            }
            Derivative::Custom(own, _) => Some(*own),
        };
        let mut results = self.call(inputs.clone())?;
        let (inputs, tangents) = apart(duals(inputs, tangents))?;
        let found = match (own, mode) {
            (None, _) => {
                results = results.iter().map(stored).collect();
                self.step(Primitive::SubroutineTangent, &[inputs, tangents].concat())?
            }
            (Some(Mode::Forward), _) => self.by_rule(&inputs, &results, &tangents[..arguments])?,
            (Some(Mode::Reverse), Mode::Reverse) => self
                .step(Primitive::SubroutineTangent, &[&inputs[..], &results, &tangents].concat())?,
            (Some(Mode::Reverse), Mode::Forward) => {
                let pull = |cotangents: Vec<_>| self.by_rule(&inputs, &results, &cotangents);
                let tangents = tangents.into_iter().take(arguments).map(Some).collect();
                let found = Traced::new(op, device, &results, pull)?.transposed(op, tangents)?;
                return Ok(duals(results, found));
            }
        };
        Ok(duals(results, found.into_iter().map(Some)))
    }

    /// A checkpoint of the body and its tangents, for any reverse mode around this forward one.
    fn recomputed_with_tangents(
        &self,
        op: &'static str,
        device: &Device,
        inputs: Vec<Dual>,
    ) -> Result<Vec<Dual>> {
        let (body, active) =
            (&self.body, Vec::from_iter(inputs.iter().map(|x| x.tangent.is_some())));
        let (values, tangents): (Vec<_>, Vec<_>) =
            inputs.into_iter().map(|x| (x.value, x.tangent)).unzip();
        let arguments = Vec::from_iter(values.into_iter().chain(tangents.into_iter().flatten()));
        let mut results = checkpoint(device, &arguments, |mut values| {
            let tangents = placed(&active, values.split_off(body.inputs()).into_iter().map(Some));
            let inputs = duals(values, tangents);
            let (values, tangents) = apart(body.differentiate(
                op,
                device,
                inputs,
                body.results.len(),
                Mode::Forward,
            )?)?;
            Ok([values, tangents].concat())
        })?;
        let tangents = results.split_off(body.results.len());
        Ok(duals(results, tangents.into_iter().map(Some)))
    }

    /// What a custom rule makes of some tangents or cotangents.
    fn by_rule(
        &self,
        inputs: &[DynArray],
        results: &[DynArray],
        changes: &[DynArray],
    ) -> Result<Vec<DynArray>> {
        let Derivative::Custom(mode, rule) = &self.derivative else {
            unreachable!("it has a rule")
        };
        let reason = format!("its rules call one another more than {MAX_NESTED_RULES} deep");
        let rule = rule.as_ref().ok_or_else(|| Error::invalid(names(*mode).0, reason))?;
        let (arguments, captures) = (&inputs[..self.body.arguments], &inputs[self.body.inputs()..]);
        rule.run(inputs[0].device(), [arguments, results, changes, captures].concat())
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
            Derivative::Custom(_, Some(rule)) => rule.captures,
            _ => 0,
        };
        let count = self.body.inputs() + rule_captures;
        let first = operands.len() - count;
        let active = Vec::from_iter(operands[first..].iter().map(Option::is_none));
        // A rule may apply the subroutine itself to tangents. It is then linear in them, and has the same
        // derivative everywhere.
        let types = self.body.types[..self.body.inputs()].iter();
        let mut operands = operands.into_iter();
        let mut inputs = or_zeros(device, operands.by_ref().take(self.body.inputs()), types)?;
        inputs.extend(operands.by_ref().take(rule_captures).flatten());

        let found = if let Derivative::Custom(Mode::Reverse, _) = self.derivative {
            let results = or_zeros(device, operands.chain(std::iter::repeat(None)), &step.types)?;
            let cotangents = or_zeros(device, cotangents, &step.types)?;
            self.by_rule(&inputs, &results, &cotangents)?.into_iter().map(Some).collect()
        } else {
            inputs.truncate(self.body.inputs());
            self.body.pull_back_afresh(
                op,
                device,
                inputs,
                &active[..self.body.inputs()],
                cotangents,
            )?
        };
        Ok([vec![None; first], found].concat())
    }

    /// The results of so many examples, as a subroutine of the same kind.
    pub(super) fn batch(
        &self,
        device: &Device,
        size: usize,
        inputs: Vec<Batched>,
    ) -> Result<Vec<DynArray>> {
        let (arguments, rest) = inputs.split_at(self.body.arguments);
        let (captures, rule_captures) = rest.split_at(self.body.captures);
        let Derivative::Custom(mode, rule) = &self.derivative else {
            let arrays = Vec::from_iter(arguments.iter().map(|x| x.array.clone()));
            return checkpoint(device, &arrays, |arrays| {
                let own =
                    arrays.into_iter().zip(arguments).map(|(array, x)| Batched { array, ..*x });
                self.body.batch(device, size, own.chain(captures.iter().cloned()).collect())
            });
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
        let arguments = arguments.iter().map(|x| x.spread(size)).collect::<Result<Vec<_>>>()?;
        let rule = rule.as_ref().map(|rule| of_all(rule, device, size, rule_captures));
        custom(*mode, device, &arguments, of_all(&self.body, device, size, captures), rule)
    }
}

impl Program {
    /// The cotangents of the `active` inputs, by a second run that starts only once those of the results
    /// are there. That also keeps the two runs from being merged as common subexpressions.
    fn pull_back_afresh(
        &self,
        op: &'static str,
        device: &Device,
        mut inputs: Vec<DynArray>,
        active: &[bool],
        cotangents: Vec<Option<DynArray>>,
    ) -> Result<Vec<Option<DynArray>>> {
        let cotangents = Vec::from_iter(cotangents.into_iter().map(|x| x.as_ref().map(stored)));
        for argument in &mut inputs[..self.arguments] {
            *argument = after(argument, &cotangents)?;
        }
        let (_, linear) = self.linearize(op, device, inputs, active, self.results.len())?;
        let mut found = linear.transposed(op, cotangents)?;
        // The checkpoint before this one waits for the first cotangent, so all must be done by then. The
        // others would keep the second run alive.
        if let [Some(first), others @ ..] = &mut found[..] {
            others.iter_mut().flatten().for_each(|x| *x = stored(x));
            *first = after(first, others)?;
        }
        Ok(placed(active, found))
    }

    /// As [`run`](Self::run), but no check fails where `flag` is false.
    fn run_if(&self, flag: &DynArray, inputs: Vec<DynArray>) -> Result<Vec<DynArray>> {
        self.interpret(inputs, |step, sources| {
            let mut operands = step.operands(flag.device(), sources);
            match step.subroutine.as_deref() {
                Some(Subroutine { body, derivative: Derivative::Recomputed }) => {
                    let captures = operands.split_off(body.arguments);
                    let guarded = |own: Vec<_>| body.run_if(flag, [own, captures].concat());
                    return checkpoint(flag.device(), &operands, guarded);
                }
                _ if step.check.is_some() => operands[0] = flag.select(&operands[0], 0)?,
                _ => {}
            }
            step.apply(operands)
        })
    }
}

impl Traced {
    /// As [`call`](Self::call), but no check fails where `flag`, a `bool` with no axes, is false.
    pub fn call_if(&self, flag: &DynArray, arguments: &[DynArray]) -> Result<Vec<DynArray>> {
        let inputs = [arguments, &self.captures].concat();
        DynArray::unwatched(&self.device, || self.program.run_if(flag, inputs))
    }
}

/// The same array, which is stored and never fused into its readers.
fn stored(x: &DynArray) -> DynArray {
    match x.node.owner().op() {
        Some(op) if op.primitive != Primitive::Materialize => x.derived(Primitive::Materialize, []),
        _ => x.clone(),
    }
}

/// The same array, which depends on an element of each of some others, and so is computed after them.
fn after(x: &DynArray, others: &[Option<DynArray>]) -> Result<DynArray> {
    let flags = others.iter().flatten().filter(|other| other.size() > 0);
    let mut flags = flags.map(|other| other.viewed(&Layout::default()).cast(DType::Bool));
    let Some(first) = flags.next() else { return Ok(x.clone()) };
    flags.try_fold(first, |any, flag| any.logical_or(flag))?.select(x, x)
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
