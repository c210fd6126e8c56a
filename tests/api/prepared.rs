//! Prepared functions, polled reads and the profiler: what a frame loop uses.

use wgarray::prelude::*;
use wgarray::wgpu::TextureFormat::Bgra8Unorm;
use wgarray::{DeviceOptions, Error, Pending, Prepared, Result};

use crate::{counting, device, shared_device, texture};

type Field = Array<f32>;

fn diffuse(u: &Field, dt: impl wgarray::Operand<f32>) -> Field {
    let around = u.roll(1, 0) + u.roll(-1, 0) + u.roll(1, 1) + u.roll(-1, 1);
    let u = u + (around - u * 4.0) * dt;
    &u / u.max(..)
}

fn polled<T: 'static>(mut pending: Pending<T>) -> Result<T> {
    std::iter::repeat_with(|| pending.poll().transpose()).flatten().next().unwrap()
}

#[test]
fn frames_compile_nothing_create_no_buffers_and_submit_once() -> Result<()> {
    let gpu = device();
    let screen = texture(&gpu, [1, 48, 50], Bgra8Unorm);
    let mut u = counting(&gpu, [48, 50]).sin().abs();
    let mut plain = u.clone();
    let step: Prepared<(Field, f32), Field> = gpu.prepare((&u, 0.0), |(u, dt)| diffuse(&u, dt))?;
    let dt = |frame: u64| 0.01 + 0.0002 * frame as f32;
    let mut tenth = gpu.stats();
    for frame in 0..=1000 {
        if frame == 10 {
            tenth = gpu.stats();
        }
        u = step.run((&u, dt(frame)))?;
        u.write_to_texture(&screen)?;
    }
    let last = gpu.stats();
    assert_eq!((last.compiles, last.buffers_created), (tenth.compiles, tenth.buffers_created));
    assert_eq!(last.submissions - tenth.submissions, 991);
    for frame in 0..=1000 {
        plain = diffuse(&plain, dt(frame)).eval()?;
    }
    assert_eq!(u.to_vec()?, plain.to_vec()?);
    Ok(())
}

#[test]
fn a_run_schedules_nothing_and_even_a_large_one_waits_for_its_frame() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [1024, 1024]);
    let step = gpu.prepare(&x, |x| (0..12).fold(x, |x, _| diffuse(&x, 0.1)))?;
    gpu.sync()?;
    let before = gpu.stats();
    let next = step.run(&x)?;
    let after = gpu.stats();
    assert!(after.dispatches >= before.dispatches + 24);
    assert_eq!(
        (after.compiles, after.cache_hits, after.submissions),
        (before.compiles, before.cache_hits, before.submissions)
    );
    next.write_to_texture(&texture(&gpu, [1, 1024, 1024], Bgra8Unorm))?;
    assert_eq!(gpu.stats().submissions, before.submissions + 1);
    Ok(())
}

#[test]
fn numbers_of_every_width_change_between_runs_of_one_batch() -> Result<()> {
    let gpu = shared_device();
    let z = Complex::new(0.0f64, 0.0);
    let f = gpu.prepare((false, 0i8, 0u64, z), |(flag, small, large, z)| {
        (flag.select(&small, -&small), large + 1, &z * &z, z.real().broadcast_to([300]).sum(..))
    })?;
    let first = f.run((true, -5, 1 << 40, Complex::new(1.0, 2.0)))?;
    let second = f.run((false, -7, u64::MAX, Complex::new(0.5, 0.0)))?;
    assert_eq!((first.0.item()?, first.1.item()?), (-5, (1 << 40) + 1));
    assert_eq!((first.2.item()?, first.3.item()?), (Complex::new(-3.0, 4.0), 300.0));
    assert_eq!((second.0.item()?, second.1.item()?, second.3.item()?), (7, 0, 150.0));
    Ok(())
}

#[test]
fn every_kind_of_kernel_can_be_prepared() -> Result<()> {
    let gpu = shared_device();
    let work = |x: &Field, k: &Field| {
        let mut patched = x * k;
        patched.assign(s![1..3], k);
        let order = (x * k).sin().argsort(1);
        [
            patched.matmul(x.t()) + k,
            (x * k).cumulative_sum(1).take_along_axis(&order, 1),
            (x + k).rfft(-1).abs(),
            concat(&[&(x - k).t(), &x.t()], 0),
            (x * k).histogram(9, [0.0, 9000.0]).cast(),
        ]
    };
    let f = gpu.prepare((&counting(&gpu, [20, 1200]), 0.0f32), |(x, k)| work(&x, &k))?;
    for k in [0.5, 3.0] {
        let x = (counting(&gpu, [1200, 20]).t() % 17.0).eval()?;
        for (got, want) in f.run((&x, k))?.iter().zip(work(&x, &gpu.full([], k))) {
            assert_eq!((got.shape(), got.to_vec()?), (want.shape(), want.to_vec()?));
        }
    }
    Ok(())
}

