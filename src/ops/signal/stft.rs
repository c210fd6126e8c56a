//! The short-time Fourier transform and its inverse, as in `scipy.signal`.

use super::{Fft, WindowFunction};
use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::layout::{Axis, check_shape};
use crate::ops::{DynArray, IntoAxis, Pad, Private, Windows, args, common_device};

/// Where the squared windows add up to no more than this, the inverse does not divide by them.
const LEAST_COVER: f64 = 1e-10;

/// How a short-time Fourier transform cuts a signal into frames. The defaults are SciPy's, and a
/// bare length is the plain transform with frames of that length.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let signal = gpu.arange::<f32>(0.0, 1024.0, 1.0).sin();
/// let frames = Stft::new(128).overlap(96).window(WindowFunction::Hamming);
/// let spectra = signal.stft(frames.clone());
/// assert_eq!(spectra.shape(), [65, 33]); // frequencies, frames
/// assert!((spectra.istft(frames) - &signal).abs().max(..).item()? < 1e-5);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Stft {
    len: usize,
    window: WindowFunction,
    weights: Option<DynArray>,
    overlap: Option<usize>,
    fft_length: Option<usize>,
    boundary: Extension,
    padded: bool,
    onesided: bool,
    sample_rate: Option<f64>,
    axis: isize,
}

/// How a signal goes on for half a frame past each end. Each example extends `1 2 4` by one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extension {
    /// `1 2 4`: the first frame starts at the first sample, and is not centred there.
    None,
    /// `0 1 2 4 0`
    Zeros,
    /// `1 1 2 4 4`
    Constant,
    /// `2 1 2 4 2`
    Even,
    /// `0 1 2 4 6`
    Odd,
}

impl Stft {
    /// Frames of `len` samples (`nperseg`) along the last axis, under a Hann window.
    pub fn new(len: usize) -> Stft {
        Stft {
            len,
            window: WindowFunction::Hann,
            weights: None,
            overlap: None,
            fft_length: None,
            boundary: Extension::Zeros,
            padded: true,
            onesided: true,
            sample_rate: None,
            axis: -1,
        }
    }

    /// Uses the periodic form of this window.
    pub fn window(self, window: WindowFunction) -> Stft {
        Stft { window, weights: None, ..self }
    }

    /// Uses a window of your own: a real vector as long as a frame.
    pub fn weights(self, weights: impl AsRef<DynArray>) -> Stft {
        Stft { weights: Some(weights.as_ref().clone()), ..self }
    }

    /// How many samples each frame shares with the next (`noverlap`); by default, half.
    pub fn overlap(self, overlap: usize) -> Stft {
        Stft { overlap: Some(overlap), ..self }
    }

    /// The length to which each frame is padded with zeros (`nfft`).
    pub fn fft_length(self, fft_length: usize) -> Stft {
        Stft { fft_length: Some(fft_length), ..self }
    }

    /// How the signal goes on past its ends; by default, with zeros.
    pub fn boundary(self, boundary: Extension) -> Stft {
        Stft { boundary, ..self }
    }

    /// Whether zeros complete the last frame, as they do by default, or its samples are left out.
    pub fn padded(self, padded: bool) -> Stft {
        Stft { padded, ..self }
    }

    /// Whether a real signal's negative frequencies are left out, as they are by default.
    pub fn onesided(self, onesided: bool) -> Stft {
        Stft { onesided, ..self }
    }

    /// Scales the squared magnitudes to a power spectral density, for so many samples in a unit of
    /// time. By default the magnitudes are the amplitudes of complex sinusoids.
    pub fn psd(self, sample_rate: f64) -> Stft {
        Stft { sample_rate: Some(sample_rate), ..self }
    }

    /// The signal's axis of time. The frequencies take its place, and the frames are a new last axis.
    pub fn axis(self, axis: impl IntoAxis) -> Stft {
        Stft { axis: axis.signed(Private), ..self }
    }

