//! Matrix products: `parts` emits the launches, `groups` finds the rows, the columns and the inner
//! dimension, and `tiling` chooses the tiles.

mod groups;
mod parts;
mod tiling;

pub(crate) use parts::Product;
