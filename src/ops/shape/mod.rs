//! Rearranging elements: views, concatenation and padding.

mod concat;
mod pad;
mod views;
mod windows;

pub use pad::Pad;
pub use windows::Windows;
pub(crate) use windows::{at_least, extent};
