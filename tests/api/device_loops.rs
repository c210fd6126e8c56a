//! `fori_loop` and `while_loop`: repeated on stored arrays, and unrolled on traced ones.

use wgarray::prelude::*;
use wgarray::{Error, Pending, Result, Rng};

use crate::{assert_close, counting, device, shared_device};

type Field = Array<f32>;
type Count = Array<i32>;

#[test]
fn a_counted_loop_never_waits_and_copies_nothing() -> Result<()> {
    let gpu = device();
    let fixed = counting(&gpu, [4096]);
    let run = |count| {
        let start = (gpu.zeros::<i32>(4096).eval()?, &fixed, 0, 1);
        let before = gpu.stats();
        let (log, same, a, _) = fori_loop(count, start, |i, (mut log, same, a, b)| {
            log.assign(s![i], &a);
            (log, same, b.clone(), (a + b) % 1000)
        })?;
        let after = gpu.stats();
        assert_eq!((after.reads, after.copies), (before.reads, before.copies));
        assert_eq!(same.to_vec()?, fixed.to_vec()?);
        Ok::<_, Error>((log.to_vec()?, a.item()?, after.buffers_created - before.buffers_created))
    };
    let pairs = std::iter::successors(Some((0, 1)), |&(a, b)| Some((b, (a + b) % 1000)));
    let want = Vec::from_iter(pairs.take(501).map(|pair| pair.0));
    let (log, last, created) = run(500)?;
    assert_eq!((&log[..500], log[500], last), (&want[..500], 0, want[500]));
    assert!(created < 10, "{created}");
    assert_eq!(run(0)?.1, 0);
    Ok(())
}

#[test]
fn conjugate_gradients_wait_once_in_sixteen_steps() -> Result<()> {
    let gpu = device();
    let b = counting(&gpu, [100]) / 100.0;
    let times = |u: &Field| u * 2.01 - u.roll(1, 0) - u.roll(-1, 0);
    let step = |[x, r, p, squared]: [Field; 4]| {
        let ap = times(&p);
        let length = &squared / p.matmul(&ap);
        let r = r - &length * ap;
        let next = r.matmul(&r);
        let turned = &r + &next / squared * &p;
        [x + length * p, r, turned, next]
    };
    let (start, before) = ([gpu.zeros(100), b.clone(), b.clone(), b.matmul(&b)], gpu.stats());
    let ([x, ..], steps) = while_loop(1000, start, |x| x[3].greater(1e-8), step).wait()?;
    let (waits, steps) = (gpu.stats().reads - before.reads, steps.item()? as u64);
    assert!(steps > 32 && waits == steps / 16 + 1, "{waits} waits in {steps} steps");
    assert!((times(&x) - b).abs().max(..).item()? < 1e-3);
    Ok(())
}

/// A step with a block copy, a clear, writes in place, entries that trade places, and an index
/// that the steps after the end would take out of range.
fn busy(table: &Count, [n, mut log, ring, old, new, _]: [Count; 6]) -> [Count; 6] {
    log.assign(s![&n], table.take(&n, 0));
    let ring = concat(&[ring.slice(s![8..]), new.clone()], 0);
    let counts = (&ring % 4).bincount(4);
    [n + 1, log, ring, new.clone(), (old + new) % 97, counts]
}

#[test]
fn steps_after_the_end_change_nothing_and_raise_no_error() -> Result<()> {
    let gpu = device();
    let table = gpu.arange(100, 135, 1).eval()?;
    let ramp = gpu.arange(0, 8, 1).eval()?;
    let start = [gpu.zeros([]), gpu.zeros(35), gpu.zeros(4096), ramp.clone(), ramp, gpu.zeros(4)];
    let mut want = vec![start.clone()];
    for n in 0..35 {
        want.push(busy(&table, want[n].clone()));
        gpu.eval(&want[n + 1].each_ref().map(|x| x as _))?;
    }
    for (end, most) in
        [(0, 99), (1, 99), (2, 99), (15, 99), (16, 99), (17, 99), (35, 99), (99, 0), (99, 21)]
    {
        let ending = while_loop(most, &start, |x| x[0].less(end), |x| busy(&table, x));
        let ((got, steps), taken) = (ending.wait()?, most.min(end as usize));
        assert_eq!(steps.item()?, taken as i32);
        for (got, want) in got.iter().zip(&want[taken]) {
            assert_eq!(got.to_vec()?, want.to_vec()?, "after {taken} steps");
        }
    }
    gpu.sync()
}

