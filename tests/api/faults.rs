//! Bad days: too little memory, lost devices, abandoned reads and busy threads.

use std::cell::Cell;
use std::sync::{Arc, RwLock, mpsc};
use std::task::{Context, Wake, Waker};
use std::thread::ThreadId;
use std::time::Duration;

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Error, Result};

use crate::{counting, device};

fn held(gpu: &Device) -> u64 {
    gpu.stats().bytes_live + gpu.stats().bytes_pooled
}

#[test]
fn every_budget_gives_the_answer_or_an_error_that_harms_nothing() -> Result<()> {
    let gpu = device();
    let x = (counting(&gpu, [4096]) * 37.0 % 101.0).eval()?;
    let program = || {
        let mut y = x.sort(0) + gpu.array(&[0.5f32; 4096], 4096)?;
        y.assign(s![..100], x.argsort(0).slice(s![..100]).cast::<f32>());
        (y.cumulative_sum(0) - y.mean(..) + x.rfft(0).abs().max(..).round()).to_vec()
    };
    let (want, original) = (program()?, x.to_vec()?);
    let mut outcomes = Vec::new();
    for budget in (0..256 << 10).step_by(4096) {
        gpu.set_memory_budget(Some(budget));
        match program() {
            Err(Error::OutOfMemory { budget: told, .. }) => assert_eq!(told, Some(budget)),
            other => outcomes.push(other? == want),
        }
        assert!(held(&gpu) <= budget.max(gpu.stats().bytes_live), "{budget}: {:?}", gpu.stats());
        assert_eq!(x.to_vec()?, original);
    }
    assert!((20..60).contains(&outcomes.len()) && outcomes.iter().all(|&is_right| is_right));
    Ok(())
}

#[test]
fn a_lazy_array_survives_a_failed_evaluation() -> Result<()> {
    let gpu = DeviceOptions::new().memory_budget(100_000).open()?;
    let mut x = counting(&gpu, [20_000]);
    x += 1.0;
    let tiled = x.tile(2);
    assert_eq!(
        tiled.eval().unwrap_err().to_string(),
        "out of memory: cannot allocate 163840 bytes with 81920 in use and a budget of 100000"
    );
    gpu.set_memory_budget(None);
    assert_eq!((tiled.sum(..).item()?, x.max(..).item()?), (400_020_000.0, 20_000.0));
    Ok(())
}

#[test]
fn under_pressure_idle_and_lazily_held_memory_comes_back() -> Result<()> {
    let gpu = DeviceOptions::new().memory_budget(4 << 20).open()?;
    for mebibytes in [3, 2, 3, 1, 4] {
        gpu.ones::<u8>(mebibytes << 20).eval()?; // Still queued when the next one needs its room.
        assert!(held(&gpu) <= 4 << 20);
    }
    let (mut total, chunk) = (gpu.zeros::<f32>([]), vec![1.0f32; 1 << 16]);
    for _ in 0..100 {
        total += gpu.array(&chunk, chunk.len())?.sum(..);
    }
    assert_eq!(total.item()?, 6_553_600.0);
    Ok(())
}

#[test]
fn prepared_functions_share_their_scratch() -> Result<()> {
    let gpu = DeviceOptions::new().memory_budget(2 << 20).open()?;
    let mut functions = Vec::new();
    for len in 100_000..100_032 {
        let x = gpu.ones::<i32>(len).eval()?;
        functions.push(gpu.prepare(&x, |x| x.cumulative_sum(0).flip(0).cumulative_max(0).min(..))?);
        assert_eq!(functions[functions.len() - 1].run(&x)?.item()?, len as i32);
    }
    assert_eq!(gpu.stats().bytes_live, 0);
    Ok(())
}

#[test]
fn a_large_view_is_read_with_no_second_array() -> Result<()> {
    let gpu = DeviceOptions::new().memory_budget(34 << 20).open()?;
    let x = gpu.arange::<i32>(0, 5_000_002, 1).eval()?;
    // The rows are far shorter than a block of the read, and then longer than one.
    for [rows, columns] in [[2, 2_500_001], [2_500_001, 2]] {
        let want = (0..columns).flat_map(|column| (0..rows).map(move |row| row * columns + column));
        assert!(x.reshape([rows, columns]).t().to_vec()?.into_iter().eq(want));
    }
    Ok(())
}

