//! Operations defined by each element's coordinates. They are expressions, and fuse like any other.

use crate::dtype::{DType, Kind, Scalar};
use crate::error::{Error, Result, within_limit};
use crate::layout::{Axis, Layout, Shape, check_shape, length};
use crate::ops::{Axes, DynArray, IntoAxis, Ints, constant};

/// Coordinates are `i32`, and sums of two must fit.
const MAX_LENGTH: u64 = 1 << 30;

/// Each one is a pass over the array.
const MAX_DIFFERENCES: u64 = 1024;

/// What padding holds. Each example pads `1 2 3` by two on both sides.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pad<T = Scalar> {
    /// `0 0 1 2 3 0 0`
    Constant(T),
    /// `1 1 1 2 3 3 3`
    Edge,
    /// `2 3 1 2 3 1 2`
    Wrap,
    /// `3 2 1 2 3 2 1`
    Reflect,
    /// `2 1 1 2 3 3 2`
    Symmetric,
}

impl<T> Pad<T> {
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Pad<U> {
        match self {
            Pad::Constant(value) => Pad::Constant(convert(value)),
            Pad::Edge => Pad::Edge,
            Pad::Wrap => Pad::Wrap,
            Pad::Reflect => Pad::Reflect,
            Pad::Symmetric => Pad::Symmetric,
        }
    }
}

impl DynArray {
    /// Shifts elements along axes; those that leave at one end come back at the other. There is
    /// one shift for each axis, or one for all. With `..`, the flattened array is shifted.
    pub fn roll(&self, shifts: impl Into<Ints>, axes: impl Into<Axes>) -> Result<DynArray> {
        let (shifts, axes) = (shifts.into(), axes.into());
        if axes.is_all() {
            return Ok(self.flatten()?.roll(shifts, 0)?.reshaped(self.shape()));
        }
        let (shifts, axes) = (shifts.0, axes.listed());
        if shifts.len() != 1 && shifts.len() != axes.len() {
            let reason = format!("shifts {shifts:?} do not match axes {axes:?}");
            return Err(Error::invalid("roll", reason));
        }
        // An axis that is listed twice moves by both shifts.
        let mut totals = vec![None; self.ndim()];
        for (&axis, &shift) in axes.iter().zip(shifts.iter().cycle()) {
            *totals[crate::ops::args::axis("roll", axis, self.ndim())?].get_or_insert(0) +=
                i128::from(shift);
        }
        if self.size() == 0 {
            return Ok(self.clone());
        }
        let mut sources = Vec::new();
        for (axis, total) in totals.into_iter().enumerate() {
            let Some(total) = total else { continue };
            let len = self.shape()[axis] as i64;
            let shift = i128::rem_euclid(total, len.into()) as i64;
            let ahead = self.coordinate("roll", self.shape(), axis, len - shift)?;
            // Unsigned, so the difference is the smaller only where it does not wrap around.
            sources.push((axis, ahead.minimum(ahead.subtract(len)?)?));
        }
        self.gather(self.shape(), sources)
    }

    /// Adds `[before, after]` elements along each axis. One pair serves for all the axes.
    pub fn pad(&self, widths: &[[usize; 2]], mode: Pad) -> Result<DynArray> {
        if widths.len() != 1 && widths.len() != self.ndim() {
            let reason = format!("widths {widths:?} do not match shape {:?}", self.shape());
            return Err(Error::invalid("pad", reason));
        }
        let axes = || self.shape().iter().zip(widths.iter().cycle());
        let padded = |(&len, w): (&usize, &[usize; 2])| {
            length("pad", len as u128 + w[0] as u128 + w[1] as u128)
        };
        let shape: Shape = axes().map(padded).collect::<Result<_>>()?;
        check_shape("pad", &shape)?;
        let fill = match mode {
            Pad::Constant(value) => Some(constant("pad", value, self.dtype())?.to_scalar()),
            _ => None,
        };
        if self.size() == 0 {
            if fill.is_none() && axes().any(|(&len, widths)| len == 0 && *widths != [0, 0]) {
                let reason = format!("only a constant can pad the empty shape {:?}", self.shape());
                return Err(Error::invalid("pad", reason));
            }
            return DynArray::full(
                &self.device,
                &shape[..],
                fill.unwrap_or(0.into()),
                self.dtype(),
            );
        }

        let (mut sources, mut masks) = (Vec::new(), Vec::new());
        for (axis, (&len, widths)) in axes().enumerate().filter(|(_, (_, w))| **w != [0, 0]) {
            let at = self.coordinate("pad", &shape, axis, -(widths[0] as i64))?;
            masks.push(at.less(len)?);
            sources.push((
                axis,
                source_in_axis(&at.cast(DType::I32), len as i64, mode)?.cast(DType::U32),
            ));
        }
        let padded = self.gather(&shape, sources)?;
        let (Some(fill), Some(mask)) = (fill, masks.pop()) else { return Ok(padded) };
        masks.iter().try_fold(mask, |all, mask| all.logical_and(mask))?.select(padded, fill)
    }

