//! Holds native `f16` to the results of the bare form, which the `cpu` tuning keeps.

use half::f16;

use crate::array::Array;
use crate::device::{Device, DeviceOptions};
use crate::error::Result;
use crate::program::Tuning;
use crate::s;

type Formula = fn(&Array<f16>, &Array<f16>) -> Array<f16>;
type OnHost = fn(f16, f16) -> f16;

fn open(tuning: Tuning) -> Result<Device> {
    DeviceOptions::new().tuning(tuning).open()
}

/// Every value against itself, against factors and terms that make ties, subnormals and overflows,
/// and against scattered others.
fn pairs() -> [Vec<f16>; 2] {
    let fixed =
        [0, 1, 0x8003, 0x3ff, 0x400, 0x1000, 0x3800, 0x3c01, 0xbe00, 0x4c00, 0x7bff, 0xfc00];
    let partners = |x: u16| {
        let half_a_step = (x & 0x7c00).saturating_sub(11 << 10);
        let own = [x, x ^ 0x8000, half_a_step, half_a_step + 1, x.wrapping_mul(40_503)];
        fixed.into_iter().chain(own).map(move |y| (f16::from_bits(x), f16::from_bits(y)))
    };
    let (a, b) = (0..=u16::MAX).flat_map(partners).unzip();
    [a, b]
}

fn is_native(result: &Array<f16>) -> bool {
    let source = result.explain().kernels.remove(0).wgsl.expect("a kernel");
    source.contains("enable f16;")
}

#[test]
fn sums_and_products_are_rounded_to_nearest_even_at_every_step() -> Result<()> {
    let formulas: [(Formula, OnHost); 6] = [
        (|a, b| a + b, |a, b| a + b),
        (|a, b| a - b, |a, b| a - b),
        (|a, b| a * b, |a, b| a * b),
        (|a, b| a * b + a, |a, b| a * b + a),
        (|a, b| (a + b) - a + (b - b), |a, b| (a + b) - a + (b - b)),
        (|a, b| (a.square() - b).abs() * b, |a, b| (a * a - b).copysign(f16::ONE) * b),
    ];
    let [a, b] = pairs();
    for tuning in [Tuning::Gpu, Tuning::Cpu] {
        let gpu = open(tuning)?;
        let (x, y) = (gpu.array(&a, a.len())?, gpu.array(&b, b.len())?);
        for (n, (formula, on_host)) in formulas.iter().enumerate() {
            let result = formula(&x, &y);
            assert_eq!(is_native(&result), gpu.capabilities().dialect.native_f16);
            for ((&a, &b), got) in a.iter().zip(&b).zip(result.to_vec()?) {
                let want = on_host(a, b);
                let is_same = got.to_bits() == want.to_bits() || got.is_nan() && want.is_nan();
                assert!(is_same, "formula {n} of {a} and {b} is {got}, not {want}, {tuning:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn values_that_are_chosen_beside_arithmetic_keep_their_bits() -> Result<()> {
    let gpu = open(Tuning::Gpu)?;
    let all: Vec<_> = (0..=u16::MAX).map(f16::from_bits).collect();
    let x = gpu.array(&all, all.len())?;
    let never = gpu.array(&vec![false; all.len()], all.len())?;
    for x in [x.slice(s![..]), x.reshape([256, 256]).t().eval()?.t()] {
        let chosen = never.reshape(x.shape()).select(&x * &x + &x, &x);
        assert_eq!(is_native(&chosen), gpu.capabilities().dialect.native_f16);
        assert!(chosen.to_vec()?.iter().map(|x| x.to_bits()).eq(0..=u16::MAX));
    }
    Ok(())
}

#[test]
fn lavapipe_takes_the_native_form_in_the_gpu_tuning_alone() -> Result<()> {
    for tuning in [Tuning::Gpu, Tuning::Cpu] {
        let gpu = open(tuning)?;
        let device = gpu.wgpu_device();
        let can = device.features().contains(wgpu::Features::SHADER_F16);
        if device.adapter_info().name.starts_with("llvmpipe") || !can {
            assert_eq!(gpu.capabilities().dialect.native_f16, can && tuning == Tuning::Gpu);
        }
    }
    Ok(())
}
