//! Selection from windows, and the launches, bytes and barriers of the other selections.

use super::trace;
use crate::array::Array;
use crate::device::{Device, DeviceOptions};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Axis, Layout};
use crate::ops::DynArray;
use crate::program::{Template, Tuning};

fn open(tuning: Tuning) -> Result<Device> {
    DeviceOptions::new().tuning(tuning).webgpu_limits(true).open()
}

/// Every square window of a matrix.
fn windows(image: &DynArray, side: usize) -> Result<DynArray> {
    image.restrided(|Layout { offset, axes }| {
        let corners = axes.iter().map(|axis| Axis::new(axis.size + 1 - side, axis.stride));
        let within = axes.iter().map(|axis| Axis::new(side, axis.stride));
        Ok(Layout { offset, axes: corners.chain(within).collect() })
    })
}

#[test]
fn a_rank_of_each_window_takes_one_launch() -> Result<()> {
    let (gpu, [rows, columns]) = (open(Tuning::Gpu)?, [19, 23]);
    let pixels = Vec::from_iter((0..rows * columns).map(|n| (n * n * 31 % 251) as i32));
    for (dtype, lowest, side, rank, template) in [
        (DType::U8, 0, 3, 4, Template::Insertion),
        (DType::F32, -99, 5, 12, Template::Insertion),
        (DType::I64, -99, 3, 8, Template::Insertion),
        (DType::U8, 0, 15, 112, Template::Bisection),
        (DType::F64, -99, 7, 48, Template::Bisection),
    ] {
        let image = (gpu.array(&pixels, [rows, columns])? + lowest).as_dyn().cast(dtype).eval()?;
        let found = windows(&image, side)?.of_rank("test", rank, 2)?;
        let launches = Vec::from_iter(found.program()?.dispatches().map(|x| x.key.template));
        assert_eq!(launches, [template], "{dtype} in {side}×{side}");

        let expected = (0..found.size() as usize).map(|n| {
            let corner = n / found.shape()[1] * columns + n % found.shape()[1];
            let pixel = |k| pixels[corner + k / side * columns + k % side] + lowest;
            *Vec::from_iter((0..side * side).map(pixel)).select_nth_unstable(rank).1
        });
        let values = Array::<i32>::try_from(found.eval()?.cast(DType::I32))?.to_vec()?;
        assert_eq!(values, Vec::from_iter(expected), "{dtype} in {side}×{side}");
    }
    Ok(())
}

#[test]
fn a_median_moves_a_third_of_the_bytes_of_a_sort() -> Result<()> {
    let x = open(Tuning::Gpu)?.array(&vec![0f32; 1 << 22], 1 << 22)?;
    let moved = |result: Array<f32>| -> Result<u64> {
        let commands = result.as_dyn().program()?.commands;
        Ok(commands.iter().map(|command| command.traffic()).map(|t| t.0 + t.1).sum())
    };
    assert!(3 * moved(x.median(0))? < moved(x.sort(0))?);
    Ok(())
}

#[test]
fn nearest_neighbours_need_no_room_for_all_pairs() -> Result<()> {
    for tuning in [Tuning::Gpu, Tuning::Cpu] {
        let points = open(tuning)?.array(&vec![0f32; 10_000 * 32], [10_000, 32])?;
        let (scores, positions) = points.matmul(points.matrix_transpose()).top_k(8, 1);
        let program = (scores * positions.cast::<f32>()).as_dyn().program()?;
        assert!(program.slots.iter().sum::<u64>() < 64 << 20, "{:?}", program.slots);
    }
    Ok(())
}

#[test]
fn a_team_merges_its_lists_with_two_barriers_for_each_result() -> Result<()> {
    let gpu = open(Tuning::Gpu)?;
    let program = gpu.array(&[0u32; 4096], 4096)?.top_k(5, 0).0.as_dyn().program()?;
    let kernel = program.dispatches().next().expect("a launch");
    let trace = trace::on_words(&gpu, kernel, |_, position| position as u32)?;
    assert_eq!((kernel.key.template, trace.barriers), (Template::Top, 1 + 2 * 5));
    Ok(())
}

#[test]
fn typed_selections_treat_nan_as_the_largest_or_leave_it_out() -> Result<()> {
    let x = open(Tuning::Cpu)?.array(&[3.0f32, f32::NAN, 1.0, 4.0], 4)?;
    assert_eq!(x.nanmedian(..).item()?, 3.0);
    assert_eq!(x.top_k(2, 0).1.to_vec()?, [1, 3]);
    assert_eq!(x.partition(1, 0).to_vec()?[1], 3.0);
    assert_eq!(x.argpartition([0, -1], 0).slice(crate::s![..;3]).to_vec()?, [2, 1]);
    Ok(())
}
