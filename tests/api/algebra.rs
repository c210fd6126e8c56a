//! Products and transforms: what the NumPy suite cannot see.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result, Tuning};

use crate::{assert_close, counting, device, shared_device};

#[test]
fn a_part_of_a_product_costs_only_that_part() -> Result<()> {
    let gpu = device();
    let a = gpu.ones::<f32>([200, 200]).eval()?;
    let trace = a.matmul(&a).trace(0);
    assert!(trace.explain().kernels.iter().all(|kernel| kernel.bytes_written <= 4 * 200));
    assert_eq!(trace.item()?, 40_000.0);
    Ok(())
}

#[test]
fn new_sizes_compile_nothing() -> Result<()> {
    let gpu = device();
    let run = |side: usize, len: usize| {
        let (a, x) = (counting(&gpu, [side, side]), counting(&gpu, [4, len]));
        gpu.eval(&[&a.matmul(&a), &x.rfft(1)]).map(|()| gpu.stats().compiles)
    };
    assert_eq!(run(64, 128)?, run(100, 1024)?);
    Ok(())
}

#[test]
fn tables_of_roots_are_kept_unharmed_and_bounded() -> Result<()> {
    let gpu = device();
    let round_trip = |len: usize| {
        let x = counting(&gpu, [len]) + 100.0;
        let back = x.rfft(0).irfft(Fft::along(0).lengths(len)).to_vec()?;
        assert_close(&back, &Vec::from_iter((100..100 + len).map(|n| n as f64)), 1e-5);
        Ok(gpu.stats().bytes_live)
    };
    assert_eq!(round_trip(37)?, round_trip(37)?);
    // Two tables for each of 36 lengths, of 12 bytes an element. The first and longest must go.
    let primes = [31, 29, 23, 19, 17, 13, 11, 7];
    let lengths: Vec<_> =
        (0..8).flat_map(|i| primes[i..].iter().map(move |p| p * primes[i])).collect();
    let live: Vec<u64> = lengths.iter().map(|&len| round_trip(len)).collect::<Result<_>>()?;
    assert!(live[35] < 12 * lengths.iter().sum::<usize>() as u64);
    Ok(())
}

#[test]
fn a_short_transform_reads_the_start_of_a_row_past_one_binding() -> Result<()> {
    let gpu = DeviceOptions::new().max_binding(1 << 14).open()?;
    let (x, eight) = (counting(&gpu, [40_000]), || Fft::along(0).lengths(8));
    let start = x.slice(s![..8]);
    assert_eq!(x.fft(eight()).to_vec()?, start.fft(0).to_vec()?);
    assert_eq!(x.rfft(eight()).to_vec()?, start.rfft(0).to_vec()?);
    let z = x.complex(&x);
    assert_eq!(z.irfft(eight()).to_vec()?, z.slice(s![..5]).irfft(0).to_vec()?);
    Ok(())
}

#[test]
fn a_transform_too_large_once_padded_says_so() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).open()?;
    let error = gpu.zeros::<f32>([50_000, 469]).as_dyn().fft(1).unwrap_err();
    assert!(error.to_string().contains("large prime factor"), "{error}");
    Ok(())
}

#[test]
fn the_typed_forms_have_numpys_dtypes() -> Result<()> {
    let gpu = shared_device();
    let x = counting(&gpu, [4]);
    let spectrum: Array<Complex<f32>> = x.cast::<f16>().fft(0);
    let back: Array<f64> = x.cast::<f64>().ihfft(0).hfft(0);
    assert_eq!(spectrum.fftshift(0).real().to_vec()?, [-2.0, -2.0, 6.0, -2.0]);
    assert_eq!(back.round().to_vec()?, [0.0, 1.0, 2.0, 3.0]);
    assert_eq!(gpu.fftfreq::<f32>(4, 0.5).to_vec()?, [0.0, 0.5, -1.0, -0.5]);
    assert_eq!(x.convolve(gpu.ones::<f32>(2), Overlap::Valid).to_vec()?, [1.0, 3.0, 5.0]);
    assert_eq!(x.cast::<i8>().vector_norm(0, 1.0).item()?, 6f32);
    Ok(())
}

#[test]
fn a_direct_convolution_takes_linear_memory() -> Result<()> {
    for tuning in [Tuning::Cpu, Tuning::Gpu] {
        let gpu = DeviceOptions::new().tuning(tuning).open()?;
        let (x, taps) = (gpu.ones::<f32>(20_000).eval()?, gpu.ones::<f32>(4096).eval()?);
        let sums = x.convolve(&taps, Overlap::Full).to_vec()?;
        assert_eq!([sums[0], sums[99], sums[9999], sums[24_094]], [1.0, 100.0, 4096.0, 1.0]);
        let stats = gpu.stats();
        assert!(stats.bytes_live + stats.bytes_pooled < 8 * x.size() * 4, "{stats:?}");
    }
    Ok(())
}

/// The exponents of each row of factors add up to more than an `i32` holds.
#[test]
fn the_exponent_of_a_long_product_does_not_wrap() -> Result<()> {
    let gpu = shared_device();
    let rows =
        gpu.array(&[2f64.powi(1000), 2f64.powi(-1000)], [2, 1])?.broadcast_to([2, 2_200_000]);
    assert_eq!(rows.prod(1).to_vec()?, [f64::INFINITY, 0.0]);
    assert_eq!(rows.prod(..).item()?, 1.0);
    Ok(())
}

#[test]
fn a_row_is_divided_by_its_norm_or_its_spread_in_one_kernel() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [8, 256]);
    assert_eq!((&x / x.vector_norm(keep(1), 2.0)).explain().kernels.len(), 1);
    let whole = x.cast::<i32>().eval()?;
    assert_eq!(((&x - whole.mean(keep(1))) / whole.std(keep(1))).explain().kernels.len(), 1);
    Ok(())
}
