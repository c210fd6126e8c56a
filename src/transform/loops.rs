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
use crate::ops::{Draws, DynArray, PreparedValue as Value, Repeated, States, common_device};

/// The most operations in all the steps of an unrolled loop. Each takes the host's time and memory.
const MAX_UNROLLED: u64 = 1 << 18;

/// A loop whose body has been traced.
pub(crate) struct Loop {
    steps: Steps,
    draws: Draws,
}

/// The steps of a loop, with its first state and its most steps.
struct Steps {
    op: &'static str,
    count: usize,
    state: Vec<DynArray>,
    /// From the state and the step's numbers to the next state.
    body: Traced,
}

/// What the host knows of each step: its index, and then the state of each generator.
struct Numbers {
    device: Device,
    states: States,
}

/// Makes a conditional loop's result of the state that it has after all the steps that it may take.
/// It gets that state, the condition and the number of steps.
pub(crate) type Ending = fn(Vec<DynArray>, &Traced, usize) -> Result<Vec<DynArray>>;

impl Numbers {
    fn values(&self, step: usize) -> Vec<Value> {
        [index(step)].into_iter().chain(self.states.of_run(&self.device, step)).collect()
    }

    /// The numbers of a step as arrays.
    fn arrays(&self, step: usize) -> Vec<DynArray> {
        Value::arrays(&self.device, self.values(step))
    }
}

impl Loop {
    /// Traces `body`, which gets the index and the state.
    pub fn new(
        op: &'static str,
        device: &Device,
        count: usize,
        state: Vec<Value>,
        body: impl FnOnce(DynArray, Vec<DynArray>) -> Result<Vec<Value>>,
    ) -> Result<Loop> {
        within_limit(op, count as u64, "steps", i32::MAX as u64)?;
        let state = Value::arrays(device, state);
        let examples = [&state[..], &[index(0).into_array(device)]].concat();
        common_device(op, &examples)?;
        let body = |mut given: Vec<DynArray>| {
            let index = given.pop().expect("it follows the state");
            let next = Value::arrays(device, body(index, given)?);
            expect_alike(op, &state, &next).map(|()| next)
        };
        let types = examples.iter().map(DynArray::ty).collect();
        let (body, draws) = Traced::repeated(op, device, types, Box::new(body))?;
        Ok(Loop { steps: Steps { op, count, state, body }, draws })
    }

    pub fn device(&self) -> &Device {
        &self.steps.body.device
    }

    /// The state after all the steps.
    pub fn counted(self) -> Result<Vec<DynArray>> {
        self.start(Steps::counted)
    }

    /// Traces a condition, which gets the state.
    pub fn condition(
        &self,
        condition: impl FnOnce(Vec<DynArray>) -> Result<Vec<Value>>,
    ) -> Result<Traced> {
        let (Steps { op, state, .. }, device) = (&self.steps, self.device());
        let flag = |state| match &Value::arrays(device, condition(state)?)[..] {
            [x] if x.dtype() == DType::Bool && x.size() == 1 => Ok(vec![x.reshaped(&[])]),
            [x] => Err(Error::invalid(op, format!("the condition is {}, not one bool", x.ty()))),
            flags => {
                let reason = format!("the condition is {} arrays, not one bool", flags.len());
                Err(Error::invalid(op, reason))
            }
        };
        let types = state.iter().map(DynArray::ty).collect();
        let (condition, draws) = Traced::repeated(op, device, types, Box::new(flag))?;
        let reason =
            "the condition cannot draw; draw in the body, and keep the result in the state";
        if draws.is_empty() { Ok(condition) } else { Err(Error::invalid(op, reason)) }
    }

    /// The first state for which `condition` is false, or else the last, and the number of steps to
    /// that state. The generators advance as if the loop had taken all its steps.
    pub fn conditional(
        self,
        condition: Traced,
        ending: Ending,
    ) -> Result<impl Future<Output = Result<(Vec<DynArray>, DynArray)>> + use<>> {
        self.start(|steps, numbers| steps.conditional(numbers, condition, ending))
    }

    fn start<T>(self, work: impl FnOnce(Steps, Numbers) -> Result<T>) -> Result<T> {
        let device = self.device().clone();
        self.draws.spend(self.steps.count, |states| work(self.steps, Numbers { device, states }))
    }
}

