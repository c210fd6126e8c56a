//! Long loops, the pool, and the reuse of buffers.

use wgarray::Result;
use wgarray::prelude::*;

use crate::{counting, device};

/// Runs `step` with no `eval`. The second half must compile nothing and need no more memory.
fn settles(gpu: &Device, steps: usize, mut step: impl FnMut(usize)) {
    let mut half = |range: std::ops::Range<usize>| {
        let memory = |n| {
            step(n);
            gpu.stats().bytes_live + gpu.stats().bytes_pooled
        };
        (range.map(memory).max().unwrap(), gpu.stats())
    };
    let ((early_peak, early), (late_peak, late)) = (half(0..steps / 2), half(steps / 2..steps));
    assert!(late.dispatches > early.dispatches, "the work was left to pile up");
    assert_eq!((late.compiles, late_peak), (early.compiles, early_peak));
    assert!(late.compiles < 40, "{} compiles", late.compiles);
}

#[test]
fn a_long_loop_with_no_eval_settles() -> Result<()> {
    let gpu = device();
    let (mut x, mut want) = (gpu.zeros::<i32>(64), 0i32);
    settles(&gpu, 100_000, |n| {
        x = &x * 3 + n as i32;
        want = want.wrapping_mul(3).wrapping_add(n as i32);
    });
    assert_eq!(x.to_vec()?, [want; 64]);
    Ok(())
}

#[test]
fn a_loop_of_coupled_arrays_and_reductions_settles() -> Result<()> {
    let gpu = device();
    let (mut x, mut v) = (gpu.arange(0, 4, 1), gpu.ones::<i32>(4));
    let (mut host_x, mut host_v) = ([0i32, 1, 2, 3], [1i32; 4]);
    settles(&gpu, 10_000, |_| {
        v -= &x ^ x.max(..);
        x += &v;
        let top = *host_x.iter().max().unwrap();
        for k in 0..4 {
            host_v[k] = host_v[k].wrapping_sub(host_x[k] ^ top);
            host_x[k] = host_x[k].wrapping_add(host_v[k]);
        }
    });
    assert_eq!((x.to_vec()?, v.to_vec()?), (host_x.to_vec(), host_v.to_vec()));
    Ok(())
}

#[test]
fn a_stencil_loop_settles() -> Result<()> {
    let gpu = device();
    let mut u = gpu.zeros::<f32>(9);
    u.assign(s![-1], 8.0);
    settles(&gpu, 4000, |_| u.assign(s![1..-1], 0.5 * (u.slice(s![2..]) + u.slice(s![..-2]))));
    assert_eq!(u.round().to_vec()?, counting(&gpu, [9]).to_vec()?);
    Ok(())
}

#[test]
fn dropping_a_long_chain_unread_keeps_the_stack() {
    let gpu = device();
    let on_a_small_stack = move || {
        // The first is evaluated as it grows. The second is too large to store, and never is.
        for shape in [[8, 8], [1 << 20, 1 << 20]] {
            drop((0..100_000).fold(gpu.ones::<f32>(shape), |x, _| x + 1.0));
        }
        gpu.stats().bytes_live
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(on_a_small_stack).unwrap();
    assert_eq!(thread.join().unwrap(), 0);
}

#[test]
fn uploads_that_only_a_formula_holds_are_let_go() -> Result<()> {
    let (gpu, chunk) = (device(), vec![1.0f32; 8 << 20]);
    let mut total = gpu.zeros::<f32>([]);
    for _ in 0..24 {
        total += gpu.array(&chunk, chunk.len())?.slice(s![..10]).sum(..);
        assert!(gpu.stats().bytes_live <= 320 << 20);
    }
    assert_eq!(total.item()?, 240.0);
    Ok(())
}

#[test]
fn updates_reuse_the_buffer_when_nothing_else_sees_it() -> Result<()> {
    let gpu = device();
    let mut x = counting(&gpu, [512, 512]);
    x += 1.0;
    x.eval()?;
    x.assign(s![1], x.slice(s![0]) * 2.0);
    x.assign(s![2.., 1..], x.slice(s![2.., 1..]) * 0.0);
    x.eval()?;
    let stats = gpu.stats();
    assert_eq!((stats.bytes_live, stats.bytes_pooled), (1 << 20, 2048));
    assert_eq!(x.slice(s![..3, ..2]).to_vec()?, [1.0, 2.0, 2.0, 4.0, 1025.0, 0.0]);
    Ok(())
}

#[test]
fn the_pool_recycles_buffers() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [1000]);
    (&x + 1.0).to_vec()?;
    let created = gpu.stats().buffers_created;
    for k in 0..20 {
        assert_eq!((&x + k as f32).to_vec()?[1], 1.0 + k as f32);
    }
    assert_eq!(gpu.stats().buffers_created, created);
    Ok(())
}

#[test]
fn an_upload_spares_work_that_is_queued_on_a_recycled_buffer() -> Result<()> {
    let gpu = device();
    let sums: Result<Vec<_>> = (0..10).map(|k| gpu.array(&[k; 100], 100)?.sum(..).eval()).collect();
    assert_eq!(stack(&sums?, 0).to_vec()?, (0..10).map(|k| 100 * k).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn a_scalar_logged_at_each_step_does_not_keep_its_array() {
    let gpu = device();
    let mut u = gpu.zeros::<i32>([1024, 1024]).eval().unwrap();
    let mut history = Vec::new();
    for _ in 0..200 {
        u = (&u + 1).eval().unwrap();
        history.push(u.max(..));
        assert!(gpu.stats().bytes_live < 300 << 20);
    }
    assert_eq!(stack(&history, 0).to_vec().unwrap(), (1..=200).collect::<Vec<_>>());
}

#[test]
fn a_loop_of_reshapes_runs_as_it_goes() {
    let gpu = device();
    let mut x = counting(&gpu, [2, 3]);
    for _ in 0..1000 {
        x = x.t().reshape([2, 3]);
    }
    assert!(x.explain().kernels.len() < 100);
    assert_eq!(x.to_vec().unwrap(), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn one_evaluation_holds_few_temporaries() {
    let gpu = device();
    let x = counting(&gpu, [1 << 16]);
    let held = || (gpu.stats().bytes_live + gpu.stats().bytes_pooled) >> 18;
    let growing = (0..60).fold(x.clone(), |all, _| concat(&[&all, &x.slice(s![..4])], 0));
    assert_eq!(growing.slice(s![-2..]).to_vec().unwrap(), [2.0, 3.0]);
    assert!(held() < 8, "{} arrays", held());

    let peak = |k| {
        let e = (&x * (k as f32 / 1e7)).exp();
        (&e / e.sum(..)).max(..)
    };
    let peaks = stack(&(0..200).map(peak).collect::<Vec<_>>(), 0).to_vec().unwrap();
    assert_eq!(peaks[0], 1.0 / 65536.0);
    assert!(held() < 60, "{} arrays", held());
}
