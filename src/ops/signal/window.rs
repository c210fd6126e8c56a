//! The windows that taper a piece of a signal before it is transformed.

use std::f64::consts::TAU;

use crate::device::Device;
use crate::dtype::{DType, Kind, sin_cos};
use crate::error::{Error, Result, within_limit};
use crate::ops::DynArray;

/// The most samples of a window, which the host computes.
const MAX_LENGTH: u64 = 1 << 26;

/// The shape of a window, as in `scipy.signal.windows`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WindowFunction {
    /// All ones.
    Boxcar,
    /// A triangle that falls to zero.
    Bartlett,
    /// A raised cosine that falls to zero.
    Hann,
    /// A raised cosine that falls to 0.08.
    Hamming,
    /// Three cosines, with side lobes at -58 dB.
    Blackman,
    /// Four cosines, with side lobes at -92 dB.
    BlackmanHarris,
    /// Four cosines, with side lobes at -98 dB.
    Nuttall,
    /// Five cosines, whose flat main lobe measures amplitudes well.
    Flattop,
}

impl WindowFunction {
    /// The height at a position from -1/2 to 1/2.
    fn at(self, position: f64) -> f64 {
        let cosines: &[f64] = match self {
            Self::Bartlett => return 1.0 - 2.0 * position.abs(),
            Self::Boxcar => &[1.0],
            Self::Hann => &[0.5, 0.5],
            Self::Hamming => &[0.54, 0.46],
            Self::Blackman => &[0.42, 0.5, 0.08],
            Self::BlackmanHarris => &[0.35875, 0.48829, 0.14128, 0.01168],
            Self::Nuttall => &[0.3635819, 0.4891775, 0.1365995, 0.0106411],
            Self::Flattop => &[0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368],
        };
        cosines.iter().zip(0..).map(|(a, k)| a * cosine_of_turns(f64::from(k) * position)).sum()
    }
}

/// The cosine of so many whole turns, which is exact at each quarter.
fn cosine_of_turns(turns: f64) -> f64 {
    let quarters = (4.0 * turns.abs()).round();
    let (sin, cos) = sin_cos((turns.abs() - quarters / 4.0) * TAU);
    [cos, -sin, -cos, sin][quarters as usize % 4]
}

impl DynArray {
    /// A window of `len` samples. A `periodic` one, for spectra, is the symmetric window of
    /// `len + 1` samples without its last. A symmetric one is for designing filters.
    pub fn get_window(
        device: &Device,
        window: WindowFunction,
        len: usize,
        periodic: bool,
        dtype: DType,
    ) -> Result<DynArray> {
        if dtype.kind() != Kind::Float {
            return Err(Error::DType { op: "get_window", dtype });
        }
        within_limit("get_window", len as u64, "samples in a window", MAX_LENGTH)?;
        if len <= 1 {
            return DynArray::full(device, len, 1, dtype);
        }
        let period = (len - usize::from(!periodic)) as f64;
        let sample = |n: usize| window.at((n as f64 - period / 2.0) / period);
        DynArray::of_floats(device, &Vec::from_iter((0..len).map(sample)), dtype)
    }
}
