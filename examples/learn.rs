//! A small network learns to tell two spirals apart. The picture shows its loss at each step on the
//! left, with a line at each power of ten, and on the right what it makes of the whole plane.
//!
//! `cargo run --example learn [OUTPUT.png]`

mod common;

use std::f32::consts::TAU;

use wgarray::prelude::*;

const POINTS: usize = 200;
const WIDTHS: [usize; 4] = [2, 32, 32, 1];
const STEPS: usize = 400;
/// The picture has a column for each step.
const PIXELS: usize = STEPS;

fn main() -> common::Result {
    let gpu = Device::new()?;
    let mut rng = gpu.rng(1);
    let sides = gpu.array(&[1.0, -1.0], [2, 1, 1])?;
    let mut spirals = || {
        let radius = gpu.linspace::<f32>(0.02, 0.8, POINTS).sqrt();
        let angle = 1.75 * TAU * &radius;
        let arm = stack(&[&radius * angle.cos(), &radius * angle.sin()], 1);
        (&sides * arm + 0.02 * rng.normal::<f32>([2, POINTS, 2])).eval()
    };
    let (points, unseen) = (spirals()?, spirals()?);

    // The last row of each layer is its bias.
    let layer = |n: &[usize]| rng.normal::<f32>([n[0] + 1, n[1]]) * (2.0 / n[0] as f32).sqrt();
    let layers: Vec<_> = WIDTHS.windows(2).map(layer).collect();
    let moments: Vec<_> = layers.iter().map(|w| (w.zeros_like(), w.zeros_like())).collect();
    let mut state = (layers, moments, gpu.zeros::<f32>(STEPS));

    let step = gpu.prepare((&state, 0), |((mut layers, mut moments, mut losses), t)| {
        let (loss, slopes) = value_and_grad(&layers, |layers| {
            (-&sides * score(&layers, &points)).logaddexp(0.0).mean(..)
        })?;
        losses.dynamic_assign(&t, loss, 0);

        // Adam. Its running means start at zero, and `filled` is the share of them that is data.
        let filled = |decay: f32| 1.0 - ((&t + 1).cast::<f32>() * decay.ln()).exp();
        for ((w, (mean, square)), slope) in layers.iter_mut().zip(&mut moments).zip(slopes) {
            *mean = 0.9 * &*mean + 0.1 * &slope;
            *square = 0.99 * &*square + 0.01 * slope.square();
            *w -= 0.01 * &*mean / filled(0.9) / ((&*square / filled(0.99)).sqrt() + 1e-8);
        }
        Ok((layers, moments, losses))
    })?;
    for t in common::progress(&gpu, STEPS) {
        state = step.run((state, t as i32))?;
    }
    let (layers, _, losses) = state;

    let picture = concat(&[curve(&losses)?, map(&layers, &points)?], 1);
    common::save_png(&common::bytes(picture), 1)?;
    let is_wrong = (sides * score(&layers, &unseen)).greater(0.0).logical_not();
    common::check("share of unseen points on the wrong side", is_wrong.mean(..).item()?, 2e-2)
}

/// For each point, the logarithm of the odds that it belongs to the first spiral.
fn score(layers: &[Array<f32>], points: &Array<f32>) -> Array<f32> {
    let apply = |x: Array<f32>, w: &Array<f32>| x.matmul(w.slice(s![..-1])) + w.slice(s![-1]);
    layers[1..].iter().fold(apply(points.clone(), &layers[0]), |x, w| apply(x.tanh(), w))
}

/// The losses on a logarithmic scale, from 10 at the top to 0.0001 at the bottom.
fn curve(losses: &Array<f32>) -> common::Result<Array<f32>> {
    let (gpu, decade) = (losses.device(), PIXELS as f32 / 5.0);
    let row = gpu.arange(0.0, PIXELS as f32, 1.0).reshape([PIXELS, 1, 1]);
    let path = ((1.0 - losses.log10()) * decade).pad(&[[1, 1]], Pad::Edge).expand_dims(1);
    let [before, here, after] = [0, 1, 2].map(|k| &row - path.slice(s![k..k + STEPS]));
    let distance = here.abs() / (0.5 * (after - before)).hypot(1.0);
    let ink = (1.6 - distance).clip(0.0, 1.0).maximum(here.greater(0.0).select(0.12, 0.0));
    let paper = (row % decade).equal(0.0).select(0.2, 0.06);
    Ok(paper + ink * gpu.array(&[0.4, 0.9, 0.6], 3)?)
}

/// The plane in the colour of the likelier spiral, with the boundary and the points.
fn map(layers: &[Array<f32>], points: &Array<f32>) -> common::Result<Array<f32>> {
    let gpu = points.device();
    let colours = gpu.array(&[1.0, 0.6, 0.2, 0.25, 0.65, 1.0], [2, 3])?;
    let axis = gpu.linspace::<f32>(-1.0, 1.0, PIXELS);
    let plane = stack(&meshgrid([&axis, &axis], Indexing::Xy), -1);
    let odds = score(layers, &plane);
    let beliefs = concat(&[odds.sigmoid(), (-&odds).sigmoid()], -1);

    let offsets = plane.slice(s![.., .., NewAxis, NewAxis]) - points;
    let nearest = offsets.square().sum(-1).min(-1).sqrt() * (PIXELS / 2) as f32;
    let dots = (2.8 - nearest).clip(0.0, 1.0);
    Ok((0.3 * beliefs + 0.7 * dots).matmul(colours) + 0.6 * (-odds.square()).exp())
}