#[test]
fn results_are_values_whatever_they_share() -> Result<()> {
    let gpu = shared_device();
    let (x, mut captured) = (counting(&gpu, [4]), counting(&gpu, [4]));
    let f = gpu.prepare((&x, gpu.zeros::<f32>(0), 0), |(x, nothing, n)| {
        let sum = &x + &captured;
        (sum.clone(), sum.reshape([2, 2]), x.reshape([4, 1]), captured.clone(), nothing, n)
    })?;
    captured += 100.0;
    captured.eval()?;
    for n in [1, 2] {
        let (mut sum, square, same, fixed, nothing, number) = f.run((&x, gpu.zeros(0), n))?;
        sum += 50.0;
        assert_eq!(sum.to_vec()?, [50.0, 52.0, 54.0, 56.0]);
        assert_eq!((square.shape(), square.to_vec()?), (&[2, 2][..], vec![0.0, 2.0, 4.0, 6.0]));
        assert_eq!(
            (same.shape(), (&same + 1.0).to_vec()?),
            (&[4, 1][..], vec![1.0, 2.0, 3.0, 4.0])
        );
        assert_eq!((fixed * 2.0).to_vec()?, [0.0, 2.0, 4.0, 6.0]);
        assert_eq!((nothing.size(), number.item()?), (0, n));
    }
    assert_eq!(x.to_vec()?, [0.0, 1.0, 2.0, 3.0]);
    Ok(())
}

#[test]
fn what_depends_on_no_argument_is_computed_once() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [500]);
    let f = gpu.prepare(&x, |y| y * x.sin().sort(0).sum(..))?;
    let before = gpu.stats().dispatches;
    f.run(&x)?;
    assert_eq!(gpu.stats().dispatches, before + 1);
    Ok(())
}

#[test]
fn a_bad_index_spoils_only_what_one_run_makes_from_it() -> Result<()> {
    let gpu = shared_device();
    let x = counting(&gpu, [4]);
    let pick = gpu.prepare((&x, 0), |(x, at)| (x.take(at, 0), x.sum(..)))?;
    let runs = [pick.run((&x, 1))?, pick.run((&x, 9))?, pick.run((&x, -1))?];
    assert!(matches!(runs[1].0.item(), Err(Error::Index { index: 9, .. })));
    assert_eq!((runs[0].0.item()?, runs[1].1.item()?, runs[2].0.item()?), (1.0, 6.0, 3.0));
    assert!(pick.run((&x + &runs[1].0, 0))?.1.item().is_err());
    Ok(())
}

#[test]
fn misuse_of_a_prepared_function_is_named() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [4]);
    let message = |error: Option<Error>| error.unwrap().to_string();
    let mut escaped = None;
    let f = gpu.prepare(&x, |x| escaped.insert(x + 1.0).clone())?;
    assert_eq!(
        message(f.run(counting(&gpu, [5])).err()),
        "run: argument 0 is float32 [5], but the function was prepared for float32 [4]"
    );
    assert!(message(f.run(counting(&device(), [4])).err()).contains("another device"));
    let escaped = escaped.unwrap();
    assert!(message(escaped.to_vec().err()).contains("depends on an argument of `prepare`"));
    assert!(message(gpu.prepare(&x, |x| x * &escaped).err()).contains("another `prepare`"));
    assert!(message(gpu.prepare(1.0f32, |dt| dt.item()).err()).contains("has no elements"));
    assert!(message(gpu.prepare(&x, |x| f.run(x)).err()).contains("inside another"));
    assert_eq!(f.run(&x)?.to_vec()?, [1.0, 2.0, 3.0, 4.0]);
    Ok(())
}

#[test]
fn a_read_is_polled_and_shares_its_frames_submission() -> Result<()> {
    let gpu = device();
    let mut x = counting(&gpu, [3]);
    gpu.sync()?;
    let before = gpu.stats().submissions;
    let mut reading = (&x * 2.0).start_read();
    x += 1.0;
    x.eval()?;
    gpu.sync()?;
    assert_eq!(reading.poll()?, Some(vec![0.0, 2.0, 4.0]));
    assert_eq!(gpu.stats().submissions, before + 1);
    assert!(reading.poll().unwrap_err().to_string().contains("has been taken"));

    assert_eq!(polled(x.get(s![x.greater(1.0)]))?.to_vec()?, [2.0, 3.0]);
    assert!(polled(x.take(gpu.array(&[3], 1)?, 0).start_read()).is_err());
    let mut started = x.start_read();
    assert_eq!(started.poll()?.map_or_else(|| started.wait(), Ok)?, [1.0, 2.0, 3.0]);
    Ok(())
}