    /// The samples from one frame to the next, if all the numbers are sound.
    fn hop(&self, op: &'static str) -> Result<usize> {
        let (len, overlap) = (self.len, self.overlap.unwrap_or(self.len / 2));
        let reason = match (self.fft_length, self.sample_rate) {
            _ if len == 0 => "nperseg, the length of a frame, must not be 0".into(),
            _ if overlap >= len => format!("noverlap {overlap} must be less than nperseg {len}"),
            (Some(points), _) if points < len => {
                format!("nfft {points} must be at least nperseg {len}")
            }
            (_, Some(rate)) if !(rate > 0.0 && rate.is_finite()) => {
                "fs, the sample rate, must be positive and finite".into()
            }
            _ => return Ok(len - overlap),
        };
        Err(Error::invalid(op, reason))
    }

    /// The window in the precision of a transform of `x`, and what the spectra are divided by.
    fn window_and_scale(&self, op: &'static str, x: &DynArray) -> Result<[DynArray; 2]> {
        let (len, dtype) = (self.len, precision(x));
        let window = match &self.weights {
            None => DynArray::get_window(&x.device, self.window, len, true, dtype)?,
            Some(own) if own.shape() == [len] && own.dtype().kind() != Kind::Complex => {
                common_device(op, [x, own])?;
                own.cast(dtype)
            }
            Some(own) => {
                let (dtype, shape) = (own.dtype(), own.shape());
                let reason = format!(
                    "the window must be a real vector of nperseg {len} samples, not {dtype} of shape {shape:?}"
                );
                return Err(Error::invalid(op, reason));
            }
        };
        let scale = match self.sample_rate {
            Some(rate) => window.square()?.sum(0)?.multiply(rate)?.sqrt()?,
            None => window.sum(0)?,
        };
        Ok([window, scale])
    }

    /// The samples that the boundary adds at each end.
    fn margin(&self) -> usize {
        if self.boundary == Extension::None { 0 } else { self.len / 2 }
    }

    /// `x`, with the margins and then `zeros` along an axis.
    fn extended(&self, x: &DynArray, axis: usize, zeros: usize) -> Result<DynArray> {
        let margin = self.margin();
        let by = |mode| x.padded_along(axis, [margin; 2], mode);
        let extended = match self.boundary {
            Extension::None | Extension::Zeros => {
                return x.with_zeros(axis, [margin, margin + zeros]);
            }
            Extension::Constant => by(Pad::Edge)?,
            Extension::Even => by(Pad::Reflect)?,
            Extension::Odd => {
                let ends = by(Pad::Edge)?;
                ends.subtract(by(Pad::Reflect)?)?.add(&ends)?
            }
        };
        extended.with_zeros(axis, [0, zeros])
    }
}

impl From<usize> for Stft {
    fn from(len: usize) -> Stft {
        Stft::new(len)
    }
}

/// Short-time Fourier transforms. They take the length of a frame or an [`Stft`].
impl DynArray {
    /// The spectrum of each frame: SciPy's `Zxx`. A complex signal always gets both sides. A signal
    /// that is shorter than a frame shortens the frame, unless the window is your own.
    #[doc(alias = "spectrogram")]
    pub fn stft(&self, frames: impl Into<Stft>) -> Result<DynArray> {
        self.short_time_spectra(frames.into())
    }

    /// Undoes [`stft`](Self::stft), by adding the frames where they overlap. The result keeps the
    /// zeros that completed the last frame, and is real if the spectra are one-sided.
    pub fn istft(&self, frames: impl Into<Stft>) -> Result<DynArray> {
        self.signal_of_spectra(frames.into())
    }

