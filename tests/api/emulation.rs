//! 64-bit arithmetic on a device that has none, bit for bit against the host's.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Element};

const OPERANDS: usize = 1_000_000;

fn bare() -> Device {
    let gpu = DeviceOptions::new().webgpu_limits(true).open().unwrap();
    assert!(
        [DType::I64, DType::U64, DType::F64, DType::C128].iter().all(|&dtype| gpu.emulates(dtype))
    );
    assert!(!gpu.emulates(DType::F32));
    gpu
}

/// Any bits, with the hard kinds made common: subnormals, the ends of the range, and short runs of
/// digits, whose sums and products are ties.
fn float(rng: &mut fastrand::Rng) -> f64 {
    let exponent = match rng.u8(..8) {
        0 => 0,
        1 => rng.u64(..60),
        2 => 2047 - rng.u64(..4),
        3 => rng.u64(..2048),
        4 => rng.u64(480..540),
        _ => rng.u64(995..1052),
    };
    let fraction = match rng.u8(..4) {
        0 => rng.u64(..) << rng.u32(20..30),
        1 => (rng.u64(..4) << rng.u32(..53)).wrapping_sub(rng.u64(..2)),
        _ => rng.u64(..),
    };
    f64::from_bits((rng.u64(..2) << 63) | (exponent << 52) | (fraction % (1 << 52)))
}

fn integer(rng: &mut fastrand::Rng) -> i64 {
    (rng.i64(..) << rng.u32(..40).saturating_sub(20)) >> rng.u32(..64)
}

struct Operands<T> {
    host: [Vec<T>; 2],
    device: [Array<T>; 2],
}

impl<T: Element> Operands<T> {
    fn new(gpu: &Device, draw: fn(&mut fastrand::Rng) -> T) -> Operands<T> {
        let mut rng = fastrand::Rng::with_seed(64);
        let host: [Vec<T>; 2] = [0; 2].map(|_| (0..OPERANDS).map(|_| draw(&mut rng)).collect());
        Operands { device: [0, 1].map(|k| gpu.array(&host[k], OPERANDS).unwrap()), host }
    }

    /// Only the bits of a NaN may differ.
    #[track_caller]
    fn agree<U: Element + bytemuck::Pod>(
        &self,
        ours: fn(&Array<T>, &Array<T>) -> Array<U>,
        hosts: fn(T, T) -> U,
    ) {
        let got = ours(&self.device[0], &self.device[1]).to_vec().unwrap();
        for ((&a, &b), got) in self.host[0].iter().zip(&self.host[1]).zip(got) {
            let want = hosts(a, b);
            let same = bytemuck::bytes_of(&got) == bytemuck::bytes_of(&want)
                || format!("{got:?}") == format!("{want:?}");
            assert!(same, "{a:?} and {b:?} give {got:?}, not {want:?}");
        }
    }
}

#[test]
fn f64_is_ieee_binary64() {
    let floats = Operands::new(&bare(), float);
    floats.agree(|a, b| a + b, |a, b| a + b);
    floats.agree(|a, b| a - b, |a, b| a - b);
    floats.agree(|a, b| a * b, |a, b| a * b);
    floats.agree(|a, b| a / b, |a, b| a / b);
    floats.agree(|a, _| a.abs().sqrt(), |a, _| a.abs().sqrt());
    floats.agree(|a, _| a.square().sqrt(), |a, _| (a * a).sqrt());
    floats.agree(|a, _| a.sqrt(), |a, _| a.sqrt());
    floats.agree(|a, _| a.round(), |a, _| a.round_ties_even());
    floats.agree(|a, _| a.floor(), |a, _| a.floor());
    floats.agree(|a, b| a.abs() % b.abs(), |a, b| a.abs() % b.abs());
    floats.agree(|a, _| a.cast::<f32>(), |a, _| a as f32);
    floats.agree(|a, _| a.cast::<i64>(), |a, _| a as i64);
}

#[test]
fn i64_wraps_and_converts_as_the_hosts_does() {
    let integers = Operands::new(&bare(), integer);
    integers.agree(|a, b| a * b - a, |a, b| a.wrapping_mul(b).wrapping_sub(a));
    integers.agree(
        |a, b| a % (b.abs() & i64::MAX | 1),
        |a, b| a.rem_euclid(b.wrapping_abs() & i64::MAX | 1),
    );
    integers.agree(|a, b| a >> (b & 63), |a, b| a >> (b & 63));
    integers.agree(|a, _| a.cast::<f64>(), |a, _| a as f64);
    integers.agree(|a, _| a.cast::<u64>().cast::<f64>(), |a, _| a as u64 as f64);
}

/// naga 31 lets a shader declare these names, but the naga in Deno does not.
#[test]
fn no_shader_names_a_type_that_the_device_lacks() -> wgarray::Result<()> {
    let gpu = bare();
    wgarray::internal::rewrite_shaders(&gpu, |source| {
        let code = source.lines().filter_map(|line| line.split("//").next());
        for word in code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')) {
            assert!(!["f16", "i16", "u16", "f64", "i64", "u64"].contains(&word), "{source}");
        }
        source
    });
    let x = gpu.array(&[3.0f64, 1.0, 2.0], 3)?;
    assert_eq!(x.cast::<i64>().cumulative_sum(0).to_vec()?, [3, 4, 6]);
    assert_eq!(x.cast::<u64>().max(..).item()?, 3);

    let body = "let u16: f64 = twice(x); y = i64_from_f64(u16);";
    let kernel = wgarray::ElementwiseKernel::new("double", "x: f64 -> y: i64", body)?
        .preamble("fn twice(x: f64) -> f64 { return add_f64(x, x); }");
    assert_eq!(kernel.call::<Array<i64>>(&[&x])?.to_vec()?, [6, 2, 4]);
    Ok(())
}
