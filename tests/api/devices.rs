//! Opening, sharing and losing devices.

use std::sync::Barrier;

use std::process::Command;

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Error, Result, Tuning};

use crate::{counting, device};

/// What opening a device gives in a process that has this variable.
fn opened_with(name: &str, value: &str) -> String {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "devices::a_device_opens", "--nocapture"]).env(name, value);
    String::from_utf8(child.output().unwrap().stdout).unwrap()
}

#[test]
fn a_device_opens() {
    let opened =
        Device::new().map(|gpu| (gpu.tuning(), gpu.wgpu_device().limits().max_buffer_size));
    println!("{opened:?}");
    assert!(opened.is_ok());
}

#[test]
fn the_environment_is_honoured_or_refused() {
    assert!(opened_with("WGARRAY_TUNING", "gpu").contains("Ok((Gpu"));
    assert!(opened_with("WGARRAY_TUNING", "cpu").contains("Ok((Cpu"));
    assert!(opened_with("WGARRAY_LIMITS", "webgpu").contains("268435456))"));
    assert!(
        opened_with("WGARRAY_TUNING", "tpu")
            .contains("WGARRAY_TUNING is \"tpu\", but must be gpu or cpu")
    );
    assert!(opened_with("WGARRAY_MAX_BINDING", "1M").contains("must be a number of bytes"));
    assert!(opened_with("WGPU_BACKEND", "").contains("Ok(("));
    for (name, advice) in [("WGPU_ADAPTER_NAME", "there are only"), ("WGPU_BACKEND", "must be")] {
        let message = opened_with(name, "mistyped");
        assert!(message.contains(advice) && !message.contains("Install"), "{message}");
    }
}

#[test]
fn with_no_adapter_the_error_says_how_to_get_one() {
    let message = opened_with("WGPU_BACKEND", "webgpu");
    assert!(
        message.contains("no GPU adapter found") && message.contains("mesa-vulkan-drivers"),
        "{message}"
    );
}

#[test]
fn both_tunings_agree_and_repeat_bit_for_bit() -> Result<()> {
    let run = |tuning| {
        let x = counting(&DeviceOptions::new().tuning(tuning).open()?, [301, 517]) * 0.1;
        let exact = x.cast::<i32>().eval()?;
        Ok::<_, Error>((exact.t().to_vec()?, exact.sum(0).to_vec()?, x.sum(..).item()?.to_bits()))
    };
    let (cpu, gpu) = (run(Tuning::Cpu)?, run(Tuning::Gpu)?);
    assert!(cpu.0 == gpu.0 && cpu.1 == gpu.1);
    assert!(cpu == run(Tuning::Cpu)? && gpu == run(Tuning::Gpu)?);
    Ok(())
}

#[test]
fn an_applications_device_is_shared() -> Result<()> {
    let owner = device();
    let gpu = Device::from_wgpu(owner.wgpu_device(), owner.wgpu_queue())?;
    assert_eq!(counting(&gpu, [4]).sum(..).item()?, 6.0);
    Ok(())
}

#[test]
fn arrays_move_between_devices_and_do_not_mix() -> Result<()> {
    let (here, there) = (device(), device());
    let (x, y) = (counting(&here, [2, 3]).t(), counting(&there, [3, 2]));
    let mixed = [x.as_dyn().add(y.as_dyn()).err(), there.eval(&[&x]).err()];
    assert!(mixed.iter().all(|error| error.as_ref().unwrap().to_string().contains(" device")));
    let moved = x.to_device(&there).wait()?;
    assert_eq!((moved + &y).to_vec()?, [0.0, 4.0, 3.0, 7.0, 6.0, 10.0]);
    let before = there.stats();
    assert_eq!(y.to_device(&there).wait()?.device(), &there);
    assert_eq!(there.stats(), before);
    assert_eq!(here.zeros::<u8>([0, 4]).to_device(&there).wait()?.shape(), [0, 4]);
    Ok(())
}

