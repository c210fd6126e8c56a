//! Hot spots spread through a plate, by finite differences. The picture shows before and after.
//!
//! `cargo run --example heat [OUTPUT.png]`

mod common;

use std::f32::consts::TAU;

use wgarray::prelude::*;

const N: usize = 256;
const STEPS: usize = 400;
const DX: f32 = 2.0 / (N - 1) as f32;
/// The scheme is stable up to `DX² / 4`.
const DT: f32 = 0.2 * DX * DX;

fn main() -> common::Result {
    let gpu = Device::new()?;
    let start = exact(&gpu, 0.0).eval()?;

    let mut u = start.clone();
    for _ in common::progress(&gpu, STEPS) {
        let inside = u.slice(s![1..-1, 1..-1]);
        let neighbours = u.slice(s![2.., 1..-1])
            + u.slice(s![..-2, 1..-1])
            + u.slice(s![1..-1, 2..])
            + u.slice(s![1..-1, ..-2]);
        u.assign(s![1..-1, 1..-1], &inside + DT / (DX * DX) * (neighbours - 4.0 * &inside));
    }

    let picture = concat(&[&start / start.max(..), &u / u.max(..)], 1);
    common::save_png(&common::glow(&picture)?, 1)?;

    let want = exact(&gpu, STEPS as f32 * DT);
    let error = (&u - &want).abs().max(..) / want.max(..);
    println!("the peak fell from {:.3} to {:.3} in {STEPS} steps", start.max(..), u.max(..));
    common::check("relative error against the analytic solution", error.item()?, 2e-3)
}

/// The temperature at time `t` of an endless plate: a ring of Gaussians that widen as they cool.
fn exact(gpu: &Device, t: f32) -> Array<f32> {
    const SPOTS: f32 = 7.0;
    const VARIANCE: f32 = 0.002;
    let axis = gpu.linspace(-1.0, 1.0, N);
    let angle = gpu.arange(0.0, SPOTS, 1.0) * (TAU / SPOTS);
    let [y, x, angle] = meshgrid([&axis, &axis, &angle], Indexing::Ij);

    let distance2 = (x - 0.45 * angle.sin()).square() + (y + 0.45 * angle.cos()).square();
    let variance = VARIANCE + 2.0 * t;
    (distance2 / (-2.0 * variance)).exp().sum(-1) * (VARIANCE / variance)
}
