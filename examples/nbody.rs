//! A spinning cloud of stars collapses under its own gravity, with every pair's force summed at
//! every step. The picture is a long exposure.
//!
//! `cargo run --example nbody [OUTPUT.png]`

mod common;

use wgarray::prelude::*;

const STARS: usize = 256;
const STEPS: usize = 300;
const DT: f32 = 0.01;
/// Keeps the force finite when two stars meet.
const SOFTENING: f32 = 0.1;
const PIXELS: usize = 512;

fn main() -> common::Result {
    let gpu = Device::new()?;
    let mut position = gpu.rng(1).normal::<f32>([2, STARS]) * gpu.array(&[0.5, 0.8], [2, 1])?;
    let mut velocity = position.flip(0) * gpu.array(&[-0.45, 0.45], [2, 1])?;
    let mut exposure = gpu.zeros::<f32>([PIXELS, PIXELS]);
    let before = energy(&position, &velocity).item()?;

    for step in common::progress(&gpu, STEPS) {
        // Leapfrog: drift, kick, drift.
        position += &velocity * (DT / 2.0);
        let (offset, closeness) = pairs(&position);
        velocity += (offset * closeness.pow(3.0)).mean(-1) * DT;
        position += &velocity * (DT / 2.0);

        let pixel = ((&position / 5.0 + 0.5) * PIXELS as f32).cast::<i32>();
        let visible = (pixel.greater_equal(0) & pixel.less(PIXELS as i32)).all(0);
        let light = visible.select((step as f32 / STEPS as f32).powi(4), 0.0);
        let pixel = pixel.clip(0, PIXELS as i32 - 1).unstack(0);
        exposure = exposure.scatter_add(s![&pixel[0], &pixel[1]], light);
    }
    common::save_png(&common::glow(&(exposure.sqrt() * 0.6))?, 1)?;

    let after = energy(&position, &velocity).item()?;
    println!("the energy went from {before:.6} to {after:.6} in {STEPS} steps");
    common::check("relative energy drift", after / before - 1.0, 1e-3)
}

/// The vector from each star to each other, and one over its softened length.
fn pairs(position: &Array<f32>) -> (Array<f32>, Array<f32>) {
    let offset = position.slice(s![.., NewAxis, ..]) - position.slice(s![.., .., NewAxis]);
    let closeness = (offset.square().sum(0) + SOFTENING * SOFTENING).rsqrt();
    (offset, closeness)
}

/// Kinetic plus potential energy, where the stars' total mass and the constant of gravity are 1.
fn energy(position: &Array<f32>, velocity: &Array<f32>) -> Array<f32> {
    0.5 * velocity.square().sum(0).mean(..) - 0.5 * pairs(position).1.mean(..)
}
