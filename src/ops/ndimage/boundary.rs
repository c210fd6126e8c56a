//! How an image goes on past its edges.

use super::arithmetic::saturated;
use crate::dtype::DType;
use crate::ops::Pad;

/// What lies past the edges of an image: the `mode` of `scipy.ndimage`, whose names differ from
/// those of [`Pad`]. Each example extends `1 2 3` by two on both sides.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Boundary {
    /// `2 1 1 2 3 3 2`
    Reflect,
    /// `0 0 1 2 3 0 0`, with SciPy's `cval`. Interpolation gives that value anywhere outside the
    /// first and the last element.
    Constant(f64),
    /// `1 1 1 2 3 3 3`
    Nearest,
    /// `3 2 1 2 3 2 1`
    Mirror,
    /// `2 3 1 2 3 1 2`. For interpolation, the first and the last element lie at the same place.
    Wrap,
    /// As `Constant`, but interpolation blends the edges into the value.
    GridConstant(f64),
    /// As `Wrap`, but interpolation too has a period of the whole length.
    GridWrap,
}

impl Boundary {
    /// The value outside the image, if it is a constant.
    pub(super) fn cval(self) -> Option<f64> {
        match self {
            Boundary::Constant(cval) | Boundary::GridConstant(cval) => Some(cval),
            _ => None,
        }
    }

    /// Whether an image of `dtype` can be padded with no loss to the constant but a float's rounding.
    pub(super) fn fits(self, dtype: DType) -> bool {
        let is_kept = |cval| !dtype.is_narrow_float() && saturated(cval, dtype).to_f64() == cval;
        self.cval().is_none_or(is_kept)
    }

    /// The padding that filters see around an image of `dtype`.
    pub(super) fn padding(self, dtype: DType) -> Pad {
        match self {
            Boundary::Reflect => Pad::Symmetric,
            Boundary::Nearest => Pad::Edge,
            Boundary::Mirror => Pad::Reflect,
            Boundary::Wrap | Boundary::GridWrap => Pad::Wrap,
            Boundary::Constant(cval) | Boundary::GridConstant(cval) => {
                Pad::Constant(saturated(cval, dtype))
            }
        }
    }
}
