//! Replays a traced function so that its checks cannot fail where a flag is false. A conditional loop
//! needs that for the steps after its end, whose results it drops.

use super::program::{Derivative, Program, Subroutine};
use super::subroutines::{checkpoint, custom};
use super::traced::{Closure, Traced};
use crate::error::Result;
use crate::ops::DynArray;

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
