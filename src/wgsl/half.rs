//! Chooses the steps that use native `f16`: a step of a hook in, the function of
//! `variants/native_f16.wgsl` to call out, if there is one. Hooks ask here first, and otherwise
//! compute through `f32`.
//!
//! Sums and products are native. A native conversion may change a NaN's bits, so it serves only on
//! the way into or out of a sum or a product, and data that is moved or chosen keeps its bits.

use crate::dtype::DType;
use crate::expr::{Expr, Function, Id, Step, Value};
use crate::program::{Key, Template};

fn is_arithmetic(step: &Step) -> bool {
    use Function::{Add, Multiply, Square, Subtract};
    step.dtype == DType::F16
        && matches!(step.value, Value::Apply(Add | Subtract | Multiply | Square, _))
}

/// Whether a step is computed by the function whose name ends in `_half`.
pub(super) fn computes(key: &Key, step: &Step) -> bool {
    key.dialect.native_f16 && is_arithmetic(step)
}

/// Whether `decode_half` may decode the read `id`.
pub(super) fn decodes(key: &Key, expr: &Expr, id: Id) -> bool {
    let mut users = expr.steps.iter().filter(|step| step.value.operands().contains(&id)).peekable();
    !expr.results.contains(&id) && users.peek().is_some() && users.all(|step| computes(key, step))
}

/// Whether `encode_half` may encode the nth result of the store hook.
pub(super) fn encodes(key: &Key, n: usize) -> bool {
    let (load, store) = (key.loads.first().map(|load| &load.expr), &key.store.expr);
    match (store.step(store.results[n]), load) {
        (&Step { value: Value::Item(field), .. }, Some(load)) if key.template == Template::Map => {
            computes(key, load.step(load.results[field]))
        }
        (step, _) => computes(key, step),
    }
}
