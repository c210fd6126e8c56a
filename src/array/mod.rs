//! [`Array<T>`]: a typed shell over [`DynArray`](crate::DynArray), with operators and printing.
//! Each method that an application calls passes typed arguments to `ops`, and panics on a mistake
//! in shapes.

mod algebra;
mod create;
mod custom;
mod digits;
mod elementwise;
mod float;
mod fourier;
mod handle;
mod hints;
mod indexing;
mod interop;
mod linalg;
mod loops;
mod methods;
mod ndimage;
mod nn;
mod operators;
mod prepared;
mod print;
mod random;
mod read;
mod signal;
mod slice_mut;
mod sorting;
mod sparse;
mod statistics;
#[cfg(test)]
mod tests;
mod transform;
mod values;
mod windows;

pub use algebra::einsum;
pub use create::{broadcast_shapes, concat, meshgrid, stack};
pub use elementwise::Operand;
pub use float::{ComplexFloat, Float};
pub use handle::Array;
use handle::or_panic;
pub use loops::{fori_loop, while_loop};
pub use prepared::Prepared;
pub use slice_mut::SliceMut;
pub use sorting::lexsort;
pub use sparse::Csr;
pub use transform::{
    Pullback, checkpoint, custom_jvp, custom_vjp, grad, jvp, value_and_grad, vjp, vmap,
};
pub use values::Values;
