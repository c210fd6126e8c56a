//! Tests of whole programs that need the crate's insides.

mod accesses;
mod bounding;
mod contraction;
mod copies;
mod folding;
mod half;
mod product;
mod fourier;
mod refusals;
mod scan;
mod scatter;
mod sort;
mod rows;
mod trace;
mod uploads;
mod watchdog;
