//! Work past one binding, one submission and 32 bits. The NumPy suite has the other operations,
//! under `WGARRAY_MAX_BINDING`.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, ElementwiseKernel, ReductionKernel, Result, ScanKernel, Tuning};

use crate::device;

/// Holds some work on a device with tiny bindings against the same on an ordinary one.
fn same_across_windows(work: impl Fn(&Array<i32>) -> Result<Vec<Array<i32>>>) -> Result<()> {
    let results = |options: DeviceOptions| -> Result<Vec<_>> {
        let x = options.open()?.rng(3).integers(-500..500, [70, 1300]).eval()?;
        work(&x)?.iter().map(|y| Ok((y.shape().to_vec(), y.to_vec()?))).collect()
    };
    let want = results(DeviceOptions::new())?;
    for tuning in [Tuning::Cpu, Tuning::Gpu] {
        let options = DeviceOptions::new().webgpu_limits(true).tuning(tuning).max_binding(1 << 15);
        for (n, (got, want)) in results(options)?.iter().zip(&want).enumerate() {
            assert!(got == want, "result {n} differs under the {tuning:?} tuning");
        }
    }
    Ok(())
}

#[test]
fn custom_kernels_keep_their_order_across_windows() -> Result<()> {
    // The composition of affine maps, which is not commutative.
    let (map, compose) = ("vec2i(x | 1, x)", "vec2i(a.x * b.x, a.y * b.x + b.y)");
    let affine = ReductionKernel::new("affine", "x: i32 -> y: i32", map, compose, "vec2i(1, 0)")?;
    let running = ScanKernel::new("affine", "x: i32 -> y: i32", map, compose, "vec2i(1, 0)")?;
    let affine = affine.accumulator("vec2i").finish("acc.y");
    let running = running.accumulator("vec2i").finish("acc.y + x");
    let numbered = ElementwiseKernel::new("numbered", "x: i32 -> y: i32", "x ^ i32(index)")?;
    same_across_windows(|x| {
        Ok(vec![
            affine.call(&[x], ..)?,
            affine.call(&[&x.t()], ..)?,
            affine.call(&[x], 0)?,
            running.call(&[&x.flatten()], Scan::along(0).reverse(true))?,
            running.call(&[x], Scan::along(0).exclusive(true))?,
            numbered.call(&[&x.t()])?,
        ])
    })
}

#[test]
fn far_apart_views_of_one_array_each_get_a_binding() -> Result<()> {
    same_across_windows(|x| {
        let every_fifth = (0..14).map(|row| x.slice(s![5 * row]) * (row + 1));
        let mut patched = x.clone();
        patched.assign(s![..;-2], x.slice(s![..35]) + 1);
        let halves = concat(&[x + 1, x.flip(..) + 2], 0);
        Ok(vec![every_fifth.reduce(|a, b| a + b).unwrap(), patched, halves])
    })
}

#[test]
fn what_depends_on_the_data_works_across_windows() -> Result<()> {
    same_across_windows(|x| {
        let (flat, down) = (x.flatten(), Sort::along(0).descending(true));
        let places = (&flat * 90).abs() * 2;
        Ok(vec![
            flat.sort(0).searchsorted(x, Side::Right),
            x.reshape([-1, 2]).argsort(down),
            x.sort(0),
            flat.take(&places, 0),
            flat.scatter_add(s![&places], &flat),
            places.bincount(91_001),
            x.get(s![x.greater(-400)]).wait()?,
            x.reinterpret::<u8>().sum(1).cast(),
        ])
    })
}

#[test]
fn a_batch_from_an_array_of_several_bindings_moves_only_its_own_rows() -> Result<()> {
    let gpu = DeviceOptions::new().max_binding(1 << 16).open()?;
    let x = gpu.arange(0, 40_000, 1).reshape([400, 100]) * 3;
    let batch = |rows: [i32; 3]| Ok::<_, wgarray::Error>(x.take(gpu.array(&rows, 3)?, 0));
    assert_eq!(batch([399, 0, 200])?.min(1).to_vec()?, [119_700, 0, 60_000]);
    let [kernel] = &batch([1, 2, 3])?.explain().kernels[..] else { panic!("x was not kept") };
    assert!(kernel.bytes_read < 4000, "{}", kernel.bytes_read);
    Ok(())
}

