//! Rearranging elements: views, concatenation and padding.

mod concat;
mod pad;
mod views;

pub use pad::Pad;