    fn short_time_spectra(&self, mut frames: Stft) -> Result<DynArray> {
        let axis = self.axis("stft", frames.axis)?;
        let samples = self.shape()[axis];
        if samples == 0 || frames.weights.is_some() && samples < frames.len {
            let reason = format!("a window of {} is longer than {samples} samples", frames.len);
            return Err(Error::invalid("stft", reason));
        }
        frames.len = frames.len.min(samples);
        let (len, hop) = (frames.len, frames.hop("stft")?);
        let [window, scale] = frames.window_and_scale("stft", self)?;
        let is_complex = self.dtype().kind() == Kind::Complex;
        let signal = if is_complex { self.clone() } else { self.cast(window.dtype()) };

        let room = samples + 2 * frames.margin() - len;
        let hops = if frames.padded { room.div_ceil(hop) } else { room / hop };
        let signal = frames.extended(&signal, axis, (hops * hop).saturating_sub(room))?;
        let windows = signal.windows("stft", &Windows::new(len).axes(axis).step(hop))?;
        let pieces = windows.moveaxis(axis, -1)?.moveaxis(-2, axis)?;
        let weights = window.divide(scale.abs()?)?.with_trailing_axes(self.ndim() - axis);
        let tapered = pieces.multiply(weights)?;
        let fft = Fft::along(axis).lengths(frames.fft_length.unwrap_or(len));
        if frames.onesided && !is_complex { tapered.rfft(fft) } else { tapered.fft(fft) }
    }

    fn signal_of_spectra(&self, frames: Stft) -> Result<DynArray> {
        let [_, count] = self.matrix_shape("istft")?;
        let axis = args::axis("istft", frames.axis as i64, self.ndim() - 1)?;
        let (len, hop, bins) = (frames.len, frames.hop("istft")?, self.shape()[axis]);
        let even = 2 * bins.saturating_sub(1);
        let own = if frames.onesided { even + usize::from(len == even + 1) } else { bins };
        let points = frames.fft_length.unwrap_or(own);
        if count == 0 || points < len {
            let reason =
                format!("{count} frames of {bins} frequencies hold no nperseg {len} samples");
            return Err(Error::invalid("istft", reason));
        }
        let [window, scale] = frames.window_and_scale("istft", self)?;
        let (spectra, fft) = (self.moveaxis(axis, -1)?, Fft::along(-1).lengths(points));
        let pieces = if frames.onesided { spectra.irfft(fft)? } else { spectra.ifft(fft)? };
        let tapered = pieces.narrowed(self.ndim() - 1, 0, len).multiply(window.multiply(scale)?)?;

        let cover = window.square()?.broadcast_to([count, len])?.overlap_add(hop)?;
        let signal =
            tapered.overlap_add(hop)?.divide(cover.greater(LEAST_COVER)?.select(&cover, 1)?)?;
        let kept = len + (count - 1) * hop - 2 * frames.margin();
        signal.narrowed(self.ndim() - 2, frames.margin(), kept).moveaxis(-1, axis)
    }

    /// The sum of the rows of each matrix, each `hop` further on than the last, in whole hops.
    fn overlap_add(&self, hop: usize) -> Result<DynArray> {
        let (batch, [count, len]) = (self.ndim() - 2, self.matrix_shape("istft")?);
        let depth = len.div_ceil(hop);
        let (hops, mut widths) = (count + depth - 1, vec![[0; 2]; batch]);
        widths.extend([[depth - 1; 2], [0, depth * hop - len]]);
        // Hop `t` of the signal has hop `q` of row `t - q`, for each `q` below the depth.
        let terms = self.pad(&widths, Pad::Constant(0.into()))?.restrided(|mut layout| {
            let [row, sample] = [batch, batch + 1].map(|k| layout.axes[k].stride);
            layout.narrow(batch, depth - 1, hops);
            layout.narrow(batch + 1, 0, hop);
            layout.axes.push(Axis::new(depth, hop as i64 * sample - row));
            check_shape("istft", &layout.shape()).map(|()| layout)
        })?;
        Ok(terms.sum(-1)?.reshaped(&[&self.shape()[..batch], &[hops * hop]].concat()))
    }
}

/// The real dtype in which `x` is transformed.
fn precision(x: &DynArray) -> DType {
    x.dtype().at_least(Kind::Complex).real()
}
