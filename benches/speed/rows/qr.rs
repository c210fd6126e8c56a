//! QR of a square against wgarray's own matrix product, and of a tall matrix against a tenth of it.

use wgarray::Factors;
use wgarray::prelude::*;

use super::tasks::square;
use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::job::{Job, Run};
use crate::common::task::{Work, noise};
use crate::rig::Rig;
use crate::row::{Entry, Row, Side, label};
use crate::{ours, reference};

const TALL_COLUMNS: usize = 16;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    // These are 1,024 and 262,144 at the default size.
    let (n, rows) = (rig.side / 4, rig.elements() / 64);
    vec![
        Entry::new("qr", move || {
            let inputs = square(Work::Matmul, n).inputs();
            let product = ours::job(&rig.gpu, Work::Matmul, &inputs)?;
            let product =
                Side::new(label::OWN_MATMUL, product, reference::expected(Work::Matmul, &inputs));
            let (job, expected) = qr(&rig.gpu, [n, n])?;
            Ok(Row::new(&[n, n], job, expected)
                .rate("GFLOP/s", 8 * n.pow(3) / 3)
                .against([product]))
        }),
        Entry::new("qr, tall", move || {
            let (job, expected) = qr(&rig.gpu, [rows / 10, TALL_COLUMNS])?;
            let tenth = Side::new(label::TENTH, job, expected).doing(rows / 10, rows);
            let (job, expected) = qr(&rig.gpu, [rows, TALL_COLUMNS])?;
            Ok(Row::new(&[rows, TALL_COLUMNS], job, expected).against([tenth]))
        }),
    ]
}

/// Times both factors. Signs are free, so the check is that `Q QᵀQ R` is the matrix, which needs an
/// orthonormal `Q` too.
fn qr(gpu: &Device, shape @ [rows, columns]: [usize; 2]) -> Result<(Job, Expected)> {
    let values = Vec::from_iter(noise(0, rows * columns).iter().map(|x| x - 0.5));
    let a = gpu.array(&values, shape)?;
    let job = Box::new(move || {
        let factor = || {
            let (q, r) = a.qr(Factors::Reduced);
            a.device().eval(&[&q, &r])?;
            a.device().sync()?;
            Ok((q, r))
        };
        Run::of(factor, |(q, r), positions| {
            ours::sample(q.matmul(q.t().matmul(&q).matmul(r.triu(0))).into(), positions)
        })
    });
    Ok((job, Expected::sampled(values.len(), Tolerance::Typical(1e-4), |at| values[at].into())))
}
