//! Checkpoints and custom rules: a closure goes in, and becomes one step of the traces around it.

use std::cell::Cell;
use std::sync::Arc;

use super::program::{Derivative, Mode, Program, Subroutine};
use super::traced::{Closure, Traced, expect_types};
use crate::device::Device;
use crate::error::Result;
use crate::ops::DynArray;

/// A rule is traced along with its function, and may call that function. So the rules within rules must
/// end somewhere, and with them the order of the derivatives.
pub(super) const MAX_NESTED_RULES: usize = 4;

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
pub(super) fn names(mode: Mode) -> (&'static str, &'static str) {
    match mode {
        Mode::Forward => ("custom_jvp", "tangent"),
        Mode::Reverse => ("custom_vjp", "cotangent"),
    }
}

impl Program {
    /// As [`run`](Self::run), but no check fails where `flag` is false.
    fn run_if(&self, flag: &DynArray, inputs: Vec<DynArray>) -> Result<Vec<DynArray>> {
        self.interpret(inputs, |step, sources| {
            let mut operands = step.operands(flag.device(), sources);
            if let Some(subroutine) = &step.subroutine {
                return subroutine.call_if(flag, operands);
            }
            if step.check.is_some() {
                operands[0] = flag.select(&operands[0], 0)?;
            }
            step.apply(operands)
        })
    }
}

impl Subroutine {
    /// The results of a subroutine of the same kind, in which no check fails where `flag` is false.
    fn call_if(&self, flag: &DynArray, inputs: Vec<DynArray>) -> Result<Vec<DynArray>> {
        let (arguments, rest) = inputs.split_at(self.body.arguments);
        let (captures, rule_captures) = rest.split_at(self.body.captures);
        let body = |own: Vec<_>| self.body.run_if(flag, [&own, captures].concat());
        let Derivative::Custom(mode, rule) = &self.derivative else {
            return checkpoint(flag.device(), arguments, body);
        };
        let rule = rule.as_ref().map(|rule| -> Closure<'_> {
            Box::new(|own| rule.run_if(flag, [&own, rule_captures].concat()))
        });
        custom(*mode, flag.device(), arguments, Box::new(body), rule)
    }
}

impl Traced {
    /// As [`call`](Self::call), but no check fails where `flag`, a `bool` with no axes, is false.
    pub fn call_if(&self, flag: &DynArray, arguments: &[DynArray]) -> Result<Vec<DynArray>> {
        let inputs = [arguments, &self.captures].concat();
        DynArray::unwatched(&self.device, || self.program.run_if(flag, inputs))
    }
}