#[test]
fn the_profiler_times_each_kernel_and_copy() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(false).open()?;
    let x = counting(&gpu, [1 << 18]);
    (&x + 1.0).eval()?; // Queued before it starts, and so left out.
    drop(gpu.profiler()?);
    let profiler = gpu.profiler()?;
    assert!(gpu.profiler().unwrap_err().to_string().contains("another one is running"));
    for _ in 0..150 {
        x.sin().eval()?;
    }
    x.slice(s![4..]).eval()?;
    let profile = polled(profiler.finish())?;

    let kernels = profile.kernels();
    let rows: Vec<_> = kernels.iter().map(|row| (&row.name[..], row.calls, row.bytes)).collect();
    assert_eq!(rows, [("map(sin)", 150, 150 << 21), ("block copy", 1, (2 << 20) - 32)]);
    assert!(kernels[0].gigabytes_per_second() > 0.0 && profile.total() >= kernels[0].time);
    let table = profile.to_string();
    assert!(table.lines().nth(1).unwrap().ends_with("  map(sin)") && table.contains("GB/s"));

    let trace: serde_json::Value = serde_json::from_str(&profile.chrome_trace()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    assert_eq!((events.len(), events[0]["name"].as_str()), (151, Some("map(sin)")));
    assert!(events.is_sorted_by_key(|event| event["ts"].as_f64().unwrap()));

    let bare = DeviceOptions::new().webgpu_limits(true).open()?;
    assert!(bare.profiler().unwrap_err().to_string().contains("TIMESTAMP_QUERY"));
    Ok(())
}

#[test]
fn an_argument_that_is_given_up_is_updated_in_place() -> Result<()> {
    let gpu = device();
    let mut cache = counting(&gpu, [64, 1024]);
    let write = gpu.prepare((&cache, 0, 0.0f32), |(mut cache, at, value)| {
        cache.assign(s![at], value);
        (cache.max(..), cache)
    })?;
    let (old, before) = (cache.clone(), gpu.stats());
    for at in 1..=3 {
        cache = write.run((cache, at, -at as f32))?.1;
    }
    let after = gpu.stats();
    assert_eq!(after.copies, before.copies + 1, "only the first argument is held");
    assert_eq!((after.compiles, after.submissions), (before.compiles, before.submissions));
    let firsts = |x: &Field| x.slice(s![..4, 0]).to_vec();
    assert_eq!(firsts(&cache)?, [0.0, -1.0, -2.0, -3.0]);
    assert_eq!(firsts(&old)?, [0.0, 1024.0, 2048.0, 3072.0]);
    Ok(())
}

#[test]
fn an_update_spares_an_argument_that_can_still_be_read() -> Result<()> {
    let gpu = shared_device();
    let new = || counting(&gpu, [8]);
    let patched = |mut x: Field| {
        x.assign(s![..1], 9.0);
        x
    };
    let f = gpu.prepare((new(), new()), |(x, y)| patched(x) + y)?;
    let first = |x: &Field| x.to_vec().map(|x| x[0]);

    let twice = new();
    assert_eq!(first(&f.run((twice.clone(), twice))?)?, 9.0);
    let square = counting(&gpu, [2, 4]);
    assert_eq!((first(&f.run((square.flatten(), new()))?)?, first(&square)?), (9.0, 0.0));
    let x = new();
    let lazy = &x + 1.0;
    assert_eq!((first(&f.run((x, new()))?)?, first(&lazy)?), (9.0, 1.0));
    let buffer = new()
        .to_buffer(wgarray::wgpu::BufferUsages::STORAGE | wgarray::wgpu::BufferUsages::COPY_SRC)?;
    let borrowed = || gpu.borrow_buffer::<f32>(&buffer, 8);
    assert_eq!((first(&f.run((borrowed()?, new()))?)?, first(&borrowed()?)?), (9.0, 0.0));

    let (same, changed) = gpu.prepare(new(), |x| (x.clone(), patched(x)))?.run(new())?;
    assert_eq!((first(&same)?, first(&changed)?), (0.0, 9.0));
    Ok(())
}

#[test]
fn a_generator_argument_draws_what_it_would_unprepared() -> Result<()> {
    let gpu = device();
    let draw = |rng: &mut wgarray::Rng| [rng.uniform::<f32>(50), rng.uniform(50), rng.uniform(50)];
    let f = gpu.prepare(&mut gpu.rng(0), |mut rng| {
        draw(&mut rng.clone().skip(100));
        draw(&mut rng)
    })?;
    // The second run carries into the high word of the count.
    let mut rng = gpu.rng(0x1234_5678_9abc).skip((1 << 32) - 5);
    let (mut plain, before) = (rng.clone(), gpu.stats());
    let runs = [f.run(&mut rng)?, f.run(&mut rng)?, f.run(&mut rng)?];
    let after = gpu.stats();
    assert_eq!((after.compiles, after.dispatches), (before.compiles, before.dispatches + 3));
    for got in runs.into_iter().chain([draw(&mut rng)]) {
        for (got, want) in got.iter().zip(draw(&mut plain)) {
            assert_eq!(got.to_vec()?, want.to_vec()?);
        }
    }
    assert!(f.run(rng.clone()).unwrap_err().to_string().contains("as `&mut`"));
    let returned = gpu.prepare(&mut rng, |rng| rng).unwrap_err();
    assert!(returned.to_string().contains("can only be an argument"));
    Ok(())
}
