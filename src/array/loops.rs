//! Loops with a carried state, in the user's types.

use super::Array;
use super::values::{Generator, List, Structure, Values, flatten, flatten_with_generators};
use crate::device::Pending;
use crate::error::{Error, Result};
use crate::ops::{DynArray, PreparedValue as Value, Rng};
use crate::transform::Loop;

/// Applies `body` to `state` so many times, and returns the last state. The body also gets the
/// number of the step, from 0, as an array with no axes.
///
/// The body is called once, on placeholders. Its kernels are then queued for each step, with no wait.
/// Each step draws afresh from a generator, which may be captured or a part of the state. Inside
/// `prepare`, a transformation or another loop, the steps are unrolled.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let sums = fori_loop(100, gpu.zeros::<i32>(2), |i, sums| sums + i)?;
/// assert_eq!(sums.to_vec()?, [4950, 4950]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// # Errors
/// When the state has no array, when the body changes a dtype, a shape or a length in it, when `count`
/// passes `i32::MAX` or is too large to unroll, and for anything that `prepare` can fail by.
#[doc(alias = "for_loop", alias = "repeat")]
pub fn fori_loop<A: Values, R: Values<Arrays = A::Arrays>>(
    count: usize,
    state: A,
    body: impl FnOnce(Array<i32>, A::Arrays) -> R,
) -> Result<A::Arrays> {
    let (steps, generators, structure) = trace("fori_loop", count, state, body)?;
    let arrays = steps.counted()?;
    Ok(structure.fill_with(arrays, generators.into_iter().map(Generator::into_rng).collect()))
}

/// Applies `body` to `state` while `condition`, one `bool`, is true of it, but at `most` so many
/// times. The result has the last state and the number of steps, which is below `most` only if the
/// condition has ended the loop.
///
/// The device tests the condition before each step, and the host looks only once in 16 steps or
/// more. Steps are queued while the result is waited for or polled. The closures are called once, as
/// for [`fori_loop`]. A generator advances as if all `most` steps had drawn from it.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let start = gpu.array(&[3, 20], 2)?;
/// let (x, steps) = while_loop(99, start, |x| x.max(..).less(100), |x| x * 2).wait()?;
/// assert_eq!((x.to_vec()?, steps.item()?), (vec![24, 160], 3));
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// # Errors
/// As for `fori_loop`, and when the condition is not one `bool`, draws from a generator,
/// or depends on an index that is out of range.
pub fn while_loop<A: Values<Arrays: 'static>, C: Values, R: Values<Arrays = A::Arrays>>(
    most: usize,
    state: A,
    condition: impl FnOnce(A::Arrays) -> C,
    body: impl FnOnce(A::Arrays) -> R,
) -> Pending<(A::Arrays, Array<i32>)> {
    let start = || {
        let (steps, generators, structure) = trace("while_loop", most, state, |_, x| body(x))?;
        let device = steps.device().clone();
        let condition = steps.condition(|arrays| {
            Ok(flatten(condition(structure.fill_with(arrays, shared(&generators))))?.0)
        })?;
        let work = steps.conditional(condition, |last, _, _| Ok(last))?;
        let generators = generators.into_iter().map(Generator::into_rng).collect();
        Ok(Pending::on(&device, async move {
            let (arrays, steps) = work.await?;
            Ok((structure.fill_with(arrays, generators), Array::new(steps)))
        }))
    };
    start().unwrap_or_else(Pending::failed)
}

type Parts<'a, T> = (Loop, Vec<Generator<'a>>, Structure<T>);

fn trace<'a, A: Values + 'a, R: Values>(
    op: &'static str,
    count: usize,
    state: A,
    body: impl FnOnce(Array<i32>, A::Arrays) -> R,
) -> Result<Parts<'a, A::Arrays>> {
    let (List { values, generators, .. }, structure) = flatten_with_generators(state)?;
    let devices = values.iter().filter_map(Value::array).map(DynArray::device);
    let Some(device) = devices.chain(generators.iter().map(|x| x.rng().device())).next().cloned()
    else {
        return Err(Error::invalid(op, "the state needs an array, to name the device"));
    };
    let body = |index: DynArray, arrays| {
        let next = body(Array::new(index), structure.fill_with(arrays, shared(&generators)));
        let (List { values, generators: returned, .. }, next) = flatten_with_generators(next)?;
        next.expect(op, "the body's results", &structure.lengths)?;
        let mut pairs = generators.iter().zip(&returned);
        match pairs.all(|(given, later)| given.rng().stream().follow(later.rng().stream())) {
            true => Ok(values),
            false => Err(Error::invalid(op, "the body must return the generator that it gets")),
        }
    };
    let steps = Loop::new(op, &device, count, values, body)?;
    Ok((steps, generators, structure))
}

/// Generators that share the states of these. To a loop they are like any that its body captures.
fn shared(generators: &[Generator<'_>]) -> Vec<Rng> {
    let share = |rng: &Rng| Rng::of(rng.device(), rng.stream().clone());
    generators.iter().map(Generator::rng).map(share).collect()
}
