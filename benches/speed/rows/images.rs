//! Image filters, against SciPy's and against a tenth of the pixels.

use wgarray::prelude::*;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::job::Job;
use crate::common::task::noise;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side, label};
use crate::{ours, python};

pub const MEDIAN_FILTER: &str = "median filter, 3×3";
/// The blur's standard deviation in pixels.
const SIGMA: usize = 2;

/// wgarray's job on a square image of some side, and its result.
type Filtered = fn(&Device, usize) -> Result<(Job, Expected)>;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let side = rig.modest_side() / 2;
    let row = move |shape: &[usize], filtered: Filtered, name, sizes: &[usize]| {
        let small = (side * side / 10).isqrt();
        let (job, expected) = filtered(&rig.gpu, small)?;
        let tenth = Side::new(label::TENTH, job, expected).doing(small * small, side * side);
        let (job, expected) = filtered(&rig.gpu, side)?;
        let scipy = python::side(label::SCIPY, name, sizes, expected.clone());
        Ok(Row::new(shape, job, expected).against([scipy, tenth]))
    };
    vec![
        Entry::new(MEDIAN_FILTER, move || row(&[side; 2], median, "median_filter", &[side])),
        Entry::new("Gaussian blur, RGB bytes", move || {
            row(&[side, side, 3], blur, "gaussian_filter", &[side, SIGMA])
        }),
    ]
}

/// The indices within `radius` of `centre`, reflected at the ends of an axis.
fn around(centre: usize, radius: usize, len: usize) -> impl Iterator<Item = usize> {
    let phases = (0..=2 * radius).map(move |k| (2 * len + centre + k - radius) % (2 * len));
    phases.map(move |phase| phase.min(2 * len - 1 - phase))
}

fn median(gpu: &Device, side: usize) -> Result<(Job, Expected)> {
    let pixels = noise(0, side * side);
    let expected = Expected::sampled(pixels.len(), Tolerance::Exact, |i| {
        let row = |y| around(i % side, 1, side).map(move |x| y * side + x);
        let mut window: Vec<_> =
            around(i / side, 1, side).flat_map(row).map(|j| pixels[j]).collect();
        window.sort_by(f32::total_cmp);
        window[4].into()
    });
    let image = gpu.array(&pixels, [side, side])?;
    Ok((ours::formula(move || Ok(image.median_filter(3, ..))), expected))
}

fn blur(gpu: &Device, side: usize) -> Result<(Job, Expected)> {
    let bytes = Vec::from_iter(noise(0, side * side * 3).iter().map(|x| (x * 256.0) as u8));
    let (radius, sigma) = (4 * SIGMA, SIGMA as f64);
    let bell = |k: usize| (-0.5 * (k.abs_diff(radius) as f64 / sigma).powi(2)).exp();
    let total: f64 = (0..=2 * radius).map(bell).sum();
    let pass = |centre, value: &dyn Fn(usize) -> f64| {
        let terms = around(centre, radius, side).enumerate().map(|(k, at)| bell(k) * value(at));
        (terms.sum::<f64>() / total).trunc()
    };
    // A truncated sum may differ by 1, which is under a hundredth of a typical level.
    let expected = Expected::sampled(bytes.len(), Tolerance::Typical(0.01), |i| {
        let column = |x: usize| pass(i / 3 / side, &|y| bytes[(y * side + x) * 3 + i % 3].into());
        pass(i / 3 % side, &column)
    });
    let photo = gpu.array(&bytes, [side, side, 3])?;
    Ok((ours::formula(move || Ok(photo.gaussian_filter(sigma, [0, 1]))), expected))
}
