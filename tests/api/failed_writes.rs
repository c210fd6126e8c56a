//! A write that fails leaves the old value, and its error comes once.

use wgarray::prelude::*;
use wgarray::{Complex, DeviceOptions, Element, Error, Result};

use crate::{counting, device};

/// The first read of `x` is an error, and after it `x` has its old value and the device is quiet.
#[track_caller]
fn fails_once<T: Element + PartialEq>(x: &Array<T>, old: &[T]) -> Error {
    let error = x.to_vec().map(drop).unwrap_err();
    assert!(x.to_vec().unwrap() == old, "the array has changed after: {error}");
    x.device().sync().unwrap();
    error
}

/// The sizes reach each way of scattering: directly, through bins, and by sorting.
#[test]
fn one_bad_index_skips_the_whole_write() -> Result<()> {
    type Write = fn(&mut Array<f32>, &Array<i32>, &Array<f32>);
    let writes: [Write; 7] = [
        |x, at, _| x.assign(s![at], -1.0),
        |x, at, values| x.assign(s![at], values),
        |x, at, values| x.assign(s![at], x.take(at, 0) + values),
        |x, at, values| *x = x.scatter_add(s![at], values),
        |x, at, values| *x = x.scatter_add_unordered(s![at], values),
        |x, at, values| *x = x.scatter_min(s![at], values),
        |x, at, _| *x = x.cast::<i32>().scatter_add(s![at], 1).cast(),
    ];
    let gpu = device();
    for (len, updates) in [(10, 1), (10, 7), (256, 300), (3000, 2000), (300_000, 1), (300_000, 50)]
    {
        let old = counting(&gpu, [len]).to_vec()?;
        let mut at = Vec::from_iter((0..updates as i32).map(|n| n * 3 % len as i32));
        at[updates / 2] = len as i32;
        let (at, values) = (gpu.array(&at, updates)?, -1.0 - counting(&gpu, [updates]));
        for write in writes {
            let mut x = counting(&gpu, [len]);
            write(&mut x, &at, &values);
            assert!(matches!(fails_once(&x, &old), Error::Index { .. }));
        }
    }
    Ok(())
}

#[test]
fn a_bad_index_on_any_axis_skips_the_write() -> Result<()> {
    let gpu = device();
    let old = counting(&gpu, [3, 4]).to_vec()?;
    // Column 4 of the first row would be a position inside the array.
    let (rows, columns) = (gpu.array(&[0, 1], 2)?, gpu.array(&[4, 0], 2)?);
    let (mask, start) = (gpu.array(&[true, true, false], 3)?, gpu.array(&[-1], [])?);
    type Write<'a> = &'a dyn Fn(&mut Array<f32>);
    let writes: [Write<'_>; 6] = [
        &|x| x.assign(s![&rows, &columns], 9.0),
        &|x| x.assign(s![.., &columns], counting(&gpu, [3, 2])),
        &|x| x.assign(s![&mask, &columns], 9.0),
        &|x| x.assign(s![&mask], counting(&gpu, [3, 4]) + 1.0),
        &|x| x.dynamic_assign(&start, counting(&gpu, [2, 4]), 0),
        &|x| *x = x.cast::<Complex<f32>>().scatter_add(s![.., &columns], Complex::I).abs(),
    ];
    for write in writes {
        let mut x = counting(&gpu, [3, 4]);
        write(&mut x);
        fails_once(&x, &old);
    }
    Ok(())
}

#[test]
fn the_writes_around_a_skipped_one_take_place_in_the_same_buffer() -> Result<()> {
    let gpu = device();
    let (mut x, bad) = (gpu.zeros::<i32>(100_000).eval()?, gpu.array(&[1, 100_000], 2)?);
    gpu.set_memory_budget(Some(600_000));
    x.assign(s![0], 1);
    x.assign(s![&bad], 2);
    x.assign(s![2], 3);
    x.eval()?;
    assert!(matches!(gpu.sync(), Err(Error::Index { index: 100_000, .. })));
    assert_eq!(x.slice(s![..3]).to_vec()?, [1, 0, 3]);

    x.assign(s![&bad], x.take(&bad, 0) + 1);
    x.eval()?;
    assert!(gpu.sync().is_err());
    assert_eq!(x.sum(..).item()?, 4);
    gpu.sync()
}

