//! Conjugate gradients solve Poisson's equation on a square whose edge is held at zero. The picture
//! shows the potential of a few charges, with its contours.
//!
//! `cargo run --example poisson [OUTPUT.png]`

mod common;

use std::f32::consts::TAU;

use wgarray::prelude::*;

const SIDE: usize = 160;
const UNKNOWNS: usize = SIDE * SIDE;
/// Each charge's row, column and strength, in a square from -1 to 1.
const CHARGES: [[f32; 3]; 4] =
    [[-0.4, -0.35, 1.0], [0.35, 0.4, 0.9], [-0.3, 0.45, -0.8], [0.45, -0.3, -1.0]];
const TOLERANCE: f32 = 1e-4;
const MAX_STEPS: usize = 1000;

fn main() -> common::Result {
    let gpu = Device::new()?;
    let (a, b) = (laplacian(&gpu)?, charge_density(&gpu));
    println!("{a:?}");

    // The solution, its residual, the direction of the next step, and the residual's squared norm.
    let state = [gpu.zeros(UNKNOWNS), b.clone(), b.clone(), b.matmul(&b)];
    let norm = state[3].sqrt().item()?;
    let is_rough = |[.., squared]: [Array<f32>; 4]| squared.sqrt().greater(TOLERANCE * norm);
    let solving = while_loop(MAX_STEPS, state, is_rough, |[x, r, p, squared]| {
        let ap = a.matmul(&p);
        let length = &squared / p.matmul(&ap);
        let r = r - &length * ap;
        let next = r.matmul(&r);
        let turned = &r + &next / squared * &p;
        [x + length * p, r, turned, next]
    });
    let ([x, ..], steps) = solving.wait()?;
    println!("{} steps", steps.item()?);

    common::save_png(&picture(&x.reshape([SIDE, SIDE]))?, 1)?;
    // Rounding makes the residual that the steps carry drift from the true one.
    let residual = (b - a.matmul(&x)).square().sum(..).sqrt() / norm;
    common::check("true residual", residual.item()?, 10.0 * TOLERANCE)
}

/// The five-point matrix of -∇²: 4 for each cell, and -1 for each pair of neighbours.
fn laplacian(gpu: &Device) -> wgarray::Result<Csr<f32>> {
    let cells = gpu.arange(0, UNKNOWNS as i32, 1);
    let grid = cells.reshape([SIDE, SIDE]);
    let first = concat(&[grid.slice(s![..-1]), grid.t().slice(s![..-1])], 0).flatten();
    let second = concat(&[grid.slice(s![1..]), grid.t().slice(s![1..])], 0).flatten();
    let (rows, columns) =
        (concat(&[&cells, &first, &second], 0), concat(&[&cells, &second, &first], 0));
    let values = rows.equal(&columns).cast::<f32>() * 5.0 - 1.0;
    Csr::from_triplets(values, rows, columns, [UNKNOWNS; 2]).wait()
}

fn charge_density(gpu: &Device) -> Array<f32> {
    let x = gpu.arange(0.5, SIDE as f32, 1.0) * (2.0 / SIDE as f32) - 1.0;
    let blob = |[row, column, strength]: [f32; 3]| {
        let squared = (x.expand_dims(1) - row).square() + (&x - column).square();
        strength * (-200.0 * squared).exp()
    };
    stack(&CHARGES.map(blob), 0).sum(0).flatten()
}

/// Red above zero and blue below, with dark contours.
fn picture(potential: &Array<f32>) -> wgarray::Result<Array<u8>> {
    let level = (potential / potential.abs().max(..)).expand_dims(-1);
    let tint = potential.device().array(&[0.6, 0.0, -0.6], 3)?;
    let contours = 1.0 - 0.35 * (0.5 * TAU * 10.0 * &level).cos().pow(8.0);
    Ok(common::bytes((0.92 + &level * tint - 0.7 * level.abs()) * contours))
}
