//! Loops that never call `eval`: their memory, their traffic and their compiles, in both tunings.

mod random;
mod training;

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result, Tuning};

const SIDE: usize = 512;
/// The bytes in an array of `SIDE` by `SIDE`.
const ARRAY: u64 = 4 * (SIDE * SIDE) as u64;
/// Room for the scalars, the rows and the partial sums of a loop.
const SMALL: u64 = ARRAY / 4;

fn devices() -> [Device; 2] {
    [Tuning::Cpu, Tuning::Gpu].map(|tuning| DeviceOptions::new().tuning(tuning).open().unwrap())
}

/// The pool keeps what has been dropped, so this is at least the peak so far.
fn held(gpu: &Device) -> u64 {
    gpu.stats().bytes_live + gpu.stats().bytes_pooled
}

/// Runs a program with no budget in 8 arrays, and then with room for only 2 more than it `needs`.
fn holds_the_rule(needs: u64, program: impl Fn(&Device) -> Result<()>) {
    for gpu in devices() {
        program(&gpu).unwrap();
        assert!(held(&gpu) <= 8 * ARRAY + SMALL, "{} arrays", held(&gpu) / ARRAY);
        gpu.set_memory_budget(Some((needs + 2) * ARRAY + SMALL));
        program(&gpu).unwrap();
    }
}

fn ones(gpu: &Device) -> Result<Array<i32>> {
    gpu.ones([SIDE, SIDE]).eval()
}

#[test]
fn a_sum_logged_at_each_step() {
    let want: Vec<_> = (2..202).map(|n| n * (SIDE * SIDE) as i32).collect();
    for reading in 0..3 {
        holds_the_rule(1, |gpu| {
            let (mut x, mut sums) = (ones(gpu)?, Vec::new());
            for _ in 0..200 {
                x = &x * 1 + 1;
                sums.push(x.sum(..));
            }
            let got = match reading {
                0 => stack(&sums, 0).to_vec()?,
                1 => sums.iter().map(Array::item).collect::<Result<_>>()?,
                _ => {
                    let back: Result<Vec<_>> = sums.iter().rev().map(Array::item).collect();
                    back?.into_iter().rev().collect()
                }
            };
            assert_eq!(got, want);
            Ok(())
        });
    }
}

#[test]
fn a_total_of_the_steps_of_a_stencil() {
    for evaluates_the_state in [false, true] {
        holds_the_rule(3, |gpu| {
            let (mut u, mut total) = (ones(gpu)?, gpu.zeros::<i32>([SIDE, SIDE]));
            for _ in 0..100 {
                u = u.roll(1, 0) + u.roll(-1, 1) - &u;
                total += &u;
                if evaluates_the_state {
                    u.eval()?;
                }
            }
            assert_eq!((total.min(..).item()?, total.max(..).item()?), (100, 100));
            Ok(())
        });
    }
}

#[test]
fn a_state_that_began_with_coordinates_is_stored_like_any_other() {
    holds_the_rule(3, |gpu| {
        let i = gpu.arange(0, SIDE as i32, 1);
        let (next, mut u) = (((&i + 1) % SIDE as i32).eval()?, i.expand_dims(1) - &i);
        let mut total = u.zeros_like();
        for _ in 0..40 {
            u = u.take(&next, 0).take(&next, 1) + u.t() + &u;
            total += u.equal(u.t()).cast::<i32>();
        }
        assert_eq!(total.diagonal(0).sum(..).item()?, 40 * SIDE as i32);
        Ok(())
    });
}

#[test]
fn the_stages_of_runge_kutta() {
    holds_the_rule(6, |gpu| {
        let slope = |u: &Array<i32>| u.roll(1, 0) + u.roll(-1, 0) - u * 2 + 1;
        let (mut u, mut tops) = (ones(gpu)?, Vec::new());
        for _ in 0..30 {
            let k1 = slope(&u);
            let k2 = slope(&(&u + &k1));
            let k3 = slope(&(&u + &k2));
            let k4 = slope(&(&u + &k3));
            u += k1 + k2 * 2 + k3 * 2 + k4;
            tops.push(u.max(..));
        }
        assert_eq!(stack(&tops, 0).to_vec()?, (1..=30).map(|n| 1 + 6 * n).collect::<Vec<_>>());
        Ok(())
    });
}

#[test]
fn an_array_that_does_not_fit_harms_no_other_loop() -> Result<()> {
    let data = vec![1; SIDE * SIDE];
    for gpu in devices() {
        gpu.set_memory_budget(Some(4 * ARRAY));
        let too_large = gpu.rng(1).uniform::<f32>([8 * SIDE, SIDE]).sort(1).sum(..);
        assert!(too_large.item().is_err());
        let mut total = gpu.zeros::<i32>([]);
        for _ in 0..20 {
            total += gpu.array(&data, data.len())?.max(..);
        }
        assert_eq!(total.item()?, 20);
        assert!(too_large.item().is_err());
    }
    Ok(())
}