#[test]
fn a_write_from_a_spoiled_array_is_never_read_as_sound() -> Result<()> {
    let gpu = device();
    let (good, bad) = (gpu.array(&[0, 1], 2)?, gpu.array(&[0, 9], 2)?);
    let [mut by_values, mut by_index] = [(); 2].map(|()| counting(&gpu, [4]));
    by_values.assign(s![&good], counting(&gpu, [4]).take(&bad, 0));
    by_index.assign(s![good.take(&bad, 0)], 1.0);
    let mut by_target = counting(&gpu, [4]).take(&bad, 0);
    by_target.assign(s![&bad], 1.0);
    for x in [by_values, by_index, by_target] {
        assert!(x.to_vec().is_err() && x.to_vec().is_err());
    }
    gpu.sync()
}

#[test]
fn prepared_functions_and_loops_skip_a_bad_write() -> Result<()> {
    let gpu = device();
    let bump = |mut x: Array<f32>, at: Array<i32>| {
        x.assign(s![&at], x.take(&at, 0) + 10.0);
        x
    };
    let step = gpu.prepare((&counting(&gpu, [3]), 0), |(x, at)| bump(x, at))?;
    let x = step.run((step.run((counting(&gpu, [3]), 3))?, 1))?;
    fails_once(&x, &[0.0, 11.0, 2.0]);

    fails_once(&fori_loop(100, counting(&gpu, [3]), |at, x| bump(x, at))?, &[10.0, 11.0, 12.0]);
    let x = fori_loop(100, counting(&gpu, [3]), |at, x| bump(x, at))?;
    assert!(matches!(gpu.sync(), Err(Error::Index { index: 3, .. })));
    assert_eq!(x.to_vec()?, [10.0, 11.0, 12.0]);
    gpu.sync()
}

#[test]
fn a_read_reports_every_bad_index_behind_it() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [4]);
    let mut total = gpu.zeros::<f32>([]);
    for at in 4..60 {
        total = (total + x.take(gpu.array(&[at], [])?, 0)).eval()?;
    }
    assert!(matches!(total.item(), Err(Error::Index { index: 4, .. })));
    gpu.sync()
}

#[test]
fn a_write_that_runs_out_of_memory_is_undone() -> Result<()> {
    type Write = fn(&mut Array<f32>);
    let writes: [Write; 6] = [
        |x| x.assign(s![1..], x.slice(s![..-1]) + 1.0),
        |x| x.assign(s![..], x.flip(0)),
        |x| x.assign(s![..], (-&*x).sort(0)),
        |x| x.assign(s![x.flip(0).greater(5.0)], 0.0),
        |x| *x += x.flip(0),
        |x| (0..3).for_each(|_| *x += x.flip(0)),
    ];
    let gpu = DeviceOptions::new().memory_budget(450_000).open()?;
    let old = counting(&gpu, [100_000]).to_vec()?;
    for write in writes {
        let mut x = counting(&gpu, [100_000]);
        write(&mut x);
        let error = fails_once(&x, &old);
        assert!(matches!(error, Error::OutOfMemory { .. }));
        assert!(error.to_string().contains("a write was undone"), "{error}");
        x += 1.0;
        assert_eq!(x.to_vec()?[99_999], 100_000.0);
    }
    Ok(())
}

#[test]
fn only_the_write_that_does_not_fit_is_undone() -> Result<()> {
    let gpu = DeviceOptions::new().memory_budget(600_000).open()?;
    let mut x = counting(&gpu, [100_000]);
    x.assign(s![0], -1.0);
    x.assign(s![1..], x.slice(s![..-1]) * 2.0);
    x.assign(s![2], -2.0);
    assert!(x.eval().is_err());
    assert_eq!(x.to_vec()?[..4], [-1.0, 1.0, -2.0, 3.0]);

    // This write has no room either, but it fuses into its reader, which fails by itself.
    let mut copy = x.clone();
    copy += 1.0;
    assert!(copy.tile(2).eval().is_err());
    assert_eq!(copy.slice(s![..2]).to_vec()?, [0.0, 2.0]);
    Ok(())
}
