//! Splits a PNG or JPEG image into its low and high frequencies. The picture shows the blur above
//! the detail. With no input, it filters rings that get finer from the centre outwards.
//!
//! `cargo run --example fft_filter [INPUT [OUTPUT.png]]`

mod common;

use std::f32::consts::PI;

use image::{Rgb, RgbImage};
use wgarray::prelude::*;

/// The blur's standard deviation in pixels.
const SIGMA: f32 = 3.0;

fn main() -> common::Result {
    let gpu = Device::new()?;
    let image = common::load_photo(&gpu, 1, rings)?.cast::<f32>() / 255.0;
    let (height, width) = (image.shape()[0], image.shape()[1]);

    let fy = gpu.fftfreq::<f32>(height, 1.0).slice(s![.., NewAxis]);
    let fx = gpu.rfftfreq::<f32>(width, 1.0);
    let gain = (-2.0 * (PI * SIGMA).powi(2) * (fy.square() + fx.square())).exp();

    // One channel at a time, so that a large photograph fits the device's largest buffer.
    let (mut pictures, mut gaps) = (Vec::new(), Vec::new());
    for channel in image.unstack(2) {
        let spectrum = channel.rfftn(..) * gain.cast::<Complex<f32>>();
        let blur = spectrum.irfftn(Fft::along(..).lengths([height, width])).eval()?;
        let detail = 0.5 + &channel - &blur;
        gaps.push((&blur - blur_directly(&channel)).abs().max(..).eval()?);
        pictures.push(common::bytes(concat(&[blur, detail], 0)).eval()?);
    }
    common::save_png(&stack(&pictures, 2), 2)?;

    let gap = stack(&gaps, 0).max(..);
    common::check("largest gap from a direct convolution", gap.item()?, 1e-4)
}

/// The same Gaussian blur with no transform: down the columns, and then along the rows.
fn blur_directly(channel: &Array<f32>) -> Array<f32> {
    let reach = (5.0 * SIGMA) as usize;
    let x = channel.device().linspace(-(reach as f32), reach as f32, 2 * reach + 1);
    let weights = (-0.5 * (x / SIGMA).square()).softmax(0);
    channel
        .pad(&[[reach, reach]], Pad::Wrap)
        .convolve(weights.expand_dims(1), Overlap::Valid)
        .convolve(weights.expand_dims(0), Overlap::Valid)
}

fn rings() -> RgbImage {
    RgbImage::from_fn(512, 256, |x, y| {
        let phase = (x as f32 - 256.0).hypot(y as f32 - 128.0).powi(2) / 400.0;
        Rgb([0.0, 0.8, 1.6].map(|shift| (127.5 + 127.5 * (phase + shift).cos()) as u8))
    })
}
