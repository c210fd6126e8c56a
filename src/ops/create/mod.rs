//! Making arrays: from data, from formulas and at random.

mod constructors;
mod random;
mod ranges;

pub use constructors::Indexing;
pub use random::Rng;
