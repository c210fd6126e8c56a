//! Sums of integers that must not wrap. Unless the caller names a dtype, a total that does not fit
//! its 32 bits is an error when a result is read. Totals of 64 bits wrap, as NumPy's do.

use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::expr::Reducer;
use crate::ops::DynArray;

impl DynArray {
    /// Whether a sum of `count` of these elements could exceed a result of 32 bits.
    pub(super) fn may_overflow(&self, count: u64) -> bool {
        let total = self.dtype().widened();
        let Some(room) = total.iinfo().filter(|_| total.size() == 4) else { return false };
        let (least, most) = self.dtype().iinfo().map_or((0, 1), |own| (own.min, own.max));
        least * i128::from(count) < room.min || most * i128::from(count) > room.max
    }

    /// These totals of 64 bits as `dtype`, on the condition that each fits.
    pub(super) fn fitting(&self, op: &'static str, dtype: DType) -> Result<DynArray> {
        let narrow = self.cast(dtype);
        narrow.unless_overflow(op, &narrow.cast(self.dtype()).not_equal(self)?)
    }

    /// These totals, on the condition that no flag of `overflows` is set.
    pub(super) fn unless_overflow(&self, op: &'static str, overflows: &Self) -> Result<Self> {
        let dtype = self.dtype();
        let describe = move |_| Error::Overflow { op, dtype, wider: dtype.in_64_bits() };
        self.with_errors_of(&overflows.cast(DType::U32).below(1, describe))
    }

    /// Whether adding `terms` to these integers wraps.
    pub(super) fn wraps_with(&self, terms: &DynArray) -> Result<DynArray> {
        self.add(terms)?.less(self)?.not_equal(terms.less(0)?)
    }

    /// The sums of the subarrays that share each label, in the dtype of [`sum`](Self::sum).
    pub(crate) fn sums_by(&self, op: &'static str, labels: &Self, count: usize) -> Result<Self> {
        let (x, add) =
            (self.accumulable(), |x: &Self| x.combined_by(op, Reducer::Sum, labels, count));
        if !self.may_overflow(labels.size()) {
            return add(&x);
        }
        // Atomics add only 32 bits, and a sort would be much slower. So each integer is split into
        // digits that are short enough for their sums not to overflow.
        let wide = x.dtype().in_64_bits();
        let bits = labels.size().leading_zeros().saturating_sub(33);
        if bits == 0 {
            return add(&x.cast(wide))?.fitting(op, x.dtype());
        }
        let width = 8 * self.dtype().size() as u32;
        let shifts = DynArray::arange(&x.device, 0, width, bits, x.dtype())?;
        let shifted = x.with_trailing_axes(1).bitwise_right_shift(&shifts)?;
        // The highest digit keeps the sign.
        let is_highest = shifts.add(bits)?.greater_equal(width)?;
        let digits = is_highest.select(&shifted, shifted.bitwise_and((1 << bits) - 1)?)?;
        add(&digits)?.cast(wide).bitwise_left_shift(shifts)?.sum(-1)?.fitting(op, x.dtype())
    }
}
