//! Tests of whole programs that need the crate's insides.

mod accesses;
mod folding;
mod refusals;
mod trace;
mod watchdog;
