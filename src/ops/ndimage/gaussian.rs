//! Gaussian blurs and derivatives.

use super::window::Filter;
use crate::error::{Error, Result, within_limit};
use crate::ops::args::{non_negative, per_axis};
use crate::ops::{DynArray, Ints};

const OP: &str = "gaussian_filter";
/// The largest radius. The host computes the weights, in time that grows with the radius and the order.
const MAX_RADIUS: u64 = 1 << 20;
const MAX_ORDER: i64 = 64;
/// SciPy leaves an axis alone up to this standard deviation.
const NEGLIGIBLE_SIGMA: f64 = 1e-15;

/// The weights of a Gaussian filter. A bare standard deviation, or one for each axis, is a blur.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let photo = gpu.full::<u8>([48, 64, 3], 200);
/// assert_eq!(photo.gaussian_filter(2.0, [0, 1]).min(..).item()?, 200);
/// let across = Gaussian::from(1.5).order([0, 1]);
/// assert!(photo.cast::<f32>().gaussian_filter(across, [0, 1]).abs().max(..).item()? < 1e-4);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Gaussian {
    sigma: Vec<f64>,
    order: Ints,
    truncate: f64,
}

impl Gaussian {
    /// Takes this derivative along each axis, or along all. The default is 0.
    pub fn order(self, order: impl Into<Ints>) -> Gaussian {
        Gaussian { order: order.into(), ..self }
    }

    /// Ends the weights at so many standard deviations. The default is 4.
    pub fn truncate(self, truncate: f64) -> Gaussian {
        Gaussian { truncate, ..self }
    }

    /// The weights to convolve each of `count` axes with.
    fn weights(&self, count: usize) -> Result<Vec<Vec<f64>>> {
        let truncate = non_negative(OP, "truncate", self.truncate)?;
        let orders = per_axis(OP, "order", &self.order.0, count)?;
        let along_axis = |(sigma, order)| {
            let radius = (truncate * non_negative(OP, "sigma", sigma)? + 0.5) as u64;
            within_limit(OP, radius, "elements in the radius, sigma times truncate", MAX_RADIUS)?;
            if !(0..=MAX_ORDER).contains(&order) {
                return Err(Error::invalid(
                    OP,
                    format!("order {order} is not from 0 to {MAX_ORDER}"),
                ));
            }
            Ok(if sigma > NEGLIGIBLE_SIGMA {
                sampled(sigma, order, radius as i32)
            } else {
                vec![1.0]
            })
        };
        per_axis(OP, "sigma", &self.sigma, count)?.into_iter().zip(orders).map(along_axis).collect()
    }
}

/// A derivative of the Gaussian whose samples from `-radius` to `radius` add up to 1.
fn sampled(sigma: f64, order: i64, radius: i32) -> Vec<f64> {
    let (places, variance) = ((-radius..=radius).map(f64::from), sigma * sigma);
    let bell = |x: f64| (-0.5 * x * x / variance).exp();
    let total: f64 = places.clone().map(bell).sum();
    // Hermite's recurrence gives each derivative from the two before.
    let derivative = |x: f64| {
        let next = |(lower, own): (f64, f64), n| (own, -(x * own + n as f64 * lower) / variance);
        (0..order).fold((0.0, bell(x) / total), next).1
    };
    places.map(derivative).collect()
}

impl From<&[f64]> for Gaussian {
    fn from(sigma: &[f64]) -> Gaussian {
        Gaussian { sigma: sigma.into(), order: 0.into(), truncate: 4.0 }
    }
}

impl<const N: usize> From<[f64; N]> for Gaussian {
    fn from(sigma: [f64; N]) -> Gaussian {
        sigma[..].into()
    }
}

impl From<f64> for Gaussian {
    fn from(sigma: f64) -> Gaussian {
        [sigma].into()
    }
}

impl DynArray {
    /// The blur by a [`Gaussian`], or a derivative of that blur, as in `scipy.ndimage`. It is one
    /// pass along each axis of the [`Filter`], after which integers truncate.
    #[doc(alias = "blur")]
    pub fn gaussian_filter(
        &self,
        gaussian: impl Into<Gaussian>,
        filter: impl Into<Filter>,
    ) -> Result<DynArray> {
        self.gaussian_passes(&gaussian.into(), &filter.into())
    }

    fn gaussian_passes(&self, gaussian: &Gaussian, filter: &Filter) -> Result<DynArray> {
        let weights = gaussian.weights(filter.axes(OP, self)?.len())?;
        let sizes = Vec::from_iter(weights.iter().map(|weights| weights.len() as i64));
        let window = filter.window(OP, self, &sizes)?;
        let mut passes = window.passes().zip(weights).filter(|(_, weights)| *weights != [1.0]);
        passes.try_fold(self.clone(), |x, (pass, weights)| x.convolved_with(&pass, &weights))
    }
}
