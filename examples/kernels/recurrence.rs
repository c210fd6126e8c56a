//! The recurrence `y[i] = decay[i] * y[i - 1] + x[i]`, as a scan of affine maps.

use wgarray::prelude::*;
use wgarray::{Result, ScanKernel};

const N: usize = 50_001;

pub fn run(gpu: &Device) -> Result<()> {
    let mut rng = gpu.rng(5);
    let (decay, x) = (rng.uniform::<f32>(N).sqrt(), rng.uniform::<f32>(N));

    let filter = ScanKernel::new(
        "filter",
        "decay: f32, x: f32 -> y: f32",
        "Accumulator(decay, x)",
        "Accumulator(a.scale * b.scale, a.y * b.scale + b.y)",
        "Accumulator(1, 0)",
    )?
    .accumulator("scale: f32, y: f32");
    let in_wgsl: Array<f32> = filter.call(&[&decay, &x], 0)?;

    // The same with no WGSL.
    let [_, in_rust] =
        Array::scan_tuple([&decay, &x], 0, [1.0, 0.0], |[s, y], [later_s, later_y]| {
            [s * &later_s, y * later_s + later_y]
        });

    println!("recurrence: {in_wgsl:.3}");
    let (in_wgsl, in_rust, mut y) = (in_wgsl.to_vec()?, in_rust.to_vec()?, 0.0);
    for (i, (decay, x)) in decay.to_vec()?.into_iter().zip(x.to_vec()?).enumerate() {
        y = f64::from(decay) * y + f64::from(x);
        for got in [in_wgsl[i], in_rust[i]] {
            assert!((f64::from(got) - y).abs() <= 1e-5 * y, "y[{i}] is {y}, not {got}");
        }
    }
    Ok(())
}
