//! Tests of whole programs that need the crate's insides.

mod accesses;
mod bounding;
mod folding;
mod product;
mod refusals;
mod scatter;
mod sort;
mod scan;
mod trace;
mod watchdog;
