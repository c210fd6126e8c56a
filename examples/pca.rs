//! Principal component analysis finds a spiral that is hidden in 40 noisy measurements. The picture
//! shows two of the measurements on the left, and the first two components on the right.
//!
//! `cargo run --example pca [OUTPUT.png]`

mod common;

use std::f32::consts::TAU;

use wgarray::prelude::*;

const SAMPLES: usize = 20_000;
const FEATURES: usize = 40;
const PIXELS: usize = 400;

fn main() -> common::Result {
    let gpu = Device::new()?;
    let mut rng = gpu.rng(1);
    let t = rng.uniform::<f32>([SAMPLES, 1]).sqrt();
    let angle = 2.5 * TAU * &t;
    let spiral = concat(&[1.2 * &t * angle.cos(), &t * angle.sin()], 1);
    let (plane, _) = rng.normal::<f32>([FEATURES, 2]).qr(Factors::Reduced);
    let data = (spiral.matmul(plane.t()) + 0.04 * rng.normal::<f32>([SAMPLES, FEATURES])).eval()?;

    let centred = &data - data.mean(0);
    let (_, values, axes) = centred.svd(Factors::Reduced);
    let shares = values.square() / values.square().sum(..);
    println!("shares of the variance: {:.3}", shares.slice(s![..4]));
    let axes = axes.slice(s![..2]).t();

    let colours = 0.55 + 0.45 * (TAU * (t + gpu.arange(0.0, 3.0, 1.0) / 3.0)).cos();
    let panels = [centred.slice(s![.., ..2]), centred.matmul(&axes)].map(|xy| plot(&xy, &colours));
    common::save_png(&common::bytes(concat(&panels, 1)), 1)?;

    // The cosine of the largest angle between the true plane and the one that was found.
    let alignment = plane.t().matmul(&axes).matrix_norm_with(-2.0);
    common::check("misalignment of the planes", 1.0 - alignment.item()?, 1e-3)
}

/// A scatter plot of points with two coordinates, which fills its square.
fn plot(points: &Array<f32>, colours: &Array<f32>) -> Array<f32> {
    let pixel = (points / points.abs().max(..) * 0.95 + 1.0) * (PIXELS / 2) as f32;
    let pixel = pixel.cast::<i32>().unstack(1);
    let black = points.device().zeros([PIXELS, PIXELS, 3]);
    (black.scatter_add(s![&pixel[1], &pixel[0]], colours) * 0.8).tanh()
}
