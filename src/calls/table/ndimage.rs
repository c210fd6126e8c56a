//! Image filters and geometric transforms, with the keywords and defaults of `scipy.ndimage`, and colour maps.

use super::common::{Shape, all};
use crate::calls::convert::{Matrix, Numbers};
use crate::calls::operation::operations;
use crate::ops::{
    Affine, Axes, Boundary, Colormap, DynArray, Filter, Gaussian, Interpolation, Ints,
};
use crate::trace::ZeroTaps;

const REFLECT: Boundary = Boundary::Reflect;
const CONSTANT: Boundary = Boundary::Constant(0.0);

fn boundary(mode: Boundary, cval: f64) -> Boundary {
    match mode {
        Boundary::Constant(_) => Boundary::Constant(cval),
        Boundary::GridConstant(_) => Boundary::GridConstant(cval),
        _ => mode,
    }
}

fn filter(axes: Axes, mode: Boundary, cval: f64) -> Filter {
    Filter::along(axes).mode(boundary(mode, cval))
}

fn zeros(are_skipped: bool) -> ZeroTaps {
    if are_skipped { ZeroTaps::Skipped } else { ZeroTaps::Multiplied }
}

fn interpolation(order: usize, mode: Boundary, cval: f64) -> Interpolation {
    Interpolation::order(order).mode(boundary(mode, cval))
}

operations! { |gpu|
    /// The sum of each window's elements times `weights`, in the input's shape and dtype. With `skip_zeros`, a weight of 0 hides a NaN or an infinity.
    ndimage_correlate(input: DynArray, weights: DynArray, mode: Boundary = REFLECT, cval: f64 = 0.0, origin: Ints = 0.into(), axes: Axes = all(), skip_zeros: bool = true) {
        input.correlated_by(&weights, filter(axes, mode, cval).origin(origin), zeros(skip_zeros))
    }
    /// As `ndimage_correlate`, with `weights` reversed.
    ndimage_convolve(input: DynArray, weights: DynArray, mode: Boundary = REFLECT, cval: f64 = 0.0, origin: Ints = 0.into(), axes: Axes = all(), skip_zeros: bool = true) {
        input.convolved_by(&weights, filter(axes, mode, cval).origin(origin), zeros(skip_zeros))
    }
    /// The blur by a Gaussian of standard deviation `sigma`, or its derivative of some `order`.
    gaussian_filter(input: DynArray, sigma: Numbers, order: Ints = 0.into(), mode: Boundary = REFLECT, cval: f64 = 0.0, truncate: f64 = 4.0, axes: Axes = all()) {
        input.gaussian_filter(Gaussian::from(sigma.listed()).order(order).truncate(truncate), filter(axes, mode, cval))
    }
    /// The mean of the window around each element.
    uniform_filter(input: DynArray, size: Ints = 3.into(), mode: Boundary = REFLECT, cval: f64 = 0.0, origin: Ints = 0.into(), axes: Axes = all()) {
        input.uniform_filter(size, filter(axes, mode, cval).origin(origin))
    }
    /// The middle element of the window around each element: of two, the larger.
    median_filter(input: DynArray, size: Ints, mode: Boundary = REFLECT, cval: f64 = 0.0, origin: Ints = 0.into(), axes: Axes = all()) {
        input.median_filter(size, filter(axes, mode, cval).origin(origin))
    }
    /// The smallest element of the window around each element.
    minimum_filter(input: DynArray, size: Ints, mode: Boundary = REFLECT, cval: f64 = 0.0, origin: Ints = 0.into(), axes: Axes = all()) {
        input.minimum_filter(size, filter(axes, mode, cval).origin(origin))
    }
    /// The largest element of the window around each element.
    maximum_filter(input: DynArray, size: Ints, mode: Boundary = REFLECT, cval: f64 = 0.0, origin: Ints = 0.into(), axes: Axes = all()) {
        input.maximum_filter(size, filter(axes, mode, cval).origin(origin))
    }
    /// The difference `[-1, 0, 1]` along `axis`, smoothed by `[1, 2, 1]` along the other `axes`.
    sobel(input: DynArray, axis: isize = -1, mode: Boundary = REFLECT, cval: f64 = 0.0, axes: Axes = all()) {
        input.sobel(axis, filter(axes, mode, cval))
    }
    /// The sum of the second differences along the axes.
    laplace(input: DynArray, mode: Boundary = REFLECT, cval: f64 = 0.0, axes: Axes = all()) {
        input.laplace(filter(axes, mode, cval))
    }
    /// The values at `coordinates`, whose first axis runs over the input's axes. Give `order` 0 or 1.
    map_coordinates(input: DynArray, coordinates: DynArray, order: usize = 3, mode: Boundary = CONSTANT, cval: f64 = 0.0) {
        input.map_coordinates(coordinates, interpolation(order, mode, cval))
    }
    /// The value at `matrix` times each index of the result, plus `offset`. Give `order` 0 or 1.
    affine_transform(input: DynArray, matrix: Matrix, offset: Numbers = Numbers::One(0.0), output_shape: Option<Shape> = None, order: usize = 3, mode: Boundary = CONSTANT, cval: f64 = 0.0) {
        let map = match matrix {
            Matrix::Diagonal(scales) => Affine::diagonal(&scales),
            Matrix::Rows(rows) => Affine::matrix(&rows),
        };
        let map = output_shape.into_iter().fold(map.offset(offset.listed()), Affine::output_shape);
        input.affine_transform(&map, interpolation(order, mode, cval))
    }
    /// The input with each length multiplied by its factor. Give `order` 0 or 1.
    zoom(input: DynArray, zoom: Numbers, order: usize = 3, mode: Boundary = CONSTANT, cval: f64 = 0.0, grid_mode: bool = false) {
        input.zoom(zoom.listed(), interpolation(order, mode, cval).grid_mode(grid_mode))
    }
    /// Each element's colour along a new last axis, from a named map or a table with a colour in each row.
    colormap(x: DynArray, cmap: Colormap = Colormap::Viridis, range: [f64; 2] = [0.0, 1.0]) {
        x.colormap(cmap, range)
    }
}
