//! Random arrays. Most are formulas of each element's position, so they fuse and take no memory.
//!
//! A seed's draws never change between releases, so neither may the way in which they use its bits.

mod basic;
mod checks;
mod choice;
mod distributions;
mod generator;
mod sobol;
mod stream;
mod weighted;

pub use choice::Choice;
pub use generator::Rng;
pub use sobol::Sobol;
pub use stream::{Captured, Stream};
pub(crate) use stream::{Draws, States};
