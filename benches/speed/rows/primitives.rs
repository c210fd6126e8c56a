//! Scans, masks, histograms and sorts: against a copy kernel, and at ten times the size.

use wgarray::prelude::*;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::task::noise;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side};
use crate::{hand, ours};

struct Primitive {
    name: &'static str,
    run: fn(&Array<f32>) -> wgarray::Result<DynArray>,
    /// The same on the host.
    expected: fn(&[f32]) -> Vec<f32>,
}

fn counted(bins: impl Iterator<Item = usize>, len: usize) -> Vec<f32> {
    let mut counts = vec![0.0; len];
    bins.for_each(|bin| counts[bin] += 1.0);
    counts
}

fn order(x: &[f32]) -> Vec<usize> {
    let mut order: Vec<_> = (0..x.len()).collect();
    order.sort_by(|&i, &j| x[i].total_cmp(&x[j]));
    order
}

const PRIMITIVES: &[Primitive] = &[
    Primitive {
        name: "cumulative max",
        run: |x| Ok(x.cumulative_max(0).into()),
        expected: |x| {
            let raise = |most: &mut f32, &x: &f32| {
                *most = most.max(x);
                Some(*most)
            };
            x.iter().scan(0.0, raise).collect()
        },
    },
    Primitive {
        name: "mask selection",
        run: |x| Ok(x.get(s![x.less(0.5)]).wait()?.into()),
        expected: |x| x.iter().copied().filter(|&x| x < 0.5).collect(),
    },
    Primitive {
        name: "histogram, 256 bins",
        run: |x| Ok(x.histogram(256, [0.0, 1.0]).into()),
        expected: |x| counted(x.iter().map(|x| (x * 256.0) as usize), 256),
    },
    Primitive {
        name: "bincount, one index",
        run: |x| Ok(x.cast::<i32>().bincount(100_000).into()),
        expected: |x| counted(x.iter().map(|_| 0), 100_000),
    },
    Primitive {
        name: "f32 scatter_add",
        run: |x| {
            let bins = (x * 4096.0).cast::<i32>();
            Ok(x.device().zeros::<f32>(4096).scatter_add(s![bins], 1.0).into())
        },
        expected: |x| counted(x.iter().map(|x| (x * 4096.0) as usize), 4096),
    },
    Primitive {
        name: "sort, by size",
        run: |x| Ok(x.sort(0).into()),
        expected: |x| order(x).into_iter().map(|i| x[i]).collect(),
    },
    Primitive {
        name: "argsort",
        run: |x| Ok(x.argsort(0).into()),
        expected: |x| order(x).into_iter().map(|i| i as f32).collect(),
    },
];

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    PRIMITIVES.iter().map(|primitive| Entry::new(primitive.name, || row(rig, primitive))).collect()
}

fn row(rig: &Rig, &Primitive { run, expected, .. }: &Primitive) -> Result<Row> {
    let prepare = |len| -> Result<_> {
        let values = noise(0, len);
        let x = rig.gpu.array(&values, len)?;
        Ok((ours::formula(move || run(&x)), Expected::whole(expected(&values), Tolerance::Exact)))
    };
    let len = rig.modest_side().pow(2) / 16;
    let ((job, expected), (larger_job, larger_expected)) = (prepare(len)?, prepare(10 * len)?);
    Ok(Row::new(&[len], job, expected).against([
        hand::copy("a copy of 16 times as many", &rig.gpu, 16 * len)?,
        Side::new("ten times the size", larger_job, larger_expected).doing(10, 1),
    ]))
}
