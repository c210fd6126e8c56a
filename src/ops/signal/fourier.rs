//! The functions of the Array API's `fft` extension.

use std::sync::Arc;

use crate::device::Device;
use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::layout::{Shape, check_shape};
use crate::ops::{Axes, DynArray, Ints};
use crate::trace::{Fourier, Primitive, Scaling, Sides};

/// The axes, the lengths and the scaling of a Fourier transform. Bare [`Axes`] are the plain one.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[1f32, 1.0], 2)?;
/// assert_eq!(x.fft(0).real().to_vec()?, [2.0, 0.0]);
/// let spectrum = x.rfft(Fft::along(0).lengths(4).norm(Norm::Ortho));
/// assert_eq!(spectrum.real().to_vec()?, [1.0, 0.5, 0.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Fft {
    axes: Axes,
    lengths: Option<Ints>,
    norm: Norm,
}

/// Which direction of a transform is divided by its length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Norm {
    /// The inverse.
    #[default]
    Backward,
    /// Both, by the square root.
    Ortho,
    /// The forward one.
    Forward,
}

impl Fft {
    /// The transform over these axes, at their own lengths. An axis that is listed again is
    /// transformed again.
    pub fn along(axes: impl Into<Axes>) -> Fft {
        Fft { axes: axes.into(), lengths: None, norm: Norm::Backward }
    }

    /// The length of the transform along each axis, to which the input is cut or padded with zeros.
    /// For a real output, it is the output's length. -1 is the default for that axis.
    pub fn lengths(self, lengths: impl Into<Ints>) -> Fft {
        Fft { lengths: Some(lengths.into()), ..self }
    }

    /// Sets the scaling.
    pub fn norm(self, norm: Norm) -> Fft {
        Fft { norm, ..self }
    }
}

impl<A: Into<Axes>> From<A> for Fft {
    fn from(axes: A) -> Fft {
        Fft::along(axes)
    }
}

