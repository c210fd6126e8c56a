//! [`DynArray`]: validation and NumPy's semantics, one folder for each topic.

pub(crate) mod args;
mod array;
mod create;
mod elementwise;
mod faults;
mod index;
mod linalg;
mod loops;
mod ndimage;
mod nn;
mod operand;
mod order;
mod prepare;
mod random;
mod read;
mod reduce;
mod shape;
mod signal;
mod slice_mut;
mod sparse;
mod statistics;
mod value;
mod writes;

pub(crate) use args::Private;
pub use args::{Axes, IntoAxis, IntoShape, Ints, keep};
pub use array::DynArray;
pub(crate) use array::{common_device, constant, numberable};
pub use create::Indexing;
pub use elementwise::Tolerance;
pub(crate) use elementwise::promote;
pub use index::Index;
pub use linalg::MatrixNorm;
pub(crate) use loops::Repeated;
pub use ndimage::{Affine, Boundary, Colormap, Filter, Gaussian, Interpolation};
pub use nn::Attention;
pub use operand::DynOperand;
#[cfg(feature = "_calls")]
pub(crate) use operand::Form;
pub use order::{Side, Sort, UniqueAll};
#[cfg(feature = "_calls")]
pub(crate) use prepare::Draft;
pub(crate) use prepare::Function as PreparedFunction;
pub use random::{Captured, Choice, Rng, Sobol, Stream};
pub(crate) use random::{Draws, States};
pub use read::eval;
pub(crate) use reduce::Over;
pub use reduce::Scan;
#[cfg(feature = "_calls")]
pub use reduce::TracedFold;
pub use shape::{Pad, Windows};
pub use signal::{Conv, Extension, Fft, Norm, Overlap, Stft, WindowFunction};
pub use slice_mut::DynSliceMut;
pub use sparse::DynCsr;
pub use statistics::{Bins, Interp};
pub(crate) use value::Value as PreparedValue;
