//! Prices European call options by Monte Carlo, and compares with Black and Scholes' formula.
//!
//! `cargo run --example options`

mod common;

use std::f32::consts::SQRT_2;

use wgarray::prelude::*;

const SPOT: f32 = 100.0;
const RATE: f32 = 0.05;
const VOLATILITY: f32 = 0.2;
const YEARS: f32 = 1.0;
const BATCHES: usize = 32;
const PATHS: usize = 1 << 18;

fn main() -> common::Result {
    let gpu = Device::new()?;
    let mut rng = gpu.rng(7);
    let strike = gpu.linspace::<f32>(80.0, 120.0, 5);
    let drift = (RATE - VOLATILITY * VOLATILITY / 2.0) * YEARS;
    let spread = VOLATILITY * YEARS.sqrt();
    let discount = (-RATE * YEARS).exp();

    let mut estimates = Vec::new();
    for _ in common::progress(&gpu, BATCHES) {
        let at_expiry = SPOT * (drift + spread * rng.normal::<f32>(PATHS)).exp();
        let payoff = (at_expiry - strike.slice(s![.., NewAxis])).maximum(0.0);
        estimates.push((discount * payoff.mean(1)).eval()?);
    }
    let estimates = stack(&estimates, 0);
    let price = estimates.mean(0);
    let standard_error = estimates.std_corrected(0, 1.0) / (BATCHES as f32).sqrt();

    let normal_cdf = |x: &Array<f32>| 0.5 * (-x / SQRT_2).erfc();
    let d2 = ((SPOT / &strike).log() + drift) / spread;
    let exact = SPOT * normal_cdf(&(&d2 + spread)) - discount * &strike * normal_cdf(&d2);

    println!("{} paths", BATCHES * PATHS);
    println!("strike          {strike:.0}");
    println!("Monte Carlo     {price:.4}");
    println!("Black-Scholes   {exact:.4}");
    println!("standard error  {standard_error:.4}");
    let gap = ((&price - &exact) / &exact).abs().max(..);
    common::check("largest relative gap", gap.item()?, 5e-3)
}
