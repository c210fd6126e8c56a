//! The factorisations and solvers, which work on each matrix of a stack.

/// What to compute from `A`, the first input, whose last two axes are the matrices. Its dtype is
/// `f32`, `f64` or complex.
///
/// A second input, `B`, has the same dtype and rank, and the stack axes of the solution, along
/// which `A` may have length 1. An output called `failed` has a `bool` for each matrix of `A`.
/// Where `failed` is true, the other outputs mean nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Factorization {
    /// The lower triangle `L` with `L Lᴴ = A`, and `failed` where a pivot is not positive. Only the
    /// lower triangle of `A` is read, and only the real part of its diagonal.
    Cholesky,
    /// `L` below the diagonal and `U` in the rest of one matrix, by partial pivoting; and for each
    /// row of `L U`, the `i32` row of `A` that it equals. A column with no pivot is left as it is.
    Lu,
    /// `X` with `A X = B`, and `failed` where a pivot is zero.
    Solve,
    /// As `Solve`, with no second input and the identity for `B`.
    Inverse,
    /// `X` with `T X = B`, for this triangle `T` of `A`.
    SolveTriangular(Triangle),
    /// The determinant.
    Det,
    /// The determinant's sign, which may be 0, and the real logarithm of its magnitude.
    LogDet,
    /// `Q` and `R`, with the signs of LAPACK's Householder reflections.
    Qr(Factors),
    /// The real eigenvalues in ascending order, `failed`, and if asked the eigenvectors as columns.
    /// `A` is read as for `Cholesky`. A matrix fails if it is not finite or does not converge.
    Eigh { has_vectors: bool },
    /// The real singular values in descending order, `failed` as for `Eigh`, and if asked `U` and `Vᴴ`.
    Svd(Option<Factors>),
}

impl Factorization {
    /// The name of the operation in messages, and of its function in `shaders/small/`.
    pub fn name(self) -> &'static str {
        match self {
            Factorization::Cholesky => "cholesky",
            Factorization::Lu => "lu",
            Factorization::Solve => "solve",
            Factorization::Inverse => "inv",
            Factorization::SolveTriangular(_) => "solve_triangular",
            Factorization::Det => "det",
            Factorization::LogDet => "slogdet",
            Factorization::Qr(_) => "qr",
            Factorization::Eigh { .. } => "eigh",
            Factorization::Svd(_) => "svd",
        }
    }
}

/// How large the orthogonal factors of an `m × n` matrix are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Factors {
    /// With `min(m, n)` vectors each, which is all that the product needs.
    Reduced,
    /// Square, as with NumPy's `mode="complete"` and `full_matrices=True`.
    Complete,
}

impl Factors {
    /// How many vectors of length `len` a factor has, for a matrix whose other side is `other`.
    pub(crate) fn vectors(self, len: usize, other: usize) -> usize {
        if self == Factors::Complete { len } else { len.min(other) }
    }
}

/// The part of a square matrix that counts. The rest is never read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Triangle {
    /// The diagonal and all below it.
    Lower,
    /// The diagonal and all above it.
    Upper,
    /// All below the diagonal, which is taken to be ones.
    UnitLower,
    /// All above the diagonal, which is taken to be ones.
    UnitUpper,
}

impl Triangle {
    pub(crate) fn is_lower(self) -> bool {
        matches!(self, Triangle::Lower | Triangle::UnitLower)
    }

    /// The same elements in the transposed matrix.
    pub(crate) fn transposed(self) -> Triangle {
        match self {
            Triangle::Lower => Triangle::Upper,
            Triangle::Upper => Triangle::Lower,
            Triangle::UnitLower => Triangle::UnitUpper,
            Triangle::UnitUpper => Triangle::UnitLower,
        }
    }

    pub(crate) fn is_unit(self) -> bool {
        matches!(self, Triangle::UnitLower | Triangle::UnitUpper)
    }
}
