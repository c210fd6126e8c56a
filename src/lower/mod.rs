//! From a trace to a lowered graph: chooses an algorithm for each primitive, with the whole program
//! and the device's capabilities in view. `plan` calls it.

mod attention;
mod bins;
mod centred;
mod circular;
mod constants;
mod contract;
mod convolve;
mod duplicates;
mod entries;
mod filter;
mod fold;
mod fourier;
mod gather;
mod linalg;
mod pad;
mod patch;
mod rules;
mod scatter;
mod select;
mod sort;
#[cfg(test)]
mod tests;
mod unroll;
mod variance;

pub(crate) use constants::host_bytes;
pub(crate) use fourier::chirp_spectrum;
pub(crate) use linalg::SMALL_SIDE;
pub(crate) use rules::{check_limits, lower};