#[test]
fn a_bad_index_in_a_step_that_runs_is_an_error() -> Result<()> {
    let gpu = device();
    let (table, zero) = (gpu.arange(1, 6, 1).eval()?, gpu.zeros::<i32>([]));
    let search = |most| while_loop(most, &zero, |n| table.take(n, 0).greater(0), |n| n + 1).wait();
    assert_eq!(search(5)?.0.item()?, 5);
    gpu.sync()?;
    assert!(matches!(search(6), Err(Error::Index { index: 5, .. })));
    let (sum, n) = fori_loop(6, (&zero, 0), |i, (sum, n)| (sum + table.take(i, 0), n + 1))?;
    assert!(matches!(sum.item(), Err(Error::Index { index: 5, .. })));
    assert_eq!(n.item()?, 6);
    Ok(())
}

#[test]
fn a_polled_loop_shares_the_device_with_other_work() -> Result<()> {
    let gpu = shared_device();
    let x = counting(&gpu, [64]);
    let mut pending = while_loop(999, &x, |x| x.min(..).less(70.0), |x| x + 1.0);
    let (got, steps) = loop {
        (&x * 3.0).eval()?;
        if let Some(result) = pending.poll()? {
            break result;
        }
    };
    assert_eq!((got.to_vec()?, steps.item()?), ((&x + 70.0).to_vec()?, 70));
    Ok(())
}

#[test]
fn a_generator_in_the_state_draws_afresh_in_each_step() -> Result<()> {
    let gpu = shared_device();
    let step = |(x, mut rng): (Count, Rng)| (x + rng.integers::<i32>(0..1000, 8), rng);
    let (zero, new) = (gpu.zeros::<i32>(8), || gpu.rng(5).skip((1 << 32) - 3));
    let plain = |steps| (0..steps).fold((zero.clone(), new()), |state, _| step(state)).0.to_vec();
    let next = |x: &Count, rng: Rng| step((x.clone(), rng)).0.to_vec();

    let (x, rng) = fori_loop(6, (&zero, new()), |_, state| step(state))?;
    assert_eq!((x.to_vec()?, next(&x, rng)?), (plain(6)?, plain(7)?));

    let mut rng = new();
    let f = gpu.prepare((&zero, &mut rng), |state| Ok(fori_loop(3, state, |_, x| step(x))?.0))?;
    let x = f.run((f.run((&zero, &mut rng))?, &mut rng))?;
    assert_eq!((x.to_vec()?, next(&x, rng)?), (plain(6)?, plain(7)?));

    let mut rng = new();
    let ((x, _), steps) =
        while_loop(40, (&zero, &mut rng), |x| x.0.min(..).less(2000), step).wait()?;
    assert_eq!(x.to_vec()?, plain(steps.item()?)?);
    assert_eq!(next(&zero, rng)?, next(&zero, new().skip(40))?);
    Ok(())
}

#[test]
fn loops_are_unrolled_in_transformations_and_in_each_other() -> Result<()> {
    let gpu = device();
    let x = gpu.array(&[1.5f32, 3.0, 20.0], 3)?;
    let slope = grad(&x, |x| Ok(fori_loop(4, &x, |_, y| y * &x)?.sum(..)))?;
    assert_close(&slope.to_vec()?, &[1.5f64, 3.0, 20.0].map(|x| 5.0 * x.powi(4)), 1e-6);

    let double = |x: Field| while_loop(6, x, |x| x.less(10.0), |x| x * 2.0).wait();
    let (large, steps) = vmap(&x, double)?;
    assert_eq!((large.to_vec()?, steps.to_vec()?), (vec![12.0, 12.0, 20.0], vec![3, 2, 0]));
    assert_eq!(vmap(&x, |x| grad(x, |x| Ok(double(x)?.0)))?.to_vec()?, [8.0, 4.0, 1.0]);

    let nested = fori_loop(10, gpu.zeros::<i32>([]), |i, n| fori_loop(3, n, |j, n| n + &i * j))?;
    assert_eq!(nested.item()?, 45 * 3);

    // The body of a step that is not taken would read past the end.
    let walk =
        |n: Count| while_loop(5, (n, 0.0f32), |s| s.0.less(3), |(n, y)| (&n + 1, y + x.take(n, 0)));
    let f = gpu.prepare(0, |n| walk(n).wait())?;
    let ((_, sum), steps) = f.run(1)?;
    assert_eq!((sum.item()?, steps.item()?), (23.0, 2));

    // So would a function with a custom rule, and the rule.
    let scale = |(y, n): (Field, Count)| {
        let times = |(y, n): (Field, Count)| y * x.take(n, 0);
        Ok((custom_jvp((y, &n), times, |(_, n), _, (t, _)| times((t, n)))?, n + 1))
    };
    let product = |y| Ok(while_loop(4, (y, 0), |s| s.1.less(3), scale).wait()?.0.0);
    let (y, slope) = value_and_grad(gpu.full::<f32>([], 2.0), product)?;
    assert_eq!((y.item()?, slope.item()?), (180.0, 90.0));
    gpu.sync()
}

