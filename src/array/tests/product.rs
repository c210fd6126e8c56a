//! Holds the matrix product of the `gpu` tuning to its tiles, barriers and accesses.

use half::f16;

use super::trace;
use crate::array::Array;
use crate::device::{Device, DeviceOptions};
use crate::dtype::Element;
use crate::error::Result;
use crate::gpu::CLAIMED_SIDE;
use crate::ops::Conv;
use crate::program::{Command, Dispatch, Template, Tuning};

fn open() -> Result<Device> {
    DeviceOptions::new().tuning(Tuning::Gpu).cooperative_matrices(true).open()
}

/// The one kernel of an `m`×`k` by `k`×`n` product, each of whose operands may be a transpose.
fn kernel<T: Element>(gpu: &Device, [m, n, k]: [usize; 3], turned: [bool; 2]) -> Result<Dispatch> {
    let operand = |rows: usize, columns: usize, turned: bool| -> Result<Array<T>> {
        let x = gpu.zeros::<T>(if turned { [columns, rows] } else { [rows, columns] });
        x.eval()?;
        Ok(if turned { x.t() } else { x })
    };
    let (a, b) = (operand(m, k, turned[0])?, operand(k, n, turned[1])?);
    let mut commands = a.as_dyn().matmul(b.as_dyn())?.program()?.commands;
    let (Some(Command::Dispatch(kernel)), []) = (commands.pop(), &commands[..]) else {
        panic!("a product is one kernel");
    };
    Ok(*kernel)
}

fn blocks(kernel: &Dispatch) -> u32 {
    kernel.key.constants.iter().find(|constant| constant.0 == "BLOCKS").expect("blocks").1
}

#[test]
fn tiles_are_as_large_as_leaves_a_gpu_full() -> Result<()> {
    let gpu = open()?;
    let sizes = [([2048, 2048], 4), ([2047, 2049], 4), ([1024, 1024], 2), ([512, 512], 1)];
    for ([m, n], expected) in sizes.into_iter().chain([([1 << 15, 64], 2), ([64, 1 << 15], 1)]) {
        assert_eq!(blocks(&kernel::<f32>(&gpu, [m, n, 8], [false; 2])?), expected, "{m}×{n}");
    }
    assert_eq!(blocks(&kernel::<crate::Complex<f32>>(&gpu, [2048, 2048, 8], [false; 2])?), 1);
    Ok(())
}

#[test]
fn slabs_move_in_vectors_with_no_conflict_and_two_barriers_each() -> Result<()> {
    let gpu = open()?;
    // Between them, these have each operand in each orientation, for both sides of a tile. Integers
    // make the accesses of `f32` in a loop, whose trace compiles far sooner than the unrolled steps.
    for (side, turned) in [(2048, [false, true]), (2048, [true, false]), (64, [false, true])] {
        let trace = trace::of(&gpu, &kernel::<i32>(&gpu, [side, side, 32], turned)?)?;
        assert_eq!((trace.conflicts(), trace.barriers), (1, 4), "{side} {turned:?}");
        for access in &trace.accesses {
            assert_eq!(access.site.bytes, 16);
            let [touched, needed] = access.lines();
            assert!(access.site.in_workgroup || touched == needed, "{side} {turned:?}");
        }
    }
    Ok(())
}

#[test]
fn halves_take_cooperative_matrices_just_where_the_device_has_them() -> Result<()> {
    let gpu = open()?;
    let half = kernel::<f16>(&gpu, [64; 3], [false; 2])?;
    // Two barriers for each slab, and for each cooperative matrix of a subgroup's results.
    let expected = match gpu.capabilities().matrix_side {
        Some(_) => (Template::ProductCooperative, 2 * (64 / 32 + 8)),
        None => (Template::ProductShared, 2 * (64 / 16)),
    };
    assert_eq!((half.key.template, trace::of(&gpu, &half)?.barriers), expected);
    assert_eq!(kernel::<f32>(&gpu, [64; 3], [false; 2])?.key.template, Template::ProductShared);
    // Rows of 66 results are stored with atomics, which cannot share a shader with such matrices.
    assert_eq!(kernel::<f16>(&gpu, [66; 3], [false; 2])?.key.template, Template::ProductShared);
    Ok(())
}

#[test]
fn only_apples_gpus_have_cooperative_matrices_by_default() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    let is_apple = gpu.wgpu_device().adapter_info().name.starts_with("Apple M");
    assert!(is_apple || gpu.capabilities().matrix_side.is_none());
    Ok(())
}

#[test]
fn a_cooperative_kernel_that_does_not_compile_becomes_the_ordinary_product() -> Result<()> {
    let [m, n, k] = [136, 200, 40];
    let entry = |at: usize| (at * at % 7) as f32 - 3.0;
    let halves = |len| Vec::from_iter((0..len).map(|at| f16::from_f32(entry(at))));
    let sum = |at: usize| (0..k).map(|i| entry(at / n * k + i) * entry(i * n + at % n)).sum();
    let expected = Vec::from_iter((0..m * n).map(|at| f16::from_f32(sum(at))));
    for side in [8, 16] {
        // The device lacks the feature, so wgpu refuses the shader.
        CLAIMED_SIDE.set(Some(side));
        let gpu = open()?;
        let template = kernel::<f16>(&gpu, [m, n, k], [false; 2])?.key.template;
        let has_subgroups = gpu.capabilities().subgroups.is_some();
        assert_eq!(template == Template::ProductCooperative, has_subgroups);
        let (a, b) = (gpu.array(&halves(m * k), [m, k])?, gpu.array(&halves(k * n), [k, n])?);
        assert!(a.matmul(&b).to_vec()? == expected, "{side}");
    }
    Ok(())
}

#[test]
fn windows_are_loaded_with_no_conflict_and_no_further_barrier() -> Result<()> {
    let gpu = open()?;
    let stored = |shape: [usize; 4]| gpu.zeros::<i32>(shape).eval();
    // Rows of 8 results are whole packs, and rows of 7 are loaded and stored singly.
    for (side, singly) in [(10, 0), (9, 1)] {
        let y = stored([2, 3, side, side])?.conv(stored([64, 3, 3, 3])?, Conv::new());
        let [Command::Dispatch(kernel)] = &y.as_dyn().program()?.commands[..] else {
            panic!("a layer is one kernel");
        };
        for constant in [("GROUPED", 1), ("RIGHT_SINGLY", singly), ("STORES_SINGLY", singly)] {
            assert!(kernel.key.constants.contains(&constant), "{constant:?}");
        }
        let trace = trace::of(&gpu, kernel)?;
        assert_eq!((trace.conflicts(), trace.barriers), (1, 4), "{side}");
    }
    Ok(())
}