#[test]
fn threads_share_arrays() {
    fn is_send<T: Send>(_: T) {}
    let shared = counting(&device(), [1000]) * 2.0;
    is_send(shared.read());
    std::thread::scope(|scope| {
        for k in 0..4 {
            let shared = &shared;
            scope.spawn(move || {
                for n in 0..50 {
                    let offset = (k * n) as f32;
                    assert_eq!((shared + offset).max(..).item().unwrap(), 1998.0 + offset);
                }
            });
        }
    });
}

/// The compile is held up until the other thread has finished, so a lock around it would never open.
#[test]
fn a_compile_does_not_stop_the_cached_work_of_another_thread() {
    static STEPS: Barrier = Barrier::new(2);
    let gpu = device();
    let x = counting(&gpu, [4]);
    (&x + 1.0).eval().unwrap();
    wgarray::internal::rewrite_shaders(&gpu, |source| {
        STEPS.wait();
        STEPS.wait();
        source
    });
    std::thread::scope(|threads| {
        let compiling = threads.spawn(|| (&x * &x).to_vec().unwrap());
        STEPS.wait();
        assert_eq!((&x + 2.0).to_vec().unwrap(), [2.0, 3.0, 4.0, 5.0]);
        STEPS.wait();
        assert_eq!(compiling.join().unwrap(), [0.0, 1.0, 4.0, 9.0]);
    });
}

#[test]
fn a_view_is_sound_while_another_thread_stores_it() {
    let want: Vec<_> = (1..=4096).map(|n| n as f32).collect();
    for _ in 0..10 {
        // A new device compiles again, which holds the evaluation open.
        let gpu = device();
        let view = (counting(&gpu, [64, 64]).t() + 1.0).t();
        std::thread::scope(|threads| {
            let storing = threads.spawn(|| view.eval().unwrap());
            std::thread::sleep(std::time::Duration::from_millis(2));
            let through = &view * 1.0;
            storing.join().unwrap();
            assert_eq!(through.to_vec().unwrap(), want);
        });
    }
}

/// Each drop of a buffer goes through the list that wgpu keeps with the device, and shows in its `Debug`.
#[test]
fn arrays_do_not_lengthen_the_list_that_each_drop_scans() -> Result<()> {
    let gpu = device();
    let listed = || format!("{:?}", gpu.wgpu_device()).matches("WeakMapContext").count();
    let before = listed();
    let arrays: Vec<_> = (0..30_000).map(|n| gpu.array(&[n], 1)).collect::<Result<_>>()?;
    assert!(before > 0 && listed() == before, "{before} buffers became {}", listed());
    assert_eq!((&arrays[7] + &arrays[29_999]).item()?, 30_006);
    drop(arrays);
    assert_eq!(gpu.stats().bytes_live, 0);
    Ok(())
}

#[test]
fn a_block_lists_all_that_it_launched() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).open()?;
    let x = counting(&gpu, [100]);
    let before = gpu.stats();
    let ((largest, tail), all) = gpu.launches(|| {
        let long = (0..3000).fold(x.clone(), |x, _| x + 1.0);
        gpu.launches(|| concat(&[&long, &x], 0).eval()?.max(..).item())
    });
    let after = gpu.stats();
    assert_eq!(largest?, 3099.0);
    let launched = after.dispatches + after.copies - before.dispatches - before.copies;
    assert_eq!(all.kernels.len() as u64, launched);
    // The inner block misses what ran unasked.
    assert!((2..all.kernels.len()).contains(&tail.kernels.len()), "{tail:#}");
    let last = all.kernels.last().unwrap();
    assert_eq!((&last.name[..], last.bytes_read), ("reduce(maximum)", 800));
    assert!(last.stores[0].starts_with("float32 []") && last.wgsl.is_some(), "{all:#}");

    let double = gpu.prepare(&x, |x: Array<f32>| x * 2.0)?;
    let (_, prepared) = gpu.launches(|| [(); 3].map(|()| double.run(&x).unwrap()));
    let names: Vec<_> = prepared.kernels.iter().map(|kernel| &kernel.name).collect();
    assert_eq!(names, ["map(multiply)"; 3]);
    assert!(gpu.launches(|| &x + 1.0).1.kernels.is_empty());
    Ok(())
}
