//! Making arrays: from data and from formulas.

mod constructors;
mod ranges;

pub use constructors::Indexing;
