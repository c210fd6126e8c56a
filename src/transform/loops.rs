//! Loops with a carried state. The body is traced once. On stored arrays `ops` repeats it on the
//! device; on traced ones it is unrolled, so that every transformation applies to it.

use std::sync::Arc;

use futures_util::future::{Either, ready};

use super::Traced;
use super::program::{Program, Step};
use super::subroutines::checkpoint;
use crate::device::Device;
use crate::dtype::{Constant, DType};
use crate::error::{Error, Result, within_limit};
use crate::eval::Role;
use crate::ops::{DynArray, PreparedValue as Value, Repeated, Rng, common_device};

/// The most operations in all the steps of an unrolled loop. Each takes the host's time and memory.
const MAX_UNROLLED: u64 = 1 << 18;

/// A loop whose body has been traced, with its first state and its most steps.
pub(crate) struct Loop {
    op: &'static str,
    count: usize,
    state: Vec<DynArray>,
    /// From the state and the step's numbers to the next state.
    body: Traced,
    numbers: Numbers,
}

/// What the host knows of each step: its index, and then the state of each generator.
struct Numbers {
    device: Device,
    /// Each generator at the start, and its draws in one step.
    generators: Vec<(Rng, u64)>,
}

impl Numbers {
    fn values(&self, step: usize) -> Vec<Value> {
        let state = |(rng, draws): &(Rng, u64)| rng.state(draws.wrapping_mul(step as u64));
        [index(step)].into_iter().chain(self.generators.iter().flat_map(state)).collect()
    }

    /// A state, and after it the numbers of a step as arrays.
    fn after(&self, state: &[DynArray], step: usize) -> Vec<DynArray> {
        [state, &Value::arrays(&self.device, self.values(step))].concat()
    }
}

impl Loop {
    /// Traces `body`, which gets the index, and the arrays and the generators of the state.
    pub fn new(
        op: &'static str,
        count: usize,
        state: Vec<Value>,
        generators: Vec<Rng>,
        body: impl FnOnce(DynArray, Vec<DynArray>, Vec<Rng>) -> Result<(Vec<Value>, Vec<Rng>)>,
    ) -> Result<Loop> {
        within_limit(op, count as u64, "steps", i32::MAX as u64)?;
        let devices = state.iter().filter_map(Value::array).map(DynArray::device);
        let Some(device) = devices.chain(generators.iter().map(Rng::device)).next().cloned() else {
            return Err(Error::invalid(op, "the state needs an array, to name the device"));
        };
        let generators = generators.into_iter().map(|rng| (rng, 0)).collect();
        let (state, mut numbers) =
            (Value::arrays(&device, state), Numbers { device: device.clone(), generators });
        let examples = numbers.after(&state, 0);
        common_device(op, &examples)?;
        let body = Traced::new(op, &device, &examples, |mut given| {
            let own = given.split_off(state.len());
            let (generators, progress) = Rng::traced(&own[1..]);
            let (next, generators) = body(own[0].clone(), given, generators)?;
            for ((progress, rng), (_, draws)) in
                progress.iter().zip(&generators).zip(&mut numbers.generators)
            {
                let refuse =
                    || Error::invalid(op, "the body must return the generator that it gets");
                *draws = progress.draws_of(rng).ok_or_else(refuse)?;
            }
            let next = Value::arrays(&device, next);
            expect_alike(op, &state, &next).map(|()| next)
        })?;
        Ok(Loop { op, count, state, body, numbers })
    }

    pub fn device(&self) -> &Device {
        &self.numbers.device
    }

    /// The draws of all the steps from each generator.
    pub fn draws(&self) -> Vec<u64> {
        self.numbers.generators.iter().map(|x| x.1.wrapping_mul(self.count as u64)).collect()
    }

    /// The state after all the steps.
    pub fn counted(self) -> Result<Vec<DynArray>> {
        if self.is_unrolled(&[&self.body]) {
            let step = |state: &[_], numbers: &[_]| self.body.call(&[state, numbers].concat());
            return self.unrolled(self.state.clone(), operations(&self.body.program), step);
        }
        let Loop { count, state, body, numbers, .. } = self;
        let (values, step) = (|n| numbers.values(n), |given: Vec<_>| body.call(&given));
        Repeated::record(&numbers.device, Role::CountedStep, state, values, step)?.counted(count)
    }

    /// Traces a condition, which gets the arrays and the generators of the state.
    pub fn condition(
        &self,
        condition: impl FnOnce(Vec<DynArray>, Vec<Rng>) -> Result<Vec<Value>>,
    ) -> Result<Traced> {
        Traced::new(self.op, self.device(), &self.state, |state| {
            let (generators, progress) = Rng::traced(&self.numbers.after(&[], 0)[1..]);
            let flags = Value::arrays(self.device(), condition(state, generators)?);
            let reason = match &flags[..] {
                _ if progress.iter().any(|progress| progress.draws() > 0) => {
                    "the condition cannot draw; draw in the body, and keep the result in the state"
                        .into()
                }
                [x] if x.dtype() == DType::Bool && x.size() == 1 => {
                    return Ok(vec![x.reshaped(&[])]);
                }
                [x] => format!("the condition is {}, not one bool", x.ty()),
                _ => format!("the condition is {} arrays, not one bool", flags.len()),
            };
            Err(Error::invalid(self.op, reason))
        })
    }