#[test]
fn all_pairs_of_70000_points_are_right_and_take_several_submissions() -> Result<()> {
    let (gpu, n) = (device(), 70_000u32);
    let x = gpu.arange(0, n, 1).eval()?;
    let with = |bit: u32| (0..n).filter(|i| i >> bit & 1 == 1).count() as u64;
    let want: u64 = (0..17).map(|bit| (2 * with(bit) * (u64::from(n) - with(bit))) << bit).sum();
    assert_eq!((x.expand_dims(1) ^ &x).sum_as::<u32>(..).item()?, want as u32);
    assert!(gpu.stats().submissions >= 3);
    Ok(())
}

#[test]
fn no_launch_would_outlast_a_watchdog() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    let launches = |x: &Array<f32>| x.explain().kernels.len();
    let square = |n: usize| gpu.ones::<f32>([n, n]).eval();
    let (small, large) = (square(1024)?, square(4096)?);
    assert_eq!((launches(&small.matmul(&small)), launches(&small.sin().sum(..))), (1, 2));
    // At most 2^33 multiplications in each.
    let product = large.matmul(&large).explain();
    let windows = product.kernels.iter().filter(|kernel| kernel.name == "matmul").count();
    assert!((8..=16).contains(&windows), "{product:#}");
    let x = small.flatten().slice(s![..200_000]);
    assert!((100..1000).contains(&launches(&(x.expand_dims(1) - &x).exp().sum(1))));
    Ok(())
}

/// Mesa 22 silently ends a thread's loops after 65,535 iterations.
#[test]
fn very_long_rows_are_folded_to_their_ends() -> Result<()> {
    for tuning in [Tuning::Cpu, Tuning::Gpu] {
        let gpu = DeviceOptions::new().tuning(tuning).open()?;
        let row = gpu.arange::<u32>(0, 100_000_000, 1);
        if tuning == Tuning::Cpu {
            let (total, at) = (row.sum_as::<u32>(..), row.argmax(..));
            assert_eq!(total.item()?, (0..100_000_000).fold(0, u32::wrapping_add));
            assert_eq!(at.item()?, 99_999_999);
        }
        let left = (row.slice(s![..4_000_000]) % 3).cast::<i32>().reshape([4, 1_000_000]).eval()?;
        assert_eq!(
            left.matmul(left.t()).diagonal(0).to_vec()?,
            [1_666_665, 1_666_666, 1_666_669, 1_666_665]
        );
    }
    Ok(())
}

#[test]
fn transfers_in_parts_lose_no_byte() -> Result<()> {
    let gpu = device();
    let data: Vec<u8> = (0..(40 << 20) + 3).map(|n: u32| (n % 251) as u8).collect();
    let mut x = gpu.array(&data, data.len())?;
    let mut reading = x.start_read();
    x += 1;
    x.eval()?;
    assert!(reading.poll()?.map_or_else(|| reading.wait(), Ok)? == data);
    let mut back = vec![0; data.len()];
    (x - 1).copy_to_slice(&mut back)?;
    assert!(back == data);
    Ok(())
}

#[test]
fn a_map_and_a_sum_need_little_more_than_their_operands() -> Result<()> {
    let gpu =
        DeviceOptions::new().max_binding(4 << 20).memory_budget((64 << 20) * 11 / 10).open()?;
    let x = gpu.ones::<f32>(8 << 20).eval()?;
    let y = (&x * 2.0 + 1.0).eval()?;
    assert_eq!((x.sum(..).item()?, y.sum(..).item()?), (8_388_608.0, 25_165_824.0));
    Ok(())
}

#[test]
fn counts_inside_other_operations_do_not_wrap() -> Result<()> {
    let x = device().ones::<f32>(1).eval()?.broadcast_to([1 << 16, (1 << 15) + 1]);
    for counting in [x.nanmean(..), x.vector_norm(.., 0.0)] {
        let kernels = counting.explain().kernels;
        assert!(
            kernels.iter().flat_map(|kernel| &kernel.wgsl).any(|wgsl| wgsl.contains("add_i64"))
        );
    }
    assert_eq!(x.vector_norm(.., 0.0).item()?, 2_147_549_184.0);
    Ok(())
}

#[test]
fn a_narrow_array_is_never_stored_in_the_width_that_it_is_sorted_in() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).open()?;
    let x = gpu.ones::<u8>([200_000, 1000]);
    assert_eq!(x.median(1).explain().error, None);
    Ok(())
}
