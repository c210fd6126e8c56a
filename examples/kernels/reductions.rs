//! Reduction kernels: with two inputs, with a table, with a struct, and with an order that matters.

use wgarray::prelude::*;
use wgarray::{ReductionKernel, Result};

const N: usize = 100_003;

pub fn dot_product(gpu: &Device) -> Result<()> {
    let dot = ReductionKernel::new("dot", "x: T, y: T -> total: T", "x * y", "a + b", "0")?;
    let mut rng = gpu.rng(1);
    let (x, y) = (rng.integers(-9..9, N), rng.integers(-9..9, N));
    let total: Array<i32> = dot.commutative(true).call(&[&x, &y], ..)?;

    println!("dot product: {total}");
    let want: i32 = x.to_vec()?.iter().zip(y.to_vec()?).map(|(x, y)| x * y).sum();
    assert_eq!(total.item()?, want);
    Ok(())
}

pub fn subset_minimum(gpu: &Device) -> Result<()> {
    let signature = "values[n]: T, i: u32 -> least: T";
    let least = ReductionKernel::new("least", signature, "values[i]", "min(a, b)", "highest_T()")?;
    let mut rng = gpu.rng(2);
    let (values, subset) = (rng.uniform::<f32>(N), rng.integers(0..N as u32, 5000));
    let least: Array<f32> = least.commutative(true).call(&[&values, &subset], ..)?;

    println!("subset minimum: {least}");
    let values = values.to_vec()?;
    let want = subset.to_vec()?.iter().map(|&i| values[i as usize]).fold(f32::MAX, f32::min);
    assert_eq!(least.item()?, want);
    Ok(())
}

pub fn bounding_box(gpu: &Device) -> Result<()> {
    let bounds = ReductionKernel::new(
        "bounds",
        "x: f32, y: f32 -> width: f32, height: f32",
        "Accumulator(vec2f(x, y), vec2f(x, y))",
        "Accumulator(min(a.low, b.low), max(a.high, b.high))",
        "Accumulator(vec2f(highest_f32()), vec2f(lowest_f32()))",
    )?
    .accumulator("low: vec2f, high: vec2f")
    .finish("width = acc.high.x - acc.low.x; height = acc.high.y - acc.low.y;")
    .commutative(true);
    let points = gpu.rng(3).normal::<f32>([N, 2]).eval()?;
    let (x, y) = (points.slice(s![.., 0]), points.slice(s![.., 1]));
    let (width, height): (Array<f32>, Array<f32>) = bounds.call(&[&x, &y], 0)?;
    gpu.eval(&[&width, &height])?; // together, so that they share one pass

    println!("bounding box: {width} by {height}");
    for (got, along) in [(width, x.to_vec()?), (height, y.to_vec()?)] {
        let end = |pick| along.iter().copied().reduce(pick).expect("there are points");
        assert_eq!(got.item()?, end(f32::max as fn(_, _) -> _) - end(f32::min));
    }
    Ok(())
}

/// The product of the matrices `[[k, 1], [1, 0]]` holds a continued fraction. Here it wraps at 2^32.
pub fn matrix_product(gpu: &Device) -> Result<()> {
    let product = ReductionKernel::new(
        "product",
        "k: u32 -> numerator: u32, denominator: u32",
        "vec4u(k, 1, 1, 0)",
        "times(a, b)",
        "vec4u(1, 0, 0, 1)",
    )?
    .preamble("fn times(a: vec4u, b: vec4u) -> vec4u { return a.xxzz * b.xyxy + a.yyww * b.zwzw; }")
    .accumulator("vec4u")
    .finish("numerator = acc.x; denominator = acc.z;");
    let terms = gpu.rng(4).integers(1..9u32, N);
    let fraction: [Array<u32>; 2] = product.call(&[&terms], ..)?;
    let fraction = stack(&fraction, 0);

    println!("matrix product: {fraction}");
    let step = |[p, q]: [u32; 2], &k: &u32| [k.wrapping_mul(p).wrapping_add(q), p];
    assert_eq!(fraction.to_vec()?, terms.to_vec()?.iter().rfold([1, 0], step));
    Ok(())
}
