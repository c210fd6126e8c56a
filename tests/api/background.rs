//! A frame never stalls on a compile: `if_compiled` and `poll` leave that to another thread.

use std::sync::Barrier;
use std::time::Duration;

use wgarray::internal::rewrite_shaders;
use wgarray::prelude::*;
use wgarray::{DeviceOptions, Pending, Result, wgpu};

use crate::{counting, device, texture};

/// A device on which a shader fails if any thread but the library's own compiles it.
fn strict() -> Device {
    let gpu = device();
    rewrite_shaders(&gpu, |source| match std::thread::current().name() {
        Some("wgarray compiler") => source,
        _ => "compiled on the caller's thread".into(),
    });
    gpu
}

/// Calls `frame` until that has a result.
fn frames<T>(mut frame: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    loop {
        match frame()? {
            Some(result) => return Ok(result),
            None => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}

fn polled<T: 'static>(mut pending: Pending<T>) -> Result<T> {
    frames(|| pending.poll())
}

#[test]
fn frames_go_on_while_the_driver_compiles() -> Result<()> {
    static STEPS: Barrier = Barrier::new(2);
    let gpu = device();
    let x = counting(&gpu, [4]);
    (&x + 1.0).eval()?;
    let compiles = gpu.stats().compiles;
    rewrite_shaders(&gpu, |source| {
        STEPS.wait();
        source
    });
    let squares = &x * &x;
    for _ in 0..3 {
        assert_eq!(gpu.if_compiled(|| squares.to_vec())?, None);
        assert_eq!(gpu.if_compiled(|| (&x + 2.0).to_vec())?, Some(vec![2.0, 3.0, 4.0, 5.0]));
    }
    STEPS.wait();
    assert_eq!(frames(|| gpu.if_compiled(|| squares.to_vec()))?, [0.0, 1.0, 4.0, 9.0]);
    assert_eq!(gpu.stats().compiles, compiles + 1);
    Ok(())
}

#[test]
fn a_function_is_prepared_and_a_picture_drawn_with_no_compile_in_a_frame() -> Result<()> {
    let gpu = strict();
    let x = counting(&gpu, [2, 2]);
    let prepare = || gpu.prepare((&x, 0.0f32), |(x, k)| (&x - x.min(..)) * k);
    let scale = frames(|| gpu.if_compiled(prepare))?;
    let screen = texture(&gpu, [1, 2, 2], wgpu::TextureFormat::R8Unorm);
    frames(|| gpu.if_compiled(|| scale.run((&x, 0.2))?.write_to_texture(&screen)))?;
    let read = || gpu.array_from_texture::<u8>(&screen)?.to_vec();
    assert_eq!(frames(|| gpu.if_compiled(read))?, [0, 51, 102, 153]);
    Ok(())
}

#[test]
fn work_that_lacked_a_kernel_has_changed_nothing() -> Result<()> {
    let gpu = strict();
    let mut x = counting(&gpu, [4]);
    for _ in 0..3 {
        x += 1.0;
        x.assign(s![0], x.sum(..));
        x = frames(|| gpu.if_compiled(|| x.eval()))?;
    }
    assert_eq!(x.to_vec()?, [39.0, 4.0, 5.0, 6.0]);
    Ok(())
}

#[test]
fn polling_compiles_nothing_on_the_callers_thread() -> Result<()> {
    let gpu = strict();
    let read = |x: &Array<f32>| polled(frames(|| gpu.if_compiled(|| Ok(x.start_read())))?);
    let x = counting(&gpu, [6]);
    assert_eq!(read(&(&x * 2.0).sum(..))?, [30.0]);
    assert_eq!(read(&polled(x.get(s![x.greater(3.0)]))?)?, [4.0, 5.0]);
    assert_eq!(read(&polled((&x % 2.0).unique_values())?)?, [0.0, 1.0]);
    let start = || Ok(while_loop(40, &x, |x| x.max(..).less(1e7), |x| x * 2.0));
    let (doubled, _) = polled(frames(|| gpu.if_compiled(start))?)?;
    assert_eq!(read(&doubled)?[1], 2f32.powi(21));
    Ok(())
}

#[test]
fn a_compile_that_fails_in_the_background_is_reported() {
    let gpu = device();
    rewrite_shaders(&gpu, |source| source + "no such statement");
    let x = counting(&gpu, [4]).exp();
    let direct = x.eval().unwrap_err().to_string();
    assert_eq!(frames(|| gpu.if_compiled(|| x.eval())).unwrap_err().to_string(), direct);
    assert!(polled(x.nonzero()).is_err());
}

#[test]
fn work_with_more_kernels_than_the_cache_holds_still_ends() -> Result<()> {
    let gpu = DeviceOptions::new().max_pipelines(1).open()?;
    let x = counting(&gpu, [2, 3]);
    let y = (&x - x.sum(0)).cumulative_sum(1).max(..);
    assert_eq!(polled(x.get(s![x.greater(&y)]))?.shape(), [5]);
    frames(|| gpu.if_compiled(|| x.sin().eval().and_then(|_| x.cos().eval())))?;
    assert_eq!(frames(|| gpu.if_compiled(|| (&x / x.max(..)).sum(..).item()))?, 3.0);
    Ok(())
}
