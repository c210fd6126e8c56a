//! Loops on stored arrays: the step is recorded once, and queued again and again.

use super::DynArray;
use super::prepare::Function;
use super::value::Value;
use crate::device::Device;
use crate::error::Result;
use crate::eval::Role;
use crate::gpu::once_compiled;

/// A loop that is ready to run.
pub(crate) struct Repeated<N> {
    device: Device,
    step: Function,
    /// What the first step gets of the step before. A condition is the last of these.
    state: Vec<DynArray>,
    /// The plain numbers that the nth step gets after the state.
    numbers: N,
}

impl<N: Fn(usize) -> Vec<Value>> Repeated<N> {
    /// `step` gets the state and the numbers, and returns a state of the same dtypes and shapes.
    pub fn record(
        device: &Device,
        role: Role,
        state: Vec<DynArray>,
        numbers: N,
        step: impl FnOnce(Vec<DynArray>) -> Result<Vec<DynArray>>,
    ) -> Result<Self> {
        let step = |arrays| Ok(step(arrays)?.into_iter().map(Value::Array).collect());
        let step = Function::record(device, role, &arguments(state.clone(), numbers(0)), step)?;
        Ok(Repeated { device: device.clone(), step, state, numbers })
    }

    /// Queues so many steps, and returns the state after them.
    pub fn counted(self, count: usize) -> Result<Vec<DynArray>> {
        let Repeated { step, state, numbers, .. } = self;
        (0..count).try_fold(state, |state, n| step.run(&arguments(state, numbers(n))))
    }

    /// The first state whose condition is false, or that after `most` steps, and the steps to it.
    /// Steps are queued in blocks, and the device skips those after the end.
    pub async fn conditional(self, most: usize) -> Result<(Vec<DynArray>, usize)> {
        let Repeated { device, step, mut state, numbers } = self;
        let profile = device.capabilities().profile();
        let ([fewest, longest], mut start) = (profile.steps_per_look, 0);
        while start < most {
            let end = most.min(start + (start / profile.look_ratio).clamp(fewest, longest));
            // These states share a few buffers, so only the one at which the steps end is whole.
            let mut states = vec![state];
            for n in start..end {
                let given = arguments(states[n - start].clone(), numbers(n));
                states.push(match n {
                    0 => once_compiled(|| step.run(&given)).await?,
                    _ => step.run_step(&given)?,
                });
            }
            let steps = step.steps().await?;
            state = states.swap_remove(steps - start);
            if steps < end {
                return Ok((state, steps));
            }
            start = end;
        }
        Ok((state, most))
    }
}

fn arguments(state: Vec<DynArray>, numbers: Vec<Value>) -> Vec<Value> {
    state.into_iter().map(Value::Array).chain(numbers).collect()
}
