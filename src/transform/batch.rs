//! Batching: a program for one example and the inputs of many go in, and the results of all come out.

use super::program::{Batched, Program};
use super::rules::batched;
use crate::device::Device;
use crate::error::Result;
use crate::layout::Axis;
use crate::ops::DynArray;

impl Program {
    /// The results of `size` examples, each along a first axis. There is at least one example. What
    /// depends on no batched input is computed once.
    pub(super) fn batch(
        &self,
        device: &Device,
        size: usize,
        inputs: Vec<Batched>,
    ) -> Result<Vec<DynArray>> {
        self.batch_or_share(device, size, inputs)?
            .iter()
            .map(|result| result.for_all(size))
            .collect()
    }

    /// As [`batch`](Self::batch), but a result that all examples share stays one array.
    pub(super) fn batch_or_share(
        &self,
        device: &Device,
        size: usize,
        inputs: Vec<Batched>,
    ) -> Result<Vec<Batched>> {
        self.interpret(inputs, |step, sources| {
            let operand = |(n, source): (usize, Option<Batched>)| match source {
                Some(Batched { array, is_batched: true }) => {
                    let mut layout = step.inputs[n].layout.clone();
                    layout.axes.insert(0, Axis::new(size, (array.size() / size as u64) as i64));
                    Batched { array: array.viewed(&layout), is_batched: true }
                }
                _ => Batched {
                    array: step.operand(device, n, source.as_ref().map(|x| &x.array)),
                    is_batched: false,
                },
            };
            let operands = Vec::from_iter(sources.into_iter().enumerate().map(operand));
            let is_batched = operands.iter().any(|operand| operand.is_batched);
            let outputs = match &step.subroutine {
                _ if !is_batched => step.apply(operands.into_iter().map(|x| x.array).collect())?,
                Some(subroutine) => return subroutine.batch(device, size, operands),
                None => batched(step, size, &operands)?,
            };
            Ok(outputs.into_iter().map(|array| Batched { array, is_batched }).collect())
        })
    }
}
