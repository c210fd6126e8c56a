//! What dtypes and accuracy cost: wgarray against itself.

use wgarray::DeviceOptions;
use wgarray::prelude::*;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::task::noise;
use crate::race::Problem;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side};
use crate::{ours, reference};

#[derive(Clone, Copy)]
struct Formula {
    build: fn(&DynArray, &DynArray) -> wgarray::Result<DynArray>,
    expected: fn(&[f32], &[f32]) -> Expected,
}

const ADD: Formula = Formula { build: |a, b| a.add(b), expected: |a, b| each(a, b, |a, b| a + b) };
const MULTIPLY_ADD: Formula =
    Formula { build: |a, b| a.multiply(b)?.add(a), expected: |a, b| each(a, b, |a, b| a * b + a) };
const DIVIDE: Formula = Formula {
    build: |a, b| a.divide(b.add(1)?),
    expected: |a, b| each(a, b, |a, b| a / (b + 1.0)),
};
const SUM: Formula =
    Formula { build: |a, _| a.sum(..), expected: |a, _| reference::sums(a, a.len(), 1) };
const MATH: Formula = Formula {
    build: |a, _| ours::math_chain(a),
    expected: |a, b| each(a, b, |a, _| reference::math_chain(a as f32)),
};

fn each(a: &[f32], b: &[f32], element: fn(f64, f64) -> f64) -> Expected {
    Expected::sampled(a.len(), Tolerance::Relative(1e-5), |i| element(a[i].into(), b[i].into()))
}

pub fn entries(rig @ Rig { gpu, fast, .. }: &Rig) -> Vec<Entry<'_>> {
    use DType::{F16, F32, F64, U8};
    let len = rig.modest_side().pow(2);
    let entry = |name, formula, sides| Entry::new(name, move || row(formula, len, sides));
    let emulated = |name, formula, len| {
        Entry::new(format!("f64 {name}: emulated to native"), move || {
            if gpu.emulates(F64) {
                return Err(Problem::Unavailable("it has no native f64".into()).into());
            }
            let bare = DeviceOptions::new().webgpu_limits(true).open()?;
            row(formula, len, [(&bare, F64), (gpu, F64)])
        })
    };
    vec![
        entry("a+b: u8 to f32", ADD, [(gpu, U8), (gpu, F32)]),
        entry("a+b: f16 to f32", ADD, [(gpu, F16), (gpu, F32)]),
        entry("math: accurate to fast", MATH, [(gpu, F32), (fast, F32)]),
        emulated("a*b+a", MULTIPLY_ADD, len / 4),
        emulated("a/(b+1)", DIVIDE, len / 4),
        emulated("sum", SUM, len / 4),
        emulated("math", MATH, len / 64),
    ]
}

fn row(formula: Formula, len: usize, [first, second]: [(&Device, DType); 2]) -> Result<Row> {
    // Small whole numbers, which every dtype holds.
    let [a, b] = [0, 1]
        .map(|seed| -> Vec<_> { noise(seed, len).iter().map(|x| (x * 4.0).floor()).collect() });
    let job = |(gpu, dtype): (&Device, DType)| -> Result<_> {
        let upload = |values| gpu.array::<f32>(values, len)?.as_dyn().cast(dtype).eval();
        let (a, b) = (upload(&a)?, upload(&b)?);
        Ok(ours::formula(move || (formula.build)(&a, &b)))
    };
    let expected = (formula.expected)(&a, &b);
    let baseline = Side::new("baseline", job(second)?, expected.roughly());
    Ok(Row::new(&[len], job(first)?, expected).against([baseline]))
}