#[test]
fn a_device_destroyed_in_mid_flight_fails_every_read() -> Result<()> {
    for is_borrowed in [false, true] {
        let owner = device();
        let borrowed = Device::from_wgpu(owner.wgpu_device(), owner.wgpu_queue())?;
        let gpu = if is_borrowed { &borrowed } else { &owner };
        let x = counting(gpu, [1 << 20]);
        let busy = || (0..20).fold(x.clone(), |x, _| x.cumulative_max(0).eval().unwrap());
        let step = gpu.prepare(&x, |x| x + 1.0)?;
        let (started, counting) = (busy().start_read(), x.get(s![x.greater(5.0)]));
        let mut polled = busy().take(gpu.array(&[3], 1)?, 0).start_read();
        let early = polled.poll()?;

        std::thread::scope(|threads| {
            let reader = threads.spawn(|| {
                // Each read is right until one fails.
                std::iter::repeat_with(|| (&x + 1.0).max(..).item())
                    .find_map(|read| read.map(|top| assert_eq!(top, 1_048_576.0)).err())
            });
            owner.wgpu_device().destroy();
            assert!(matches!(reader.join().unwrap(), Some(Error::Device { .. })));
        });
        assert!(early.is_some() || polled.wait().is_err());
        assert!(started.wait().is_err() && pollster::block_on(counting.into_future()).is_err());
        assert!(x.to_vec().is_err() && pollster::block_on(x.read()).is_err());
        assert!(x.rfft(0).to_vec().is_err() && x.histogram(3, [0.0, 1.0]).to_vec().is_err());
        assert!(step.run(&x).is_err() && gpu.array(&[1], 1).is_err());
        assert!(gpu.sync().is_err() && gpu.check().is_err());
    }
    Ok(())
}

#[test]
fn sync_finds_the_loss_of_an_applications_device() -> Result<()> {
    let owner = device();
    let gpu = Device::from_wgpu(owner.wgpu_device(), owner.wgpu_queue())?;
    gpu.sync()?;
    owner.wgpu_device().destroy();
    assert!(matches!(gpu.sync(), Err(Error::Device { .. })));
    Ok(())
}

#[test]
fn the_first_call_after_a_loss_is_the_error() -> Result<()> {
    type Call = fn(&Array<f32>) -> Result<()>;
    let calls: [Call; 6] = [
        |x| x.to_vec().map(drop),
        |x| x.start_read().poll().map(drop),
        |x| x.device().sync(),
        |x| x.device().check(),
        |x| x.device().array(&[1], 1).map(drop),
        |x| x.to_buffer(wgarray::wgpu::BufferUsages::VERTEX).map(drop),
    ];
    for (n, call) in calls.into_iter().enumerate() {
        for is_borrowed in [false, true] {
            let owner = device();
            let borrowed = Device::from_wgpu(owner.wgpu_device(), owner.wgpu_queue())?;
            let x = counting(if is_borrowed { &borrowed } else { &owner }, [4]);
            x.device().sync()?;
            owner.wgpu_device().destroy();
            assert!(matches!(call(&x), Err(Error::Device { .. })), "{n}, {is_borrowed}");
        }
    }
    Ok(())
}

/// Metal has 4,096 command buffers, and a pass with the copies after it takes three.
#[test]
fn a_batch_has_at_most_256_passes() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(false).open()?;
    let x = counting(&gpu, [64]);
    let add = gpu.prepare(&x, |x: Array<f32>| x + 1.0)?;
    let submissions = |step: &dyn Fn() -> Result<()>| {
        gpu.sync()?;
        let before = gpu.stats().submissions;
        (0..1000).try_for_each(|_| step())?;
        gpu.sync().map(|()| gpu.stats().submissions - before)
    };
    let kernel = || add.run(&x).map(drop);
    let copy = || {
        drop(x.start_read());
        Ok(())
    };
    assert_eq!([submissions(&kernel)?, submissions(&copy)?], [1, 1]);
    assert_eq!(submissions(&|| kernel().and(copy()))?, 4);

    let profiler = gpu.profiler()?;
    assert_eq!([submissions(&kernel)?, submissions(&copy)?], [4, 8]);
    let rows = profiler.finish().wait()?.kernels();
    assert_eq!(rows.iter().map(|row| row.calls).collect::<Vec<_>>(), [1000, 1000]);
    Ok(())
}

