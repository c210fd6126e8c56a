//! Lloyd's algorithm finds the centres of blobs of points. The picture colours each cluster.
//!
//! `cargo run --example kmeans [OUTPUT.png]`

mod common;

use std::f32::consts::TAU;

use wgarray::prelude::*;

const POINTS: usize = 60_000;
const K: usize = 9;
const ROUNDS: usize = 10;
const PIXELS: usize = 512;

fn main() -> common::Result {
    let gpu = Device::new()?;
    let mut rng = gpu.rng(3);
    let k = gpu.arange(0.0, K as f32, 1.0);
    let (radius, angle) = (0.25 * (&k + 0.5).sqrt(), 2.4 * &k);
    let truth = stack(&[&radius * angle.sin(), &radius * angle.cos()], 1);
    let blob = rng.integers(0..K as i32, POINTS);
    let points = (truth.take(&blob, 0) + 0.07 * rng.normal::<f32>([POINTS, 2])).eval()?;

    // Each first guess is the point of a small sample that is farthest from the guesses so far.
    let sample = points.slice(s![..100]);
    let mut centres = sample.slice(s![..1]).broadcast_to([K, 2]);
    for next in 1..K {
        let farthest = distances(&sample, &centres).min(1).argmax(0);
        centres.assign(s![next], sample.slice(s![&farthest]));
    }

    for _ in common::progress(&gpu, ROUNDS) {
        let labels = distances(&points, &centres).argmin(keep(1));
        let members = labels.equal(gpu.arange(0, K as i32, 1)).cast::<f32>();
        centres = members.t().matmul(&points) / members.sum(0).expand_dims(1);
    }
    println!("centres:\n{centres:.3}");

    let hue = distances(&points, &centres).argmin(keep(1)).cast::<f32>() / K as f32;
    let colours = 0.55 + 0.45 * (TAU * (hue + gpu.arange(0.0, 3.0, 1.0) / 3.0)).cos();
    let pixel = ((&points + 1.0) * (PIXELS / 2) as f32).cast::<i32>();
    let pixel = pixel.clip(0, PIXELS as i32 - 1).unstack(1);
    let light = gpu.zeros([PIXELS, PIXELS, 3]).scatter_add(s![&pixel[0], &pixel[1]], colours);
    common::save_png(&common::bytes((light * 0.5).tanh()), 1)?;

    let miss = distances(&truth, &centres).min(1).max(..).sqrt();
    common::check("farthest true centre from one found", miss.item()?, 1e-2)
}

/// The squared distance from each point to each centre.
fn distances(points: &Array<f32>, centres: &Array<f32>) -> Array<f32> {
    (points.slice(s![.., NewAxis]) - centres).square().sum(-1)
}
