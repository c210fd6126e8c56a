//! Making arrays: from data, from formulas and at random.

mod constructors;
mod random;

pub use constructors::Indexing;
pub use random::Rng;
