//! Weighted averages, covariances, bins, and the calculus of sampled functions.

mod average;
mod bins;
mod calculus;
mod common;
mod covariance;
mod digitize;
mod interp;

pub(crate) use bins::Binned;
pub use bins::Bins;
pub use interp::Interp;
