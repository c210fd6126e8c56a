//! Reading and writing the elements that an index selects.

mod assign;
mod gather;
mod mask;
mod scatter;
mod selection;

pub(crate) use scatter::NOWHERE;
pub use selection::Index;
