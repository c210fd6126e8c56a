//! What runs, as `explain` and the counters tell it.

mod chains;
mod formulas;
mod grids;
mod networks;

use wgarray::prelude::*;
use wgarray::{DeviceOptions, ReductionKernel, Result, Tuning};

use crate::{counting, device, shared_device};

fn names<T: wgarray::Element>(x: &Array<T>) -> Vec<String> {
    x.explain().kernels.into_iter().map(|kernel| kernel.name).collect()
}

/// Runs a test on a new device of each tuning.
fn in_both_tunings(
    options: DeviceOptions,
    mut test: impl FnMut(&Device) -> Result<()>,
) -> Result<()> {
    [Tuning::Cpu, Tuning::Gpu]
        .into_iter()
        .try_for_each(|x| test(&options.clone().tuning(x).open()?))
}

/// The pool keeps every buffer of these tests, so this is the most that the device has held.
fn peak_bytes(gpu: &Device) -> u64 {
    gpu.stats().bytes_live + gpu.stats().bytes_pooled
}

/// Random numbers from 0 to 7, whose sums are exact in any order: stored, and on the host.
fn whole_numbers<const N: usize>(
    gpu: &Device,
    shape: [usize; N],
    seed: u64,
) -> (Array<f32>, Vec<f32>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let values = Vec::from_iter((0..shape.iter().product()).map(|_: usize| f32::from(rng.u8(..8))));
    (gpu.array(&values, shape).unwrap(), values)
}

fn reasons(x: &Array<f32>) -> String {
    format!("{:#}", x.explain())
}

#[test]
fn explain_predicts_the_run_and_runs_nothing() -> Result<()> {
    let gpu = device();
    let (a, b) = (counting(&gpu, [64, 32]), counting(&gpu, [32]));
    let y = (&a * &b + 1.0).sum(1).sqrt();
    let explanation = y.explain();
    assert_eq!(gpu.stats().dispatches, 0);
    assert_eq!(
        format!("{explanation:#}"),
        "1 kernel, 8.1 KiB read, 256 B written\n\
         1. reduce(multiply, add, sqrt): reads 8.1 KiB, writes 256 B\n   \
         stores float32 [64], because it was asked for"
    );
    assert!(explanation.to_string().contains("@compute"));
    y.eval()?;
    assert_eq!((gpu.stats().dispatches, y.explain().to_string()), (1, "nothing to run".into()));
    Ok(())
}

#[test]
fn each_cut_has_its_reason() {
    let x = counting(&device(), [8, 8]);
    let e = x.exp();
    assert!(reasons(&(&e / e.sum(keep(0)))).contains("several kernels need it"));
    assert!(reasons(&(&e + e.t())).contains("several different views"));
    assert!(reasons(&(&x + e.slice(s![0]))).contains("it is broadcast"));
    assert!(reasons(&(x.t().flatten() + 1.0)).contains("strides cannot express"));
    assert!(reasons(&e.roll(1, 0)).contains("computed positions"));
    let rolled = reasons(&stack(&[0, 2, 4].map(|n| e.slice(s![n..n + 2]).roll(1, 0)), 0));
    assert!(rolled.matches("computed positions").count() <= 3, "{rolled}");
    assert!(reasons(&x.sum(0).sum(0)).contains("result of a reduction"));
}

#[test]
fn copies_are_classified() {
    let x = counting(&device(), [64, 48]);
    assert_eq!(names(&x.slice(s![3..9])), ["block copy"]);
    assert_eq!(names(&x.t()), ["transpose"]);
    assert_eq!(names(&x.slice(s![.., ..;2])), ["map"]);
    assert_eq!(names(&(x.t() * 2.0 + x.reshape([48, 64]))), ["transpose(multiply, add)"]);
    assert_eq!(names(&x.reshape([2, -1])), [""; 0]);
}

#[test]
fn rolls_and_pads_fuse() {
    let x = counting(&device(), [16, 16]);
    assert_eq!(names(&(x.roll(1, 0) + x.roll(-1, 1) - &x * 2.0)).len(), 1);
    assert_eq!(names(&x.pad(&[[1, 1]], Pad::Edge).sum(0)).len(), 1);
}

#[test]
fn mean_and_deviation_share_a_pass() {
    let x = counting(&device(), [20, 40]);
    let kernels = ((&x - x.mean(0)) / x.std(0)).explain().kernels;
    assert_eq!((kernels.len(), kernels[0].stores.len(), kernels[0].bytes_read), (2, 2, 3200));
}

#[test]
fn a_held_intermediate_is_inlined_once_and_then_stored() -> Result<()> {
    let gpu = device();
    let held = counting(&gpu, [1000]).sin();
    let before = gpu.stats().bytes_live;
    held.sum(..).item()?;
    assert_eq!(gpu.stats().bytes_live, before);
    assert!(reasons(&held.max(..)).contains("already computed it once"));
    held.max(..).item()?;
    assert_eq!(names(&held), [""; 0]);
    Ok(())
}

#[test]
fn all_pairs_are_never_stored() -> Result<()> {
    let gpu = DeviceOptions::new().max_binding(1 << 20).open()?;
    let x = counting(&gpu, [1000]);
    let squared = (x.expand_dims(1) - &x).square().sqrt().round();
    assert_eq!((squared.max(..) - squared.sum(1).min(..)).item()?, 999.0 - 250_000.0);
    assert!(gpu.stats().bytes_pooled < 1 << 20);
    Ok(())
}

