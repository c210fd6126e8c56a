//! From coordinates along one axis to the elements that `interpolation` reads, and their weights.
//!
//! A coordinate is split into its cell and a fraction, and only the cell is brought into the image.
//! So the boundary costs no precision, and `f32` coordinates pick what SciPy's doubles would.

use super::boundary::Boundary;
use crate::dtype::DType;
use crate::error::Result;
use crate::ops::DynArray;

/// Coordinates are clipped to this magnitude and axes refused past half of it, so that cells and
/// periods fit `i32`.
pub(super) const MAX_COORDINATE: u64 = 1 << 30;

/// An element to read, or one axis's share of that.
#[derive(Clone)]
pub(super) struct Tap {
    /// The element's row-major position, as `i32`.
    pub position: DynArray,
    /// Where this is false, the constant takes the element's place.
    pub is_inside: Option<DynArray>,
}

impl Tap {
    pub fn joined(&self, other: Option<&Tap>) -> Result<Tap> {
        let Some(other) = other else { return Ok(self.clone()) };
        let is_inside = match (&self.is_inside, &other.is_inside) {
            (Some(own), Some(others)) => Some(own.logical_and(others)?),
            _ => None,
        };
        Ok(Tap { position: self.position.add(&other.position)?, is_inside })
    }
}

/// What to read along one axis.
pub(super) struct Taps {
    pub first: Tap,
    /// For a linear axis, the next element and its weight.
    pub second: Option<(Tap, DynArray)>,
    /// Where this is false, the constant takes the whole result's place.
    pub is_inside: Option<DynArray>,
}

/// Coordinates along an axis of `len` elements.
pub(super) struct Place {
    /// The coordinate, clipped to [`MAX_COORDINATE`].
    coordinate: DynArray,
    /// The coordinate's floor, as `i32`.
    cell: DynArray,
    fraction: DynArray,
    /// The cell, within the first period if the boundary repeats the image.
    phase: DynArray,
    len: i64,
    mode: Boundary,
}

impl Place {
    pub fn new(coordinate: &DynArray, len: i64, mode: Boundary) -> Result<Place> {
        // NaN fails the comparison, and so lies far before the start.
        let most = MAX_COORDINATE as f64;
        let coordinate = coordinate.greater(-most)?.select(coordinate.minimum(most)?, -most)?;
        let floor = coordinate.floor()?;
        let (cell, fraction) = (floor.cast(DType::I32), coordinate.subtract(&floor)?);
        let within = |period: i64| cell.remainder(period.max(1));
        let phase = match mode {
            Boundary::Constant(_) | Boundary::GridConstant(_) | Boundary::Nearest => cell.clone(),
            Boundary::Reflect => within(2 * len)?,
            Boundary::Mirror => within(2 * len - 2)?,
            Boundary::GridWrap => within(len)?,
            Boundary::Wrap => {
                // Where the two ends meet, SciPy takes the last at its own place and before the start.
                let phase = within(len - 1)?;
                let ends_meet = phase.equal(0)?.logical_and(fraction.equal(0.0)?)?;
                let takes_last = cell.less(0)?.logical_or(cell.equal(len - 1)?)?;
                ends_meet.logical_and(takes_last)?.select(len - 1, phase)?
            }
        };
        Ok(Place { coordinate, cell, fraction, phase, len, mode })
    }

    /// The two neighbours if there is a dtype for their `weights`, and else the nearer.
    pub fn taps(&self, stride: i64, weights: Option<DType>) -> Result<Taps> {
        let tap = |phase: &DynArray| self.tap(phase, stride);
        let (first, second) = match weights {
            Some(dtype) => {
                (tap(&self.phase)?, Some((tap(&self.phase.add(1)?)?, self.fraction.cast(dtype))))
            }
            None => (tap(&self.phase.add(self.rounds_up()?)?)?, None),
        };
        let is_inside = match self.mode {
            Boundary::Constant(_) => {
                let ceiling = self.coordinate.ceil()?.cast(DType::I32);
                Some(self.cell.greater_equal(0)?.logical_and(ceiling.less(self.len)?)?)
            }
            _ => None,
        };
        Ok(Taps { first, second, is_inside })
    }

    /// Whether the next cell is the nearer. SciPy rounds halves up after it has reflected them.
    fn rounds_up(&self) -> Result<DynArray> {
        let wraps = matches!(self.mode, Boundary::Wrap | Boundary::GridWrap);
        let mut fraction = self.fraction.clone();
        if wraps && fraction.dtype() == DType::F64 {
            // SciPy moves the whole coordinate into the image, which may round a double to a half.
            fraction = fraction.add(&self.phase)?.fenced().subtract(&self.phase)?;
        }
        // SciPy adds a half, which carries from the double just below a half too.
        let from_half = fraction.greater_equal(0.5f64.next_down())?;
        let is_reflected = match self.mode {
            Boundary::Reflect => self.phase.greater_equal(self.len)?,
            Boundary::Mirror => self.phase.add(self.cell.less(0)?)?.greater_equal(self.len)?,
            _ => return Ok(from_half),
        };
        is_reflected.select(fraction.greater(0.5)?, from_half)
    }

    /// The element at `phase`, which may be one past the period.
    fn tap(&self, phase: &DynArray, stride: i64) -> Result<Tap> {
        let reflected =
            |twice_the_mirror: i64| phase.minimum(phase.negative()?.add(twice_the_mirror)?);
        let index = match self.mode {
            Boundary::Reflect => reflected(2 * self.len - 1)?,
            Boundary::Mirror => reflected(2 * self.len - 2)?,
            Boundary::GridWrap => phase.equal(self.len)?.select(0, phase)?,
            _ => phase.clone(),
        };
        let clipped = index.clip(0, self.len - 1)?;
        let is_inside =
            matches!(self.mode, Boundary::GridConstant(_)).then(|| clipped.equal(index));
        Ok(Tap { position: clipped.multiply(stride)?, is_inside: is_inside.transpose()? })
    }
}
