//! Checkpoints and custom rules: a closure goes in, and becomes one step of the traces around it.

use std::cell::Cell;
use std::sync::Arc;

use super::program::{Derivative, Mode, Subroutine};
use super::traced::{Closure, Traced, expect_types};
use crate::device::Device;
use crate::error::Result;
use crate::ops::DynArray;

/// The deepest nesting of rules, which bounds the order of derivatives. A rule is traced along with
/// its function and may call that function, so the nesting must end somewhere.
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

/// The results of `function`, whose derivative in this `mode` is `rule`. The rule takes the
/// arguments, the results, and either the arguments' tangents or the results' cotangents.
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

/// For error messages: the public function that takes a rule in this mode, and what the rule
/// returns.
pub(super) fn names(mode: Mode) -> (&'static str, &'static str) {
    match mode {
        Mode::Forward => ("custom_jvp", "tangent"),
        Mode::Reverse => ("custom_vjp", "cotangent"),
    }
}
