//! Python's `while_loop`. It returns no number of steps, so a loop that is cut short must be an error.

use crate::device::Pending;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::ops::{DynArray, PreparedValue as Value, common_device};
use crate::transform::{Loop, Traced};

type Arrays = Vec<DynArray>;

/// The first state for which `condition` is false. If that takes more than `most` steps, a read of
/// the result is an error.
pub fn while_loop(
    most: usize,
    state: Arrays,
    condition: impl FnOnce(Arrays) -> Result<Arrays>,
    body: impl FnOnce(Arrays) -> Result<Arrays>,
) -> Result<Pending<Arrays>> {
    let values = |arrays: Arrays| Vec::from_iter(arrays.into_iter().map(Value::Array));
    let device = common_device("while_loop", &state)?.clone();
    let steps = Loop::new("while_loop", &device, most, values(state), |_, x| body(x).map(values))?;
    let condition = steps.condition(|state| condition(state).map(values))?;
    let work = steps.conditional(condition, finished)?;
    Ok(Pending::on(&device, async move { Ok(work.await?.0) }))
}

/// The last state, with a check that its condition is false.
fn finished(last: Arrays, condition: &Traced, steps: usize) -> Result<Arrays> {
    let checked = condition.call(&last)?[0].cast(DType::U32).below(1, move |_| {
        let reason = format!("the condition is still true after {steps} steps; raise max_steps");
        Error::invalid("while_loop", reason)
    });
    last.iter().map(|x| checked.select(x, x)).collect()
}
