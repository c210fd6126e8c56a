//! Compares a result with the host's.

use std::rc::Rc;

use crate::common::job::Sample;

const SAMPLES: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Tolerance {
    Exact,
    /// A share of each element.
    Relative(f64),
    /// A share of each element or of their root mean square, for results in which terms cancel.
    Typical(f64),
}

#[derive(Clone)]
pub struct Expected {
    len: usize,
    pub positions: Rc<[usize]>,
    values: Rc<[f64]>,
    tolerance: Tolerance,
}

impl Expected {
    /// The first element, the last, and others at random. `element` gets them in rising order.
    pub fn sampled(len: usize, tolerance: Tolerance, element: impl FnMut(usize) -> f64) -> Self {
        if len <= SAMPLES {
            return Expected::whole((0..len).map(element), tolerance);
        }
        let mut rng = fastrand::Rng::with_seed(1);
        let mut positions: Vec<_> = (0..SAMPLES).map(|_| rng.usize(..len)).collect();
        positions.extend([0, len - 1]);
        positions.sort_unstable();
        let values = positions.iter().copied().map(element).collect();
        Expected { len, positions: positions.into(), values, tolerance }
    }

    pub fn whole(values: impl IntoIterator<Item: Into<f64>>, tolerance: Tolerance) -> Self {
        let values: Rc<[f64]> = values.into_iter().map(Into::into).collect();
        Expected { len: values.len(), positions: (0..values.len()).collect(), values, tolerance }
    }

    /// For code that promises no accuracy: it need only show that it did the same job.
    pub fn roughly(&self) -> Expected {
        let is_exact = self.tolerance == Tolerance::Exact;
        let tolerance = if is_exact { Tolerance::Exact } else { Tolerance::Typical(1e-3) };
        Expected { tolerance, ..self.clone() }
    }

    /// The largest error as the tolerance measures it, or what is wrong.
    pub fn compare(&self, got: &Sample) -> Result<f64, String> {
        if (got.len, got.values.len()) != (self.len, self.values.len()) {
            return Err(format!("{} elements, not {}", got.len, self.len));
        }
        let mean_square = self.values.iter().map(|x| x * x).sum::<f64>() / self.values.len() as f64;
        let (allowed, floor) = match self.tolerance {
            Tolerance::Exact => (0.0, f64::MIN_POSITIVE),
            Tolerance::Relative(share) => (share, f64::MIN_POSITIVE),
            Tolerance::Typical(share) => (share, mean_square.sqrt()),
        };
        let mut elements = self.positions.iter().zip(&got.values).zip(&*self.values);
        elements.try_fold(0.0, |largest, ((i, got), want)| {
            let error = (got - want).abs() / want.abs().max(floor);
            if error <= allowed {
                Ok(error.max(largest))
            } else {
                Err(format!("element {i} is {got}, not {want}"))
            }
        })
    }
}
