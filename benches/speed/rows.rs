//! What is timed, and what each result must be.

use wgarray::prelude::*;

pub const SIDE: usize = 4096;
pub const LEN: usize = SIDE * SIDE;

pub struct Row {
    pub name: &'static str,
    /// How many arrays of `LEN` floats must be read or written at the least.
    pub traffic: usize,
    /// The hand-written kernel and its workgroups.
    pub hand: (&'static str, [u32; 2]),
    pub build: fn(&[Array<f32>; 3]) -> DynArray,
    /// The element of the result at a flat position.
    pub expected: fn(&[Vec<f32>; 3], usize) -> f64,
    /// The relative error that the check allows.
    pub tolerance: f64,
}

fn total<'a>(values: impl IntoIterator<Item = &'a f32>) -> f64 {
    values.into_iter().map(|&x| f64::from(x)).sum()
}

pub fn math_chain(a: &DynArray) -> wgarray::Result<DynArray> {
    let wave = a.sin()?.multiply(a.negative()?.multiply(a)?.exp()?)?;
    wave.add(a.sqrt()?.multiply(a.add(1)?.log()?)?)
}

pub const ROWS: &[Row] = &[
    Row {
        name: "a*b+c",
        traffic: 4,
        hand: (include_str!("hand/fma.wgsl"), [512, 1]),
        build: |[a, b, c]| (a * b + c).into(),
        expected: |[a, b, c], i| (a[i] * b[i] + c[i]).into(),
        tolerance: 1e-6,
    },
    Row {
        name: "sin, exp, sqrt, log",
        traffic: 2,
        hand: (include_str!("hand/math.wgsl"), [1024, 16]),
        build: |[a, ..]| math_chain(a.as_dyn()).expect("one shape"),
        expected: |[a, ..], i| {
            (a[i].sin() * (-a[i] * a[i]).exp() + a[i].sqrt() * (a[i] + 1.0).ln()).into()
        },
        tolerance: 1e-5,
    },
    Row {
        name: "sum",
        traffic: 1,
        hand: (include_str!("hand/sum.wgsl"), [16, 4]),
        build: |[a, ..]| a.sum(..).into(),
        expected: |[a, ..], _| total(a),
        tolerance: 1e-6,
    },
    Row {
        name: "sum(a*b)",
        traffic: 2,
        hand: (include_str!("hand/dot.wgsl"), [512, 1]),
        build: |[a, b, _]| (a * b).sum(..).into(),
        expected: |[a, b, _], _| a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum(),
        tolerance: 1e-6,
    },
    Row {
        name: "row sums",
        traffic: 1,
        hand: (include_str!("hand/row_sums.wgsl"), [4096, 1]),
        build: |[a, ..]| a.sum(1).into(),
        expected: |[a, ..], row| total(&a[row * SIDE..][..SIDE]),
        tolerance: 1e-6,
    },
    Row {
        name: "column sums",
        traffic: 1,
        hand: (include_str!("hand/column_sums.wgsl"), [128, 64]),
        build: |[a, ..]| a.sum(0).into(),
        expected: |[a, ..], column| total(a[column..].iter().step_by(SIDE)),
        tolerance: 1e-6,
    },
    Row {
        name: "argmax",
        traffic: 1,
        hand: (include_str!("hand/argmax.wgsl"), [512, 1]),
        build: |[a, ..]| a.argmax(..).into(),
        expected: |[a, ..], _| {
            (0..LEN).rev().max_by(|&i, &j| a[i].total_cmp(&a[j])).unwrap_or(0) as f64
        },
        tolerance: 0.0,
    },
    Row {
        name: "transposed copy",
        traffic: 2,
        hand: (include_str!("hand/transpose.wgsl"), [128, 128]),
        build: |[a, ..]| a.t().into(),
        expected: |[a, ..], i| a[i % SIDE * SIDE + i / SIDE].into(),
        tolerance: 0.0,
    },
    Row {
        name: "cumulative sum",
        traffic: 2,
        hand: (include_str!("hand/copy.wgsl"), [1024, 16]),
        build: |[a, ..]| a.flatten().cumulative_sum(0).into(),
        expected: |[a, ..], i| total(&a[..=i]),
        tolerance: 1e-5,
    },
    Row {
        name: "row softmax",
        traffic: 2,
        hand: (include_str!("hand/softmax.wgsl"), [4096, 1]),
        build: |[a, ..]| a.softmax(1).into(),
        expected: |[a, ..], i| {
            let row = &a[i / SIDE * SIDE..][..SIDE];
            f64::from(a[i]).exp() / row.iter().map(|&x| f64::from(x).exp()).sum::<f64>()
        },
        tolerance: 1e-5,
    },
];
