//! A function that is traced once and run many times draws what plain calls of it would.

use wgarray::prelude::*;
use wgarray::{Result, Rng};

use crate::{device, shared_device};

type X = Array<i32>;

/// A generator whose count is about to carry into its high word.
fn generator(gpu: &Device) -> Rng {
    gpu.rng(0x1234_5678_9abc).skip((1 << 32) - 3)
}

fn draw(rng: &mut Rng) -> X {
    rng.integers(0..1_000_000, 2)
}

/// The first `count` draws of [`generator`], one after another.
fn plain(gpu: &Device, count: usize) -> Result<Vec<i32>> {
    let mut rng = generator(gpu);
    Ok((0..count).map(|_| draw(&mut rng).to_vec()).collect::<Result<Vec<_>>>()?.concat())
}

/// Asserts that `found` and then one more draw of `rng` are the first draws of [`generator`].
#[track_caller]
fn assert_plain(found: &[X], rng: &mut Rng) -> Result<()> {
    let all = found.iter().cloned().chain([draw(rng)]).map(|x| x.to_vec());
    let all = all.collect::<Result<Vec<_>>>()?.concat();
    assert_eq!(all, plain(found[0].device(), all.len() / 2)?);
    Ok(())
}

#[test]
fn each_example_of_vmap_has_its_own_draws() -> Result<()> {
    let gpu = shared_device();
    let mut rng = generator(&gpu);
    let pairs = vmap(gpu.zeros::<i32>(3), |_| stack(&[draw(&mut rng), draw(&mut rng)], 0))?;
    let nested = vmap(gpu.zeros::<i32>([2, 3]), |row| {
        let first = draw(&mut rng);
        Ok(concat(&[first.expand_dims(0), vmap(row, |x| x + draw(&mut rng))?], 0))
    })?;
    let none = vmap(gpu.zeros::<i32>(0), |_| draw(&mut rng))?;
    assert_plain(&[pairs, nested, none], &mut rng)
}

#[test]
fn every_sampler_follows_a_plain_loop_under_vmap() -> Result<()> {
    let gpu = shared_device();
    let weights = gpu.array(&[1.0f32, 2.0, 3.0, 4.0], 4)?;
    type Sampler<'a> = &'a dyn Fn(&mut Rng) -> Array<f32>;
    let samplers: [Sampler<'_>; 7] = [
        &|rng| rng.normal(3),
        &|rng| rng.poisson(20.0f32, 3).cast(),
        &|rng| rng.permutation(5).cast(),
        &|rng| rng.choice_indices(100, Choice::new(3).replace(false)).cast(),
        &|rng| rng.choice_indices(4, Choice::new(3).weights(&weights)).cast(),
        &|rng| rng.choice_indices(4, Choice::new(3).weights(&weights).replace(false)).cast(),
        &|rng| rng.sobol([2, 2]),
    ];
    for sample in samplers {
        let (mut rng, mut other) = (gpu.rng(1), gpu.rng(1));
        let looped = stack(&[(); 3].map(|()| sample(&mut other)), 0);
        assert_eq!(vmap(gpu.zeros::<i32>(3), |_| sample(&mut rng))?.to_vec()?, looped.to_vec()?);
    }
    Ok(())
}

#[test]
fn a_generator_that_the_function_makes_or_clones_restarts() -> Result<()> {
    let gpu = shared_device();
    let (mut rng, x) = (generator(&gpu), gpu.zeros::<i32>(2));
    let made = vmap(&x, |_| draw(&mut generator(&gpu)))?;
    let cloned = vmap(&x, |_| draw(&mut rng.clone()))?;
    assert_eq!(
        [made.to_vec()?, cloned.to_vec()?],
        [(); 2].map(|()| plain(&gpu, 1).unwrap().repeat(2))
    );
    let (ahead, drawn) = vmap(&x, |_| (draw(&mut rng.clone()), draw(&mut rng)))?;
    assert_eq!(ahead.to_vec()?, drawn.to_vec()?);
    assert_plain(&[drawn], &mut rng)
}

#[test]
fn per_example_gradients_have_their_own_noise() -> Result<()> {
    let gpu = shared_device();
    let (mut rng, x) = (generator(&gpu), gpu.ones::<f32>([3, 2]));
    let mut loss = |x| checkpoint(x, |x: Array<f32>| (x * draw(&mut rng).cast::<f32>()).sum(..));
    let each = vmap(&x, |x| grad(x, &mut loss))?;
    let together = grad(&x, |x| Ok(vmap(x, &mut loss)?.sum(..)))?;
    assert_plain(&[each.cast(), together.cast()], &mut rng)
}

#[test]
fn each_run_advances_a_captured_generator() -> Result<()> {
    let gpu = device();
    let (mut rng, zero) = (generator(&gpu), gpu.zeros::<i32>(2).eval()?);
    let f = gpu.prepare((&zero, 0), |(x, n)| [x + draw(&mut rng), draw(&mut rng) + n])?;
    let (between, before) = (draw(&mut rng), gpu.stats().compiles);
    let runs = [f.run((&zero, 0))?, f.run((&zero, 0))?].concat();
    assert_eq!(gpu.stats().compiles, before);
    assert!(f.run((gpu.zeros::<i32>(3), 0)).is_err());
    assert_plain(&[vec![between], runs].concat(), &mut rng)?;

    let mut owned = generator(&gpu);
    let f = gpu.prepare(&zero, move |x| vmap(x, |_| draw(&mut owned)))?;
    assert_eq!([f.run(&zero)?.to_vec()?, f.run(&zero)?.to_vec()?].concat(), plain(&gpu, 4)?);
    Ok(())
}

#[test]
fn each_step_advances_a_captured_generator() -> Result<()> {
    let gpu = shared_device();
    let (mut rng, log) = (generator(&gpu), gpu.zeros::<i32>([3, 2]));
    let mut logged = |log: X| {
        fori_loop(3, log, |i, mut log| {
            log.assign(s![i], draw(&mut rng));
            log
        })
    };
    let (alone, batched) = (logged(log.clone())?, vmap(stack(&[&log, &log], 0), &mut logged)?);
    let f = gpu.prepare(&log, &mut logged)?;
    assert_plain(&[alone, batched, f.run(&log)?, f.run(&log)?], &mut rng)?;

    let mut rng = generator(&gpu);
    let step = |(n, _): (X, X)| (n + 1, draw(&mut rng));
    let ((_, last), _) = while_loop(9, (0, gpu.zeros(2)), |s| s.0.less(3), step).wait()?;
    assert_eq!(last.to_vec()?, plain(&gpu, 3)?[4..]);
    let coin = while_loop(9, &log, |_| rng.bernoulli(0.5, []), |x| x).wait();
    assert!(coin.unwrap_err().to_string().contains("cannot draw"));
    Ok(())
}

#[test]
fn a_trace_that_fails_or_panics_leaves_the_generator_as_it_was() -> Result<()> {
    let gpu = shared_device();
    let (mut rng, x) = (generator(&gpu), gpu.zeros::<i32>(2));
    assert!(vmap(&x, |_| draw(&mut rng).eval()).is_err());
    let panics = std::panic::AssertUnwindSafe(|| vmap(&x, |_| draw(&mut rng).sum(5)));
    assert!(std::panic::catch_unwind(panics).is_err());
    assert_plain(&[draw(&mut rng)], &mut rng)
}