#[test]
fn contiguous_runs_move_sixteen_bytes_at_a_time() -> Result<()> {
    // Software drivers are faster word by word on a run that starts within sixteen bytes.
    for (tuning, start) in [(Tuning::Cpu, 4), (Tuning::Gpu, 1)] {
        let x = counting(&DeviceOptions::new().tuning(tuning).open()?, [1001]);
        let product = x.slice(s![start..]) * x.slice(s![..-start]);
        let source = product.explain().kernels.remove(0).wgsl.unwrap();
        assert_eq!(source.matches(": array<vec4u>;").count(), 2, "{source}");
        assert!(!source.contains("% 4u]"), "{source}");
    }
    Ok(())
}

#[test]
fn a_map_finds_the_totals_of_its_rows_itself_unless_they_are_few_and_long() {
    let gpu = device();
    let x = counting(&gpu, [256, 8192]);
    assert_eq!(names(&x.softmax(1)), ["rowwise(subtract, exp, add, maximum, divide)"]);
    let centred = &x - x.mean(keep(1));
    assert_eq!(names(&(&centred / centred.square().mean(keep(1)).sqrt())).len(), 1);
    assert_eq!(names(&(centred * 2.0).softmax(1)).len(), 1);
    for apart in [
        x.softmax(0),
        (x.t() * 2.0).softmax(1),
        x.slice(s![..9]).softmax(1),
        x.reshape([16, -1]).softmax(1),
    ] {
        assert!(names(&apart).iter().all(|name| !name.starts_with("rowwise")));
    }
}

#[test]
fn a_custom_operator_meets_only_its_own_elements() -> Result<()> {
    let endless_on_zero = "var m = a * b; while m < 1.0 { m *= 2.0; } return m;";
    let kernel = ReductionKernel::new("scaled", "x: f32 -> m: f32", "x", endless_on_zero, "1.0")?;
    let x = shared_device().full([64, 64], 0.5f32).eval()?;
    let scale: Array<f32> = kernel.commutative(true).call(&[&x], keep(1))?;
    let z = &x + scale;
    assert_eq!((&z + z.sum(keep(1))).to_vec()?, [97.5; 64 * 64]);
    Ok(())
}

#[test]
fn a_product_aligns_an_odd_operand_only_if_that_is_no_larger_than_its_source() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Cpu).open()?;
    let (odd, right) = (counting(&gpu, [300, 301]), counting(&gpu, [300, 256]));
    assert_eq!(names(&odd.slice(s![.., 1..]).matmul(&right)), ["map", "matmul"]);
    let line = odd.slice(s![0, 1..]);
    assert_eq!(names(&(line.expand_dims(1) - &line).matmul(&right)), ["matmul(subtract)"]);
    Ok(())
}

#[test]
fn the_cache_is_keyed_by_expression_and_dtype() -> Result<()> {
    let gpu = device();
    for (len, scalar) in [(100, 2.0), (7, 0.0), (5001, f32::NAN)] {
        (counting(&gpu, [len]) * scalar + scalar).eval()?;
    }
    assert_eq!((gpu.stats().compiles, gpu.stats().cache_hits), (1, 2));
    (gpu.array(&[1, 2], 2)? * 3 + 4).eval()?;
    assert_eq!(gpu.stats().compiles, 2);
    Ok(())
}

#[test]
fn the_cache_is_bounded() -> Result<()> {
    let gpu = DeviceOptions::new().max_pipelines(2).open()?;
    let x = gpu.array(&[-2, 3], 2)?;
    let results = [x.abs().eval()?, x.sign().eval()?, x.square().eval()?, x.abs().eval()?];
    assert_eq!((gpu.stats().compiles, gpu.stats().cache_evictions), (4, 2));
    assert_eq!(results.map(|y| y.to_vec().unwrap()), [[2, 3], [-1, 1], [4, 9], [2, 3]]);
    Ok(())
}

#[test]
fn small_evaluations_share_a_submission() -> Result<()> {
    let gpu = device();
    let mut x = gpu.array(&[0, 100], 2)?;
    for _ in 0..50 {
        x = (x + 1).eval()?;
    }
    assert_eq!(x.to_vec()?, [50, 150]);
    assert_eq!((gpu.stats().dispatches, gpu.stats().submissions), (50, 1));
    Ok(())
}

#[test]
fn a_small_part_of_a_large_formula_is_all_that_is_computed() {
    let gpu = device();
    let start = gpu.arange(0, 1_000_000_000, 1).slice(s![..5]);
    assert_eq!(start.roll(1, 0).to_vec().unwrap(), [4, 0, 1, 2, 3]);
    let v = counting(&gpu, [4096]);
    let pairs = (v.expand_dims(1) - &v).exp();
    for part in [pairs.slice(s![0]).roll(1, 0), pairs.slice(s![0]) + pairs.slice(s![1])] {
        let kernels = part.explain().kernels;
        assert!(kernels.iter().all(|k| k.bytes_written == 4 * 4096 && k.bytes_read < 1 << 16));
    }
}
