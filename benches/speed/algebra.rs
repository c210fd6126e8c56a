//! Matrix products against a hand-written kernel, and Fourier transforms against a copy and rustfft.

use std::cell::RefCell;
use std::process::Command;
use std::time::Instant;

use wgarray::Result;
use wgarray::prelude::*;

use crate::hand::Yardsticks;
use crate::timing::{Race, finish};

/// Makes the benchmark time its first product, and nothing else.
pub const FIRST_PRODUCT: &str = "--first-product";

pub fn first_product(gpu: &Device) -> Result<()> {
    let a = gpu.array(&vec![1f32; 1 << 20], [1024, 1024])?;
    let start = Instant::now();
    assert_eq!(a.matmul(&a).to_vec()?[0], 1024.0);
    println!("The first 1024² product, with cold caches, returns in {:.2?}.", start.elapsed());
    Ok(())
}

fn header(first: &str, second: &str) {
    println!("\n| {:32} |      ms | {first:>18} | {second:>18} |", "work");
    println!("| {:-<32} | ------: | -----------------: | -----------------: |", "");
}

pub fn products(gpu: &Device, values: &[f32], yardsticks: &Yardsticks, filter: &str) -> Result<()> {
    let hand = yardsticks.compile(include_str!("hand/matmul.wgsl"), [32, 64]).expect("no feature");
    header("GFLOP/s", "of the hand 1024²");
    let shapes = [
        ("matmul 1024²", [1, 1024, 1024, 1024], false),
        ("matmul 1000²", [1, 1000, 1000, 1000], false),
        ("matmul 1023²", [1, 1023, 1023, 1023], false),
        ("matmul 1024², right turned", [1, 1024, 1024, 1024], true),
        ("matmul 4096² by a vector", [1, 4096, 4096, 1], false),
        ("matmul 16×500,000 by 500,000×16", [1, 16, 500_000, 16], false),
        ("matmul 250,000 of 4×4", [250_000, 4, 4, 4], false),
    ];
    for (name, [batch, m, k, n], turned) in shapes.into_iter().filter(|row| row.0.contains(filter))
    {
        let (left, right) = (&values[..batch * m * k], &values[values.len() - batch * k * n..]);
        let (a, mut b) = (gpu.array(left, [batch, m, k])?, gpu.array(right, [batch, k, n])?);
        if turned {
            b = b.matrix_transpose().eval()?.reshape([batch, n, k]).matrix_transpose();
        }
        let last = a.matmul(&b).slice(s![-1, -1, -1]).item()?;
        let term =
            |j| f64::from(left[left.len() - k + j] * right[right.len() - (k - j - 1) * n - 1]);
        let whole = a.matmul(&b).to_vec()?[batch * m * n - 1];
        let want: f64 = (0..k).map(term).sum();
        assert!([last, whole].iter().all(|&got| (f64::from(got) - want).abs() <= 1e-5 * want));

        let Race { first: time, ratio, .. } = Race::of(|| finish(a.as_dyn().matmul(&b)), &hand);
        let flops = (2 * batch * m * k * n) as f64;
        let share = flops / 2f64.powi(31) / ratio;
        println!("| {name:32} | {time:7.2} | {:18.1} | {share:18.2} |", flops / time / 1e6);
    }
    if "matmul".contains(filter) {
        let mut cold = Command::new(std::env::current_exe().expect("the benchmark has a path"));
        let status = cold.arg(FIRST_PRODUCT).env("MESA_SHADER_CACHE_DISABLE", "true").status();
        assert!(status.is_ok_and(|status| status.success()));
    }
    Ok(())
}

pub fn transforms(
    gpu: &Device,
    values: &[f32],
    yardsticks: &Yardsticks,
    filter: &str,
) -> Result<()> {
    // An eighth of the 2^24 floats is 1,024 complex rows of 1,024.
    let copy = yardsticks.compile(include_str!("hand/copy.wgsl"), [1024, 2]).expect("no feature");
    header("to a copy of 8 MiB", "rustfft ms, 1 core");
    let shapes = [
        ("fft 1,024 of 1,024", [1024, 1024], false),
        ("fft 1,024 of 1,000", [1024, 1000], false),
        ("fft 1,024 of 1,009, a prime", [1024, 1009], false),
        ("fft of 2^20", [1, 1 << 20], false),
        ("rfft 1,024 of 1,024", [1024, 1024], true),
        ("rfft of 2^20", [1, 1 << 20], true),
    ];
    for (name, [rows, len], real) in shapes.into_iter().filter(|row| row.0.contains(filter)) {
        let number = |pair: &[f32]| Complex::new(pair[0] - 0.5, if real { 0.0 } else { pair[1] });
        let host: Vec<_> = values.chunks(2).take(rows * len).map(number).collect();
        let z = gpu.array(&host, [rows, len])?;
        let x = z.real().eval()?;
        let ours = || if real { x.rfft(1) } else { z.fft(1) };
        let (plan, host) = (rustfft::FftPlanner::new().plan_fft_forward(len), RefCell::new(host));
        let theirs = || plan.process(&mut host.borrow_mut());

        theirs();
        let got = ours().slice(s![0]).to_vec()?;
        let error: f32 = got.iter().zip(&*host.borrow()).map(|(a, b)| (a - b).norm_sqr()).sum();
        assert!(error <= 1e-12 * got.iter().map(Complex::norm_sqr).sum::<f32>(), "{name} is wrong");

        let Race { first: time, ratio, .. } = Race::of(|| finish(Ok(ours().into())), &copy);
        let reference = Race::of(theirs, || ()).first;
        let reference = if real { String::new() } else { format!("{reference:.2}") };
        println!("| {name:32} | {time:7.2} | {ratio:18.2} | {reference:>18} |");
    }
    Ok(())
}
