//! Tests of whole programs that need the crate's insides.

mod accesses;
mod bounding;
mod contraction;
mod copies;
mod folding;
mod product;
mod half;
mod refusals;
mod scatter;
mod sort;
mod scan;
mod trace;
mod uploads;
mod watchdog;
