//! Holds filters to their launches, barriers and accesses, and views of windows to the host's sums.

use super::trace;
use crate::device::{Device, DeviceOptions};
use crate::error::Result;
use crate::layout::{Axis, Layout, count};
use crate::ops::{DynArray, Overlap};
use crate::program::{Class, Command, Dispatch, Tuning};

/// The one kernel of some work, which must be a filter.
fn kernel(work: &DynArray) -> Result<Dispatch> {
    let mut commands = work.program()?.commands;
    let (Some(Command::Dispatch(kernel)), []) = (commands.pop(), &commands[..]) else {
        panic!("a filter is one kernel");
    };
    assert_eq!(kernel.key.template.label(), "filter");
    Ok(*kernel)
}

#[test]
fn a_tile_is_loaded_once_for_each_piece_and_read_with_no_conflict() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    for (shape, sides, pieces) in [
        ([1, 1024, 1024], [1, 5, 5], 1),
        ([1024, 1024, 3], [5, 5, 1], 1),
        ([1, 1, 1 << 20], [1, 1, 300], 2),
    ] {
        let (x, taps) = (gpu.zeros::<f32>(shape).eval()?, gpu.zeros::<f32>(sides).eval()?);
        let trace = trace::of(&gpu, &kernel(x.convolve(&taps, Overlap::Same).as_dyn())?)?;
        assert_eq!((trace.conflicts(), trace.barriers), (1, 2 * pieces), "{sides:?}");
        assert!(trace.accesses.iter().all(|x| x.site.bytes == 16 || !x.site.in_workgroup));
    }
    Ok(())
}

#[test]
fn a_large_photo_is_filtered_in_whole_vectors() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Cpu).open()?;
    let photo = gpu.zeros::<u8>([150, 200, 3]).eval()?;
    let filtered = [
        photo.gaussian_filter(1.5, [0, 1]),
        photo.sobel(0, [0, 1]),
        photo.uniform_filter(4, [0, 1]),
    ];
    for work in filtered {
        let commands = work.as_dyn().program()?.commands;
        let filters = Vec::from_iter(commands.iter().filter_map(|command| match command {
            Command::Dispatch(kernel) if kernel.key.template.label() == "filter" => {
                Some(&kernel.key)
            }
            _ => None,
        }));
        assert_eq!(filters.len(), 2);
        for key in filters {
            assert!(key.loads[0].tables.is_empty());
            assert_eq!(
                [key.loads[0].reads[0].class, key.store.writes[0].class],
                [Class::Aligned; 2]
            );
        }
    }
    Ok(())
}

fn layout(offset: i64, shape: &[usize], strides: &[i64]) -> Layout {
    let axes = shape.iter().zip(strides).map(|(&size, &stride)| Axis::new(size, stride));
    Layout { offset, axes: axes.collect() }
}

/// The position of the nth index of a layout.
fn position(layout: &Layout, mut n: usize) -> usize {
    let steps = layout.axes.iter().rev().map(|axis| {
        let index = n % axis.size;
        n /= axis.size;
        index as i64 * axis.stride
    });
    (layout.offset + steps.sum::<i64>()) as usize
}

/// The `einsum` of two views over the axes after `kept`, and the host's sums.
fn sums(gpu: &Device, views: &[Layout; 2], kept: usize) -> Result<(DynArray, Vec<i32>)> {
    let values =
        [11, 7].map(|period| Vec::from_iter((0..40_000).map(|n| n * n % 1009 % period - 3)));
    let view = |n: usize| -> Result<DynArray> {
        let whole = gpu.array(&values[n], values[n].len())?;
        whole.as_dyn().restrided(|_| Ok(views[n].clone()))
    };
    let (shape, letters) = (views[0].shape(), &"abcdefgh"[..views[0].rank()]);
    let subscripts = format!("{letters},{letters}->{}", &letters[..kept]);
    let sums = DynArray::einsum(&subscripts, &[&view(0)?, &view(1)?])?;
    let product = |n| values[0][position(&views[0], n)] * values[1][position(&views[1], n)];
    let each = count(&shape[kept..]) as usize;
    let sum = |n: usize| (n * each..(n + 1) * each).map(product).sum();
    Ok((sums, (0..count(&shape[..kept]) as usize).map(sum).collect()))
}

#[test]
fn a_contraction_of_windows_is_a_filter_and_is_cut_with_halos() -> Result<()> {
    // The shape, the kept axes, and the offset and strides of the windows and of the taps.
    type Form = (&'static [usize], usize, i64, &'static [i64], &'static [i64]);
    let forms: [Form; 6] = [
        // A depthwise layer with a batch, and one whose channels come last.
        (&[2, 3, 30, 41, 3, 2], 4, 0, &[4032, 1344, 42, 1, 42, 1], &[0, 6, 0, 0, 2, 1]),
        (&[30, 40, 3, 3, 3], 3, 0, &[126, 3, 1, 126, 3], &[0, 0, 1, 9, 3]),
        // Three channels are summed.
        (&[30, 41, 3, 3, 2], 2, 0, &[42, 1, 1344, 42, 1], &[0, 0, 6, 2, 1]),
        // A volume, a filter along the first axis, and windows that run backward.
        (&[9, 18, 21, 2, 3, 4], 3, 0, &[480, 24, 1, 480, 24, 1], &[0, 0, 0, 12, 4, 1]),
        (&[100, 20, 3, 12], 3, 0, &[60, 3, 1, 60], &[0, 0, 0, 1]),
        (&[9000, 40], 1, 78, &[2, -2], &[0, 1]),
    ];
    for tuning in [Tuning::Cpu, Tuning::Gpu] {
        let options = || DeviceOptions::new().tuning(tuning);
        let (whole, cut) = (options().open()?, options().max_binding(8192).open()?);
        for (shape, kept, offset, windows, taps) in forms {
            let views = [layout(offset, shape, windows), layout(0, shape, taps)];
            kernel(&sums(&whole, &views, kept)?.0)?;
            for gpu in [&whole, &cut] {
                let (got, expected) = sums(gpu, &views, kept)?;
                assert!(
                    got.to_bytes()? == bytemuck::cast_slice::<_, u8>(&expected),
                    "{tuning:?} {shape:?}"
                );
            }
        }
    }
    Ok(())
}
