//! Standardises the columns of a 4096×4096 array, reduces the result and transposes it, and
//! checks each answer on the CPU.

use std::time::Instant;

use wgarray::prelude::*;

const N: usize = 4096;

fn main() -> wgarray::Result<()> {
    let gpu = Device::new()?;
    println!("adapter: {gpu}\n");

    let sample =
        |i: usize| (i % N) as f32 / 100.0 + (i.wrapping_mul(2_654_435_761) % 1009) as f32 / 50.0;
    let samples: Vec<f32> = (0..N * N).map(sample).collect();
    let x = gpu.array(&samples, [N, N])?;

    let z = timed("standardise", || (&x - x.mean(0)) / x.std(0))?;
    let norms = timed("row norms", || (&z * &z).sum(1).sqrt())?;
    let turned = timed("transpose", || z.t())?;

    let want = standardised_on_cpu(&samples);
    let norm = |row: usize| want[row * N..][..N].iter().map(|z| z * z).sum::<f64>().sqrt();
    check("standardise", &z.to_vec()?, |i| want[i]);
    check("row norms", &norms.to_vec()?, norm);
    check("transpose", &turned.to_vec()?, |i| want[i % N * N + i / N]);
    println!("\nAll results match the CPU. The row norms are\n{norms:.3}");
    Ok(())
}

/// Evaluates a formula twice, first to compile it and then to time it.
fn timed(name: &str, formula: impl Fn() -> Array<f32>) -> wgarray::Result<Array<f32>> {
    let run = || {
        let start = Instant::now();
        let result = formula().eval()?;
        result.device().sync()?;
        wgarray::Result::Ok((result, start.elapsed().as_secs_f64()))
    };
    let kernels = formula().explain().kernels;
    let bytes: u64 = kernels.iter().map(|kernel| kernel.bytes_read + kernel.bytes_written).sum();
    let first = run()?.1;
    let (result, seconds) = run()?;
    println!(
        "{name:12} {:7.2} ms {:7.1} GB/s   kernels: {}   first run: {:.0} ms",
        seconds * 1e3,
        bytes as f64 / seconds / 1e9,
        kernels.len(),
        first * 1e3,
    );
    Ok(result)
}

fn standardised_on_cpu(samples: &[f32]) -> Vec<f64> {
    let (mut mean, mut square) = (vec![0.0; N], vec![0.0; N]);
    for (i, &x) in samples.iter().enumerate() {
        mean[i % N] += f64::from(x) / N as f64;
        square[i % N] += f64::from(x).powi(2) / N as f64;
    }
    let z = |(i, &x): (usize, &f32)| {
        (f64::from(x) - mean[i % N]) / (square[i % N] - mean[i % N].powi(2)).sqrt()
    };
    samples.iter().enumerate().map(z).collect()
}

fn check(name: &str, got: &[f32], want: impl Fn(usize) -> f64) {
    for (i, &got) in got.iter().enumerate() {
        let (got, want) = (f64::from(got), want(i));
        assert!(
            (got - want).abs() <= 1e-4 * want.abs().max(1.0),
            "{name}[{i}] is {got}, not {want}"
        );
    }
}
