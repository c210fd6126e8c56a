//! Sorting and searching, and the operations that are built on them.

mod histogram;
mod lexsort;
mod quantile;
mod select;
mod sets;
mod sort;

pub use sets::UniqueAll;
pub use sort::{Side, Sort};
