//! Geometric transforms: the coordinates in the image of each element of a result.

use super::arithmetic::working_float;
use super::interpolation::{Coordinates, Interpolation};
use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::layout::{Layout, check_shape, length};
use crate::ops::args::{non_negative, per_axis};
use crate::ops::{DynArray, IntoShape, Private, common_device, numberable};

const AFFINE: &str = "affine_transform";

/// The map from an index `i` of a result to the coordinates `matrix · i + offset` in an image.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
/// let turn = Affine::matrix(&[[0.0, -1.0], [1.0, 0.0]]).offset(&[1.0, 0.0]).output_shape([3, 2]);
/// assert_eq!(x.affine_transform(&turn, 0).to_vec()?, [4, 1, 5, 2, 6, 3]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Affine {
    matrix: Matrix,
    offset: Vec<f64>,
    output_shape: Option<Vec<usize>>,
}

#[derive(Clone, Debug)]
enum Matrix {
    Rows(Vec<Vec<f64>>),
    Diagonal(Vec<f64>),
}

impl Affine {
    /// A row for each axis of the image, and a column for each of the result. In homogeneous form,
    /// a further column takes the offset's place, and there may be a last row `[0, …, 0, 1]`.
    pub fn matrix(rows: &[impl AsRef<[f64]>]) -> Affine {
        Affine::new(Matrix::Rows(rows.iter().map(|row| row.as_ref().into()).collect()))
    }

    /// The matrix that has only this diagonal.
    pub fn diagonal(scales: &[f64]) -> Affine {
        Affine::new(Matrix::Diagonal(scales.into()))
    }

    /// The coordinates of the result's first element, or one for all the axes. The default is 0.
    pub fn offset(self, offset: &[f64]) -> Affine {
        Affine { offset: offset.into(), ..self }
    }

    /// The shape of the result. The default is that of the image.
    pub fn output_shape(self, shape: impl IntoShape) -> Affine {
        Affine { output_shape: Some(shape.lengths(Private).to_vec()), ..self }
    }

    fn new(matrix: Matrix) -> Affine {
        Affine { matrix, offset: vec![0.0], output_shape: None }
    }

    fn coordinates(&self, grid: &Grid<'_>) -> Result<Vec<Coordinates>> {
        let (rank, columns) = (grid.image.ndim(), grid.shape.len());
        let offsets = per_axis(AFFINE, "offset", &self.offset, rank)?;
        let has_shape = |rows: &[Vec<f64>], columns| {
            rows.len() == rank && rows.iter().all(|row| row.len() == columns)
        };
        let is_last_row = |row: &[f64]| row == [vec![0.0; rank], vec![1.0]].concat();
        let rows = match &self.matrix {
            Matrix::Diagonal(scales) if scales.len() == rank && columns == rank => {
                // SciPy shifts before it scales, which rounds differently.
                let along = |(axis, (&scale, offset)): (usize, (&f64, f64))| match scale {
                    0.0 => grid.line(axis, 0.0, 0.0, offset),
                    _ => grid.line(axis, offset / scale, scale, 0.0),
                };
                return scales.iter().zip(offsets).enumerate().map(along).collect();
            }
            Matrix::Diagonal(_) => &[][..],
            Matrix::Rows(rows) if rows.len() == rank + 1 && is_last_row(&rows[rank]) => {
                &rows[..rank]
            }
            Matrix::Rows(rows) => rows,
        };
        if columns == rank && has_shape(rows, rank + 1) {
            rows.iter().map(|row| grid.plane(&row[..rank], row[rank])).collect()
        } else if has_shape(rows, columns) {
            rows.iter().zip(offsets).map(|(row, offset)| grid.plane(row, offset)).collect()
        } else {
            let reason =
                format!("the matrix needs {rank} rows of {columns}, or their homogeneous form");
            Err(Error::invalid(AFFINE, reason))
        }
    }
}

/// The indices of a result, from which coordinates are computed in `f64` and with SciPy's
/// roundings, so that the same elements are nearest and the same lie outside.
struct Grid<'a> {
    image: &'a DynArray,
    shape: &'a [usize],
}

