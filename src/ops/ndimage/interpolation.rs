//! An image's values at any coordinates, for the transforms in `geometry`.

use super::arithmetic::{rounded, saturated, working_float};
use super::boundary::Boundary;
use super::taps::{MAX_COORDINATE, Place, Tap, Taps};
use crate::dtype::DType;
use crate::error::{Error, Result, within_limit};
use crate::layout::{Layout, check_shape, count};
use crate::ops::{DynArray, numberable};

/// The most axes of a linear interpolation. Each doubles the elements that a formula reads.
const MAX_LINEAR_AXES: u64 = 6;

/// How values between an image's elements, and past its edges, are found. A bare order has SciPy's
/// default, a constant 0 outside.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[10u8, 20, 40], 3)?;
/// let places = gpu.array(&[0.5f32, 1.25, 7.0], [1, 3])?;
/// assert_eq!(x.map_coordinates(&places, 1).to_vec()?, [15, 25, 0]);
/// let nearest = Interpolation::order(0).mode(Boundary::Nearest);
/// assert_eq!(x.map_coordinates(&places, nearest).to_vec()?, [20, 20, 40]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Interpolation {
    order: usize,
    mode: Boundary,
    pub(super) grid_mode: bool,
}

impl Interpolation {
    /// Order 0 takes the nearest element, and order 1 is linear along each axis. Operations refuse
    /// any other.
    pub fn order(order: usize) -> Interpolation {
        Interpolation { order, mode: Boundary::Constant(0.0), grid_mode: false }
    }

    /// Sets what lies past the edges.
    pub fn mode(self, mode: Boundary) -> Interpolation {
        Interpolation { mode, ..self }
    }

    /// Whether [`zoom`](DynArray::zoom) keeps the outer edges of the first and last elements in
    /// place, and not their centres. Other operations ignore it.
    pub fn grid_mode(self, grid_mode: bool) -> Interpolation {
        Interpolation { grid_mode, ..self }
    }

    /// The values of `image` at coordinates along each of its axes, which broadcast to `shape`.
    pub(super) fn sample(
        self,
        op: &'static str,
        image: &DynArray,
        coordinates: &[Coordinates],
        shape: &[usize],
    ) -> Result<DynArray> {
        let (dtype, is_linear) =
            (image.dtype(), |along: &Coordinates| self.order == 1 && !along.are_whole);
        self.check(op, image, shape)?;
        let linear_axes = coordinates.iter().filter(|along| is_linear(along)).count();
        within_limit(op, linear_axes as u64, "axes to interpolate with order 1", MAX_LINEAR_AXES)?;
        let blended = if linear_axes > 0 { working_float(op, dtype)? } else { dtype };
        if count(shape) == 0 {
            return DynArray::full(image.device(), shape, 0, dtype);
        }
        let mut axes = Vec::new();
        for (along, axis) in coordinates.iter().zip(&Layout::dense(image.shape()).axes) {
            let place = Place::new(&along.values, axis.size as i64, self.mode)?;
            axes.push(place.taps(axis.stride, is_linear(along).then_some(blended.real()))?);
        }
        let cval = self.mode.cval().unwrap_or_default();
        let nearest = saturated(if dtype.iinfo().is_some() { cval.round() } else { cval }, dtype);
        let outside = DynArray::full(image.device(), [], nearest, dtype)?;
        let elements = image.flatten()?;
        let read = |tap: &Tap| {
            let values =
                elements.at(&tap.position.cast(DType::U32).broadcast_to(shape)?).cast(blended);
            match &tap.is_inside {
                Some(is_inside) if linear_axes > 0 => is_inside.select(values, cval),
                Some(is_inside) => is_inside.select(values, &outside),
                None => Ok(values),
            }
        };
        let mut values = blend(&axes, None, &read)?;
        if linear_axes > 0 {
            values = rounded(&values, dtype)?;
        }
        let mut conditions = axes.iter().filter_map(|taps| taps.is_inside.as_ref());
        conditions.try_fold(values, |values, is_inside| is_inside.select(values, &outside))
    }

    fn check(self, op: &'static str, image: &DynArray, shape: &[usize]) -> Result<()> {
        if self.order > 1 {
            let reason = format!("order {} is not supported; give order 0 or 1", self.order);
            return Err(Error::invalid(op, reason));
        }
        check_shape(op, shape)?;
        if image.ndim() == 0 || (image.size() == 0 && count(shape) > 0) {
            let reason = format!("an input of shape {:?} needs axes and elements", image.shape());
            return Err(Error::invalid(op, reason));
        }
        let longest = image.shape().iter().fold(0, |most, &len| most.max(len as u64));
        within_limit(op, longest, "elements along one axis", MAX_COORDINATE / 2)?;
        numberable(op, image.size())
    }
}

impl From<usize> for Interpolation {
    fn from(order: usize) -> Interpolation {
        Interpolation::order(order)
    }
}

/// The coordinates along one axis of an image, as floats.
pub(super) struct Coordinates {
    pub values: DynArray,
    /// Whether the coordinates are known to be whole numbers, which need no interpolation.
    pub are_whole: bool,
}

/// Interpolates along `axes`, at the element that is `chosen` along the axes before them.
fn blend(
    axes: &[Taps],
    chosen: Option<&Tap>,
    read: &dyn Fn(&Tap) -> Result<DynArray>,
) -> Result<DynArray> {
    let Some((taps, rest)) = axes.split_first() else {
        return read(chosen.expect("an image has an axis"));
    };
    let value = |tap: &Tap| blend(rest, Some(&tap.joined(chosen)?), read);
    let first = value(&taps.first)?;
    let Some((second, weight)) = &taps.second else { return Ok(first) };
    first.multiply(weight.negative()?.add(1.0)?)?.add(value(second)?.multiply(weight)?)
}
