//! Conjugate gradients on Poisson's equation, in a loop that the device ends.

use wgarray::prelude::*;

use crate::check::{Expected, Tolerance};
use crate::common::task::noise;
use crate::rig::Rig;
use crate::row::{Entry, Row, label};
use crate::{ours, python};

pub const CG_STENCIL: &str = "conjugate gradients, stencil";
pub const CG_SPARSE: &str = "conjugate gradients, sparse matrix";
const SIDE: usize = 256;
const CELLS: usize = SIDE * SIDE;
/// The share of the first squared residual at which the steps end, as in `jobs.py`.
const LEAST: f32 = 1e-8;
const MOST_STEPS: usize = 2000;

type Field = Array<f32>;

pub fn entries(Rig { gpu, .. }: &Rig) -> Vec<Entry<'_>> {
    let row = |job, label, name| {
        let expected = solution();
        let theirs = python::side(label, name, &[SIDE], expected.clone());
        Ok(Row::new(&[SIDE; 2], job, expected).against([theirs]))
    };
    let stencil = move || {
        let b = gpu.array(&noise(0, CELLS), [SIDE; 2])?;
        row(ours::formula(move || solve(laplacian, &b)), label::NUMPY, "stencil_cg")
    };
    let sparse = move || {
        let (a, b) = (matrix(gpu)?, gpu.array(&noise(0, CELLS), CELLS)?);
        row(ours::formula(move || solve(|p| a.matmul(p), &b)), label::SCIPY, "sparse_cg")
    };
    vec![Entry::new(CG_STENCIL, stencil), Entry::new(CG_SPARSE, sparse)]
}

fn solve(times: impl Fn(&Field) -> Field, b: &Field) -> wgarray::Result<Field> {
    let dot = |a: &Field, b: &Field| (a * b).sum(..);
    let least = (dot(b, b) * LEAST).eval()?;
    let state = [b.device().zeros(b.shape()), b.clone(), b.clone(), dot(b, b)];
    let is_rough = |[.., squared]: [Field; 4]| squared.greater(&least);
    let solving = while_loop(MOST_STEPS, state, is_rough, |[x, r, p, squared]| {
        let ap = times(&p);
        let length = &squared / dot(&p, &ap);
        let r = r - &length * ap;
        let next = dot(&r, &r);
        let turned = &r + &next / squared * &p;
        [x + length * p, r, turned, next]
    });
    solving.wait().map(|([x, ..], _)| x)
}

fn laplacian(u: &Field) -> Field {
    let wide = u.pad(&[[1, 1]; 2], Pad::Constant(0.0));
    let across = wide.slice(s![1..-1, ..-2]) + wide.slice(s![1..-1, 2..]);
    u * 4.0 - wide.slice(s![..-2, 1..-1]) - wide.slice(s![2.., 1..-1]) - across
}

/// The columns and the values in a row of the five-point matrix.
fn entries_of(cell: usize) -> impl Iterator<Item = (usize, f32)> {
    let (y, x) = (cell / SIDE, cell % SIDE);
    let cells = [(y.wrapping_sub(1), x), (y, x.wrapping_sub(1)), (y, x), (y, x + 1), (y + 1, x)];
    let columns = cells.into_iter().filter(|&(y, x)| y.max(x) < SIDE).map(|(y, x)| y * SIDE + x);
    columns.map(move |column| (column, if column == cell { 4.0 } else { -1.0 }))
}

fn matrix(gpu: &Device) -> wgarray::Result<Csr<f32>> {
    let (mut indices, mut data, mut indptr) = (Vec::new(), Vec::new(), vec![0]);
    for cell in 0..CELLS {
        for (column, value) in entries_of(cell) {
            indices.push(column as u32);
            data.push(value);
        }
        indptr.push(data.len() as u32);
    }
    let (indices, indptr) = (gpu.array(&indices, data.len())?, gpu.array(&indptr, CELLS + 1)?);
    Csr::from_arrays(gpu.array(&data, data.len())?, indices, indptr, [CELLS; 2])
}

/// By successive over-relaxation in `f64`, which gains a digit in about `SIDE / 3` sweeps.
fn solution() -> Expected {
    let (b, mut x) = (noise(0, CELLS), vec![0.0; CELLS]);
    let factor = 2.0 / (1.0 + (std::f64::consts::PI / (SIDE + 1) as f64).sin());
    for cell in (0..CELLS).cycle().take(4 * SIDE * CELLS) {
        let ax: f64 = entries_of(cell).map(|(column, a)| f64::from(a) * x[column]).sum();
        x[cell] += factor * (f64::from(b[cell]) - ax) / 4.0;
    }
    Expected::sampled(CELLS, Tolerance::Typical(1e-4), |cell| x[cell])
}
