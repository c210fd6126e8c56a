//! What goes into a call of a custom kernel, and what comes out: the traits of its arguments and
//! its outputs.

use crate::dtype::Scalar;
use crate::error::{Error, Result};
use crate::ops::{DynArray, DynOperand, Private};

pub(super) const OP: &str = "call";

/// An argument of a custom kernel: an array, a plain number or [`Parameters`].
///
/// This trait cannot be implemented outside this crate.
pub trait Argument {
    #[doc(hidden)]
    fn given(&self) -> Given<'_>;
}

pub enum Given<'a> {
    Operand(DynOperand<'a>),
    Block(&'a [u8]),
}

impl<'a> Given<'a> {
    pub(super) fn operand(&self) -> Option<&DynOperand<'a>> {
        if let Given::Operand(operand) = self { Some(operand) } else { None }
    }
}

impl<S: Into<Scalar> + Copy> Argument for S {
    fn given(&self) -> Given<'_> {
        Given::Operand((*self).into().into())
    }
}

impl Argument for DynArray {
    fn given(&self) -> Given<'_> {
        Given::Operand(self.into())
    }
}

impl Argument for DynOperand<'_> {
    fn given(&self) -> Given<'_> {
        Given::Operand(self.clone())
    }
}

impl Argument for Parameters {
    fn given(&self) -> Given<'_> {
        Given::Block(&self.0)
    }
}

/// The value of an input whose type is a WGSL struct, vector or matrix of up to 256 bytes. Changing
/// it compiles nothing.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// use wgarray::{ElementwiseKernel, Parameters};
///
/// #[derive(encase::ShaderType)]
/// struct Line {
///     slope: f32,
///     offset: f32,
/// }
///
/// let kernel = ElementwiseKernel::new("line", "x: f32, p: Line -> y: f32", "p.slope * x + p.offset")?
///     .preamble("struct Line { slope: f32, offset: f32 }");
/// let line = Parameters::new(&Line { slope: 2.0, offset: 1.0 });
/// let y: Array<f32> = kernel.call(&[&gpu.array(&[0f32, 3.0], 2)?, &line])?;
/// assert_eq!(y.to_vec()?, [1.0, 7.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Parameters(Vec<u8>);

impl Parameters {
    /// Lays out a value as WGSL does. The derive macro needs `encase` among your own dependencies.
    pub fn new(value: &(impl encase::ShaderType + encase::internal::WriteInto)) -> Parameters {
        let mut buffer = encase::StorageBuffer::new(Vec::new());
        buffer.write(value).expect("a vector grows as needed");
        Parameters(buffer.into_inner())
    }
}

/// What a call returns: an array, or a tuple, a list or a fixed-size array of them. Each may be a
/// [`DynArray`] or an [`Array<T>`](crate::Array) of the right type. The kernel's signature is text,
/// so the caller names this type: `kernel.call::<Array<T>>(..)`.
///
/// This trait cannot be implemented outside this crate.
pub trait Outputs: Sized {
    #[doc(hidden)]
    fn take(arrays: &mut std::vec::IntoIter<DynArray>, _: Private) -> Result<Self>;
}

impl Outputs for DynArray {
    fn take(arrays: &mut std::vec::IntoIter<DynArray>, _: Private) -> Result<Self> {
        arrays
            .next()
            .ok_or_else(|| Error::invalid(OP, "the kernel has fewer outputs than are asked for"))
    }
}

impl<A: Outputs> Outputs for Vec<A> {
    fn take(arrays: &mut std::vec::IntoIter<DynArray>, _: Private) -> Result<Self> {
        (0..arrays.len()).map(|_| A::take(arrays, Private)).collect()
    }
}

impl<A: Outputs, const N: usize> Outputs for [A; N] {
    fn take(arrays: &mut std::vec::IntoIter<DynArray>, _: Private) -> Result<Self> {
        let list: Vec<A> = (0..N).map(|_| A::take(arrays, Private)).collect::<Result<_>>()?;
        Ok(list.try_into().ok().expect("so many were taken"))
    }
}

macro_rules! tuples {
    ($(($($type:ident)*))*) => {$(
        impl<$($type: Outputs),*> Outputs for ($($type),*) {
            fn take(arrays: &mut std::vec::IntoIter<DynArray>, _: Private) -> Result<Self> {
                Ok(($($type::take(arrays, Private)?),*))
            }
        }
    )*};
}

tuples!((A B) (A B C) (A B C D));