    /// Zeroes the elements above the `k`th diagonal of each matrix in the last two axes.
    pub fn tril(&self, k: isize) -> Result<DynArray> {
        let (diagonal, k) = self.diagonals("tril", k)?;
        diagonal.less_equal(k)?.select(self, false)
    }

    /// Zeroes the elements below the `k`th diagonal of each matrix in the last two axes.
    pub fn triu(&self, k: isize) -> Result<DynArray> {
        let (diagonal, k) = self.diagonals("triu", k)?;
        diagonal.greater_equal(k)?.select(self, false)
    }

    /// The differences between neighbours along an axis, taken `n` times.
    pub fn diff(&self, n: usize, axis: impl IntoAxis) -> Result<DynArray> {
        let (axis, mut result) = (self.axis("diff", axis)?, self.clone());
        within_limit("diff", n as u64, "differences", MAX_DIFFERENCES)?;
        for len in (0..self.shape()[axis]).rev().take(n) {
            let part = |start| result.narrowed(axis, start, len);
            result = match self.dtype().kind() {
                Kind::Bool => part(1).not_equal(part(0))?,
                _ => part(1).subtract(part(0))?,
            };
        }
        Ok(result)
    }

    /// The diagonal that each element of a matrix lies on, and `k` brought into the same range.
    pub(crate) fn diagonals(&self, op: &'static str, k: isize) -> Result<(DynArray, i64)> {
        let [rows, columns] = self.matrix_shape(op)?;
        within_limit(op, rows.max(columns) as u64, "elements along one axis", MAX_LENGTH)?;
        let axes = [Axis::new(rows, -1), Axis::new(columns, 1)].into_iter().collect();
        let diagonal =
            DynArray::positions(&self.device, Layout { offset: 0, axes }).cast(DType::I32);
        Ok((diagonal, (k as i64).clamp(-(rows as i64), columns as i64)))
    }

    /// Each element's index along an axis, plus `offset`, as a wrapping `u32`.
    fn coordinate(
        &self,
        op: &'static str,
        shape: &[usize],
        axis: usize,
        offset: i64,
    ) -> Result<DynArray> {
        within_limit(op, shape[axis] as u64, "elements along one axis", MAX_LENGTH)?;
        Ok(DynArray::positions(&self.device, Layout { offset, ..Layout::coordinate(shape, axis) }))
    }
}

/// Where the padding at `at` comes from, along an axis whose own elements are at `0..len`.
fn source_in_axis(at: &DynArray, len: i64, mode: Pad) -> Result<DynArray> {
    let mirrored = |period: i64, axis_of_symmetry: i64| {
        let phase = at.remainder(period)?;
        phase.minimum(phase.negative()?.add(axis_of_symmetry)?)
    };
    match mode {
        Pad::Constant(_) | Pad::Edge => at.clip(0, len - 1),
        Pad::Wrap => at.remainder(len),
        Pad::Reflect => mirrored(2 * len - 2, 2 * len - 2),
        Pad::Symmetric => mirrored(2 * len, 2 * len - 1),
    }
}
