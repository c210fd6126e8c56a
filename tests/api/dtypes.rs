//! What the 14 dtypes promise, beyond the values that the NumPy suite holds.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Float, Result};

use crate::{counting, device, shared_device};

#[test]
fn casts_are_safe_where_numpy_says_so() {
    // `np.can_cast` of each dtype to each, in the order of `DType::ALL`.
    let numpy = [
        "xxxxxxxxxxxxxx",
        ".xxxx....xxxxx",
        "..xxx.....xxxx",
        "...xx......x.x",
        "....x......x.x",
        "..xxxxxxxxxxxx",
        "...xx.xxx.xxxx",
        "....x..xx..x.x",
        "........x..x.x",
        ".........xxxxx",
        "..........xxxx",
        "...........x.x",
        "............xx",
        ".............x",
    ];
    for (from, row) in DType::ALL.iter().zip(numpy) {
        let ours: String =
            DType::ALL.iter().map(|&to| if from.can_cast(to) { 'x' } else { '.' }).collect();
        assert_eq!(ours, row, "{from}");
    }
}

#[test]
fn bf16_holds_bytes_and_meets_f16_in_f32() {
    use DType::*;
    let those =
        |test: fn(&DType) -> bool| Vec::from_iter(DType::all().iter().copied().filter(test));
    assert_eq!(those(|from| from.can_cast(BF16)), [Bool, I8, U8, BF16]);
    assert_eq!(those(|&to| BF16.can_cast(to)), [F32, F64, C64, C128, BF16]);
    assert_eq!((BF16.result_type(F16), DType::from_name("bfloat16")), (Some(F32), Some(BF16)));
}

#[test]
fn dtypes_know_their_limits_and_their_promotion() {
    let (half, byte) = (DType::F16.finfo().unwrap(), DType::I8.iinfo().unwrap());
    assert_eq!((half.bits, half.eps, half.max, half.min), (16, 0.0009765625, 65504.0, -65504.0));
    assert_eq!((byte.bits, byte.min, byte.max), (8, -128, 127));
    assert_eq!(DType::C128.finfo(), DType::F64.finfo());
    assert_eq!((DType::Bool.iinfo(), DType::I32.finfo()), (None, None));
    assert_eq!(DType::U32.result_type(DType::I8), Some(DType::I64));
    assert_eq!(DType::I64.result_type(DType::F16), Some(DType::F16));
    assert_eq!(DType::U64.result_type(DType::I8), None);
}

#[test]
fn narrow_types_are_stored_at_their_own_size() -> Result<()> {
    let gpu = device();
    for &dtype in DType::ALL {
        let _ones = DynArray::full(&gpu, 4096, 1, dtype)?.eval()?;
        assert_eq!(gpu.stats().bytes_live, 4096 * dtype.size() as u64, "{dtype}");
    }
    Ok(())
}

#[test]
fn a_shader_has_only_the_functions_that_it_calls() {
    let gpu = DeviceOptions::new().webgpu_limits(true).open().unwrap();
    let x = counting(&gpu, [8]);
    let source = |x: Array<f32>| x.explain().kernels.remove(0).wgsl.unwrap();
    let wgsl = source(x.sin() + x.exp());
    assert!(wgsl.contains("fn sin_series_f32"));
    for absent in ["f64", "u64", "Pair", "c64", "f16", "log_"] {
        assert!(!wgsl.contains(absent), "{absent}");
    }
    assert!(source((x.cast::<f64>() + 1.0).cast()).contains("fn soft_add_f64"));
}

#[test]
fn fast_mode_uses_the_drivers_functions() -> Result<()> {
    let gpu = DeviceOptions::new().fast_math(true).open()?;
    let y = counting(&gpu, [3]).sin();
    let wgsl = y.explain().to_string();
    assert!(wgsl.contains("sin(x)") && !wgsl.contains("series"));
    let want = gpu.array(&[0.0, 1f32.sin(), 2f32.sin()], 3)?;
    assert!(y.allclose(&want, Tolerance::new(0.0, 1e-3)).item()?);

    let x = gpu.linspace::<f32>(-6.0, 6.0, 100_001).eval()?;
    let exact = x.cast::<f64>().erf();
    assert!(x.erf().cast::<f64>().allclose(&exact, Tolerance::new(1e-5, 0.0)).item()?);
    assert!((x.erf().cast::<f64>() - exact).abs().max(..).item()? < 1e-6);
    let edges = gpu.array(&[f32::NEG_INFINITY, f32::NAN], 2)?.erf().to_vec()?;
    assert!(edges[0] == -1.0 && edges[1].is_nan(), "{edges:?}");
    Ok(())
}

