//! Custom maps: from a user's signature and WGSL body to an elementwise function of arrays.

use super::arguments::{Argument, Outputs};
use super::kernel::{Kernel, common_methods};
use super::source::Form;
use crate::error::Result;

/// An elementwise function written in WGSL. It broadcasts, reads any view and fuses like a built-in one.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let gap = wgarray::ElementwiseKernel::new("gap", "x: T, y: T -> z: T", "z = abs(x - y);")?;
/// let z: Array<i32> = gap.call(&[&gpu.array(&[1, 5, 9], 3)?, &4])?;
/// assert_eq!(z.to_vec()?, [3, 1, 5]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// In a signature, a type is a dtype such as `f32`, `u8` or `c64`; or a capital letter, which stands
/// for the dtype that its arguments promote to; or a struct of the preamble, for
/// [`Parameters`](crate::Parameters). An input such as `table[n]: f32` does not broadcast: the body
/// indexes it freely, and `n` is its length. The body also has the element's row-major `index`.
///
/// `docs/kernels.md` has the rest.
#[derive(Clone, Debug)]
pub struct ElementwiseKernel(Kernel);

common_methods!(ElementwiseKernel);

impl ElementwiseKernel {
    /// `body` is statements that set the outputs, which start at zero, or an expression for them.
    ///
    /// # Errors
    /// For a mistake in the signature. Mistakes in the WGSL come from the first call for each
    /// dtype.
    pub fn new(name: &str, signature: &str, body: &str) -> Result<ElementwiseKernel> {
        Kernel::new(name, signature, Form::Elementwise(body.into())).map(ElementwiseKernel)
    }

    /// The lazy outputs, in the shape that the arguments broadcast to. At least one must be an array.
    pub fn call<O: Outputs>(&self, arguments: &[&dyn Argument]) -> Result<O> {
        let bound = self.0.bind(arguments)?;
        bound.outputs(bound.apply(0, &[], &bound.shape()?)?)
    }
}
