//! Philox against its published answers, and the distributions against seeded statistical tests.

use wgarray::prelude::*;
use wgarray::{Choice, DeviceOptions, Result, Sobol, Tuning};

use crate::{device, shared_device};

const SAMPLES: usize = 1 << 20;

fn philox(mut x: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let (a, b) = (0xd251_1f53 * u64::from(x[0]), 0xcd9e_8d57 * u64::from(x[2]));
        x = [
            (b >> 32) as u32 ^ x[1] ^ key[0],
            b as u32,
            (a >> 32) as u32 ^ x[3] ^ key[1],
            a as u32,
        ];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    x
}

#[test]
fn the_bits_are_philox_on_every_kind_of_device() -> Result<()> {
    // The known answers of Random123, by D. E. Shaw Research.
    assert_eq!(philox([0; 4], [0; 2]), [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
    assert_eq!(philox([!0; 4], [!0; 2]), [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]);
    let (counter, key) =
        ([0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344], [0xa4093822, 0x299f31d0]);
    assert_eq!(philox(counter, key), [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]);

    let words: Vec<_> =
        (0..250).flat_map(|block| philox([block, 0, counter[2], counter[3]], key)).collect();
    let pairs: Vec<_> =
        words.chunks(2).map(|pair| u64::from(pair[0]) | u64::from(pair[1]) << 32).collect();
    for gpu in
        [shared_device(), DeviceOptions::new().webgpu_limits(true).tuning(Tuning::Gpu).open()?]
    {
        assert_eq!(gpu.rng(0).integers::<u32>(.., 4).to_vec()?, philox([0; 4], [0; 2]));
        let rng = || gpu.rng(0x299f31d0_a4093822).skip(0x03707344_13198a2e);
        assert_eq!(rng().integers::<u32>(.., [10, 100]).to_vec()?, words);
        assert_eq!(rng().integers::<u32>(.., 1000).slice(s![3..]).to_vec()?, words[3..]);
        let floats: Vec<_> = words.iter().map(|word| (word >> 8) as f32 / 2f32.powi(24)).collect();
        assert_eq!(rng().uniform::<f32>(1000).to_vec()?, floats);
        let doubles: Vec<_> =
            pairs.iter().map(|pair| (pair >> 11) as f64 / 2f64.powi(53)).collect();
        assert_eq!(rng().uniform::<f64>(500).to_vec()?, doubles);
        let dice: Vec<_> =
            pairs.iter().map(|&pair| 1 + ((u128::from(pair) * 6) >> 64) as i64).collect();
        assert_eq!(rng().integers(1..=6i64, 500).to_vec()?, dice);
    }
    Ok(())
}

/// Pearson's test on equally likely bins, at four standard deviations either way.
#[track_caller]
fn assert_even(bins: usize, samples: Array<i32>) {
    let mut counts = vec![0.0; bins];
    samples.to_vec().unwrap().into_iter().for_each(|bin| counts[bin as usize] += 1.0);
    let expected = samples.size() as f64 / bins as f64;
    let statistic: f64 = counts.iter().map(|count| (count - expected).powi(2) / expected).sum();
    let freedom = bins as f64 - 1.0;
    assert!((statistic - freedom).abs() < 4.0 * (2.0 * freedom).sqrt(), "{statistic}");
}

#[test]
fn the_distributions_are_right() -> Result<()> {
    let mut rng = shared_device().rng(2026);
    let bin = |x: Array<f32>, bins: f32| (x * bins).cast::<i32>().minimum(bins as i32 - 1);
    assert_even(100, bin(rng.uniform(SAMPLES), 100.0));
    assert_even(128, bin(rng.uniform::<f16>(SAMPLES).cast(), 128.0));
    // Neither neighbours nor successive draws know of each other.
    let (x, y) = (bin(rng.uniform([SAMPLES, 2]), 6.0), bin(rng.uniform(SAMPLES), 6.0));
    assert_even(216, x.slice(s![.., 0]) * 36 + x.slice(s![.., 1]) * 6 + y);

    let quantile = |z: Array<f32>| 0.5 * (z * -std::f32::consts::FRAC_1_SQRT_2).erfc();
    assert_even(1000, bin(quantile(rng.normal(SAMPLES)), 1000.0));
    assert_even(100, bin(quantile(rng.normal::<f64>(SAMPLES / 8).cast()), 100.0));

    assert_even(201, rng.integers(-100..=100i8, SAMPLES).cast() + 100);
    // With no second tries, every third value would come twice as often.
    assert_even(99, (rng.integers(0..3u32 << 30, SAMPLES) % 99).cast());
    assert_even(99, (rng.integers(0..3u64 << 62, SAMPLES) % 99).cast());

    let share = |flags: Array<bool>| flags.mean(..).item();
    assert!((share(rng.bernoulli(0.3, SAMPLES))? - 0.3).abs() < 0.002);
    assert_eq!(
        (share(rng.bernoulli(0.0, SAMPLES))?, share(rng.bernoulli(1.0, SAMPLES))?),
        (0.0, 1.0)
    );
    Ok(())
}

#[test]
fn an_estimate_from_a_billion_samples_stores_none() {
    let mut rng = device().rng(1);
    let (x, y) = (rng.uniform::<f32>(1_000_000_000), rng.normal::<f32>(1_000_000_000));
    let plan = (x * y).square().mean(..).explain();
    assert_eq!(plan.error, None);
    assert!(
        plan.kernels.iter().map(|kernel| kernel.bytes_written).sum::<u64>() < 1_000_000_000 / 250
    );
}

#[test]
fn a_refused_draw_names_its_fault_and_is_not_counted() -> Result<()> {
    let gpu = shared_device();
    let mut rng = gpu.rng(5);
    for (result, words) in [
        (DynArray::integers(&mut rng, 3, 3, 1, DType::I32), "none from 3 up to 3"),
        (DynArray::integers(&mut rng, 0, 257, 1, DType::U8), "256 is out of range for uint8"),
        (DynArray::normal(&mut rng, 1, DType::I32), "normal: not defined for int32"),
        (DynArray::bernoulli(&mut rng, f64::NAN, 1), "NaN is not a probability"),
        (DynArray::uniform(&mut rng, [1 << 20, 1 << 20], DType::F32), "the limit is 4294967296"),
    ] {
        assert!(result.unwrap_err().to_string().contains(words), "{words}");
    }
    assert_eq!(rng.uniform::<f32>(3).to_vec()?, gpu.rng(5).uniform::<f32>(3).to_vec()?);
    Ok(())
}

/// The NumPy suite shows that these draws are right. This test keeps a seed's draws from changing, on
/// each path of each sampler, and shows that each call is one draw.
#[test]
fn a_seed_keeps_its_draws_from_distributions() -> Result<()> {
    let bare = DeviceOptions::new().webgpu_limits(true).tuning(Tuning::Gpu);
    for gpu in [shared_device(), bare.debug_floats(true).open()?] {
        let (mut rng, weights) = (gpu.rng(7), gpu.array(&[1.0f32, 0.0, 2.0, 3.0, 4.0], 5)?);
        for (drawn, kept) in [
            (rng.gamma::<f32>(0.5, 2.0, 3), [0.01392444, 0.64057505, 0.26213512]),
            (rng.beta(0.5, 3.0, 3), [0.0630468, 0.03228127, 0.06751083]),
            (rng.lognormal(1.0, 0.5, 3), [2.3227882, 2.4393294, 1.4157791]),
        ] {
            let drawn = drawn.to_vec()?;
            assert!(drawn.iter().zip(kept).all(|(x, y)| (x / y - 1.0).abs() < 1e-5), "{drawn:?}");
        }
        let distinct = || Choice::new(4).replace(false);
        for (drawn, kept) in [
            (rng.poisson(4.0, 4), [4, 4, 3, 3]),
            (rng.poisson(400.0, 4), [409, 423, 432, 369]),
            (rng.binomial(10, 0.3, 4), [2, 3, 4, 3]),
            (rng.binomial(1000, 0.7, 4), [693, 702, 685, 713]),
            (rng.choice_indices(1000, 4), [481, 842, 303, 804]),
            (rng.choice_indices(1000, distinct()), [633, 114, 53, 276]),
            (rng.choice(&gpu.array(&[0, 10, 20, 30, 40], 5)?, distinct()), [10, 0, 30, 20]),
            (rng.choice_indices(5, Choice::new(4).weights(&weights)), [3, 3, 0, 4]),
            (rng.choice_indices(5, distinct().weights(&weights)), [3, 2, 4, 0]),
            (rng.categorical(&weights, 4, 0), [4, 4, 4, 3]),
        ] {
            assert_eq!(drawn.to_vec()?, kept);
        }
        assert_eq!(rng.sobol::<f32>([1, 3]).to_vec()?, [0.9094367, 0.26214635, 0.1990503]);
    }
    Ok(())
}

#[test]
fn a_prepared_function_draws_from_its_arguments() -> Result<()> {
    let gpu = shared_device();
    let pick = |logits: &Array<f32>, mean: &Array<f32>| {
        let mut rng = gpu.rng(3);
        let points = rng.sobol::<f32>(Sobol::new(8, 1).start(8)).flatten();
        rng.categorical(logits, 8, -1) + rng.poisson(points * mean, 8)
    };
    let prepared = gpu.prepare((&gpu.zeros::<f32>(3), 0.0f32), |(x, mean)| pick(&x, &mean))?;
    let logits = gpu.array(&[0.0, f32::NEG_INFINITY, 1.0], 3)?;
    let expected = pick(&logits, &gpu.array(&[50.0], [])?).to_vec()?;
    assert_eq!(prepared.run((&logits, 50.0))?.to_vec()?, expected);
    let error = prepared.run((&logits, -1.0)).and_then(|counts| counts.to_vec()).unwrap_err();
    assert!(error.to_string().contains("poisson: lam must be"), "{error}");
    Ok(())
}

#[test]
fn classes_take_no_memory_for_each_sample() {
    let (gpu, samples, classes) = (device(), 1 << 20, 50_000);
    let logits = gpu.rng(1).normal::<f32>([4, classes]);
    let plan = gpu.rng(2).categorical(&logits, [samples / 4, 4], -1).explain();
    assert_eq!(plan.error, None);
    let written: u64 = plan.kernels.iter().map(|kernel| kernel.bytes_written).sum();
    assert!(written < 32 * (samples + 4 * classes) as u64, "{plan}");
}