#[test]
fn the_state_may_be_only_a_generator() -> Result<()> {
    let gpu = shared_device();
    let draw = |rng: Rng| Ok(fori_loop(3, rng, |_, rng| rng.skip(2))?.integers::<i32>(0..1000, 8));
    let (mut rng, want) = (gpu.rng(5), gpu.rng(5).skip(6).integers::<i32>(0..1000, 8).to_vec()?);
    assert_eq!(draw(gpu.rng(5))?.to_vec()?, want);
    assert_eq!(gpu.prepare(&mut rng, draw)?.run(&mut rng)?.to_vec()?, want);
    Ok(())
}

#[test]
fn the_gradient_of_a_long_loop_keeps_few_states() -> Result<()> {
    let gpu = device();
    let x = gpu.ones::<f32>(1 << 16).eval()?;
    // All 400 states would take 100 MiB, and 40 of them take 10.
    gpu.set_memory_budget(Some(16 << 20));
    let step = |_, x: Field| &x - x.roll(1, 0).square() * 0.001;
    let slope = grad(x, |x| Ok(fori_loop(400, x, step)?.sum(..)))?;
    let next = |(x, slope): (f64, f64), _| (x - 0.001 * x * x, slope * (1.0 - 0.002 * x));
    assert_close(&slope.slice(s![..1]).to_vec()?, &[(0..400).fold((1.0, 1.0), next).1], 1e-4);
    Ok(())
}

#[test]
fn misuse_of_a_loop_is_named() {
    let gpu = device();
    let x = counting(&gpu, [4]);
    fn message<T>(result: Result<T>) -> String {
        result.err().unwrap().to_string()
    }
    fn waited<T: 'static>(pending: Pending<T>) -> String {
        message(pending.wait())
    }
    assert_eq!(
        message(fori_loop(2, (&x, &x), |_, (a, b)| (a, b.sum(..)))),
        "fori_loop: entry 1 of the state is float32 [4], but the body returns float32 []"
    );
    assert!(
        message(fori_loop(2, x.as_dyn(), |i, _| DynArray::from(i))).contains("returns int32 []")
    );
    assert!(message(fori_loop(2, vec![&x], |_, _| vec![&x, &x])).contains("length 2, not 1"));
    assert!(message(fori_loop(2, &x, |_, x| x.sum(..).item().map(|_| x))).contains("no elements"));
    assert!(message(fori_loop(1 << 31, &x, |_, x| x)).contains("steps"));
    assert!(message(fori_loop(2, (&x, counting(&device(), [4])), |_, x| x)).contains("device"));
    assert!(
        message(fori_loop(2, gpu.rng(1), |_, _| gpu.rng(1))).contains("must return the generator")
    );
    assert!(message(grad(&x, |x| fori_loop(1 << 30, x, |_, x| x.sin()))).contains("unroll"));
    assert!(message(grad((&x, gpu.rng(1)), |x| x.0.sum(..))).contains("capture it"));

    assert!(waited(while_loop(2, 0, |n| n.less(1), |n| n)).contains("needs an array"));
    assert!(
        waited(while_loop(2, &x, |x| x.less(1.0), |x| x)).contains("is bool [4], not one bool")
    );
    assert!(waited(while_loop(2, &x, |x| x.sum(..), |x| x)).contains("not one bool"));
    let flip = |mut rng: Rng| rng.bernoulli(0.5, []);
    assert!(waited(while_loop(2, gpu.rng(1), flip, |rng| rng)).contains("cannot draw"));
}
