//! Matrix products: `parts` emits the launches, and `tiling` chooses the tiles.

mod parts;
mod tiling;

pub(crate) use parts::Product;
