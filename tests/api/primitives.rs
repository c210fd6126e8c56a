//! Sorts, gathers, masks and scatters: what the NumPy suite cannot see.

use wgarray::prelude::*;
use wgarray::{Error, Result};

use crate::{device, shared_device};

#[test]
fn an_index_out_of_range_spoils_only_what_depends_on_it() -> Result<()> {
    let gpu = device();
    let x = gpu.array(&[10, 20, 30], 3)?;
    let (good, bad) = (x.take(gpu.array(&[2, -3], 2)?, 0), x.take(gpu.array(&[0, 7], 2)?, 0));
    let both = &good + &bad;
    gpu.eval(&[&good, &bad, &both])?;
    let later = (both.sum(..) + good.sum(..)).eval()?;

    assert_eq!(good.to_vec()?, [30, 10]);
    for spoilt in [&later, &both, &bad, &bad] {
        let error = spoilt.to_vec().unwrap_err();
        assert!(matches!(error, Error::Index { index: 7, axis: 0, len: 3, .. }), "{error}");
    }
    let usage = wgarray::wgpu::BufferUsages::COPY_DST;
    let descriptor =
        wgarray::wgpu::BufferDescriptor { label: None, size: 8, usage, mapped_at_creation: false };
    assert!(bad.write_to(&gpu.wgpu_device().create_buffer(&descriptor), 0).is_err());
    assert!(bad.greater(0).nonzero().wait().is_err());
    assert_eq!(x.to_vec()?, [10, 20, 30]);
    gpu.sync() // The reads have told of it.
}

#[test]
fn a_loop_that_never_reads_hears_of_a_bad_index_once() -> Result<()> {
    let gpu = device();
    let x = gpu.zeros::<f32>(4);
    x.scatter_add(s![gpu.array(&[-5], 1)?], 1.0).eval()?;
    assert!(gpu.sync().unwrap_err().to_string().contains("scatter_add: index -5"));
    gpu.sync()?;

    x.take(gpu.array(&[4], 1)?, 0).eval()?;
    let error = std::iter::repeat_with(|| gpu.check()).find_map(Result::err).unwrap();
    assert!(matches!(error, Error::Index { index: 4, .. }));
    gpu.check()
}

#[test]
fn a_fault_travels_through_many_batches_in_steady_memory() -> Result<()> {
    let gpu = device();
    let turn = gpu.array(&[1, 2, 0], 3)?;
    let mut good = gpu.array(&[1, 2, 3], 3)?;
    let mut bad = good.take(&turn + 1, 0);
    let mut created = 0;
    for step in 0..3000 {
        (good, bad) = (good.take(&turn, 0).eval()?, bad.take(&turn, 0).eval()?);
        if step == 1000 {
            created = gpu.stats().buffers_created;
        }
    }
    assert!(gpu.stats().buffers_created <= created + 8);
    assert_eq!(good.to_vec()?, [1, 2, 3]);
    assert!(matches!(bad.to_vec(), Err(Error::Index { index: 3, .. })));
    Ok(())
}

#[test]
fn a_bad_index_writes_to_no_other_array() -> Result<()> {
    let gpu = shared_device();
    let neighbours: Vec<_> = (0..8).map(|n| gpu.array(&[n; 64], 64)).collect::<Result<_>>()?;
    let mut x = neighbours[3].clone();
    x.assign(s![gpu.arange(-500, 500, 1)], -1);
    assert!(x.to_vec().is_err());
    for (array, n) in neighbours.iter().zip(0..) {
        assert_eq!(array.to_vec()?, [n; 64]);
    }
    Ok(())
}

#[test]
fn a_float_scatter_repeats_bit_for_bit() -> Result<()> {
    let gpu = shared_device();
    let mut rng = gpu.rng(3);
    let (at, values) = (rng.integers(0..5, 200_000), rng.normal::<f32>(200_000).eval()?);
    let run = || gpu.zeros::<f32>(5).scatter_add(s![&at], &values).reinterpret::<u32>().to_vec();
    let first = run()?;
    assert!((0..3).all(|_| run().as_ref() == Ok(&first)));
    Ok(())
}

