//! Opening, sharing and losing devices.

use std::sync::Barrier;

use std::process::Command;

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Error, Result, Tuning, wgpu};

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

/// Makes each quotient of `f64` a product with a reciprocal that is 0 for NaN and for the largest
/// divisors, as Mesa's drivers for GPUs do, and each square root a little too large.
fn with_faulty_f64(source: String) -> String {
    if !source.contains("enable wgpu_f64") {
        return source;
    }
    let spoil = |item: &str| {
        let name = item.split('(').next().unwrap();
        if !name.ends_with("_f64") && !name.ends_with("_c128") || name.starts_with("soft_") {
            return item.to_string();
        }
        // A divisor that is a literal or a constant is an integer or an `f32`.
        let mut parts = item.split(" / ");
        let first = parts.next().unwrap().to_string();
        let quotients = parts.fold(first, |text, rest| {
            if rest.starts_with(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()) {
                return format!("{text} / {rest}");
            }
            let mut depth = 0;
            let end = rest.find(|c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth < 0 || depth == 0 && " ,;".contains(c)
            });
            let (divisor, rest) = rest.split_at(end.unwrap());
            format!("{text} * faulty_inverse({divisor}){rest}")
        });
        quotients.replace(" sqrt(", " 1.0000000000000002 * sqrt(")
    };
    source.split("\nfn ").map(spoil).collect::<Vec<_>>().join("\nfn ")
        + "fn faulty_inverse(x: f64) -> f64 {
            let high = u32(bitcast<u64>(x) >> 32u);
            let inverse = bitcast<u64>(1.0 / x) | u64(params.zero);
            return bitcast<f64>(select(inverse, u64(), (high & 0x7fffffffu) >= 0x7fd00000u));
        }"
}

#[test]
fn f64_is_right_on_a_driver_that_divides_by_reciprocals() -> Result<()> {
    let open = |tuning, fast_math| {
        let gpu = DeviceOptions::new().tuning(tuning).fast_math(fast_math).open()?;
        wgarray::internal::rewrite_shaders(&gpu, with_faulty_f64);
        Ok::<_, Error>(gpu)
    };
    // Only a software driver in its own tuning is trusted, which shows that the faults bite.
    let trusted = open(Tuning::Cpu, false)?;
    let is_software = trusted.wgpu_device().adapter_info().device_type == wgpu::DeviceType::Cpu;
    let x = trusted.array(&[49.0f64], 1)?;
    assert_eq!((&x / &x).item()? != 1.0, is_software && !trusted.emulates(DType::F64));

    let mut rng = fastrand::Rng::with_seed(1);
    let edges =
        [0.0, -0.0, 1.0, 49.0, -3.0, 1e308, f64::MAX, 5e-324, 3e-308, f64::INFINITY, f64::NAN];
    let pairs = edges.iter().flat_map(|&a| edges.map(|b| (a, b)));
    let drawn = (0..4000).map(|_| (f64::from_bits(rng.u64(..)), f64::from_bits(rng.u64(..))));
    let (tops, bottoms): (Vec<f64>, Vec<f64>) = pairs.chain(drawn).unzip();
    let assert_near = |got: Array<f64>, ulp: u64, want: fn(f64, f64) -> f64| {
        for ((&a, &b), got) in tops.iter().zip(&bottoms).zip(got.to_vec().unwrap()) {
            let is_near = got.to_bits().abs_diff(want(a, b).to_bits()) <= ulp;
            assert!(is_near || got.is_nan() && want(a, b).is_nan(), "{a:e}, {b:e} gave {got:e}");
        }
    };
    for fast_math in [true, false] {
        let gpu = open(Tuning::Gpu, fast_math)?;
        let (a, b) = (gpu.array(&tops, tops.len())?, gpu.array(&bottoms, tops.len())?);
        assert_near(&a / &b, 0, |a, b| a / b);
        if fast_math {
            continue;
        }
        assert_near(a.sqrt(), 0, |a, _| a.sqrt());
        assert_near(a.rsqrt(), 0, |a, _| 1.0 / a.sqrt());
        assert_near(a.log(), 2, |a, _| a.ln());
        assert_near(a.cosh(), 2, |a, _| a.cosh());
        let x = gpu.array(&[49.0f64, 1e308], 2)?;
        assert_eq!(x.floor_divide(&x).to_vec()?, [1.0; 2]);
        let z = x.cast::<Complex<f64>>();
        assert_eq!((&z / &z).to_vec()?, [Complex::new(1.0, 0.0); 2]);
        assert_eq!(gpu.ones::<f64>(49).eval()?.mean(..).item()?, 1.0);
    }
    Ok(())
}

#[test]
fn a_pipeline_cache_that_cannot_be_used_is_replaced() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let run = || {
        let gpu = DeviceOptions::new().webgpu_limits(false).pipeline_cache(folder.path()).open()?;
        assert_eq!((counting(&gpu, [1]) + 2.0).item()?, 2.0);
        gpu.save_pipelines().map(|()| gpu.wgpu_device().features())
    };
    let has_cache = run()?.contains(wgpu::Features::PIPELINE_CACHE);
    let files: Vec<_> =
        folder.path().read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), usize::from(has_cache));
    for path in files {
        let good = std::fs::read(&path).unwrap().split_off(8);
        // With a right checksum, wgpu sees the data: each field of its header changed, or cut short.
        let changed = (0..64).step_by(4).map(|at| {
            let mut data = good.clone();
            data[at + 3] ^= 1;
            data
        });
        for data in changed.chain([0, 30, good.len() - 1].map(|len| good[..len].to_vec())) {
            let mix = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            let sum = data.iter().fold(0xcbf2_9ce4_8422_2325, mix).to_le_bytes();
            std::fs::write(&path, [&sum[..], &data].concat()).unwrap();
            run()?;
            assert_eq!(std::fs::read(&path).unwrap()[8..][..48], good[..48]);
        }
        // A folder in the file's place is not ours to delete.
        std::fs::remove_file(&path).and_then(|()| std::fs::create_dir(&path)).unwrap();
        assert!(run().unwrap_err().to_string().contains("cannot write") && path.is_dir());
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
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

#[test]
fn functions_are_right_where_a_compiler_knows_their_argument() -> Result<()> {
    let x = Device::new()?.array(&[3, 4], 2)?;
    let one = x.equal(&x).cast::<f32>();
    let cases = [(one.sin(), 0.841471), (one.cos(), 0.5403023), (one.erf(), 0.8427008)];
    for (result, expected) in cases {
        let values = result.to_vec()?;
        assert!(values.iter().all(|x| (x - expected).abs() < 1e-6), "{values:?}, not {expected}");
    }
    Ok(())
}