macro_rules! transforms {
    ($($(#[doc = $doc:literal])* $name:ident: $sides:ident, inverse $inverse:literal, one axis $one:literal;)*) => {
        /// Fourier transforms, of any length. They take an axis, axes or an [`Fft`]. `f64` and
        /// `complex128` are transformed in that precision, and all else in that of `f32`.
        impl DynArray {$(
            $(#[doc = $doc])*
            pub fn $name(&self, fft: impl Into<Fft>) -> Result<DynArray> {
                self.transform(stringify!($name), fft.into(), Sides::$sides, $inverse, $one)
            }
        )*}
    };
}

transforms! {
    /// The discrete Fourier transform along one axis.
    fft: Complex, inverse false, one axis true;
    /// Undoes [`fft`](Self::fft).
    ifft: Complex, inverse true, one axis true;
    /// The discrete Fourier transform along several axes.
    fftn: Complex, inverse false, one axis false;
    /// Undoes [`fftn`](Self::fftn).
    ifftn: Complex, inverse true, one axis false;
    /// The first `n / 2 + 1` elements of the transform of a real array, which decide the rest.
    rfft: RealToHalf, inverse false, one axis true;
    /// Undoes [`rfft`](Self::rfft). By default the result has an even length.
    irfft: HalfToReal, inverse true, one axis true;
    /// [`rfft`](Self::rfft) along the last of the axes, and [`fft`](Self::fft) along the others.
    rfftn: RealToHalf, inverse false, one axis false;
    /// Undoes [`rfftn`](Self::rfftn).
    irfftn: HalfToReal, inverse true, one axis false;
    /// The real transform of a signal with Hermitian symmetry, from its first half.
    hfft: HalfToReal, inverse false, one axis true;
    /// Undoes [`hfft`](Self::hfft).
    ihfft: RealToHalf, inverse true, one axis true;
}

impl DynArray {
    /// The frequency of each element of a transform of `len` samples that are `spacing` apart.
    pub fn fftfreq(device: &Device, len: usize, spacing: f64, dtype: DType) -> Result<DynArray> {
        let steps = DynArray::arange(device, 0, len, 1, DType::I32)?;
        steps
            .less(len.div_ceil(2))?
            .select(&steps, steps.subtract(len)?)?
            .cycles("fftfreq", len, spacing, dtype)
    }

    /// As [`fftfreq`](Self::fftfreq), for the elements that [`rfft`](Self::rfft) gives.
    pub fn rfftfreq(device: &Device, len: usize, spacing: f64, dtype: DType) -> Result<DynArray> {
        DynArray::arange(device, 0, len / 2 + 1, 1, DType::I32)?
            .cycles("rfftfreq", len, spacing, dtype)
    }

    /// Moves the zero frequency to the middle of each axis.
    pub fn fftshift(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.half_rolled("fftshift", axes.into(), 1)
    }

    /// Undoes [`fftshift`](Self::fftshift).
    pub fn ifftshift(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.half_rolled("ifftshift", axes.into(), -1)
    }

    fn cycles(&self, op: &'static str, len: usize, spacing: f64, dtype: DType) -> Result<DynArray> {
        match dtype.kind() {
            Kind::Float if len > 0 => {
                // NumPy's `float64` values, rounded once.
                Ok(self.cast(DType::F64).multiply((len as f64 * spacing).recip())?.cast(dtype))
            }
            Kind::Float => Err(Error::invalid(op, "there are no samples")),
            _ => Err(Error::DType { op, dtype }),
        }
    }

    fn half_rolled(&self, op: &'static str, axes: Axes, way: i64) -> Result<DynArray> {
        let axes = axes.resolve_with_repeats(op, self.ndim())?;
        let shifts: Vec<_> =
            axes.iter().map(|&axis| way * (self.shape()[axis] / 2) as i64).collect();
        self.roll(shifts, &axes[..])
    }

    fn transform(
        &self,
        op: &'static str,
        fft: Fft,
        sides: Sides,
        inverse: bool,
        one: bool,
    ) -> Result<Self> {
        let axes = fft.axes.resolve_with_repeats(op, self.ndim())?;
        if (one && axes.len() != 1) || (axes.is_empty() && sides != Sides::Complex) {
            return Err(Error::invalid(op, format!("cannot work along {} axes", axes.len())));
        }
        if sides == Sides::RealToHalf && self.dtype().kind() == Kind::Complex {
            return Err(Error::DType { op, dtype: self.dtype() });
        }
        let lengths = self.transform_lengths(op, &fft, &axes, sides)?;
        let scaling = match (fft.norm, inverse) {
            (Norm::Ortho, _) => Scaling::RootOfPoints,
            (Norm::Backward, true) | (Norm::Forward, false) => Scaling::Points,
            _ => Scaling::One,
        };
        if (1..axes.len()).all(|n| !axes[..n].contains(&axes[n])) {
            return self.transformed(Fourier { axes, lengths, sides, inverse, scaling });
        }
        // With an axis repeated the order matters, and this is NumPy's.
        let last = axes.len() - 1;
        let mut order = (0..=last).map(|n| if sides == Sides::HalfToReal { n } else { last - n });
        order.try_fold(self.clone(), |x, n| {
            let (axes, lengths) = (axes[n..=n].into(), lengths[n..=n].into());
            let sides = if n == last { sides } else { Sides::Complex };
            x.transformed(Fourier { axes, lengths, sides, inverse, scaling })
        })
    }

    /// A transform along distinct axes.
    fn transformed(&self, fourier: Fourier) -> Result<DynArray> {
        let (mut shape, complex) = (self.node.shape.clone(), self.dtype().at_least(Kind::Complex));
        fourier.axes.iter().zip(&fourier.lengths).for_each(|(&axis, &len)| shape[axis] = len);
        if let (Sides::RealToHalf, Some(&axis)) = (fourier.sides, fourier.axes.last()) {
            shape[axis] = shape[axis] / 2 + 1;
        }
        let dtype = if fourier.sides == Sides::HalfToReal { complex.real() } else { complex };
        let primitive = Primitive::Fourier(Arc::new(fourier));
        DynArray::computed_within_limits(dtype, &shape, primitive, &[self])
    }

    fn transform_lengths(
        &self,
        op: &'static str,
        fft: &Fft,
        axes: &[usize],
        sides: Sides,
    ) -> Result<Shape> {
        let Ints(given) = fft.lengths.clone().unwrap_or_else(|| vec![-1; axes.len()].into());
        if given.len() != axes.len() {
            return Err(Error::invalid(
                op,
                format!("the lengths {given:?} do not match the axes {axes:?}"),
            ));
        }
        let (mut shape, mut lengths) = (self.node.shape.clone(), Shape::new());

        for (n, (&axis, given)) in axes.iter().zip(given).enumerate() {
            let is_half = sides == Sides::HalfToReal && n + 1 == axes.len();
            let own = self.shape()[axis] as i64;
            let len = if given != -1 {
                given
            } else if is_half {
                2 * own - 2
            } else {
                own
            };
            if len < 1 {
                return Err(Error::invalid(
                    op,
                    format!("cannot transform {len} points along axis {axis}"),
                ));
            }
            self.device.capabilities().check_transform(op, len as u64, self.dtype())?;
            let repeats = axes[..n].contains(&axis);
            shape[axis] = (len as usize).max(if repeats { shape[axis] } else { 0 });
            lengths.push(len as usize);
        }
        check_shape(op, &shape).map(|()| lengths)
    }
}
