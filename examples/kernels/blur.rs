//! A raw kernel on floats, used on bytes: the conversions and a transposition fuse into its hooks.

use wgarray::prelude::*;
use wgarray::{RawKernel, Result};

const HEIGHT: usize = 150;
const WIDTH: usize = 201;

pub fn run(gpu: &Device) -> Result<()> {
    let signature = "image[height, width]: f32 -> blurred[height, width]: f32";
    let blur = RawKernel::new("blur", signature, include_str!("blur.wgsl"))?;
    let image = gpu.rng(6).integers::<u8>(.., [HEIGHT, WIDTH]).eval()?;

    let workgroups = [WIDTH.div_ceil(16), HEIGHT.div_ceil(16), 1];
    let blurred: Array<f32> = blur.call(&[&(image.cast::<f32>() / 255.0)], workgroups)?;
    let turned = (blurred.t() * 255.0).round().cast::<u8>();

    println!("blur: {:#}", turned.explain());
    assert_eq!(turned.explain().kernels.len(), 1);
    let image = image.to_vec()?;
    for (n, got) in turned.to_vec()?.into_iter().enumerate() {
        let around = |at: usize, len: usize| at.saturating_sub(2)..len.min(at + 3);
        let rows =
            around(n % HEIGHT, HEIGHT).map(|y| &image[y * WIDTH..][around(n / HEIGHT, WIDTH)]);
        let sum: u32 = rows.flatten().map(|&pixel| u32::from(pixel)).sum();
        assert_eq!(u32::from(got), (sum + 12) / 25, "pixel {n}");
    }
    Ok(())
}
