//! Weighs arithmetic by its dtype: an expression and a device in, simple operations out. Algorithms
//! estimate their work with this, and `split` cuts the work to fit a watchdog.

use crate::dtype::DType;
use crate::expr::{Expr, Function, Step, Value};
use crate::program::Capabilities;

/// How many times more work arithmetic in `dtype` is than [`Function::cost`] says.
pub(super) fn slowdown(dtype: DType, device: &Capabilities) -> u64 {
    let (profile, way) = (device.profile(), usize::from(device.emulates(dtype)));
    match dtype.real() {
        DType::F64 => profile.f64_slowdown[way],
        DType::I64 | DType::U64 => profile.i64_slowdown[way],
        _ => 1,
    }
}

/// The work of one call of a function on `dtype`.
pub(super) fn of_function(function: Function, dtype: DType, device: &Capabilities) -> u64 {
    u64::from(function.cost(dtype)) * slowdown(dtype, device)
}

/// The work of computing an expression once. A step is as slow as the slowest dtype that it touches,
/// so a comparison of `f64` counts as `f64`.
pub(super) fn of_expr(expr: &Expr, device: &Capabilities) -> u64 {
    let of_step = |step: &Step| {
        let operands = step.value.operands().iter().map(|&id| expr.step(id).dtype);
        match &step.value {
            Value::Apply(mover @ (Function::Where | Function::Reinterpret), _) => {
                mover.cost(step.dtype).into()
            }
            &Value::Apply(function, _) => {
                let slow = operands.filter(|&dtype| slowdown(dtype, device) > 1);
                let works = slow.chain([step.dtype]).map(|x| of_function(function, x, device));
                works.fold(0, u64::max)
            }
            Value::Call(call) => {
                let own = call.routine.tables.iter().chain(&call.routine.results).copied();
                let slowest = operands.chain(own).map(|x| slowdown(x, device)).fold(1, u64::max);
                u64::from(call.routine.cost) * slowest
            }
            _ => 0,
        }
    };
    expr.steps.iter().map(of_step).sum()
}

/// The most iterations of loops in a hook that computes a pack. Cheap functions have no loop, and a
/// long formula of them has only one over its lanes.
pub(super) fn iterations(expr: &Expr, device: &Capabilities) -> u64 {
    let looping = |step: &Step| match &step.value {
        Value::Apply(function, _) => Some(function.cost(step.dtype))
            .filter(|&cost| cost > device.profile().trivial_cost || device.emulates(step.dtype)),
        Value::Call(call) => Some(call.routine.cost),
        _ => None,
    };
    4 * expr.steps.iter().filter_map(looping).map(u64::from).sum::<u64>()
        + u64::from(expr.cost()) / 32
}
