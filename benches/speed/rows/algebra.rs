//! Matrix products against a hand-written kernel, and Fourier transforms against a copy and rustfft.

use rustfft::FftPlanner;
use wgarray::prelude::*;

use super::tasks::{aligned, square};
use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::job::{Job, Run, Sample};
use crate::common::task::{Work, noise};
use crate::rig::Rig;
use crate::row::{Entry, Row, Side};
use crate::{hand, ours, reference};

pub fn products(rig: &Rig) -> Vec<Entry<'_>> {
    let (side, n) = (rig.side, rig.side / 4);
    // These are 1,000 and 500,000 where the square is 1,024.
    let (round, long) = (n - 24, rig.elements() / 64 * 15_625 / 8192);
    let entry = |name, sizes, turned| Entry::new(name, move || product(rig, sizes, turned));
    vec![
        entry("matmul, round size", [1, round, round, round], false),
        Entry::new("matmul, odd size", move || {
            let even = aligned(rig, &square(Work::Matmul, n))?.doing(n.pow(3), (n - 1).pow(3));
            Ok(product(rig, [1, n - 1, n - 1, n - 1], false)?.against([even]))
        }),
        entry("matmul, right turned", [1, n, n, n], true),
        entry("matmul by a vector", [1, side, side, 1], false),
        entry("matmul, long inner axis", [1, 16, long, 16], false),
        entry("matmul, many small", [long / 2, 4, 4, 4], false),
    ]
}

fn product(rig: &Rig, sizes @ [batch, m, k, n]: [usize; 4], turned: bool) -> Result<Row> {
    let (left, right) = (noise(0, batch * m * k), noise(1, batch * k * n));
    let (a, b) = (rig.gpu.array(&left, [batch, m, k])?, rig.gpu.array(&right, [batch, k, n])?);
    let job = if turned {
        let b = rig.gpu.array(&b.matrix_transpose().to_vec()?, [batch, n, k])?;
        ours::formula(move || Ok(a.matmul(b.matrix_transpose())))
    } else {
        ours::formula(move || Ok(a.matmul(&b)))
    };
    let side = rig.side / 4;
    let inputs = square(Work::Matmul, side).inputs();
    let hand = hand::job(&rig.gpu, Work::Matmul, &inputs)?;
    let hand =
        Side::new("hand, square", hand, reference::expected(Work::Matmul, &inputs).roughly());
    let terms = sizes.iter().product();
    Ok(Row::new(&sizes, job, reference::products(&left, &right, sizes))
        .rate("GFLOP/s", 2 * terms)
        .against([hand.doing(side.pow(3), terms)]))
}

pub fn transforms(rig: &Rig) -> Vec<Entry<'_>> {
    let rows = rig.modest_side().pow(2) / 16 / 1024;
    let shapes = [
        ("fft of rows", [rows, 1024], false),
        ("fft of rows, round length", [rows, 1000], false),
        ("fft of rows, prime length", [rows, 1009], false),
        ("fft, one long", [1, rows * 1024], false),
        ("rfft of rows", [rows, 1024], true),
        ("rfft, one long", [1, rows * 1024], true),
    ];
    let entry = |(name, shape, is_real)| {
        Entry::new(name, move || {
            let copy = hand::copy("a copy", &rig.gpu, (2 * rows * 1024).max(1 << 14))?;
            transform(&rig.gpu, shape, is_real, copy)
        })
    };
    shapes.map(entry).into()
}

fn transform(
    gpu: &Device,
    shape @ [rows, len]: [usize; 2],
    is_real: bool,
    copy: Side,
) -> Result<Row> {
    let number =
        |pair: &[f32]| Complex::new(pair[0] - 0.5, if is_real { 0.0 } else { pair[1] - 0.5 });
    let signal: Vec<_> = noise(0, 2 * rows * len).chunks(2).map(number).collect();

    let mut exact: Vec<Complex<f64>> =
        signal.iter().map(|z| Complex::new(z.re.into(), z.im.into())).collect();
    FftPlanner::new().plan_fft_forward(len).process(&mut exact);
    let kept = if is_real { len / 2 + 1 } else { len };
    let parts = exact.chunks(len).flat_map(|row| &row[..kept]).flat_map(|z| [z.re, z.im]);
    let expected = Expected::whole(parts, Tolerance::Typical(5e-6));

    let z = gpu.array(&signal, shape)?;
    Ok(if is_real {
        let x = z.real().eval()?;
        Row::new(&shape, ours::formula(move || Ok(x.rfft(1))), expected).against([copy])
    } else {
        let host = Side::new("rustfft, one core", rustfft(signal, len), expected.roughly());
        Row::new(&shape, ours::formula(move || Ok(z.fft(1))), expected).against([copy, host])
    })
}

fn rustfft(signal: Vec<Complex<f32>>, len: usize) -> Job {
    let plan = FftPlanner::new().plan_fft_forward(len);
    Box::new(move || {
        let mut spectrum = signal.clone();
        let in_place = || {
            plan.process(&mut spectrum);
            Ok(spectrum)
        };
        Run::of(in_place, |z, positions| Ok(Sample::of::<f32>(bytemuck::cast_slice(&z), positions)))
    })
}