impl<'a> Grid<'a> {
    fn new(op: &'static str, image: &'a DynArray, shape: &'a [usize]) -> Result<Grid<'a>> {
        check_shape(op, shape)?;
        shape.iter().try_for_each(|&len| numberable(op, len as u64))?;
        Ok(Grid { image, shape })
    }

    /// The indices along an axis, with length 1 along the others.
    fn indices(&self, axis: usize) -> DynArray {
        let indices = DynArray::iota(self.image.device(), Layout::dense(&[self.shape[axis]]));
        indices.cast(DType::F64).with_trailing_axes(self.shape.len() - 1 - axis)
    }

    /// `(index + shift) * scale + offset` along one axis.
    fn line(&self, axis: usize, shift: f64, scale: f64, offset: f64) -> Result<Coordinates> {
        let scaled = self.indices(axis).add(shift)?.fenced().multiply(scale)?;
        let are_whole = scale.fract() == 0.0 && (shift * scale + offset).fract() == 0.0;
        Ok(Coordinates { values: scaled.fenced().add(offset)?.fenced(), are_whole })
    }

    /// `offset`, plus the index along each axis times its entry in `row`.
    fn plane(&self, row: &[f64], offset: f64) -> Result<Coordinates> {
        let mut values = DynArray::full(self.image.device(), [], offset, DType::F64)?;
        for (axis, &entry) in row.iter().enumerate().filter(|&(_, &entry)| entry != 0.0) {
            values = values.add(self.indices(axis).multiply(entry)?.fenced())?.fenced();
        }
        Ok(Coordinates { values, are_whole: row.iter().chain([&offset]).all(|x| x.fract() == 0.0) })
    }
}

/// Geometric transforms of `scipy.ndimage`. They take an order or an [`Interpolation`], and keep the
/// dtype; integers round to the nearest.
impl DynArray {
    /// The values at `coordinates`, whose first axis has an entry for each axis of this array and
    /// whose other axes are the result's. NaN counts as far before the start.
    #[doc(alias = "grid_sample", alias = "remap")]
    pub fn map_coordinates(
        &self,
        coordinates: impl AsRef<DynArray>,
        interpolation: impl Into<Interpolation>,
    ) -> Result<DynArray> {
        self.at_coordinates(coordinates.as_ref(), interpolation.into())
    }

    /// The values at the coordinates to which an [`Affine`] map takes each index of the result.
    #[doc(alias = "rotate", alias = "warp")]
    pub fn affine_transform(
        &self,
        map: &Affine,
        interpolation: impl Into<Interpolation>,
    ) -> Result<DynArray> {
        let shape = map.output_shape.as_deref().unwrap_or(self.shape());
        let coordinates = map.coordinates(&Grid::new(AFFINE, self, shape)?)?;
        interpolation.into().sample(AFFINE, self, &coordinates, shape)
    }

    /// The image with each length multiplied by its factor and rounded. One factor serves for all.
    #[doc(alias = "resize")]
    pub fn zoom(&self, factors: &[f64], interpolation: impl Into<Interpolation>) -> Result<Self> {
        self.zoomed(factors, interpolation.into())
    }

    fn at_coordinates(&self, coordinates: &DynArray, how: Interpolation) -> Result<DynArray> {
        let (op, dtype, rank) = ("map_coordinates", coordinates.dtype(), self.ndim());
        common_device(op, [self, coordinates])?;
        if coordinates.shape().first() != Some(&rank)
            || !matches!(dtype.kind(), Kind::Integer | Kind::Float)
        {
            let given = format!("coordinates of {dtype} and shape {:?}", coordinates.shape());
            return Err(Error::invalid(
                op,
                format!("{given} must be real, with a first axis of {rank}"),
            ));
        }
        let (float, are_whole) = (working_float(op, dtype)?, dtype.kind() == Kind::Integer);
        let along = |values: &DynArray| Coordinates { values: values.cast(float), are_whole };
        let each = Vec::from_iter(coordinates.unstack(0)?.iter().map(along));
        how.sample(op, self, &each, &coordinates.shape()[1..])
    }

    fn zoomed(&self, factors: &[f64], how: Interpolation) -> Result<DynArray> {
        let op = "zoom";
        let mut shape = Vec::new();
        for (&len, factor) in self.shape().iter().zip(per_axis(op, "zoom", factors, self.ndim())?) {
            let zoomed = (len as f64 * non_negative(op, "zoom", factor)?).round_ties_even();
            shape.push(length(op, zoomed as u128)?);
        }
        // The ends that stay in place lie `margin` outside the centres of the first and last elements.
        let (grid, margin) = (Grid::new(op, self, &shape)?, if how.grid_mode { 0.5 } else { 0.0 });
        let along = |axis: usize| {
            let [from, to] = [self.shape(), &shape].map(|of| of[axis] as f64 - 1.0 + 2.0 * margin);
            grid.line(axis, margin, if to == 0.0 { 1.0 } else { from / to }, -margin)
        };
        how.sample(op, self, &(0..self.ndim()).map(along).collect::<Result<Vec<_>>>()?, &shape)
    }
}
