//! The typed forms of products and norms.

use super::Array;
use super::methods::forward;
use crate::dtype::{Element, Number};
use crate::ops::{Axes, DynArray, IntoAxis, Ints};

/// Sums products as `subscripts` such as `"ij,jk->ik"` say, with NumPy's meaning.
///
/// # Panics
/// When the subscripts are malformed or do not fit the shapes.
#[track_caller]
#[must_use]
pub fn einsum<T: Element>(subscripts: &str, operands: &[impl AsRef<Array<T>>]) -> Array<T> {
    let operands: Vec<&Array<T>> = operands.iter().map(AsRef::as_ref).collect();
    Array::or_panic(DynArray::einsum(subscripts, &operands))
}

/// Methods on two arrays of one type, which call the `DynArray` method of the same name.
macro_rules! on_pairs {
    ($($(#[$meta:meta])* fn $name:ident($($arg:ident: $type:ty),*);)*) => {$(
        $(#[$meta])*
        ///
        /// # Panics
        /// When the shapes do not fit together.
        #[track_caller]
        #[must_use]
        pub fn $name(&self, other: impl AsRef<Array<T>> $(, $arg: $type)*) -> Array<T> {
            Array::or_panic(self.inner.$name(other.as_ref() $(, $arg)*))
        }
    )*};
}

pub(super) use on_pairs;

/// Products. Integers wrap, and `f16` is added in `f32`.
impl<T: Number> Array<T> {
    on_pairs! {
        /// The matrix product over the last two axes, with the others broadcast. A vector is a row on
        /// the left and a column on the right, and leaves no axis.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let a = gpu.arange::<f32>(0.0, 6.0, 1.0).reshape([2, 3]);
        /// let gram = (a.matmul(a.t()) - 10.0).maximum(0.0); // one kernel
        /// assert_eq!(gram.to_vec()?, [0.0, 4.0, 4.0, 40.0]);
        /// assert_eq!(einsum("ij,ij->i", &[&a, &a]).to_vec()?, [5.0, 50.0]);
        /// assert_eq!((a.vecdot(&a, -1).shape(), a.kron(&a).shape()), (&[2][..], &[4, 9][..]));
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        #[doc(alias = "dot", alias = "gemm")]
        fn matmul();
        /// The dot product along an axis, with this array conjugated and the other axes broadcast.
        fn vecdot(axis: impl IntoAxis);
        /// Sums the products over these `axes` and as many of `other`.
        fn tensordot(axes: impl Into<Ints>, other_axes: impl Into<Ints>);
        /// The matrix of each element of this vector times each of another.
        fn outer();
        /// The cross product of the 3-vectors along an axis.
        fn cross(axis: impl IntoAxis);
    }
}

impl<T: Element> Array<T> {
    forward! {
        /// A view of the diagonal of each matrix in the last two axes, `offset` above the main one.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let a = gpu.arange(1, 10, 1).reshape([3, 3]);
        /// assert_eq!((a.diagonal(1).to_vec()?, a.trace(0).item()?), (vec![2, 6], 15));
        /// assert_eq!(a.tril(0).to_vec()?, [1, 0, 0, 4, 5, 0, 7, 8, 9]);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn diagonal(offset: isize) -> T;
        /// The sum of each [`diagonal`](Self::diagonal).
        fn trace(offset: isize) -> T::Sum;
        /// The `order`-norm over some axes. Order 2 is the Euclidean length, 0 counts the nonzero
        /// elements, and the infinities give the largest and the smallest magnitude.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let a = gpu.array::<f32>(&[1.0, -2.0, 2.0, 4.0], [2, 2])?;
        /// assert_eq!(a.vector_norm(1, 1.0).to_vec()?, [3.0, 6.0]);
        /// assert!((a.matrix_norm().item()? - 5.0).abs() < 1e-5);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        #[doc(alias = "norm")]
        fn vector_norm(axes: impl Into<Axes>, order: f64) -> <T::Mean as Element>::Part;
        /// The Frobenius norm of each matrix in the last two axes.
        fn matrix_norm() -> <T::Mean as Element>::Part;
    }
}
