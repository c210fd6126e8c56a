//! Operations on each element whose signatures are not those of the elementwise table.

use super::common::Operand;
use crate::calls::operation::operations;
use crate::dtype::DType;
use crate::ops::{DynArray, Tolerance};

operations! { |gpu|
    /// Queues the work that stores this array on the device.
    eval(x: DynArray) { x.eval() }
    /// Another handle on the same values, which moves no data.
    copy(x: DynArray) { Ok(x) }
    /// The same elements, which `grad` and its like take for constants.
    stop_gradient(x: DynArray) { Ok(x.stop_gradient()) }
    /// The elements in another dtype. A float saturates, and NaN becomes 0.
    astype(x: DynArray, dtype: DType) { Ok(x.cast(dtype)) }
    /// The same bytes as elements of another dtype. The last axis grows or shrinks to fit.
    view(x: DynArray, dtype: DType) { x.reinterpret(dtype) }
    /// Whether each element is within `atol + rtol * |b|` of its partner.
    isclose(a: DynArray, b: Operand, rtol: f64 = 1e-5, atol: f64 = 1e-8, equal_nan: bool = false) {
        a.isclose(b, Tolerance::new(rtol, atol).equal_nan(equal_nan))
    }
    /// Whether all of `isclose` is true, as an array with no axes.
    allclose(a: DynArray, b: Operand, rtol: f64 = 1e-5, atol: f64 = 1e-8, equal_nan: bool = false) {
        a.allclose(b, Tolerance::new(rtol, atol).equal_nan(equal_nan))
    }
    /// The elements with numbers for NaN and the infinities, which by default become the finite extremes.
    nan_to_num(x: DynArray, nan: f64 = 0.0, posinf: Option<f64> = None, neginf: Option<f64> = None) {
        x.nan_to_num(nan, posinf, neginf)
    }
    /// Elements of `x1` where this array is nonzero, and of `x2` elsewhere.
    where(condition: DynArray, x1: Operand, x2: Operand) { condition.select(x1, x2) }
    /// Each element, raised to `min` and then lowered to `max`.
    clip(x: DynArray, min: Option<Operand> = None, max: Option<Operand> = None) {
        match (min, max) {
            (Some(min), Some(max)) => x.clip(min, max),
            (Some(min), None) => x.maximum(min),
            (None, Some(max)) => x.minimum(max),
            (None, None) => Ok(x),
        }
    }
}