    /// The first state for which `condition` is false, or else the last, and the number of steps to
    /// that state.
    pub fn conditional(
        self,
        condition: &Traced,
    ) -> Result<impl Future<Output = Result<(Vec<DynArray>, DynArray)>> + use<>> {
        if self.is_unrolled(&[&self.body, condition]) {
            return Ok(Either::Left(ready(self.masked(condition))));
        }
        let Loop { count, mut state, body, numbers, .. } = self;
        let (device, len) = (numbers.device.clone(), state.len());
        state.extend(condition.call(&state)?);
        let step = |mut given: Vec<DynArray>| {
            given.remove(len);
            // Nothing asks for the condition of the last state, so its checks may not fail.
            let (next, is_asked) = (body.call(&given)?, given[len].less(count as i32 - 1)?);
            Ok([&next[..], &condition.call_if(&is_asked, &next)?].concat())
        };
        let values = move |n| numbers.values(n);
        let steps = Repeated::record(&device, Role::ConditionalStep(len), state, values, step)?;
        Ok(Either::Right(async move {
            let (mut state, steps) = steps.conditional(count).await?;
            state.pop();
            Ok((state, index(steps).into_array(&device)))
        }))
    }

    /// Whether to unroll the loop: an enclosing function is being traced, or there are no steps to
    /// record.
    fn is_unrolled(&self, functions: &[&Traced]) -> bool {
        let captures = functions.iter().flat_map(|function| function.captures());
        let arguments = self.numbers.after(&self.state, 0);
        self.count == 0 || arguments.iter().chain(captures).any(|x| x.node.is_symbolic)
    }

    /// A conditional loop, unrolled to all its steps. The steps after the end leave the state as it
    /// is.
    fn masked(&self, condition: &Traced) -> Result<(Vec<DynArray>, DynArray)> {
        let step = |carried: &[DynArray], numbers: &[DynArray]| {
            let (steps, state) = carried.split_last().expect("the count is carried too");
            let go = condition.call(state)?.remove(0);
            let next = self.body.call_if(&go, &[state, numbers].concat())?;
            let chosen = next.into_iter().zip(state).map(|(new, old)| {
                if Arc::ptr_eq(&new.node, &old.node) { Ok(new) } else { go.select(&new, old) }
            });
            chosen.chain([steps.add(go.cast(DType::I32))]).collect()
        };
        let start = [&self.state[..], &[index(0).into_array(self.device())]].concat();
        let each = operations(&self.body.program) + operations(&condition.program) + start.len();
        let mut state = self.unrolled(start, each, step)?;
        let steps = state.pop().expect("the count is carried too");
        Ok((state, steps))
    }

    /// Applies `step`, which has this many `operations`, to the state and the step's numbers, in
    /// about √count blocks. A gradient keeps the state at the start of each block, and the steps of
    /// one block at a time.
    fn unrolled(
        &self,
        state: Vec<DynArray>,
        operations: usize,
        step: impl Fn(&[DynArray], &[DynArray]) -> Result<Vec<DynArray>>,
    ) -> Result<Vec<DynArray>> {
        let total = (self.count as u64).saturating_mul(operations.max(1) as u64);
        within_limit(self.op, total, "operations to unroll in a traced function", MAX_UNROLLED)?;
        let length = self.count.isqrt().max(1);
        (0..self.count).step_by(length).try_fold(state, |mut state, first| {
            // A checkpoint repeats only what depends on its arguments. With this zero added to the
            // numbers, that includes draws and all else that depends on the step alone.
            state.push(index(0).into_array(self.device()));
            checkpoint(self.device(), &state, |mut state| {
                let zero = state.pop().expect("it was just pushed");
                let tied = |number: DynArray| number.add(zero.cast(number.dtype()));
                (first..self.count.min(first + length)).try_fold(state, |state, n| {
                    let numbers = self.numbers.after(&[], n).into_iter().map(tied);
                    step(&state, &numbers.collect::<Result<Vec<_>>>()?)
                })
            })
        })
    }
}

/// The number of operations in a program, including its loops and other subroutines.
fn operations(program: &Program) -> usize {
    let each = |step: &Step| step.subroutine.as_ref().map_or(1, |inner| operations(&inner.body));
    program.steps.iter().map(each).sum()
}

fn index(step: usize) -> Value {
    Value::Number(Constant::whole(step as i128, DType::I32))
}

fn expect_alike(op: &'static str, state: &[DynArray], next: &[DynArray]) -> Result<()> {
    for (n, (old, new)) in state.iter().zip(next).map(|(old, new)| (old.ty(), new.ty())).enumerate()
    {
        if old != new {
            let reason = format!("entry {n} of the state is {old}, but the body returns {new}");
            return Err(Error::invalid(op, reason));
        }
    }
    Ok(())
}
