//! Eigenvalues of general matrices, which `faer` computes on the host.

use faer::{Col, Mat, MatRef, Scale};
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
    let (matrix, units) = balanced(matrix, n);
    let (complex, scale) = scaled(&matrix, n);
    let restored = |values: &[Number]| Vec::from_iter(values.iter().map(|value| value * scale));
    // Real arithmetic keeps real eigenvalues real, and the others in exact pairs.
    let real = || Mat::from_fn(n, n, |i, j| complex[(i, j)].re);
    if !has_vectors {
        let values = if is_real { real().eigenvalues() } else { complex.eigenvalues() }.ok()?;
        return Some([restored(&values), vec![]]);
    }
    let pairs = if is_real { real().eigen() } else { complex.eigen() }.ok()?;
    let values = Vec::from_iter(pairs.S().column_vector().iter().copied());
    let mut vectors = checked_vectors(&complex, &values, pairs.U())?;
    for vector in &mut vectors {
        vector.iter_mut().zip(&units).for_each(|(z, unit)| *z *= unit);
        *vector /= vector.norm_l2();
    }
    Some([restored(&values), (0..n * n).map(|at| vectors[at % n][at / n]).collect()])
}

/// `D⁻¹ A D` and the diagonal of `D`, which is powers of two that give each row about the size of its
/// column (Parlett and Reinsch). The eigenvalues stay, but their error follows the norm, which may
/// shrink by many orders of magnitude.
fn balanced(matrix: &[Number], n: usize) -> (Vec<Number>, Vec<f64>) {
    let (mut matrix, mut units, mut is_settled) = (matrix.to_vec(), vec![1.0; n], false);
    while !std::mem::replace(&mut is_settled, true) {
        for k in 0..n {
            // With the diagonal counted, a nearly triangular matrix is left alone. Balancing that would
            // spoil its eigenvectors; see James, Langou and Lowery, "On matrix balancing and eigenvector
            // computation".
            let [row, column] = [(k * n, 1), (k, n)].map(|(first, step)| {
                (0..n).map(|i| matrix[first + i * step].norm()).fold(0.0, f64::hypot)
            });
            let factor = ((row.log2() - column.log2()) / 2.0).round().exp2();
            let shrinks = column * factor + row / factor < 0.95 * (column + row);
            if shrinks && (1e-140..1e140).contains(&(units[k] * factor)) {
                for i in (0..n).filter(|&i| i != k) {
                    matrix[k * n + i] /= factor;
                    matrix[i * n + k] *= factor;
                }
                (units[k], is_settled) = (units[k] * factor, false);
            }
        }
    }
    (matrix, units)
}

/// The matrix over a power of two, and that power. faer squares elements as they are, so the largest
/// is brought near 1, and those whose squares would then underflow are dropped.
fn scaled(matrix: &[Number], n: usize) -> (Mat<Number>, f64) {
    let largest = matrix.iter().flat_map(|z| [z.re, z.im]).fold(0.0, |max, x| x.abs().max(max));
    let scale = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits()).max(f64::MIN_POSITIVE);
    let kept = |z: Number| if z.norm_sqr().is_normal() { z } else { Number::ZERO };
    (Mat::from_fn(n, n, |i, j| kept(matrix[i * n + j] / scale)), scale)
}

/// Eigenvectors of length 1: the `found` ones if their residuals are small, and else new ones. Among
/// equal or close values, faer's substitution may overflow or lose all its digits.
fn checked_vectors(
    matrix: &Mat<Number>,
    values: &[Number],
    found: MatRef<'_, Number>,
) -> Option<Vec<Col<Number>>> {
    let allowed = 10.0 * values.len() as f64 * f64::EPSILON * matrix.norm_l2();
    let mut vectors: Vec<Col<Number>> = Vec::new();
    for (k, (column, &value)) in found.col_iter().zip(values).enumerate() {
        let unit = column / column.norm_l2();
        let is_sound = |vector: &Col<Number>| {
            vector.is_all_finite() && (matrix * vector - vector * Scale(value)).norm_l2() <= allowed
        };
        vectors.push(if unit.norm_l2() > 0.5 && is_sound(&unit) {
            unit
        } else if k > 0 && is_sound(&vectors[k - 1]) {
            vectors[k - 1].clone()
        } else {
            null_vector(matrix, value)?
        });
    }
    Some(vectors)
}

/// The vector of length 1 that `matrix - value I` shrinks most.
fn null_vector(matrix: &Mat<Number>, value: Number) -> Option<Col<Number>> {
    let mut shifted = matrix.clone();
    shifted.diagonal_mut().column_vector_mut().iter_mut().for_each(|z| *z -= value);
    Some(shifted.svd().ok()?.V().col(matrix.ncols() - 1).to_owned())
}