impl Steps {
    fn counted(self, numbers: Numbers) -> Result<Vec<DynArray>> {
        if self.is_unrolled(&numbers, &[&self.body]) {
            let step = |state: &[_], own: &[_]| self.body.call(&[state, own].concat());
            return self.unrolled(
                &numbers,
                self.state.clone(),
                operations(&self.body.program),
                step,
            );
        }
        let Steps { count, state, body, .. } = self;
        let (values, step) = (|n| numbers.values(n), |given: Vec<_>| body.call(&given));
        Repeated::record(&numbers.device, Role::CountedStep, state, values, step)?.counted(count)
    }

    fn conditional(
        self,
        numbers: Numbers,
        condition: Traced,
        ending: Ending,
    ) -> Result<impl Future<Output = Result<(Vec<DynArray>, DynArray)>> + use<>> {
        if self.is_unrolled(&numbers, &[&self.body, &condition]) {
            let (state, steps) = self.masked(&numbers, &condition)?;
            let state = ending(state, &condition, self.count)?;
            return Ok(Either::Left(ready(Ok((state, steps)))));
        }
        let Steps { count, mut state, body, .. } = self;
        let (device, len) = (numbers.device.clone(), state.len());
        state.extend(condition.call(&state)?);
        let step = |mut given: Vec<DynArray>| {
            given.remove(len);
            // No step asks for the condition of the last state, so its checks may not fail.
            let (next, is_asked) = (body.call(&given)?, given[len].less(count as i32 - 1)?);
            Ok([&next[..], &condition.call_if(&is_asked, &next)?].concat())
        };
        let values = move |n| numbers.values(n);
        let steps = Repeated::record(&device, Role::ConditionalStep(len), state, values, step)?;
        Ok(Either::Right(async move {
            let (mut state, steps) = steps.conditional(count).await?;
            state.pop();
            if steps == count {
                state = ending(state, &condition, count)?;
            }
            Ok((state, index(steps).into_array(&device)))
        }))
    }

    /// Whether to unroll the loop: an enclosing function is being traced, or there are no steps to
    /// record.
    fn is_unrolled(&self, numbers: &Numbers, functions: &[&Traced]) -> bool {
        let captures = functions.iter().flat_map(|function| function.captures());
        let is_symbolic = |x: &DynArray| x.node.is_symbolic;
        self.count == 0
            || self.state.iter().chain(&numbers.arrays(0)).chain(captures).any(is_symbolic)
    }

    /// A conditional loop, unrolled to all its steps. The steps after the end leave the state as it
    /// is.
    fn masked(&self, numbers: &Numbers, condition: &Traced) -> Result<(Vec<DynArray>, DynArray)> {
        let step = |carried: &[DynArray], own: &[DynArray]| {
            let (steps, state) = carried.split_last().expect("the count is carried too");
            let go = condition.call(state)?.remove(0);
            let next = self.body.call_if(&go, &[state, own].concat())?;
            let chosen = next.into_iter().zip(state).map(|(new, old)| {
                if Arc::ptr_eq(&new.node, &old.node) { Ok(new) } else { go.select(&new, old) }
            });
            chosen.chain([steps.add(go.cast(DType::I32))]).collect()
        };
        let start = [&self.state[..], &[index(0).into_array(&numbers.device)]].concat();
        let each = operations(&self.body.program) + operations(&condition.program) + start.len();
        let mut state = self.unrolled(numbers, start, each, step)?;
        let steps = state.pop().expect("the count is carried too");
        Ok((state, steps))
    }

    /// Applies `step`, which has this many `operations`, to the state and the step's numbers, in
    /// about √count blocks. A gradient keeps the state at the start of each block, and the steps of
    /// one block at a time.
    fn unrolled(
        &self,
        numbers: &Numbers,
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
            state.push(index(0).into_array(&numbers.device));
            checkpoint(&numbers.device, &state, |mut state| {
                let zero = state.pop().expect("it was just pushed");
                let tied = |number: DynArray| number.add(zero.cast(number.dtype()));
                (first..self.count.min(first + length)).try_fold(state, |state, n| {
                    let own = numbers.arrays(n).into_iter().map(tied);
                    step(&state, &own.collect::<Result<Vec<_>>>()?)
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
