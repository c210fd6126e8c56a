//! Sums written by a user, against the built-in one.

use wgarray::ReductionKernel;
use wgarray::prelude::*;

use crate::common::Result;
use crate::common::job::Job;
use crate::common::task::noise;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side};
use crate::{ours, reference};

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let kernel = || ReductionKernel::new("sum", "x: T -> y: T", "x", "a + b", "0");
    let call = |kernel: ReductionKernel, x: Array<f32>| {
        ours::formula::<DynArray>(move || kernel.call(&[&x], ..))
    };
    let closure = |x: Array<f32>| ours::formula(move || x.as_dyn().reduce(.., 0, |a, b| a.add(b)));
    vec![
        Entry::new("custom sum, commutative", move || {
            row(rig, |x| Ok(call(kernel()?.commutative(true), x)))
        }),
        Entry::new("custom sum, in order", move || row(rig, |x| Ok(call(kernel()?, x)))),
        Entry::new("custom sum, a closure", move || row(rig, |x| Ok(closure(x)))),
    ]
}

fn row(rig: &Rig, custom: impl Fn(Array<f32>) -> Result<Job>) -> Result<Row> {
    let (shape, values) = ([rig.side; 2], noise(0, rig.elements()));
    let (x, expected) = (rig.gpu.array(&values, shape)?, reference::sums(&values, values.len(), 1));
    let row = Row::new(&shape, custom(x.clone())?, expected.clone());
    Ok(row.against([Side::new("built-in", ours::formula(move || Ok(x.sum(..))), expected)]))
}
