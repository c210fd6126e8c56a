//! `scipy.ndimage`: filters over a window around each element, and interpolation between elements.
//! Colour maps are such an interpolation too.

mod arithmetic;
mod boundary;
mod colormap;
mod gaussian;
mod geometry;
mod interpolation;
mod linear;
mod moving;
mod padding;
mod ranks;
mod taps;
mod window;

pub use boundary::Boundary;
pub use colormap::Colormap;
pub use gaussian::Gaussian;
pub use geometry::Affine;
pub use interpolation::Interpolation;
pub use window::Filter;
