//! The typed forms of image filters, geometric transforms and colour maps.

use super::Array;
use super::methods::forward;
use crate::dtype::{Element, Number, Real};
use crate::ops::{Affine, Colormap, Filter, Gaussian, Interpolation, IntoAxis, Ints};

/// Linear filters of `scipy.ndimage`. They take axes or a [`Filter`]. Integer results truncate after
/// each pass and wrap, as SciPy's do.
impl<T: Number> Array<T> {
    forward! {
        /// The blur by a [`Gaussian`], or a derivative of that blur.
        #[doc(alias = "blur")]
        fn gaussian_filter(gaussian: impl Into<Gaussian>, filter: impl Into<Filter>) -> T;
        /// The mean of each window, which has a `size` for each filtered axis, or one for all.
        fn uniform_filter(size: impl Into<Ints>, filter: impl Into<Filter>) -> T;
        /// The difference `[-1, 0, 1]` along `axis`, smoothed by `[1, 2, 1]` along the filter's other axes.
        fn sobel(axis: impl IntoAxis, filter: impl Into<Filter>) -> T;
        /// The sum of the second differences `[1, -2, 1]` along the filtered axes.
        fn laplace(filter: impl Into<Filter>) -> T;
        /// The sum of each window's elements times `weights`, which has an axis for each filtered axis.
        /// A weight of zero leaves its element out, even a NaN or an infinity.
        fn ndimage_correlate(weights: &Array<impl Real>, filter: impl Into<Filter>) -> T;
        /// As [`ndimage_correlate`](Self::ndimage_correlate), with `weights` reversed.
        fn ndimage_convolve(weights: &Array<impl Real>, filter: impl Into<Filter>) -> T;
    }
}

/// Rank filters of `scipy.ndimage`, for all but complex numbers. The window has a `size` for each
/// axis of the [`Filter`], or one for all.
impl<T: Element<Part = T>> Array<T> {
    forward! {
        /// The smallest element of each window, or NaN if it has one.
        fn minimum_filter(size: impl Into<Ints>, filter: impl Into<Filter>) -> T;
        /// The largest element of each window, or NaN if it has one.
        fn maximum_filter(size: impl Into<Ints>, filter: impl Into<Filter>) -> T;
        /// The middle element of each window: of two, the larger. NaN is larger than every number.
        fn median_filter(size: impl Into<Ints>, filter: impl Into<Filter>) -> T;
    }
}

/// Geometric transforms of `scipy.ndimage`. They take an order, 0 or 1, or an [`Interpolation`].
impl<T: Element> Array<T> {
    forward! {
        /// The values at `coordinates`, whose first axis has an entry for each axis of this array.
        fn map_coordinates(coordinates: &Array<impl Real>, interpolation: impl Into<Interpolation>) -> T;
        /// The values at the coordinates to which an [`Affine`] map takes each index of the result.
        #[doc(alias = "rotate")]
        fn affine_transform(map: &Affine, interpolation: impl Into<Interpolation>) -> T;
        /// The image with each length multiplied by its factor and rounded. One factor serves for all.
        #[doc(alias = "resize")]
        fn zoom(factors: &[f64], interpolation: impl Into<Interpolation>) -> T;
    }
}

/// Pictures, of all but complex numbers.
impl<T: Element<Part = T>> Array<T> {
    forward! {
        /// The colour of each element in a [`Colormap`] that is stretched over `range`, along a new last
        /// axis. A value beyond the range gets the colour of the nearer end, and NaN the first colour.
        #[doc(alias = "cmap", alias = "palette", alias = "imshow")]
        fn colormap(map: impl Into<Colormap>, range: [f64; 2]) -> f32;
    }
}

impl From<&Array<f32>> for Colormap {
    fn from(table: &Array<f32>) -> Colormap {
        table.as_dyn().into()
    }
}
