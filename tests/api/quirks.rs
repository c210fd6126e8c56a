//! Drivers with faults give the right value or an error.

use std::process::Command;

use wgarray::internal::rewrite_shaders;
use wgarray::prelude::*;
use wgarray::{
    DType, DeviceOptions, ElementwiseKernel, RawKernel, ReductionKernel, Result, Tuning, wgpu,
};

use crate::{counting, device};

fn has(gpu: &Device, name: &str) -> bool {
    gpu.quirks().iter().any(|quirk| quirk.name == name)
}

#[test]
fn sums_scans_and_sorts_are_right_whatever_the_subgroups() -> Result<()> {
    let values = Vec::from_iter((0..20_000).map(|n: i32| n * 7919 % 1009));
    let totals = values.iter().scan(0, |total, value| {
        *total += value;
        Some(*total)
    });
    let (totals, mut sorted) = (Vec::from_iter(totals), values.clone());
    sorted.sort_unstable();

    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    let x = gpu.array(&values, values.len())?;
    assert_eq!(x.sum(..).item()?, totals[totals.len() - 1]);
    assert!(x.cumulative_sum(0).to_vec()? == totals && x.sort(0).to_vec()? == sorted);

    let info = gpu.wgpu_device().adapter_info();
    let is_lavapipe = info.name.starts_with("llvmpipe") && info.backend == wgpu::Backend::Vulkan;
    if is_lavapipe && gpu.wgpu_device().features().contains(wgpu::Features::SUBGROUP) {
        assert_eq!(has(&gpu, "short-subgroups"), info.subgroup_min_size > 16);
    }
    Ok(())
}

/// With this variable, lavapipe reports subgroups of 32 threads and runs 16.
#[test]
fn a_driver_that_misreports_its_subgroups_gets_kernels_without_them() {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "quirks::sums_scans_and_sorts_are_right_whatever_the_subgroups"]);
    let output = child.env("LP_NATIVE_VECTOR_WIDTH", "1024").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
}

/// Asserts that a result is `expected`, or else the error of a driver that limits loops.
#[track_caller]
fn assert_right_or_refused(x: &Array<u32>, expected: u32) {
    match x.to_vec() {
        Ok(values) => assert!(values.iter().all(|&value| value == expected), "{values:?}"),
        Err(error) => {
            assert!(has(x.device(), "loop-limit"), "{error}");
            assert!(error.to_string().contains("exceeded 65,535 iterations"), "{error}");
        }
    }
}

/// Counts to `steps` in a way that no compiler can shorten.
const COUNT: &str = "
    fn count(steps: u32) -> u32 {
        var total = 0u;
        for (var i = 0u; i < steps; i++) { total += u32(i * i % 4u < 2u); }
        return total;
    }";

#[test]
fn a_long_loop_gives_its_value_or_an_error() -> Result<()> {
    let gpu = device();
    let steps = |n: u32| gpu.array(&[n; 5], 5);
    let map = ElementwiseKernel::new("map", "x: u32 -> y: u32", "count(x)")?.preamble(COUNT);
    let mapped = |n| map.call::<Array<u32>>(&[&steps(n)?]);

    let (long, short) = (mapped(100_000)?, mapped(7000)?);
    gpu.eval(&[&long, &short])?;
    assert_right_or_refused(&long, 100_000);
    assert_right_or_refused(&(&long + 1).sum(..), 500_005);
    assert_eq!(mapped(7000)?.to_vec()?, [7000; 5]);

    let prepared = gpu.prepare(&steps(0)?, |x| map.call::<Array<u32>>(&[&x]).unwrap())?;
    assert_right_or_refused(&prepared.run(&steps(100_000)?)?, 100_000);
    assert_eq!(prepared.run(&steps(7000)?)?.to_vec()?, [7000; 5]);

    let fold = ReductionKernel::new("fold", "x: u32 -> y: u32", "x", "count(max(a, b))", "0")?;
    assert_right_or_refused(&fold.preamble(COUNT).call(&[&steps(100_000)?], 0)?, 100_000);

    let source = "
        @compute @workgroup_size(8)
        fn main(@builtin(global_invocation_id) at: vec3<u32>) {
            if at.x >= length_n() { return; }
            store_y(at.x, count(load_x(at.x)));
        }";
    let raw = RawKernel::new("raw", "x[n]: u32 -> y[n]: u32", source)?.preamble(COUNT);
    assert_right_or_refused(&raw.call(&[&steps(100_000)?], [1, 1, 1])?, 100_000);
    assert_eq!(raw.call::<Array<u32>>(&[&steps(65_000)?], [1, 1, 1])?.to_vec()?, [65_000; 5]);
    Ok(())
}