#[test]
fn a_read_may_be_dropped_at_any_point() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [50_000]);
    for round in 0..60 {
        let y = &x + round as f32;
        let mut future = Box::pin(y.read());
        for _ in 0..round % 3 {
            if future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
                break;
            }
        }
        drop((future, y.start_read()));
        assert_eq!((&y * 2.0).to_vec()?[49_999], 2.0 * (49_999 + round) as f32);
    }
    assert_eq!(gpu.stats().bytes_live, 204_800);
    Ok(())
}

#[test]
fn eight_threads_read_while_one_replaces_the_array() {
    let gpu = device();
    let shared = RwLock::new(gpu.zeros::<i32>(5000));
    std::thread::scope(|threads| {
        for reader in 0..8 {
            let shared = &shared;
            threads.spawn(move || {
                let mut seen = 0;
                while seen < 300 {
                    let x = shared.read().unwrap().clone();
                    let values = if reader % 2 == 0 { x } else { x.flip(0) * 1 }.to_vec().unwrap();
                    assert!(values[0] >= seen && values.iter().all(|&value| value == values[0]));
                    seen = values[0];
                }
            });
        }
        for step in 1..=300 {
            let mut x = shared.write().unwrap();
            x.assign(s![..2000], step - 1);
            *x += 1;
            if step % 3 == 0 {
                x.eval().unwrap();
            }
            drop(x);
            gpu.sync().unwrap();
        }
    });
}

#[test]
fn devices_come_and_go_on_many_threads() {
    let open_use_and_drop = |k: i32| {
        // The array outlives the handle, and so is what closes the device.
        let x = device().array(&[k, 1], 2).unwrap();
        assert_eq!(x.sum(..).item().unwrap(), k + 1);
        drop((&x + 1).start_read());
    };
    std::thread::scope(|threads| {
        for _ in 0..8 {
            threads.spawn(|| (0..4).for_each(open_use_and_drop));
        }
    });
}

#[test]
fn one_thread_serves_every_async_wait_and_ends_with_the_device() {
    /// Reports the thread of each wake, and keeps its channel open until that thread has ended.
    struct Spy(mpsc::Sender<ThreadId>);
    thread_local!(static KEPT: Cell<Option<Arc<Spy>>> = const { Cell::new(None) });
    impl Wake for Spy {
        fn wake(self: Arc<Spy>) {
            _ = self.0.send(std::thread::current().id());
            KEPT.set(Some(self));
        }
    }

    let (gpu, (sender, wakes), patience) = (device(), mpsc::channel(), Duration::from_secs(60));
    let (waker, mut threads) = (Waker::from(Arc::new(Spy(sender))), Vec::new());
    let x = counting(&gpu, [1 << 16]);
    while threads.len() < 20 {
        let largest = (&x + 1.0).max(..);
        let mut read = std::pin::pin!(largest.read());
        let values = loop {
            match read.as_mut().poll(&mut Context::from_waker(&waker)) {
                std::task::Poll::Ready(values) => break values,
                std::task::Poll::Pending => threads.push(wakes.recv_timeout(patience).unwrap()),
            }
        };
        assert_eq!(values.unwrap(), [65536.0]);
    }
    assert!(threads.iter().all(|&thread| thread == threads[0]), "{threads:?}");
    assert_ne!(threads[0], std::thread::current().id());

    // A wait that is abandoned holds neither the device nor the thread.
    _ = std::pin::pin!(x.sin().read()).poll(&mut Context::from_waker(&waker));
    drop((x, gpu, waker));
    let end = std::iter::repeat_with(|| wakes.recv_timeout(patience)).find_map(Result::err);
    assert_eq!(end, Some(mpsc::RecvTimeoutError::Disconnected));
}
