//! Integer convolutions, short-time transforms and recursive filters, each against a tenth of its size.

use std::f64::consts::TAU;

use wgarray::prelude::*;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::job::Job;
use crate::common::task::noise;
use crate::ours;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side, label};

/// The job for a signal of some length, and what it must give.
type Work = fn(&Device, usize) -> Result<(Job, Expected)>;

const FRAME: usize = 256;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let samples = rig.modest_side().pow(2) / 4;
    let works: [(_, Work, _); 3] = [
        ("convolve, two long i32 vectors", convolve, samples / 16),
        ("stft", stft, samples),
        ("lfilter, first order", lfilter, samples),
    ];
    let entry = |(name, work, len): (_, Work, usize)| {
        Entry::new(name, move || {
            let (job, expected) = work(&rig.gpu, len / 10)?;
            let tenth = Side::new(label::TENTH, job, expected).doing(len / 10, len);
            let (job, expected) = work(&rig.gpu, len)?;
            Ok(Row::new(&[len], job, expected).against([tenth]))
        })
    };
    works.map(entry).into()
}

fn convolve(gpu: &Device, len: usize) -> Result<(Job, Expected)> {
    let mut rng = fastrand::Rng::with_seed(0);
    let [a, b] = [(); 2].map(|()| Vec::from_iter((0..len).map(|_| rng.i32(..))));
    let expected = Expected::sampled(2 * len - 1, Tolerance::Exact, |n| {
        let products =
            (n.saturating_sub(len - 1)..len.min(n + 1)).map(|k| a[k].wrapping_mul(b[n - k]));
        products.fold(0, i32::wrapping_add).into()
    });
    let (a, b) = (gpu.array(&a, len)?, gpu.array(&b, len)?);
    Ok((ours::formula(move || Ok(a.convolve(&b, Overlap::Full))), expected))
}

fn stft(gpu: &Device, len: usize) -> Result<(Job, Expected)> {
    let (signal, hop) = (Vec::from_iter(noise(0, len).iter().map(|x| x - 0.5)), FRAME / 2);
    let frames = len.div_ceil(hop) + 1;
    let parts = 2 * (FRAME / 2 + 1) * frames;
    let expected = Expected::sampled(parts, Tolerance::Typical(5e-6), |n| {
        let (bin, frame) = (n / 2 / frames, n / 2 % frames);
        let term = |k: usize| {
            let sample = signal.get((frame * hop + k).wrapping_sub(hop)).map_or(0.0, |&x| x.into());
            let angle = TAU * k as f64 / FRAME as f64;
            let wave = Complex::cis(-angle * bin as f64);
            sample * (1.0 - angle.cos()) / FRAME as f64 * [wave.re, wave.im][n % 2]
        };
        (0..FRAME).map(term).sum()
    });
    let x = gpu.array(&signal, len)?;
    Ok((ours::formula(move || Ok(x.stft(FRAME))), expected))
}

fn lfilter(gpu: &Device, len: usize) -> Result<(Job, Expected)> {
    let (signal, pole) = (noise(0, len), 0.9999);
    let step = |y: &mut f64, &x: &f32| {
        *y = pole * *y + (1.0 - pole) * f64::from(x);
        Some(*y)
    };
    let averages = Vec::from_iter(signal.iter().scan(0.0, step));
    let expected = Expected::sampled(len, Tolerance::Typical(1e-5), |n| averages[n]);
    let x = gpu.array(&signal, len)?;
    Ok((ours::formula(move || Ok(x.lfilter(&[1.0 - pole], &[1.0, -pole], 0))), expected))
}
