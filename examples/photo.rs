//! Filters a PNG or JPEG photo. The picture shows the photo and its blur above its edges and its
//! median. With no input, it filters a speckled landscape.
//!
//! `cargo run --example photo [INPUT [OUTPUT.png]]`

mod common;

use image::{Rgb, RgbImage};
use wgarray::prelude::*;

/// The rows and the columns. The colours lie along the third axis, and are filtered apart.
const PLANE: [usize; 2] = [0, 1];

fn main() -> common::Result {
    let gpu = Device::new()?;
    let photo = common::load_photo(&gpu, 1, landscape)?;

    let blurred = photo.gaussian_filter(3.0, PLANE);
    let median = photo.median_filter(5, PLANE);

    // Slopes may be negative, so they need floats.
    let grey = median.mean(2) / 255.0;
    let slope = grey.sobel(0, ..).hypot(grey.sobel(1, ..));
    let edges = common::bytes(slope).expand_dims(2).broadcast_to(photo.shape());

    let rows = [concat(&[&photo, &blurred], 1), concat(&[&edges, &median], 1)];
    common::save_png(&concat(&rows, 0), 2)?;

    // Reflecting the edges keeps all the light in the picture, but each of the two passes truncates.
    let dimming = photo.mean(..) - blurred.mean(..);
    common::check("levels of brightness that the blur loses", dimming.item()?, 2.0)
}

/// A sun over hills, with one pixel in twelve turned black or white.
fn landscape() -> RgbImage {
    let mut rng = fastrand::Rng::with_seed(1);
    RgbImage::from_fn(384, 256, |x, y| {
        let (x, y) = (x as f32, y as f32);
        let is_below = |height: f32, length: f32| y > height + 18.0 * (x / length + height).sin();
        Rgb(match rng.u8(..24) {
            0 => [0; 3],
            1 => [255; 3],
            _ if is_below(205.0, 55.0) => [25, 60, 50],
            _ if is_below(160.0, 35.0) => [70, 125, 95],
            _ if (x - 270.0).hypot(y - 80.0) < 38.0 => [255, 240, 170],
            _ => [(70.0 + y) as u8, (120.0 + 0.4 * y) as u8, (215.0 - 0.3 * y) as u8],
        })
    })
}
