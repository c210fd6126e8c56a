//! Reading and writing the elements that an index selects.

mod assign;
mod dynamic;
mod gather;
mod macros;
mod mask;
mod scatter;
mod selection;

pub use selection::Index;
