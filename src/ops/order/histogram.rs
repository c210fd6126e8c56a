//! Counting elements into bins.

use crate::dtype::{Constant, DType, Kind};
use crate::error::{Error, Result, within_limit};
use crate::ops::DynArray;
use crate::trace::{NOWHERE, Primitive};

/// The most bins of a histogram, whose edges the host computes.
const MAX_BINS: u64 = 1 << 24;
/// Up to this many bins, arithmetic in `f32` finds an element's bin or the next one.
const MAX_ESTIMATED_BINS: usize = 1 << 20;

impl DynArray {
    /// How often each integer from 0 up to but without `length` occurs, as `i32`. Any other is an
    /// error when a result is read. For weights, see [`scatter_add`](Self::scatter_add).
    pub fn bincount(&self, length: usize) -> Result<DynArray> {
        let op = "bincount";
        within_limit(op, length as u64, "bins", i32::MAX as u64)?;
        let labels = if self.dtype() == DType::Bool { self.widened() } else { self.clone() };
        let labels = labels.as_indices(op)?.cast(DType::U32);
        if length == 0 && self.size() > 0 {
            return Err(Error::invalid(op, "any index is out of range for a length of 0"));
        }
        labels.indices_below(op, 0, length).count_in(op, length)
    }

    /// How many elements lie in each of `bins` equal parts of the range from `low` to `high`, as
    /// `i32`. A bin holds its lower edge, and the last one its upper edge too. The edges are those
    /// of NumPy's `linspace(low, high, bins + 1)`.
    pub fn histogram(&self, bins: usize, [low, high]: [f64; 2]) -> Result<DynArray> {
        let (op, dtype) = ("histogram", self.dtype());
        within_limit(op, bins as u64, "bins", MAX_BINS)?;
        let (low, high) = if low == high { (low - 0.5, high + 0.5) } else { (low, high) };
        let width = (high - low) / bins as f64;
        // The dtype that the edges are rounded to, and that in which they meet the elements.
        let (rounded, compared) = match dtype.kind() {
            Kind::Complex => return Err(Error::DType { op, dtype }),
            Kind::Float => (dtype, dtype.widened()),
            _ => (DType::F64, if dtype.size() < 4 { DType::F32 } else { DType::F64 }),
        };
        let edge = |n: usize| if n == bins { high } else { n as f64 * width + low };
        let edge = |n| Constant::nearest(edge(n), rounded).to_scalar().to_f64();
        let mut edges: Vec<f64> = (0..=bins).map(edge).collect();
        let is_sound = |pair: &[f64]| pair[0] < pair[1] && (pair[1] - pair[0]).is_finite();
        if bins == 0 || !edges.windows(2).all(is_sound) {
            let reason =
                format!("cannot cut the range from {low} to {high} into {bins} bins of {rounded}");
            return Err(Error::invalid(op, reason));
        }
        if compared.size() < rounded.size() {
            // Whole edges part integers in the same places, and are exact.
            edges[bins] = edges[bins].floor();
            edges[..bins].iter_mut().for_each(|edge| *edge = edge.ceil());
        }

        let x = self.cast(compared);
        let table = DynArray::of_floats(&self.device, &edges[..bins], compared)?;
        let is_tame = |size: f64| (1e-30..1e30).contains(&size);
        let is_even = compared.size() >= rounded.size() || low.abs().max(high.abs()) < 1e6 * width;
        let bin = if bins <= MAX_ESTIMATED_BINS && is_tame(width) && is_tame(high - low) && is_even
        {
            // The estimate may be one too high or too low. Below the range, the bin wraps to none.
            let estimate =
                x.subtract(low)?.multiply(width.recip())?.cast(DType::U32).minimum(bins - 1)?;
            let next = estimate.add(1)?;
            let rises = x.greater_equal(table.at(&next))?.logical_and(next.less(bins)?)?;
            estimate.add(rises)?.subtract(x.less(table.at(&estimate))?)?
        } else {
            table.searchsorted(&x, crate::ops::Side::Right)?.subtract(1)?.cast(DType::U32)
        };
        x.less_equal(edges[bins])?.select(bin, NOWHERE)?.count_in(op, bins)
    }

    fn count_in(&self, op: &'static str, bins: usize) -> Result<DynArray> {
        within_limit(op, self.size(), "elements to count in int32", i32::MAX as u64)?;
        if self.size() == 0 {
            return DynArray::full(&self.device, bins, 0, DType::I32);
        }
        Ok(DynArray::computed(
            &self.device,
            DType::I32,
            &[bins],
            Primitive::Bincount,
            [self.node.view()],
        ))
    }
}
