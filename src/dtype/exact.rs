//! What comparisons and searches need to mix dtypes with no rounding error: a dtype that holds two
//! others, and a plain number's neighbours in a dtype.

use std::cmp::Ordering;

use super::{Constant, DType, Kind, Scalar};

/// Which value of a dtype stands for a number.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rounding {
    /// The largest that is at most the number.
    Down,
    /// The smallest that is at least the number.
    Up,
    /// The number itself.
    Exact,
}

impl DType {
    /// The promoted dtype, or `f32` in place of a narrow float, if it has every value of both dtypes.
    pub(crate) fn exact_common(self, other: DType) -> Option<DType> {
        let promoted = self.result_type(other)?;
        let holds = |common: DType, dtype: DType| {
            common.kind() == dtype.kind()
                || dtype.kind() != Kind::Integer
                || dtype.size() < common.real().size()
        };
        let holds_both = |&common: &DType| holds(common, self) && holds(common, other);
        Some(promoted).filter(holds_both).or_else(|| Some(promoted.widened()).filter(holds_both))
    }
}

impl Scalar {
    /// Whether this number is compared with an array of `dtype` in their promoted dtype. That holds
    /// for an integer that fits an integer array, and for a float beside a float array, which NumPy
    /// rounds to the array's dtype.
    pub(crate) fn meets_by_promotion(self, dtype: DType) -> bool {
        match (self, dtype.at_least(Kind::Integer).iinfo()) {
            (Scalar::Bool(_), _) => true,
            (Scalar::Int(n), info) => info.is_some_and(|info| (info.min..=info.max).contains(&n)),
            (_, info) => info.is_none(),
        }
    }

    pub(crate) fn is_nan(self) -> bool {
        let value = self.to_complex();
        value.re.is_nan() || value.im.is_nan()
    }

    /// This number as a real value of a numeric dtype, if the dtype has one on that side. Only an
    /// integer may be rounded to a float.
    pub(crate) fn rounded(self, dtype: DType, rounding: Rounding) -> Option<Scalar> {
        if self.is_nan() {
            return None;
        }
        // A value of the dtype that is next to this number, and how that value compares with the
        // number.
        let (near, side) = match (self, dtype.iinfo()) {
            (Scalar::Int(n), None) => {
                let near = Constant::nearest(n as f64, dtype.real());
                (near, compare(near.to_scalar().to_f64(), n))
            }
            (Scalar::Int(n), Some(info)) => {
                let near = n.clamp(info.min, info.max);
                (Constant::whole(near, dtype), near.cmp(&n))
            }
            _ => {
                let (value, near) = (self.to_complex(), Constant::nearest(self.to_f64(), dtype));
                let by_real = compare(value.re, near.to_scalar().to_integer()?).reverse();
                (near, by_real.then(compare(value.im, 0).reverse()))
            }
        };
        let step = match (rounding, side) {
            (Rounding::Exact, Ordering::Less | Ordering::Greater) => return None,
            (Rounding::Down, Ordering::Greater) => -1,
            (Rounding::Up, Ordering::Less) => 1,
            _ => 0,
        };
        match (near.to_scalar(), dtype.iinfo()) {
            (Scalar::Int(n), Some(info)) => {
                (info.min..=info.max).contains(&(n + step)).then_some(Scalar::Int(n + step))
            }
            // Adding one to the bits of a float gives the next larger magnitude.
            (float, _) => {
                let bits = near.bits() + if float.to_f64() < 0.0 { -step } else { step };
                Some(Constant::whole(bits, near.dtype).to_scalar())
            }
        }
    }
}

/// How a float that is not NaN compares with an integer of less than 127 bits.
fn compare(float: f64, integer: i128) -> Ordering {
    let by_fraction = float.partial_cmp(&float.trunc()).unwrap_or(Ordering::Equal);
    (float as i128).cmp(&integer).then(by_fraction)
}
