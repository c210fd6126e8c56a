//! Holds Fourier transforms to their bank conflicts, barriers and pipelines.

use num_complex::Complex;

use super::trace::{self, Trace};
use crate::array::Array;
use crate::device::{Device, DeviceOptions};
use crate::error::Result;
use crate::ops::{DynArray, Fft};
use crate::program::Tuning;

fn zeros(gpu: &Device, shape: [usize; 2]) -> Result<Array<Complex<f32>>> {
    gpu.array(&vec![Complex::ZERO; shape[0] * shape[1]], shape)
}

fn traces(gpu: &Device, result: &DynArray) -> Result<Vec<Trace>> {
    result.program()?.dispatches().map(|kernel| trace::of(gpu, kernel)).collect()
}

#[test]
fn at_most_two_threads_meet_in_a_bank() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    // The lengths have each kind of skew: for short rows, and for short runs of even and odd radices.
    for (rows, len) in [(300, 6), (8, 512), (2, 1001), (1, 1215)] {
        for (axis, shape) in [(1, [rows, len]), (0, [len, rows])].into_iter().take(rows.min(2)) {
            let (z, doubled) = (zeros(&gpu, shape)?, || Fft::along(axis).lengths(2 * len));
            let x = z.real().eval()?;
            let results = [
                ("fft", z.as_dyn().fft(axis)?),
                ("rfft", x.as_dyn().rfft(doubled())?),
                ("irfft", z.as_dyn().irfft(doubled())?),
            ];
            for (name, result) in results {
                let worst = traces(&gpu, &result)?.iter().map(Trace::conflicts).max();
                assert!(
                    matches!(worst, Some(1 | 2)),
                    "{name} of {shape:?}, axis {axis}: {worst:?}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_row_of_1024_takes_three_stages_with_no_conflict() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    let traces = traces(&gpu, &zeros(&gpu, [4, 1024])?.as_dyn().fft(1)?)?;
    assert_eq!(Vec::from_iter(traces.iter().map(|t| (t.barriers, t.conflicts()))), [(7, 1)]);
    Ok(())
}

#[test]
fn thirty_lengths_compile_at_most_ten_pipelines() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    let lengths = [
        2, 3, 12, 17, 37, 64, 97, 100, 210, 243, 360, 509, 625, 777, 961, 1000, 1009, 1024, 1331,
        1999, 2048, 2310, 2500, 3001, 3553, 4096, 4099, 5000, 6561, 7919,
    ];
    for len in lengths {
        zeros(&gpu, [3, len])?.fft(1).eval()?;
    }
    assert!(gpu.stats().compiles <= 10, "{} pipelines", gpu.stats().compiles);
    Ok(())
}
