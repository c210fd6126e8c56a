//! Tests of whole programs that need the crate's insides.

mod accesses;
mod bounding;
mod contraction;
mod copies;
mod elimination;
mod filter;
mod folding;
mod fourier;
mod half;
mod product;
mod qr;
mod refusals;
mod rows;
mod scan;
mod scatter;
mod select;
mod small;
mod sort;
mod spectral;
mod trace;
mod uploads;
mod watchdog;
