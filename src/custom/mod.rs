//! Kernels written in WGSL by the user. They are nodes of the graph like any other.

mod arguments;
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
