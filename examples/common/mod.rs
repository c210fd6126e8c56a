//! What the short examples share: pictures, a progress bar and a check of their answers.

#![allow(dead_code, reason = "each example uses a part")]

use std::fmt::{self, Debug, Display};
use std::io::{IsTerminal, stderr};
use std::path::PathBuf;

use image::{ImageFormat, RgbImage};
use wgarray::prelude::*;

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// Any error. `main` prints errors with `Debug`, so that gives the plain message.
pub struct Failure(String);

impl<E: Display> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure(error.to_string())
    }
}

impl Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Prints an error's size, and fails unless it is within the limit.
pub fn check(what: &str, error: f32, limit: f32) -> Result {
    println!("{what}: {error:.1e} (limit {limit:.0e})");
    if error.abs() <= limit { Ok(()) } else { Err(format!("{what} is over its limit").into()) }
}

/// Counts to `steps`, with a bar if there is a terminal to show it.
pub fn progress(gpu: &Device, steps: usize) -> impl Iterator<Item = usize> {
    const WIDTH: usize = 40;
    let terminal = stderr().is_terminal();
    (0..=steps).filter(move |&step| {
        let filled = step * WIDTH / steps;
        if terminal && (step == 0 || filled > (step - 1) * WIDTH / steps) {
            // Without a wait the bar would show work queued, not work done.
            gpu.sync().expect("the device failed");
            let end = if step == steps { "\n" } else { "" };
            eprint!("\r[{:WIDTH$}] {step}/{steps}{end}", "#".repeat(filled));
        }
        step < steps
    })
}

/// Colours values from 0 to 1 as glowing metal, along a new last axis.
pub fn glow(values: &Array<f32>) -> Result<Array<u8>> {
    let onset = values.device().array(&[0.0, 0.3, 0.65], 3)?;
    let night = values.device().array(&[0.02, 0.02, 0.1], 3)?;
    Ok(bytes((values.expand_dims(-1) - onset).clip(0.0, 0.5) * 2.0 + night))
}

/// Scales values from 0 to 1 for a picture.
pub fn bytes(values: Array<f32>) -> Array<u8> {
    (values * 255.0).round().clip(0.0, 255.0).cast()
}

/// Reads a PNG or JPEG file as `[height, width, 3]`, without its alpha. The path is the program's
/// `argument`th argument; with none, the picture is generated.
pub fn load_photo(gpu: &Device, argument: usize, generate: fn() -> RgbImage) -> Result<Array<u8>> {
    let image = match std::env::args_os().nth(argument) {
        Some(path) => image::open(&path)
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?
            .into_rgb8(),
        None => generate(),
    };
    Ok(gpu.array(&image, [image.height() as usize, image.width() as usize, 3])?)
}

/// Writes a picture of shape `[height, width, 3]`. The path is the program's `argument`th
/// argument, or else lies beside the program.
pub fn save_png(picture: &Array<u8>, argument: usize) -> Result {
    let path = match std::env::args_os().nth(argument) {
        Some(path) => PathBuf::from(path),
        None => std::env::current_exe()?.with_extension("png"),
    };
    let bytes = picture.to_vec()?;
    let (height, width) = (picture.shape()[0] as u32, picture.shape()[1] as u32);
    let image = RgbImage::from_raw(width, height, bytes).ok_or("a picture has three channels")?;
    let saved = image.save_with_format(&path, ImageFormat::Png);
    saved.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}