#[test]
fn a_total_of_uploads_and_a_row_of_each() {
    let data = vec![1; SIDE * SIDE];
    holds_the_rule(2, |gpu| {
        let (mut total, mut corners) = (ones(gpu)?, Vec::new());
        for _ in 0..40 {
            let batch = gpu.array(&data, [SIDE, SIDE])?;
            total += &batch;
            corners.push(batch.slice(s![0, ..4]));
        }
        assert_eq!((total.max(..).item()?, concat(&corners, 0).sum(..).item()?), (41, 160));
        Ok(())
    });
}

#[test]
fn the_results_of_a_prepared_function_are_let_go() {
    holds_the_rule(2, |gpu| {
        let (mut x, mut tops) = (ones(gpu)?, Vec::new());
        let step = gpu.prepare(&x, |x| x + 1)?;
        for _ in 0..40 {
            x = step.run(&x)?;
            tops.push(x.max(..));
        }
        assert_eq!(stack(&tops, 0).to_vec()?, (2..42).collect::<Vec<_>>());
        Ok(())
    });
}

#[test]
fn a_partial_write_copies_nothing() -> Result<()> {
    type Step = fn(&mut Array<i32>, &mut Array<i32>, usize);
    let steps: [(Step, i32); 4] = [
        (
            |h, t, i| {
                h.assign(s![i], 2);
                *t += h.slice(s![i]).sum(..);
            },
            200,
        ),
        (
            |h, t, i| {
                let next = h.slice(s![i]) + 1;
                *t += h.slice(s![..i + 1]).max(0).sum(..) - next.sum(..) + 2 * SIDE as i32;
                h.assign(s![i + 1], next);
            },
            100,
        ),
        (
            |h, t, i| {
                let (first, second) = (h.slice(s![i]), h.slice(s![i + 1]));
                h.assign(s![i], &second);
                h.assign(s![i + 1], &first + 1);
                *t += (first + second).sum(..);
            },
            200 + 99 * 50,
        ),
        (
            |h, t, i| {
                h.assign(s![h.device().full([1], i as i32)], 3);
                *t += h.slice(s![i]).sum(..);
            },
            300,
        ),
    ];
    for gpu in devices() {
        for (n, (step, rows)) in steps.into_iter().enumerate() {
            let (mut h, mut t) = (ones(&gpu)?, gpu.zeros::<i32>([]));
            (0..100).for_each(|i| step(&mut h, &mut t, i));
            assert_eq!(t.item()?, rows * SIDE as i32, "program {n}");
            h.eval()?;
            assert!(held(&gpu) < 2 * ARRAY, "program {n} has made a second array");
        }
    }
    Ok(())
}

#[test]
fn launches_grow_in_step_with_a_loop_that_is_short_of_memory() -> Result<()> {
    for gpu in devices() {
        gpu.set_memory_budget(Some(3 * ARRAY + SMALL));
        let launches = |steps: i32| -> Result<u64> {
            let (before, mut x, mut total) = (gpu.stats(), ones(&gpu)?, gpu.zeros::<i32>([]));
            for _ in 0..steps {
                x = x.roll(1, 0) + 1;
                total += x.max(..);
            }
            assert_eq!(total.item()?, steps * (steps + 3) / 2);
            Ok(gpu.stats().dispatches - before.dispatches)
        };
        let (short, long) = (launches(60)?, launches(240)?);
        assert!(long <= 5 * short, "{short} and then {long}");
    }
    Ok(())
}

#[test]
fn a_formula_of_fresh_uploads_stays_one_kernel() -> Result<()> {
    let data = vec![2; SIDE * SIDE];
    for gpu in devices() {
        let upload = || gpu.array(&data, [SIDE, SIDE]);
        let y = upload()? * upload()? + upload()?;
        assert_eq!(y.explain().kernels.len(), 1);
        y.eval()?;
        assert_eq!((gpu.stats().dispatches, y.max(..).item()?), (1, 6));
    }
    Ok(())
}

#[test]
fn explain_says_when_it_shows_only_the_tail() -> Result<()> {
    for gpu in devices() {
        let chain = |steps| (0..steps).fold(gpu.ones::<f32>(4), |x, _| x + 1.0);
        assert!(chain(10).explain().notes.is_empty());
        let long = chain(200);
        assert!(format!("{:#}", long.explain()).contains("note: this is only the tail"));
        assert!((long.eval()? + 1.0).explain().notes.is_empty());
    }
    Ok(())
}
