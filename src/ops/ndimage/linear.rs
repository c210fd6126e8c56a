//! Filters that sum weighted neighbours.

use super::arithmetic::{truncated, working_float};
use super::padding::Padded;
use super::window::{Filter, Window};
use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::expr::Reducer;
use crate::layout::Shape;
use crate::ops::{DynArray, IntoAxis, Ints, common_device};
use crate::trace::{ConvolveMethod, Primitive, ZeroTaps};

/// The most integers of 16 bits whose sum always fits `i32`.
const MAX_NARROW_TERMS: u64 = 1 << 15;
/// The most bytes whose mean in `f32`, if it is not whole, lies clear of every whole number.
const MAX_F32_TERMS: u64 = 1 << 12;

/// Linear filters of `scipy.ndimage`. They take axes or a [`Filter`], and keep the shape and the
/// dtype. Integer results truncate after each pass and wrap, as SciPy's do; so cast an unsigned
/// image first if a result may be negative.
impl DynArray {
    /// The sum of each window's elements times the conjugates of `weights`, which has an axis for
    /// each filtered axis, in the image's order. Complex weights give a complex result. A weight of zero
    /// leaves its element out, even a NaN or an infinity.
    pub fn ndimage_correlate(
        &self,
        weights: impl AsRef<DynArray>,
        filter: impl Into<Filter>,
    ) -> Result<DynArray> {
        self.correlated_by(weights.as_ref(), filter.into(), ZeroTaps::Skipped)
    }

    /// As [`ndimage_correlate`](Self::ndimage_correlate), with `weights` reversed and not conjugated.
    pub fn ndimage_convolve(
        &self,
        weights: impl AsRef<DynArray>,
        filter: impl Into<Filter>,
    ) -> Result<DynArray> {
        self.convolved_by(weights.as_ref(), filter.into(), ZeroTaps::Skipped)
    }

    /// The mean of each window, which has a `size` for each filtered axis, or one for all.
    #[doc(alias = "box_blur")]
    pub fn uniform_filter(&self, size: impl Into<Ints>, filter: impl Into<Filter>) -> Result<Self> {
        self.window_means(&filter.into().window("uniform_filter", self, &size.into().0)?.squeezed())
    }

    /// The difference `[-1, 0, 1]` along `axis`, smoothed by `[1, 2, 1]` along the filter's other axes.
    pub fn sobel(&self, axis: impl IntoAxis, filter: impl Into<Filter>) -> Result<DynArray> {
        self.smoothed_difference(self.axis("sobel", axis)?, &filter.into())
    }

    /// The sum of the second differences `[1, -2, 1]` along the filtered axes.
    pub fn laplace(&self, filter: impl Into<Filter>) -> Result<DynArray> {
        self.second_differences(&filter.into())
    }

    /// [`ndimage_correlate`](Self::ndimage_correlate), or with multiplied zeros SciPy's `correlate1d`.
    pub(crate) fn correlated_by(
        &self,
        weights: &DynArray,
        filter: Filter,
        zeros: ZeroTaps,
    ) -> Result<DynArray> {
        let window = self.window_of("ndimage_correlate", weights, filter)?;
        self.weighted(&window, &weights.conj()?.flip(..)?, zeros)
    }

    /// [`ndimage_convolve`](Self::ndimage_convolve), or with multiplied zeros SciPy's `convolve1d`.
    pub(crate) fn convolved_by(
        &self,
        weights: &DynArray,
        filter: Filter,
        zeros: ZeroTaps,
    ) -> Result<DynArray> {
        self.weighted(
            &self.window_of("ndimage_convolve", weights, filter)?.reversed(),
            weights,
            zeros,
        )
    }

    fn window_of(&self, op: &'static str, weights: &DynArray, filter: Filter) -> Result<Window> {
        common_device(op, [self, weights])?;
        let (axes, shape) = (filter.axes(op, self)?, weights.shape());
        if shape.len() != axes.len() {
            let reason = format!(
                "weights of shape {shape:?} need an axis for each of the {} filtered axes; \
                 to keep channels or a batch apart, name the other axes",
                axes.len()
            );
            return Err(Error::invalid(op, reason));
        }
        if weights.size() == 0 {
            return Err(Error::invalid(
                op,
                format!("weights of shape {shape:?} must not be empty"),
            ));
        }
        let size = |axis| shape[axes.iter().filter(|&other| other < axis).count()] as i64;
        filter.window(op, self, &Vec::from_iter(axes.iter().map(size)))
    }

    fn window_means(&self, window: &Window) -> Result<DynArray> {
        let (dtype, float) = (self.dtype(), working_float(window.op, self.dtype())?);
        let is_narrow =
            dtype.kind() == Kind::Integer && dtype.size() < 4 && window.mode.fits(dtype);
        window.passes().try_fold(self.clone(), |x, pass| {
            let is_long = dtype.kind() == Kind::Integer && pass.count() > MAX_F32_TERMS;
            let float = if is_long { DType::F64 } else { float };
            let term =
                if is_narrow && pass.count() <= MAX_NARROW_TERMS { DType::I32 } else { float };
            let sums = x.window_sums(&pass, term)?.cast(float);
            // The sums of integers are exact, but a quotient in fast mode is not.
            truncated(&sums.divide(pass.count() as f64)?, 6, dtype)
        })
    }

