//! Matrices on the host, which are the inputs of the checks and their expected results.

use crate::device::Device;
use crate::dtype::DType;
use crate::error::Result;
use crate::ops::DynArray;

/// A row-major matrix.
#[derive(Clone)]
pub(super) struct Matrix {
    pub shape: [usize; 2],
    pub values: Vec<f64>,
}

impl Matrix {
    pub fn from_fn(shape: [usize; 2], element: impl Fn(usize, usize) -> f64) -> Matrix {
        let values = (0..shape[0] * shape[1]).map(|n| element(n / shape[1], n % shape[1]));
        Matrix { shape, values: values.collect() }
    }

    /// Pseudorandom whole numbers from 0 up to but without `limit`. Their sums are exact in any order.
    pub fn noise(shape: [usize; 2], limit: u64) -> Matrix {
        Matrix::from_fn(shape, |i, j| {
            let mixed = ((i * shape[1] + j + shape[0]) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) % limit) as f64
        })
    }

    /// A lower triangle whose diagonal dominates, so that systems made from it are well conditioned.
    pub fn triangle(side: usize) -> Matrix {
        let noise = Matrix::noise([side; 2], 4);
        Matrix::from_fn([side; 2], |i, j| match i.cmp(&j) {
            std::cmp::Ordering::Less => 0.0,
            std::cmp::Ordering::Equal => 4.0 * side as f64,
            std::cmp::Ordering::Greater => noise.at(i, j),
        })
    }

    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.values[row * self.shape[1] + column]
    }

    pub fn transposed(&self) -> Matrix {
        Matrix::from_fn([self.shape[1], self.shape[0]], |i, j| self.at(j, i))
    }

    pub fn times(&self, other: &Matrix) -> Matrix {
        Matrix::from_fn([self.shape[0], other.shape[1]], |i, j| {
            (0..self.shape[1]).map(|k| self.at(i, k) * other.at(k, j)).sum()
        })
    }

    /// The matrix whose rows are a function of this one's.
    pub fn map_rows(&self, function: impl Fn(&[f64]) -> Vec<f64>) -> Matrix {
        let values = Vec::from_iter(self.values.chunks(self.shape[1]).flat_map(function));
        Matrix { shape: [self.shape[0], values.len() / self.shape[0]], values }
    }

    pub fn upload(&self, gpu: &Device, dtype: DType) -> Result<DynArray> {
        Ok(DynArray::of_floats(gpu, &self.values, dtype)?.reshaped(&self.shape))
    }
}
