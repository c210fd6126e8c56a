//! Stacks of 3×3 matrices, which take a thread each.

use std::f64::consts::TAU;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::job::{Job, Run};
use crate::common::task::noise;
use crate::rig::Rig;
use crate::row::{Entry, Row, label};
use crate::{ours, python};

pub const SMALL_SOLVES: &str = "solve, many 3×3";

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    // This is 250,000 where the square is 4,096.
    let count = rig.elements() / 128 * 15_625 / 8192;
    vec![
        Entry::new(SMALL_SOLVES, move || solve(rig, count)),
        Entry::new("eigh, many 3×3", move || eigh(rig, count)),
    ]
}

/// Each matrix has a heavy antidiagonal, so that it is well conditioned and needs pivoting.
fn solve(rig: &Rig, count: usize) -> Result<Row> {
    let (mut matrices, sides) = (noise(0, 9 * count), noise(1, 3 * count));
    matrices.chunks_mut(9).for_each(|a| [2, 4, 6].into_iter().for_each(|n| a[n] += 3.0));
    let expected = Expected::sampled(3 * count, Tolerance::Typical(1e-5), |n| {
        let (a, b) = (&matrices[n / 3 * 9..], &sides[n / 3 * 3..]);
        let replaced = |i: usize, j| if j == n % 3 { b[i] } else { a[3 * i + j] };
        det(|i, j| replaced(i, j).into()) / det(|i, j| a[3 * i + j].into())
    });
    let (a, b) = (rig.gpu.array(&matrices, [count, 3, 3])?, rig.gpu.array(&sides, [count, 3, 1])?);
    let numpy = python::side(label::NUMPY, "solve", &[count], expected.clone());
    Ok(Row::new(&[count, 3, 3], ours::formula(move || Ok(a.solve(&b))), expected).against([numpy]))
}

/// Times the values and the vectors, and checks the values.
fn eigh(rig: &Rig, count: usize) -> Result<Row> {
    let matrices = noise(0, 9 * count);
    let expected = Expected::sampled(3 * count, Tolerance::Typical(1e-5), |n| {
        eigenvalue(|i, j| matrices[n / 3 * 9 + 3 * i.max(j) + i.min(j)].into(), n % 3)
    });
    let a = rig.gpu.array(&matrices, [count, 3, 3])?;
    let job: Job = Box::new(move || {
        let both = || {
            let (values, vectors) = a.eigh();
            a.device().eval(&[&values, &vectors])?;
            ours::finish(values.into())
        };
        Run::of(both, ours::sample)
    });
    Ok(Row::new(&[count, 3, 3], job, expected))
}

fn det(a: impl Fn(usize, usize) -> f64) -> f64 {
    let minor = |p, q| a(1, p) * a(2, q) - a(1, q) * a(2, p);
    a(0, 0) * minor(1, 2) - a(0, 1) * minor(0, 2) + a(0, 2) * minor(0, 1)
}

/// The kth smallest eigenvalue of a symmetric matrix, by the trigonometric roots of its cubic.
fn eigenvalue(a: impl Fn(usize, usize) -> f64, k: usize) -> f64 {
    let mean = (a(0, 0) + a(1, 1) + a(2, 2)) / 3.0;
    let centred = |i, j| a(i, j) - if i == j { mean } else { 0.0 };
    let spread = ((0..9).map(|n| centred(n / 3, n % 3).powi(2)).sum::<f64>() / 6.0).sqrt();
    let angle = (det(centred) / (2.0 * spread.powi(3))).clamp(-1.0, 1.0).acos();
    mean + 2.0 * spread * ((angle + TAU * (k + 1) as f64) / 3.0).cos()
}