    /// The sum in `dtype` of each window of one span.
    fn window_sums(&self, window: &Window, dtype: DType) -> Result<DynArray> {
        // A fold would read the same padded copy, but only a convolution's results share their loads.
        if matches!(dtype, DType::I32 | DType::F32)
            && window.copies(self)
            && !window.is_scanned(self)
        {
            let ones = DynArray::full(self.device(), window.spans[0].size, 1, dtype)?;
            return self.convolved(window, &ones, ZeroTaps::Multiplied, dtype);
        }
        window.folded(self, dtype, Reducer::Sum)
    }

    fn smoothed_difference(&self, axis: usize, filter: &Filter) -> Result<DynArray> {
        let (op, along) = ("sobel", |pass: &Window| pass.spans[0].axis == axis);
        let (own, others): (Vec<_>, _) = filter.window(op, self, &[3])?.passes().partition(along);
        let refuse = || Error::invalid(op, format!("axis {axis} is not among the filtered axes"));
        let difference = self.convolved_with(own.first().ok_or_else(refuse)?, &[1.0, 0.0, -1.0])?;
        others.iter().try_fold(difference, |x, pass| x.convolved_with(pass, &[1.0, 2.0, 1.0]))
    }

    fn second_differences(&self, filter: &Filter) -> Result<DynArray> {
        let window = filter.window("laplace", self, &[3])?;
        let terms = window.passes().map(|pass| self.convolved_with(&pass, &[1.0, -2.0, 1.0]));
        terms.reduce(|sum, term| sum?.add(term?)).unwrap_or_else(|| Ok(self.clone()))
    }

    /// The convolution with weights from the host. As in SciPy's filters, their zeros are multiplied.
    pub(super) fn convolved_with(&self, window: &Window, weights: &[f64]) -> Result<DynArray> {
        let are_whole = weights.iter().all(|&weight| f64::from(weight as i32) == weight);
        let dtype = self.product_dtype(window, are_whole)?;
        let weights = DynArray::of_floats(self.device(), weights, dtype)?;
        self.convolved(window, &weights, ZeroTaps::Multiplied, self.dtype())
    }

    /// The convolution with a user's weights, which may raise the precision or the kind.
    fn weighted(&self, window: &Window, weights: &DynArray, zeros: ZeroTaps) -> Result<DynArray> {
        let kind = weights.dtype().kind();
        let mut products = self.product_dtype(window, kind < Kind::Float)?;
        if kind >= Kind::Float {
            products = products.result_type(weights.dtype()).expect("floats have a common dtype");
        }
        let result = self.dtype().result_type(weights.dtype()).filter(|_| kind == Kind::Complex);
        self.convolved(window, &weights.cast(products), zeros, result.unwrap_or(self.dtype()))
    }

    /// The dtype in which this image is multiplied by weights. Integers are exact even if they wrap.
    fn product_dtype(&self, window: &Window, weights_are_whole: bool) -> Result<DType> {
        let dtype = self.dtype();
        match dtype.kind() == Kind::Integer && weights_are_whole && window.mode.fits(dtype) {
            true => Ok(if dtype.size() == 8 { DType::I64 } else { DType::I32 }),
            false => working_float(window.op, dtype),
        }
    }

    /// The convolution as `result`, summed in the dtype of `weights`, which fill the window.
    fn convolved(
        &self,
        window: &Window,
        weights: &DynArray,
        zeros: ZeroTaps,
        result: DType,
    ) -> Result<DynArray> {
        if self.size() == 0 {
            return Ok(self.cast(result));
        }
        let mut taps = Shape::from_elem(1, self.ndim());
        window.spans.iter().for_each(|span| taps[span.axis] = span.size);
        let weights = weights.reshaped(&taps);
        let sums = if window.count() == 1 {
            let product = self.cast(weights.dtype()).multiply(&weights)?;
            match zeros {
                ZeroTaps::Multiplied => product,
                ZeroTaps::Skipped => weights.select(&product, 0)?.with_derivatives_of(&product),
            }
        } else {
            let Padded { image, starts } = window.padded(self, weights.dtype())?;
            let starts = starts.iter().zip(&taps).map(|(start, n)| start + n - 1).collect();
            DynArray::computed_within_limits(
                weights.dtype(),
                self.shape(),
                Primitive::Convolve(starts, ConvolveMethod::Direct, zeros),
                &[&image, &weights],
            )?
        };
        // Each weight was rounded too, and so will be the sum with its error.
        truncated(&sums, window.count() + 2, result)
    }
}
