//! Eigenvalues of general matrices, which `faer` computes on the host.

use num_complex::Complex;

use super::stack::{DIVERGED, Stack, failure};
use crate::device::Pending;
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::layout::count;
use crate::ops::DynArray;

type Number = Complex<f64>;

/// Spectra of each square matrix in the last two axes. **These run on the host**, in 64 bits: they read
/// the matrices and upload the results, so they cannot be part of a prepared function. The results are
/// complex, and in no particular order. They need the cargo feature `eig`.
impl DynArray {
    /// The eigenvalues, and the eigenvectors as columns of length 1.
    pub fn eig(&self) -> Pending<(DynArray, DynArray)> {
        self.on_host("eig", true).map(|[values, vectors]| (values, vectors))
    }

    /// The eigenvalues of [`eig`](Self::eig) alone.
    pub fn eigvals(&self) -> Pending<DynArray> {
        self.on_host("eigvals", false).map(|[values, _]| values)
    }

    fn on_host(&self, op: &'static str, has_vectors: bool) -> Pending<[DynArray; 2]> {
        let read = |stack: Stack| (stack.matrices.cast(DType::C128).elements::<Number>(), stack);
        let started = Stack::square(op, self).map(read);
        Pending::on(self.device(), async move {
            let (elements, stack) = started?;
            stack.eigenpairs(&elements.await?, has_vectors)
        })
    }
}

impl Stack {
    /// The values of the matrices that have these `elements`, and their vectors or else an empty array.
    fn eigenpairs(&self, elements: &[Number], has_vectors: bool) -> Result<[DynArray; 2]> {
        let (n, is_real) = (self.rows, self.dtype.kind() == Kind::Float);
        let (mut values, mut vectors) = (Vec::new(), Vec::new());
        for (position, matrix) in elements.chunks((n * n).max(1)).enumerate() {
            let found = eigenpairs(matrix, n, is_real, has_vectors);
            let [own, columns] =
                found.ok_or_else(|| failure(self.op, self.axes(), position, DIVERGED))?;
            values.extend(own);
            vectors.extend(columns);
        }
        let upload = |numbers: &[Number], sides: &[usize]| {
            let (device, shape) = (self.matrices.device(), [self.axes(), sides].concat());
            debug_assert_eq!(numbers.len() as u64, count(&shape));
            let wide =
                DynArray::from_bytes(device, bytemuck::cast_slice(numbers), shape, DType::C128);
            wide.map(|wide| wide.cast(self.dtype.at_least(Kind::Complex)))
        };
        Ok([upload(&values, &[n])?, upload(&vectors, &[n, if has_vectors { n } else { 0 }])?])
    }
}

/// The values and the vectors of one matrix in row-major order, if it is finite and converges.
fn eigenpairs(
    matrix: &[Number],
    n: usize,
    is_real: bool,
    has_vectors: bool,
) -> Option<[Vec<Number>; 2]> {
    if !matrix.iter().all(|z| z.is_finite()) {
        return None;
    }
    // Real arithmetic keeps real eigenvalues real, and the others in exact pairs.
    let real = || faer::Mat::from_fn(n, n, |i, j| matrix[i * n + j].re);
    let complex = faer::MatRef::from_row_major_slice(matrix, n, n);
    if !has_vectors {
        return Some([
            if is_real { real().eigenvalues() } else { complex.eigenvalues() }.ok()?,
            vec![],
        ]);
    }
    let pairs = if is_real { real().eigen() } else { complex.eigen() }.ok()?;
    let (values, vectors) = (pairs.S().column_vector(), pairs.U());
    let lengths = Vec::from_iter(vectors.col_iter().map(|column| column.norm_l2()));
    let unit = (0..n * n).map(|at| vectors[(at / n, at % n)] / lengths[at % n]);
    Some([values.iter().copied().collect(), unit.collect()])
}