#[test]
fn typed_methods_have_the_right_types() -> Result<()> {
    fn wave<T: Float>(size: &Array<T>) -> Array<T::Complex> {
        size.polar(size.softmax(..).abs().std(..))
    }
    let gpu = shared_device();
    let z: Array<Complex<f64>> = wave(&gpu.array(&[2.0, 2.0], 2)?) * Complex::new(0.0, 1.5);
    assert_eq!(z.to_vec()?, [Complex::new(0.0, 3.0); 2]);
    assert_eq!((z.abs().sum(..).item()?, z.var(..).item()?), (6.0f64, 0.0f64));
    assert_eq!((1.0 - &z / 2.0).to_vec()?, [Complex::new(1.0, -1.5); 2]);

    let bytes = 250 + gpu.arange::<u8>(0, 8, 1);
    assert_eq!(bytes.sum(..).item()?, 1516u32);
    assert_eq!(bytes.sum_as::<f16>(..).item()?, f16::from_f32(1516.0));
    assert_eq!(bytes.reinterpret::<u64>().item()?, 0x0100_fffe_fdfc_fbfa);
    assert_eq!((1.0 / gpu.array::<f64>(&[3.0], [])?).item()?, 1.0 / 3.0);
    Ok(())
}

#[test]
fn plain_numbers_in_a_comparison_share_a_pipeline() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).open()?;
    let whole = gpu.array(&[0, 1, 2, 3].map(|n| 1_700_000_000 + n), 4)?;
    let floats = gpu.array(&[0.0f32, 1.0, 16_777_216.0, f32::MAX], 4)?;
    let count = |flags: DynArray| -> Result<usize> {
        Ok(Array::<bool>::try_from(flags)?.to_vec()?.into_iter().filter(|&flag| flag).count())
    };
    for (bound, below) in [(1_700_000_001.5, 2), (1e30, 4), (f64::NAN, 0), (-3.0, 0)] {
        assert_eq!(count(whole.as_dyn().less(bound)?)?, below, "{bound}");
    }
    for (bound, below) in [(1, 1), (16_777_216, 2), (16_777_217, 3), (u64::MAX, 3)] {
        assert_eq!(count(floats.as_dyn().less(bound)?)?, below, "{bound}");
        assert_eq!(gpu.stats().compiles, 2);
    }
    let mixed = whole.as_dyn().less(floats.as_dyn())?.explain().to_string();
    assert!(mixed.contains("less_i32") && !mixed.contains("Pair"), "{mixed}");
    Ok(())
}

#[test]
fn typed_comparisons_keep_every_digit() -> Result<()> {
    let x = shared_device().array(&[u64::MAX - 2, u64::MAX - 1, u64::MAX], 3)?;
    assert_eq!(x.less(u64::MAX - 1).to_vec()?, [true, false, false]);
    assert_eq!(x.searchsorted(u64::MAX - 1, wgarray::Side::Right).item()?, 2);
    Ok(())
}

/// On Mesa 22, WGSL's `i64(x) < 0` is false for every `i32`.
#[test]
fn a_widened_integer_keeps_its_sign() -> Result<()> {
    let gpu = shared_device();
    let x = gpu.array(&[-5, 5, i32::MIN], 3)?.cast::<i64>();
    assert_eq!(x.abs().to_vec()?, [5, 5, 1 << 31]);
    assert_eq!(x.sign().to_vec()?, [-1, 1, -1]);
    assert_eq!(x.remainder(3).to_vec()?, [1, 2, 1]);
    assert_eq!(gpu.full(3, 3i64).pow(&x).to_vec()?, [0, 243, 0]);
    Ok(())
}

#[test]
fn a_sum_that_does_not_fit_names_the_type_to_ask_for() -> Result<()> {
    let photo = device().full([2400, 2400, 3], u8::MAX);
    let error = photo.sum(..).item().unwrap_err();
    assert!(matches!(error, wgarray::Error::Overflow { wider: DType::U64, .. }), "{error}");
    assert_eq!(photo.sum_as::<u64>(..).item()?, 4_406_400_000);
    assert_eq!(photo.sum_as::<u32>(..).item()?, 4_406_400_000u64 as u32);

    let halves = photo.device().full(2, 1 << 30);
    assert!(halves.cumulative_sum(0).to_vec().unwrap_err().to_string().contains("int64"));
    assert_eq!(halves.cumulative_sum_as::<i64>(0).to_vec()?, [1 << 30, 1 << 31]);
    assert_eq!(halves.cumulative_sum_as::<i32>(0).to_vec()?, [1 << 30, i32::MIN]);
    Ok(())
}

#[test]
fn a_sum_that_cannot_overflow_has_no_check() -> Result<()> {
    let bytes = shared_device().array(&[255u8; 1000], 1000)?;
    let kernel = |sum: Array<u32>| sum.explain().kernels[0].wgsl.clone();
    assert_eq!(kernel(bytes.sum(..)), kernel(bytes.sum_as(..)));
    assert_eq!(kernel(bytes.cumulative_sum(0)), kernel(bytes.cumulative_sum_as(0)));
    Ok(())
}
