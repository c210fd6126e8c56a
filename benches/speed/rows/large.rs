//! A map and a sum over arrays of several bindings, against the same over a sixteenth.

use wgarray::prelude::*;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::job::{Job, Run};
use crate::ours;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side};

type Formula = fn(&Array<f32>) -> Array<f32>;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let len = 16 * rig.modest_side().pow(2);
    vec![
        Entry::new("large map, x*2+1", move || row(len, |x| x * 2.0 + 1.0, 2, |_| 3.0)),
        Entry::new("large sum", move || row(len, |x| x.sum(..), 1, |len| len as f64)),
    ]
}

/// `want` is each element of the result for so many ones.
fn row(len: usize, formula: Formula, operands: usize, want: fn(usize) -> f64) -> Result<Row> {
    // A device for each size, so that its counters are its own.
    let (gpu, other) = (Device::new()?, Device::new()?);
    let extremes = |len| Expected::whole([want(len); 2], Tolerance::Exact);
    let small = Side::new("a sixteenth", on_ones(&other, len / 16, formula)?, extremes(len / 16));
    let row = Row::new(&[len], on_ones(&gpu, len, formula)?, extremes(len));
    Ok(row.against([small.doing(1, 16)]).figure("memory to operands", move |_| {
        let stats = gpu.stats();
        (stats.bytes_live + stats.bytes_pooled) as f64 / (4 * operands * len) as f64
    }))
}

/// Only the least and the greatest element are read.
fn on_ones(gpu: &Device, len: usize, formula: Formula) -> Result<Job> {
    let x = gpu.ones::<f32>(len).eval()?;
    Ok(Box::new(move || {
        Run::of(
            || ours::finish(formula(&x).into()),
            |result, positions| {
                let result = Array::<f32>::try_from(result)?;
                ours::sample(stack(&[result.min(..), result.max(..)], 0).into(), positions)
            },
        )
    }))
}
