//! The typed forms of factorisations and solvers.

use super::methods::forward;
use super::{Array, or_panic};
use crate::dtype::{Element, Inexact, Number};
use crate::error::Error;
use crate::ops::{DynArray, MatrixNorm};
use crate::trace::{Factors, Triangle};

/// Methods that call the `DynArray` method of the same name, which has several results. Its
/// arguments follow a semicolon.
macro_rules! several {
    ($(
        $(#[$meta:meta])*
        fn $name:ident($($arg:ident: $type:ty),* $(; $($passed:expr),*)?) -> ($($result:ident: $element:ty),*);
    )*) => {$(
        $(#[$meta])*
        ///
        /// # Panics
        /// When the shapes are not those of such matrices.
        #[track_caller]
        #[must_use]
        pub fn $name(&self $(, $arg: $type)*) -> ($(Array<$element>),*) {
            let ($($result),*) = or_panic(self.inner.$name($($($passed),*)?));
            ($(Array::new($result)),*)
        }
    )*};
}

/// Factorisations and solvers, for each matrix `A` in the last two axes. A matrix that is singular, not
/// positive definite or not finite, where that matters, is an error when a result is read.
impl<T: Inexact> Array<T> {
    forward! {
        /// The lower triangle `L` with `L Lᴴ = A`. Only the lower triangle of `A` is read.
        fn cholesky() -> T;
        /// The determinant.
        fn det() -> T;
        /// The inverse. To multiply by it, [`solve`](Self::solve) is faster and more accurate.
        #[doc(alias = "inverse")]
        fn inv() -> T;
        /// The eigenvalues of [`eigh`](Self::eigh) alone.
        fn eigvalsh() -> T::Part;
        /// The singular values of [`svd`](Self::svd) alone.
        fn svdvals() -> T::Part;
        /// The pseudo-inverse. As in NumPy, it is computed in 64 bits, and singular values up to 10⁻¹⁵
        /// times the largest count as zero. So do those within their rounding error.
        fn pinv() -> T;
        /// [`pinv`](Self::pinv), with `rtol` as the cutoff. From 10⁻⁴ on, a matrix of 32 bits or fewer
        /// is factored in 32 bits, which is faster.
        fn pinv_with(rtol: f64) -> T;
        /// The number of singular values above `max(m, n) ε` times the largest.
        fn matrix_rank() -> i32;
        /// [`matrix_rank`](Self::matrix_rank), with `rtol` in place of `max(m, n) ε`.
        fn matrix_rank_with(rtol: f64) -> i32;
    }

    /// `X` with `A X = B`. The right side is one vector, or matrices whose stack broadcasts with this one.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let a = gpu.array(&[4.0f32, 2.0, 2.0, 5.0], [2, 2])?;
    /// let b = gpu.array(&[8.0f32, 12.0], 2)?;
    /// assert_eq!(a.solve(&b).to_vec()?, [1.0, 2.0]);
    /// assert_eq!(a.cholesky().to_vec()?, [2.0, 0.0, 1.0, 2.0]);
    /// assert!(a.ones_like().inv().to_vec().is_err());
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// # Panics
    /// When the matrices are not square, or the right side has another number of rows.
    #[track_caller]
    #[must_use]
    pub fn solve(&self, right: impl AsRef<Array<T>>) -> Array<T> {
        Array::or_panic(self.inner.solve(right.as_ref()))
    }

    /// [`solve`](Self::solve) with a triangle of `A`.
    ///
    /// # Panics
    /// As `solve` does.
    #[track_caller]
    #[must_use]
    pub fn solve_triangular(&self, right: impl AsRef<Array<T>>, triangle: Triangle) -> Array<T> {
        Array::or_panic(self.inner.solve_triangular(right.as_ref(), triangle))
    }

    several! {
        /// [`cholesky`](Self::cholesky), and for each matrix whether it succeeded. The others give NaN.
        fn cholesky_with_status() -> (lower: T, succeeded: bool);
        /// [`inv`](Self::inv), and for each matrix whether it succeeded. The others give NaN.
        fn inv_with_status() -> (inverse: T, succeeded: bool);
        /// [`solve`](Self::solve), and for each matrix whether it succeeded. The others give NaN.
        fn solve_with_status(right: impl AsRef<Array<T>>; right.as_ref()) -> (x: T, succeeded: bool);
        /// The permutation `P` and the triangles `L` and `U` with `P L U = A`.
        fn lu() -> (p: T, l: T, u: T);
        /// `Q` with orthonormal columns and the upper triangle `R` with `Q R = A`.
        fn qr(factors: Factors; factors) -> (q: T, r: T);
        /// The sign of the determinant and the logarithm of its magnitude.
        fn slogdet() -> (sign: T, log: T::Part);
        /// The eigenvalues in ascending order and the eigenvectors as columns, of a symmetric or
        /// Hermitian `A`. Only its lower triangle is read.
        fn eigh() -> (values: T::Part, vectors: T);
        /// `U`, the singular values `s` in descending order, and `Vᴴ`, with `U diag(s) Vᴴ = A`.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let a = gpu.array::<f32>(&[2.0, 1.0, 1.0, 2.0], [2, 2])?;
        /// let (u, s, vh) = a.svd(Factors::Reduced);
        /// assert!((u * s).matmul(vh).allclose(&a, Tolerance::default()).item()?);
        /// let (values, _vectors) = a.eigh();
        /// assert_eq!(values.round().to_vec()?, [1.0, 3.0]);
        /// let (q, r) = a.qr(Factors::Reduced);
        /// assert!(q.matmul(r).allclose(&a, Tolerance::default()).item()?);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn svd(factors: Factors; factors) -> (u: T, s: T::Part, vh: T);
        /// The shortest `X` that minimises `‖A X - B‖`. Then the squared length of each column of
        /// `A X - B`, the rank, and the singular values.
        fn lstsq(right: impl AsRef<Array<T>>; right.as_ref()) -> (x: T, squares: T::Part, rank: i32, s: T::Part);
        /// [`lstsq`](Self::lstsq), with `rtol` as for [`pinv_with`](Self::pinv_with). A negative one means the ε of `f64`.
        fn lstsq_with(right: impl AsRef<Array<T>>, rtol: f64; right.as_ref(), rtol) -> (x: T, squares: T::Part, rank: i32, s: T::Part);
    }
}

/// The complex type of the precision of `T`.
#[cfg(feature = "eig")]
type Complex<T> = <<T as Element>::Part as super::Float>::Complex;

/// Spectra of general square matrices. **These run on the host**; see [`DynArray::eig`].
#[cfg(feature = "eig")]
impl<T: Inexact<Part: super::Float>> Array<T> {
    /// The eigenvalues in no particular order, and the eigenvectors as columns of length 1.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let quarter_turn = gpu.array::<f32>(&[0.0, -1.0, 1.0, 0.0], [2, 2])?;
    /// let (values, _vectors) = quarter_turn.eig().wait()?;
    /// assert!(values.to_vec()?.iter().all(|z| z.re.abs() < 1e-5 && (z.im.abs() - 1.0).abs() < 1e-5));
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[allow(clippy::type_complexity)]
    pub fn eig(&self) -> crate::device::Pending<(Array<Complex<T>>, Array<Complex<T>>)> {
        self.inner.eig().map(|(values, vectors)| (Array::new(values), Array::new(vectors)))
    }

    /// The eigenvalues of [`eig`](Self::eig) alone.
    pub fn eigvals(&self) -> crate::device::Pending<Array<Complex<T>>> {
        self.inner.eigvals().map(Array::new)
    }
}

impl<T: Number> Array<T> {
    /// The product of so many copies of each matrix, or for a negative exponent of its inverse.
    ///
    /// # Panics
    /// When the matrices are not square, or integers have a negative exponent.
    #[track_caller]
    #[must_use]
    pub fn matrix_power(&self, exponent: i64) -> Array<T> {
        let typed = |power: DynArray| match power.dtype() == T::DTYPE {
            true => Ok(power),
            false => {
                Err(Error::invalid("matrix_power", "a negative power needs floats; cast first"))
            }
        };
        Array::or_panic(self.inner.matrix_power(exponent).and_then(typed))
    }
}

impl<T: Element> Array<T> {
    forward! {
        /// A norm of each matrix in the last two axes: an order such as `2.0`, or a [`MatrixNorm`].
        fn matrix_norm_with(norm: impl Into<MatrixNorm>) -> <T::Mean as Element>::Part;
    }
}
