//! Small programs with their results from the host. The shapes are chosen so that, between the two
//! tunings and with and without subgroups, the programs reach every template.

use std::f64::consts::{PI, TAU};

use super::matrix::Matrix;
use crate::device::Device;
use crate::dtype::Constant;
use crate::dtype::DType::{self, F16, F32, F64, I32, I64, U8, U32};
use crate::error::Result;
use crate::ops::{Attention, DynArray, Overlap, Pad};
use crate::trace::{Factors, Triangle};

/// A lazy array, and what it should hold.
pub(super) struct Trial {
    pub result: DynArray,
    expected: Matrix,
    /// The largest error allowed, as a fraction of the largest expected element.
    tolerance: f64,
}

type Check = (&'static str, fn(&Device) -> Result<Trial>);

pub(super) const CHECKS: &[Check] = &[
    ("formula", |gpu| formula(gpu, F32, 1e-6)),
    ("formula of float64", |gpu| formula(gpu, F64, 1e-14)),
    ("transpose", |gpu| transpose(gpu, [128, 96])),
    ("transpose to short rows", |gpu| transpose(gpu, [3, 500])),
    ("sums of short rows", |gpu| row_sums(gpu, [70, 256], I32)),
    ("sums of long rows", |gpu| row_sums(gpu, [3, 70_001], F32)),
    ("sums of int64", |gpu| row_sums(gpu, [5, 1025], I64)),
    ("softmax of short rows", |gpu| softmax(gpu, [999, 19])),
    ("softmax", |gpu| softmax(gpu, [300, 1024])),
    ("softmax of long rows", |gpu| softmax(gpu, [2, 100_000])),
    ("running sums of short rows", |gpu| running_sums(gpu, [7001, 3], I32)),
    ("running sums of floats", |gpu| running_sums(gpu, [5, 3001], F32)),
    ("running sums of integers", |gpu| running_sums(gpu, [1, 30_001], I32)),
    ("sort of short rows", |gpu| sort(gpu, [9, 255])),
    ("sort", |gpu| sort(gpu, [1, 70_001])),
    ("top_k", top_k),
    ("median of a few", |gpu| median(gpu, [1000, 9], F32)),
    ("median of bytes", |gpu| median(gpu, [1, 300_001], U8)),
    ("median filter", median_filter),
    ("bincount", |gpu| bins(gpu, None)),
    ("weighted bincount", |gpu| bins(gpu, Some(F32))),
    ("product", |gpu| product(gpu, [130, 70, 140], F32)),
    ("product of a narrow matrix", |gpu| product(gpu, [200, 40, 12], F32)),
    ("product of a row", |gpu| product(gpu, [1, 512, 512], F32)),
    ("product of float16", |gpu| product(gpu, [128, 64, 128], F16)),
    ("attention", attention),
    ("filter", |gpu| filter(gpu, [70, 90], [11, 11], false)),
    ("small filter", |gpu| filter(gpu, [260, 520], [3, 3], false)),
    ("small filter of a formula", |gpu| filter(gpu, [260, 520], [3, 3], true)),
    ("fft", |gpu| fft(gpu, 256, F32, 1e-5)),
    ("fft of prime factors", |gpu| fft(gpu, 11 * 17, F32, 1e-5)),
    ("fft of float64", |gpu| fft(gpu, 16, F64, 1e-13)),
    ("cholesky", cholesky),
    ("solve", |gpu| solve(gpu, 12)),
    ("solve in panels", |gpu| solve(gpu, 130)),
    ("solve_triangular", solve_triangular),
    ("qr", qr),
    ("eigvalsh", eigvalsh),
];

impl Trial {
    fn exact(result: DynArray, expected: Matrix) -> Result<Trial> {
        Trial::close(result, expected, 0.0)
    }

    fn close(result: DynArray, expected: Matrix, tolerance: f64) -> Result<Trial> {
        Ok(Trial { result, expected, tolerance })
    }

    /// Reads the result, and describes its first wrong element.
    pub fn fault(&self) -> Result<Option<String>> {
        let (dtype, expected) = (self.result.dtype(), &self.expected.values);
        let bytes = self.result.to_bytes()?;
        let element = |bytes| Constant::from_bytes(bytes, dtype).to_scalar().to_f64();
        let got = Vec::from_iter(bytes.chunks(dtype.size()).map(element));
        assert_eq!(got.len(), expected.len());
        let allowed = self.tolerance * expected.iter().fold(0.0, |most, x| x.abs().max(most));
        let is_right = |n: usize| (got[n] - expected[n]).abs() <= allowed;
        let wrong = (0..got.len()).find(|&n| !is_right(n));
        Ok(wrong.map(|n| format!("element {n} is {}, and not {}", got[n], expected[n])))
    }
}

fn sorted(row: &[f64]) -> Vec<f64> {
    let mut row = row.to_vec();
    row.sort_by(f64::total_cmp);
    row
}

fn softmax_of(row: &[f64]) -> Vec<f64> {
    let total: f64 = row.iter().map(|x| x.exp()).sum();
    row.iter().map(|x| x.exp() / total).collect()
}

fn formula(gpu: &Device, dtype: DType, tolerance: f64) -> Result<Trial> {
    let x = Matrix::noise([1, 1001], 1000);
    let result = x.upload(gpu, dtype)?.add(0.5)?.sqrt()?.reciprocal()?;
    Trial::close(
        result,
        Matrix::from_fn(x.shape, |i, j| 1.0 / (x.at(i, j) + 0.5).sqrt()),
        tolerance,
    )
}

fn transpose(gpu: &Device, shape: [usize; 2]) -> Result<Trial> {
    let x = Matrix::noise(shape, 1 << 20);
    Trial::exact(x.upload(gpu, F32)?.matrix_transpose()?.abs()?, x.transposed())
}

fn row_sums(gpu: &Device, shape: [usize; 2], dtype: DType) -> Result<Trial> {
    let x = Matrix::noise(shape, 100);
    Trial::exact(x.upload(gpu, dtype)?.sum(1)?, x.map_rows(|row| vec![row.iter().sum()]))
}

fn softmax(gpu: &Device, shape: [usize; 2]) -> Result<Trial> {
    let x = Matrix::noise(shape, 4);
    Trial::close(x.upload(gpu, F32)?.softmax(1)?, x.map_rows(softmax_of), 1e-5)
}

fn running_sums(gpu: &Device, shape: [usize; 2], dtype: DType) -> Result<Trial> {
    let x = Matrix::noise(shape, 100);
    let add = |sum: &mut f64, term: &f64| {
        *sum += term;
        Some(*sum)
    };
    let expected = x.map_rows(|row| row.iter().scan(0.0, add).collect());
    Trial::exact(x.upload(gpu, dtype)?.cumulative_sum(1)?, expected)
}

fn sort(gpu: &Device, shape: [usize; 2]) -> Result<Trial> {
    let x = Matrix::noise(shape, 1 << 32);
    Trial::exact(x.upload(gpu, U32)?.sort(1)?, x.map_rows(sorted))
}

fn top_k(gpu: &Device) -> Result<Trial> {
    let x = Matrix::noise([40, 5000], 1 << 20);
    let expected = x.map_rows(|row| sorted(row).into_iter().rev().take(4).collect());
    Trial::exact(x.upload(gpu, F32)?.top_k(4, 1)?.0, expected)
}

/// The rows have an odd length.
fn median(gpu: &Device, shape: [usize; 2], dtype: DType) -> Result<Trial> {
    let x = Matrix::noise(shape, 256);
    Trial::exact(
        x.upload(gpu, dtype)?.median(1)?,
        x.map_rows(|row| vec![sorted(row)[row.len() / 2]]),
    )
}

fn median_filter(gpu: &Device) -> Result<Trial> {
    const SIDE: usize = 9;
    let x = Matrix::noise([40, 50], 256);
    let inner = x.shape.map(|len| len + 1 - SIDE);
    let filtered = x.upload(gpu, U8)?.median_filter(SIDE, ..)?;
    let expected = Matrix::from_fn(inner, |i, j| {
        sorted(&Matrix::from_fn([SIDE; 2], |y, z| x.at(i + y, j + z)).values)[SIDE * SIDE / 2]
    });
    Trial::exact(filtered.narrowed(0, SIDE / 2, inner[0]).narrowed(1, SIDE / 2, inner[1]), expected)
}

/// Counts labels, or with a dtype adds each label's own value as its weight.
fn bins(gpu: &Device, weights: Option<DType>) -> Result<Trial> {
    const BINS: usize = 100;
    let x = Matrix::noise([1, 100_000], BINS as u64);
    let mut totals = Matrix::from_fn([1, BINS], |_, _| 0.0);
    for &label in &x.values {
        totals.values[label as usize] += if weights.is_some() { label } else { 1.0 };
    }
    let labels = x.upload(gpu, I32)?.flatten()?;
    let result = match weights {
        Some(dtype) => labels.bincount_weighted(BINS, labels.cast(dtype))?,
        None => labels.bincount(BINS)?,
    };
    Trial::exact(result, totals)
}

fn product(gpu: &Device, [rows, inner, columns]: [usize; 3], dtype: DType) -> Result<Trial> {
    let [a, b] = [[rows, inner], [inner, columns]].map(|shape| Matrix::noise(shape, 4));
    Trial::exact(a.upload(gpu, dtype)?.matmul(b.upload(gpu, dtype)?)?, a.times(&b))
}

fn attention(gpu: &Device) -> Result<Trial> {
    let [q, k, v] = [[100, 16], [90, 16], [90, 32]].map(|shape| Matrix::noise(shape, 3));
    let scores = q.times(&k.transposed());
    let weights = scores.map_rows(|row| softmax_of(&Vec::from_iter(row.iter().map(|x| x / 4.0))));
    let (keys, values) = (k.upload(gpu, F32)?, v.upload(gpu, F32)?);
    let result = q.upload(gpu, F32)?.attention(keys, values, Attention::default())?;
    Trial::close(result, weights.times(&v), 1e-5)
}

fn filter(gpu: &Device, shape: [usize; 2], window: [usize; 2], is_fused: bool) -> Result<Trial> {
    let (x, taps) = (Matrix::noise(shape, 10), Matrix::noise(window, 10));
    let expected = Matrix::from_fn([0, 1].map(|n| shape[n] + 1 - window[n]), |i, j| {
        Matrix::from_fn(window, |y, z| x.at(i + y, j + z) * taps.at(y, z)).values.iter().sum()
    });
    let (image, weights) = (x.upload(gpu, F32)?, taps.upload(gpu, F32)?);
    // This remainder changes no element, but is too costly to compute again for each tap.
    let image = if is_fused { image.remainder(10)? } else { image };
    Trial::exact(image.correlate2d(weights, Overlap::Valid, Pad::Edge)?, expected)
}

/// Compares the sum of the real and the imaginary parts.
fn fft(gpu: &Device, len: usize, dtype: DType, tolerance: f64) -> Result<Trial> {
    let x = Matrix::noise([5, len], 10);
    let waves = Matrix::from_fn([len; 2], |n, k| {
        let (sin, cos) = (-TAU * (n * k % len) as f64 / len as f64).sin_cos();
        sin + cos
    });
    let spectrum = x.upload(gpu, dtype)?.fft(1)?;
    Trial::close(spectrum.real()?.add(spectrum.imag()?)?, x.times(&waves), tolerance)
}

fn cholesky(gpu: &Device) -> Result<Trial> {
    let lower = Matrix::triangle(12);
    Trial::close(lower.times(&lower.transposed()).upload(gpu, F32)?.cholesky()?, lower, 1e-5)
}

fn solve(gpu: &Device, side: usize) -> Result<Trial> {
    let (lower, x) = (Matrix::triangle(side), Matrix::noise([side, 3], 10));
    // With its rows reversed, the matrix needs pivoting.
    let a = Matrix::from_fn([side; 2], |i, j| lower.at(side - 1 - i, j) + 1.0);
    Trial::close(a.upload(gpu, F32)?.solve(a.times(&x).upload(gpu, F32)?)?, x, 1e-4)
}

fn solve_triangular(gpu: &Device) -> Result<Trial> {
    let (lower, x) = (Matrix::triangle(12), Matrix::noise([12, 3], 10));
    let right = lower.times(&x).upload(gpu, F32)?;
    Trial::close(lower.upload(gpu, F32)?.solve_triangular(right, Triangle::Lower)?, x, 1e-5)
}

/// Factors the product of a reflection and a triangle, which is then `R` up to signs.
fn qr(gpu: &Device) -> Result<Trial> {
    const SIDE: usize = 12;
    let upper = Matrix::triangle(SIDE).transposed();
    let reflection = Matrix::from_fn([SIDE; 2], |i, j| f64::from(i == j) - 2.0 / SIDE as f64);
    let (_, r) = reflection.times(&upper).upload(gpu, F32)?.qr(Factors::Reduced)?;
    Trial::close(r.abs()?, upper, 1e-5)
}

/// The eigenvalues of the second difference are known in closed form.
fn eigvalsh(gpu: &Device) -> Result<Trial> {
    const SIDE: usize = 40;
    let band = |i: usize, j| [2.0, -1.0].get(i.abs_diff(j)).copied().unwrap_or(0.0);
    let value = |_, k| 2.0 - 2.0 * (PI * (k + 1) as f64 / (SIDE + 1) as f64).cos();
    let result = Matrix::from_fn([SIDE; 2], band).upload(gpu, F32)?.eigvalsh()?;
    Trial::close(result, Matrix::from_fn([1, SIDE], value), 1e-5)
}

#[test]
fn a_trial_names_its_first_wrong_element() -> Result<()> {
    let (gpu, expected) = (Device::new()?, Matrix::from_fn([1, 3], |_, n| n as f64));
    for (wrong, words) in
        [(1.1, "element 1 is 1.1, and not 1"), (f64::NAN, "element 1 is NaN, and not 1")]
    {
        let result = DynArray::of_floats(&gpu, &[0.001, wrong, 2.0], F64)?;
        let fault = Trial::close(result, expected.clone(), 0.01)?.fault()?;
        assert_eq!(fault.as_deref(), Some(words));
    }
    Ok(())
}
