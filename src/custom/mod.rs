//! Kernels written in WGSL by the user. An application's text and arrays go in, and arrays come out
//! whose nodes fuse like any other.

mod arguments;
mod bound;
mod check;
mod elementwise;
mod fold;
mod kernel;
mod raw;
mod source;
mod typing;

pub use arguments::{Argument, Given, Outputs, Parameters};
pub use elementwise::ElementwiseKernel;
pub use fold::{ReductionKernel, ScanKernel};
pub use raw::RawKernel;
