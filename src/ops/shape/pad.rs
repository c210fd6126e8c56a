//! Operations defined by each element's coordinates: rolls, pads, triangles and differences.

use smallvec::{SmallVec, smallvec};

use crate::dtype::{Constant, DType, Kind, Scalar};
use crate::error::{Error, Result, within_limit};
use crate::graph::View;
use crate::layout::{Axis, Layout, Shape, check_shape, length};
use crate::ops::{Axes, DynArray, IntoAxis, Ints, constant};
use crate::trace::{Border, Primitive};

/// The longest axis. Coordinates are `i32`, and sums of two must fit.
const MAX_LENGTH: u64 = 1 << 30;

/// The most differences of differences. Each is a pass over the array.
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
    /// Shifts elements along axes; those that leave at one end come back at the other. Shifts
    /// and axes broadcast together, and an axis moves by the sum of its shifts. With `..`, the
    /// flattened array is shifted.
    pub fn roll(&self, shifts: impl Into<Ints>, axes: impl Into<Axes>) -> Result<DynArray> {
        let (shifts, axes) = (shifts.into(), axes.into());
        if axes.is_all() {
            return Ok(self.flatten()?.roll(shifts, 0)?.reshaped(self.shape()));
        }
        let (shifts, axes) = (shifts.0, axes.listed());
        let pairs = if shifts.len() == 1 { axes.len() } else { shifts.len() };
        if axes.len() != 1 && axes.len() != pairs {
            let reason = format!("shifts {shifts:?} do not match axes {axes:?}");
            return Err(Error::invalid("roll", reason));
        }
        let mut moves: SmallVec<[i64; 4]> = smallvec![0; self.ndim()];
        for (&axis, &shift) in axes.iter().cycle().zip(shifts.iter().cycle()).take(pairs) {
            let axis = crate::ops::args::axis("roll", axis, self.ndim())?;
            if self.size() > 0 {
                let len = self.shape()[axis] as i64;
                within_limit("roll", len as u64, "elements along one axis", MAX_LENGTH)?;
                // From 1 to `len`, so that a shift of 0 is scheduled like any other.
                moves[axis] = (moves[axis] + shift.rem_euclid(len) - 1).rem_euclid(len) + 1;
            }
        }
        let roll = Primitive::Pad(moves, Border::Wrap);
        Ok(if pairs == 0 {
            self.clone()
        } else {
            DynArray::computed(
                &self.device,
                self.dtype(),
                self.shape(),
                roll,
                [View::of(&self.node)],
            )
        })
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
        let (border, fill) = match mode {
            Pad::Constant(value) => (Border::Constant, Some(constant("pad", value, self.dtype())?)),
            Pad::Edge => (Border::Edge, None),
            Pad::Wrap => (Border::Wrap, None),
            Pad::Reflect => (Border::Reflect, None),
            Pad::Symmetric => (Border::Symmetric, None),
        };
        if shape[..] == *self.shape() {
            return Ok(self.clone());
        }
        if self.size() == 0 {
            if fill.is_none() && axes().any(|(&len, widths)| len == 0 && *widths != [0, 0]) {
                let reason = format!("only a constant can pad the empty shape {:?}", self.shape());
                return Err(Error::invalid("pad", reason));
            }
            let fill = fill.unwrap_or(Constant::whole(0, self.dtype()));
            return Ok(DynArray::of_view(&self.device, View::constant(fill, &shape)));
        }
        for (&len, _) in shape.iter().zip(self.shape()).filter(|(padded, own)| padded != own) {
            within_limit("pad", len as u64, "elements along one axis", MAX_LENGTH)?;
        }
        let pad = Primitive::Pad(axes().map(|(_, widths)| widths[0] as i64).collect(), border);
        let inputs =
            [View::of(&self.node)].into_iter().chain(fill.map(|fill| View::constant(fill, &shape)));
        Ok(DynArray::computed(&self.device, self.dtype(), &shape, pad, inputs))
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

    /// This array with `[before, after]` elements more along one axis.
    pub(crate) fn padded_along(
        &self,
        axis: usize,
        added: [usize; 2],
        mode: Pad,
    ) -> Result<DynArray> {
        let mut widths = vec![[0; 2]; self.ndim()];
        widths[axis] = added;
        self.pad(&widths, mode)
    }

    /// This array with `[before, after]` zeros along one axis.
    pub(crate) fn with_zeros(&self, axis: usize, added: [usize; 2]) -> Result<DynArray> {
        self.padded_along(axis, added, Pad::Constant(0.into()))
    }

    /// The element before each of this vector. The first stands before itself.
    pub(crate) fn predecessors(&self) -> Result<DynArray> {
        Ok(self.pad(&[[1, 0]], Pad::Edge)?.narrowed(0, 0, self.shape()[0]))
    }

    /// The diagonal that each element of a matrix lies on, and `k` brought into the same range.
    pub(crate) fn diagonals(&self, op: &'static str, k: isize) -> Result<(DynArray, i64)> {
        let [rows, columns] = self.matrix_shape(op)?;
        within_limit(op, rows.max(columns) as u64, "elements along one axis", MAX_LENGTH)?;
        let axes = [Axis::new(rows, -1), Axis::new(columns, 1)].into_iter().collect();
        let diagonal = DynArray::iota(&self.device, Layout { offset: 0, axes }).cast(DType::I32);
        Ok((diagonal, (k as i64).clamp(-(rows as i64), columns as i64)))
    }
}