#[test]
fn a_watched_loop_leaves_room_for_its_binding() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).open()?;
    let map = ElementwiseKernel::new("map", "x: u32 -> y: u32", "count(x)")?.preamble(COUNT);
    let mut sum = gpu.array(&[1u32; 5], 5)?;
    for _ in 1..7 {
        sum += gpu.array(&[1u32; 5], 5)?;
    }
    assert_eq!(map.call::<Array<u32>>(&[&sum])?.to_vec()?, [7; 5]);
    Ok(())
}

#[test]
fn casts_to_64_bits_extend_by_the_sign_of_their_operand() -> Result<()> {
    let gpu = device();
    let (large, negative) = (gpu.array(&[4_000_000_000u32], 1)?, gpu.array(&[-3], 1)?);
    for (body, expected) in [
        ("i64(x)", 4_000_000_000),
        ("Wide(x) + i64(u32(i64(x) / 2))", 6_000_000_000),
        ("vec2<i64>(vec2(1u, x)).y", 4_000_000_000),
        ("i64(u64(n) >> 32u)", 0xffff_ffff),
        ("i64(i64(n) < 0)", 1),
    ] {
        let kernel = ElementwiseKernel::new("cast", "x: u32, n: i32 -> y: i64", body)?;
        match kernel.preamble("alias Wide = i64;").call::<Array<i64>>(&[&large, &negative]) {
            Ok(y) => assert_eq!(y.to_vec()?, [expected], "{body}"),
            Err(error) => assert!(gpu.emulates(DType::I64), "{error}"),
        }
    }
    Ok(())
}

#[test]
fn buffers_that_threads_exchange_through_are_coherent() -> Result<()> {
    let gpu = device();
    let has_attribute =
        gpu.wgpu_device().features().contains(wgpu::Features::MEMORY_DECORATION_COHERENT);
    let x = counting(&gpu, [200, 200]);
    for result in [x.qr(wgarray::Factors::Reduced).1, x.lu().1, x.eigvalsh()] {
        let kernels = result.explain().kernels;
        let mut sources = kernels.iter().filter_map(|kernel| kernel.wgsl.as_ref());
        assert!(sources.clone().any(|source| source.contains("storageBarrier")));
        assert!(sources.all(|source| {
            source.contains("@coherent") == (has_attribute && source.contains("storageBarrier"))
        }));
    }
    Ok(())
}

#[test]
fn a_refusal_by_fxc_names_the_remedy_and_spares_the_device() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [3]);
    // wgpu's error quotes the kernel's name, and so has the words of FXC's own errors.
    let kernel = ElementwiseKernel::new("FXC D3DCompile error", "x: T -> y: T", "x + 1")?;
    let y: Array<f32> = kernel.call(&[&x])?;
    rewrite_shaders(&gpu, |_| "no shader".into());
    let message = y.to_vec().unwrap_err().to_string();
    assert!(message.contains("cargo feature `dxc`"), "{message}");
    rewrite_shaders(&gpu, |source| source);
    assert_eq!(y.to_vec()?, [1.0, 2.0, 3.0]);
    Ok(())
}
