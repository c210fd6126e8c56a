//! Formulas that are computed as something simpler.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result};

use super::{in_both_tunings, names, whole_numbers};
use crate::device;

/// How often the one kernel of an array calls a function for each element.
fn calls(x: &Array<f32>, function: &str) -> usize {
    let source = x.explain().kernels.remove(0).wgsl.unwrap();
    let call = format!("= {function}_f32(");
    source.lines().filter(|line| line.trim().starts_with("let v") && line.contains(&call)).count()
}

#[test]
fn equal_subexpressions_are_computed_once() -> Result<()> {
    in_both_tunings(DeviceOptions::new(), |gpu| {
        let (x, _) = whole_numbers(gpu, [32, 32], 1);
        let wave = || (&x * 0.5 + 1.0).sin();
        assert_eq!(calls(&(wave() * wave() + x.sin() * x.sin()), "sin"), 2);
        assert_eq!(calls(&(wave() + (&x * 0.25 + 1.0).sin()), "sin"), 2);
        assert_eq!((wave() * wave()).to_vec()?, wave().square().to_vec()?);

        let twice = x.matmul(&x) + x.matmul(&x);
        assert_eq!(names(&twice).len(), 1);
        assert_eq!(twice.to_vec()?, (x.matmul(&x) * 2.0).to_vec()?);

        let (first, second) = (x.sort(1), x.sort(1));
        let before = gpu.stats().dispatches;
        gpu.eval(&[&first, &second])?;
        assert_eq!(gpu.stats().dispatches, before + 1);
        assert_eq!(first.to_vec()?, second.to_vec()?);
        Ok(())
    })
}

/// Only the duplicates still need `x`, whose buffer the first evaluation would like to overwrite.
#[test]
fn a_duplicate_that_stays_lazy_keeps_its_inputs() -> Result<()> {
    let gpu = device();
    for is_held_itself in [true, false] {
        let x = gpu.array(&[1.0f32, 4.0, 9.0], 3)?;
        let original = x.sqrt();
        let lazy = if is_held_itself { x.sqrt() } else { x.sqrt().abs() };
        drop(x);
        gpu.eval(&[&original, &(&lazy + 1.0)])?;
        assert_eq!(lazy.to_vec()?, [1.0, 2.0, 3.0]);
    }
    Ok(())
}

#[test]
fn scalars_that_happen_to_be_equal_leave_few_pipelines() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(2);
    in_both_tunings(DeviceOptions::new(), |gpu| {
        let x = gpu.array(&[0.5f32], 1)?;
        for _ in 0..100 {
            let factors = [(); 6].map(|()| f32::from(rng.u8(1..4)));
            let terms = factors.map(|factor| (&x * factor).sin() + &x * factor);
            let sum = terms.into_iter().reduce(|sum, term| sum + term).unwrap().item()?;
            let want: f32 = factors.iter().map(|factor| (0.5 * factor).sin() + 0.5 * factor).sum();
            assert!((sum - want).abs() < 1e-5);
        }
        assert!(gpu.stats().compiles <= 2, "{:?}", gpu.stats());
        Ok(())
    })
}

#[test]
fn common_powers_are_plain_formulas_with_the_same_special_values() -> Result<()> {
    let special = [0.0, 1.0, 4.0, 1e-30, 1e30, f32::INFINITY, f32::NAN];
    let ordinary = (1..200).map(|n| 1.093f32.powi(n - 100));
    let bases = Vec::from_iter(special.into_iter().chain(ordinary).flat_map(|x| [x, -x]));
    in_both_tunings(DeviceOptions::new(), |gpu| {
        let x = gpu.array(&bases, bases.len())?;
        for exponent in [2.0, 3.0, -1.0, 0.5, -0.5] {
            let power = x.pow(exponent);
            assert!(matches!(&names(&power)[..], [name] if !name.contains("pow")));
            for (base, got) in bases.iter().zip(power.to_vec()?) {
                let want = f64::from(*base).powf(exponent.into()) as f32;
                let ulps = got.to_bits().abs_diff(want.to_bits());
                let allowed =
                    if want.is_normal() && want.fract() != 0.0 || want.abs() > 1e6 { 2 } else { 0 };
                assert!(ulps <= allowed || got.is_nan() && want.is_nan(), "{base}^{exponent}");
            }
        }
        let before = gpu.stats().compiles;
        (-40..40).try_for_each(|n| x.pow(n as f32 / 4.0).eval().map(drop))?;
        assert_eq!(gpu.stats().compiles, before + 1);
        assert_eq!(gpu.array(&[-3i8, 6], 2)?.pow(3).to_vec()?, [-27, -40]);
        Ok(())
    })
}