#[test]
fn a_million_floats_in_one_bin_are_rounded_once() -> Result<()> {
    let gpu = shared_device();
    let at = gpu.zeros::<i32>(1_000_000).eval()?;
    let sums = gpu.zeros::<f32>(2).scatter_add(s![&at], 0.1);
    assert_eq!(sums.to_vec()?, [(f64::from(0.1f32) * 1e6) as f32, 0.0]);
    Ok(())
}

#[test]
fn an_unordered_sum_loses_nothing_when_all_threads_want_the_same_bins() -> Result<()> {
    let gpu = shared_device();
    // Neighbours differ, so no thread can gather a run.
    let at = gpu.arange(0, 1 << 19, 1).bitwise_and(1).eval()?;
    let sums = gpu.zeros::<f32>(1 << 20).scatter_add_unordered(s![&at], 1.0);
    assert_eq!(sums.slice(s![..3]).to_vec()?, [262_144.0, 262_144.0, 0.0]);
    Ok(())
}

#[test]
fn a_few_assignments_to_a_large_array_copy_nothing() -> Result<()> {
    let gpu = device();
    let (mut x, at) = (gpu.arange(0, 1 << 20, 1).eval()?, gpu.array(&[5, 9, 5], 3)?);
    let before = gpu.stats().copies;
    x.assign(s![&at], x.take(&at, 0) + gpu.array(&[100, 200, 300], 3)?);
    x.eval()?;
    assert_eq!(gpu.stats().copies, before);
    assert_eq!(x.slice(s![4..10]).to_vec()?, [4, 305, 6, 7, 8, 209]);
    Ok(())
}

#[test]
fn a_selection_can_be_awaited_on_another_thread() -> Result<()> {
    let gpu = device();
    let x = gpu.array(&[3, 1, 3, 0, 3], 5)?;
    let pending = x.unique_counts().into_future();
    let (values, counts) = std::thread::spawn(|| pollster::block_on(pending)).join().unwrap()?;
    assert_eq!((values.to_vec()?, counts.to_vec()?), (vec![0, 1, 3], vec![1, 1, 3]));

    let error = x.as_dyn().slice(s![x.greater(1)]).unwrap_err();
    assert!(error.to_string().contains("use `get`"));
    Ok(())
}

#[test]
fn each_permutation_is_as_likely_as_the_others() -> Result<()> {
    let gpu = shared_device();
    let mut rng = gpu.rng(11);
    let long = rng.permutation(100_000);
    assert!(long.sort(0).equal(gpu.arange(0, 100_000, 1)).all(..).item()?);
    // A random order rises at half its steps, with a standard deviation of 91 here.
    assert!((long.diff(1, 0).greater(0).sum(..).item()? - 50_000).abs() < 400);

    let draws: Vec<_> = (0..1200).map(|_| rng.permutation(3)).collect();
    let codes = (stack(&draws, 0) * gpu.array(&[9, 3, 1], 3)?).sum(1);
    let counts = codes.unique_counts().wait()?.1.to_vec()?;
    let chi_square: f64 = counts.iter().map(|&n| f64::from(n - 200).powi(2) / 200.0).sum();
    assert!(counts.len() == 6 && chi_square < 20.5, "{counts:?}");
    Ok(())
}

#[test]
fn many_short_rows_sort_within_the_binding_that_they_fill() -> Result<()> {
    let gpu = wgarray::DeviceOptions::new().max_binding(1 << 20).open()?;
    for len in [65, 257, 1025] {
        let x = gpu.rng(1).integers(0..1000, [(1 << 18) / len, len]).eval()?;
        assert!(x.sort(1).diff(1, 1).greater_equal(0).all(..).item()?);
    }
    let bytes = gpu.zeros::<u8>(1 << 20).eval()?.scatter_add(s![gpu.array(&[7, 7], 2)?], 2);
    assert_eq!(bytes.slice(s![6..9]).to_vec()?, [0, 4, 0]);
    Ok(())
}
