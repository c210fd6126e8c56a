//! The rates of a copy, a reduction and a matrix product.

use std::time::{Duration, Instant};

use crate::device::Device;
use crate::dtype::DType;
use crate::error::Result;
use crate::ops::DynArray;

/// The side of the matrix that is copied and summed. Its 64 MiB exceed the caches of most GPUs.
const SIDE: usize = 4096;
const PRODUCT_SIDE: usize = 1024;
const LEAST_TIME: Duration = Duration::from_millis(200);

/// The name, the rate and its unit for each kernel.
pub(super) fn measure(gpu: &Device) -> Result<[(&'static str, f64, &'static str); 3]> {
    let ones = |side| DynArray::full(gpu, [side, side], 1, DType::F32)?.eval();
    let (x, a) = (ones(SIDE)?, ones(PRODUCT_SIDE)?);
    let (gigabytes, gigaflops) = (x.node.bytes() as f64 / 1e9, 2e-9 * PRODUCT_SIDE.pow(3) as f64);
    Ok([
        // A plain copy would share the buffer, and move nothing.
        ("copy", 2.0 * gigabytes / seconds(gpu, || x.negative())?, "GB/s"),
        ("sum", gigabytes / seconds(gpu, || x.sum(..))?, "GB/s"),
        ("product", gigaflops / seconds(gpu, || a.matmul(&a))?, "GFLOP/s"),
    ])
}

/// The time of one warm evaluation, from a batch that is long enough to hide the wait at its end.
fn seconds(gpu: &Device, formula: impl Fn() -> Result<DynArray>) -> Result<f64> {
    let batch = |runs: u32| {
        let start = Instant::now();
        (0..runs).try_for_each(|_| formula()?.eval().map(drop))?;
        gpu.sync().map(|()| start.elapsed())
    };
    batch(1)?;
    let mut runs = 1;
    loop {
        match batch(runs)? {
            elapsed if elapsed >= LEAST_TIME => return Ok((elapsed / runs).as_secs_f64()),
            _ => runs *= 2,
        }
    }
}
