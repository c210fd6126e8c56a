//! Tests of whole programs that need the crate's insides.

mod accesses;
mod bounding;
mod contraction;
mod copies;
mod filter;
mod folding;
mod fourier;
mod half;
mod product;
mod refusals;
mod rows;
mod scan;
mod scatter;
mod select;
mod sort;
mod trace;
mod uploads;
mod watchdog;
