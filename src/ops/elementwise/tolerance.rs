//! Comparing within a tolerance.

use super::functions::promote;
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::layout::broadcast_shapes;
use crate::ops::{DynArray, DynOperand};

/// How near `a` must be to `b` to be close: `|a - b| <= absolute + relative * |b|`.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array::<f32>(&[1.0, 1.001, 1.1], 3)?;
/// assert_eq!(x.isclose(1.0, Tolerance::new(0.01, 0.0)).to_vec()?, [true, true, false]);
/// assert!(!x.allclose(1.0, Tolerance::default()).item()?);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Tolerance {
    relative: f64,
    absolute: f64,
    equal_nan: bool,
}

/// NumPy's: 1e-5 relative and 1e-8 absolute, with NaN close to nothing.
impl Default for Tolerance {
    fn default() -> Tolerance {
        Tolerance::new(1e-5, 1e-8)
    }
}

impl Tolerance {
    /// NumPy's `rtol` and `atol`.
    pub fn new(relative: f64, absolute: f64) -> Tolerance {
        Tolerance { relative, absolute, equal_nan: false }
    }

    /// Whether NaN is close to NaN.
    pub fn equal_nan(self, equal_nan: bool) -> Tolerance {
        Tolerance { equal_nan, ..self }
    }
}

impl DynArray {
    /// Whether each element is close to its partner. An infinity is close only to itself.
    pub fn isclose<'a>(
        &self,
        other: impl Into<DynOperand<'a>>,
        tolerance: Tolerance,
    ) -> Result<DynArray> {
        let operands: [DynOperand<'_>; 2] = [self.into(), other.into()];
        broadcast_shapes(
            "isclose",
            operands.iter().filter_map(DynOperand::array).map(DynArray::shape),
        )?;
        // As in NumPy, integers that `f32` would round are measured in `f64`.
        let operands =
            operands.map(|operand| match operand.array().filter(|x| x.has_wide_integers()) {
                Some(integers) => integers.cast(DType::F64).into(),
                None => operand,
            });
        let common = promote("isclose", &operands)?;
        let dtype = common.at_least(Kind::Float).widened();
        // A plain number is rounded as the floats beside it were.
        let plain = if common.kind() > Kind::Integer { common } else { dtype };
        let [a, b] = operands.map(|operand| operand.into_array(&self.device, plain));
        let (a, b) = (a?.cast(dtype), b?.cast(dtype));

        let allowed = b.abs()?.multiply(tolerance.relative)?.add(tolerance.absolute)?;
        let near = a.subtract(&b)?.abs()?.less_equal(allowed)?.logical_and(b.isfinite()?)?;
        let close = near.logical_or(a.equal(&b)?)?;
        if tolerance.equal_nan {
            close.logical_or(a.isnan()?.logical_and(b.isnan()?)?)
        } else {
            Ok(close)
        }
    }

    /// Whether all of [`isclose`](Self::isclose) is true, as an array with no axes.
    pub fn allclose<'a>(
        &self,
        other: impl Into<DynOperand<'a>>,
        tolerance: Tolerance,
    ) -> Result<DynArray> {
        self.isclose(other, tolerance)?.all(..)
    }
}
