//! Cholesky's and LU factorisations and solutions, against wgarray's own matrix product.

use super::tasks::square;
use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::task::{Work, noise};
use crate::rig::Rig;
use crate::row::{Entry, Row, Side, label};
use crate::{ours, reference};

pub const CHOLESKY: &str = "cholesky";
pub const LU: &str = "lu";

const TOLERANCE: Tolerance = Tolerance::Typical(2e-5);

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let n = rig.side / 4;
    // This is 10,000 where the square is 1,024.
    let many = (n * n / 64 * 625 / 1024).max(1);
    vec![
        Entry::new(CHOLESKY, move || cholesky(rig, n)),
        Entry::new(LU, move || lu(rig, n)),
        Entry::new("solve", move || Ok(solve(rig, 1, n)?.against([matmul(rig, n)?]))),
        Entry::new("solve, many of 16", move || solve(rig, many, 16)),
    ]
}

fn cholesky(rig: &Rig, n: usize) -> Result<Row> {
    let values = definite(0, n);
    let (a, upper) = (rig.gpu.array(&values, [n, n])?, eliminated(&values, n));
    let lower = |at: usize| upper[at % n * n + at / n] / upper[at % n * (n + 1)].sqrt();
    let job = ours::formula(move || Ok(a.cholesky()));
    Ok(Row::new(&[n, n], job, Expected::sampled(n * n, TOLERANCE, lower))
        .rate("GFLOP/s", n.pow(3) / 3)
        .against([matmul(rig, n)?]))
}

fn lu(rig: &Rig, n: usize) -> Result<Row> {
    let values = definite(0, n);
    let (a, upper) = (rig.gpu.array(&rolled(&values, n), [n, n])?, eliminated(&values, n));
    let job = ours::formula(move || {
        let (p, l, u) = a.lu();
        a.device().eval(&[&p, &l, &u]).map(|()| u)
    });
    Ok(Row::new(&[n, n], job, Expected::sampled(n * n, TOLERANCE, |at| upper[at]))
        .rate("GFLOP/s", 2 * n.pow(3) / 3)
        .against([matmul(rig, n)?]))
}

fn solve(rig: &Rig, matrices: usize, n: usize) -> Result<Row> {
    let a = Vec::from_iter((0..matrices).flat_map(|k| rolled(&definite(k as u64, n), n)));
    let x = noise(1, matrices * n);
    let product = |(i, row): (usize, &[f32])| {
        let terms = row.iter().zip(&x[i / n * n..]).map(|(&a, &x)| f64::from(a) * f64::from(x));
        terms.sum::<f64>() as f32
    };
    let b = Vec::from_iter(a.chunks(n).enumerate().map(product));
    let (a, b) = (rig.gpu.array(&a, [matrices, n, n])?, rig.gpu.array(&b, [matrices, n, 1])?);
    let expected = Expected::sampled(x.len(), TOLERANCE, |at| x[at].into());
    Ok(Row::new(&[matrices, n, n], ours::formula(move || Ok(a.solve(&b))), expected))
}

fn matmul(rig: &Rig, n: usize) -> Result<Side> {
    let inputs = square(Work::Matmul, n).inputs();
    let job = ours::job(&rig.gpu, Work::Matmul, &inputs)?;
    Ok(Side::new(label::OWN_MATMUL, job, reference::expected(Work::Matmul, &inputs)))
}

/// A symmetric matrix whose diagonal makes it positive definite, and has every pivot.
fn definite(seed: u64, n: usize) -> Vec<f32> {
    let values = noise(seed, n * n);
    let element = |i: usize, j: usize| match i == j {
        true => (n as f32).sqrt() + 2.0,
        false => values[i.min(j) * n + i.max(j)] - 0.5,
    };
    (0..n * n).map(|at| element(at / n, at % n)).collect()
}

/// The matrix with its last row first, so that each step of an elimination swaps rows.
fn rolled(values: &[f32], n: usize) -> Vec<f32> {
    let (rest, last) = values.split_at(values.len() - n);
    [last, rest].concat()
}

/// The upper triangle that elimination with no swaps leaves.
fn eliminated(values: &[f32], n: usize) -> Vec<f64> {
    let mut upper = Vec::from_iter(values.iter().copied().map(f64::from));
    for c in 0..n {
        let (done, rest) = upper.split_at_mut((c + 1) * n);
        let pivots = &done[c * n + c..];
        for row in rest.chunks_mut(n) {
            let factor = row[c] / pivots[0];
            row[c..].iter_mut().zip(pivots).for_each(|(x, pivot)| *x -= factor * pivot);
        }
    }
    upper
}
