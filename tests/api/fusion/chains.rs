//! Reductions and products that feed one another.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result};

use super::{in_both_tunings, names, peak_bytes, whole_numbers};
use crate::assert_close;

/// The squared distances of all pairs of rows.
fn distances(a: &Array<f32>, b: &Array<f32>) -> Array<f32> {
    (a.expand_dims(1) - b).square().sum(2)
}

/// The arrays that an evaluation would store, without the parts of a fold that takes several launches.
fn stored<T: wgarray::Element>(x: &Array<T>) -> Vec<String> {
    let stores = x.explain().kernels.into_iter().flat_map(|kernel| kernel.stores);
    let arrays = stores.filter(|store| !store.contains("several launches"));
    arrays.map(|store| store.split(", because").next().unwrap().to_owned()).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

fn nearest(point: &[f32], others: &[f32]) -> i32 {
    let distance = |other: &[f32]| point.iter().zip(other).map(|(x, y)| (x - y).powi(2)).sum();
    let all: Vec<f32> = others.chunks(point.len()).map(distance).collect();
    (0..all.len()).min_by(|&i, &j| all[i].total_cmp(&all[j])).unwrap() as i32
}

#[test]
fn a_short_inner_reduction_unrolls_into_its_reader() -> Result<()> {
    in_both_tunings(DeviceOptions::new(), |gpu| {
        for features in [2, 3, 8, 16] {
            let (a, host_a) = whole_numbers(gpu, [500, features], 1);
            let (b, host_b) = whole_numbers(gpu, [12, features], 2);
            let held = distances(&a, &b);
            let found = held.argmin(1);
            assert_eq!(stored(&found), ["int32 [500]"], "{features}");
            let want = host_a.chunks(features).map(|point| nearest(point, &host_b));
            assert_eq!(found.to_vec()?, Vec::from_iter(want));
            assert_eq!(held.argmin(1).to_vec()?, found.to_vec()?);
        }
        Ok(())
    })
}

#[test]
fn every_kind_of_short_fold_unrolls() -> Result<()> {
    type Fold = fn(&Array<f32>) -> Array<f32>;
    let folds: [Fold; 6] = [
        |x| x.prod([1, 2]),
        |x| x.min([1, 2]),
        |x| x.var([1, 2]),
        |x| x.argmax([1, 2]).cast(),
        |x| x.greater(5.0).any([1, 2]).cast(),
        |x| x.reshape([-1, 4]).vecdot(x.reshape([-1, 4]), 1),
    ];
    in_both_tunings(DeviceOptions::new(), |gpu| {
        let (x, _) = whole_numbers(gpu, [100, 2, 2], 3);
        for fold in folds {
            let (fused, apart) = (fold(&x).sum(0), fold(&x).eval()?.sum(0));
            assert_eq!(names(&fused).len(), 1);
            assert_close(&fused.to_vec()?, &[apart.item()?.into()], 1e-6);
        }
        Ok(())
    })
}

#[test]
fn the_forces_between_bodies_are_one_pass_wherever_the_coordinates_lie() -> Result<()> {
    in_both_tunings(DeviceOptions::new(), |gpu| {
        let (rows, host) = whole_numbers(gpu, [200, 3], 4);
        let pull = |i: usize| {
            let towards = |other: &[f32]| {
                let offset = [0, 1, 2].map(|k| other[k] - host[i / 3 * 3 + k]);
                f64::from(offset[i % 3] + 9.0) * f64::from(dot(&offset, &offset) + 1.0).powf(-1.5)
            };
            host.chunks(3).map(towards).sum()
        };
        let columns = rows.t().eval()?;
        let forces = |offset: Array<f32>, coordinates: isize, others: isize| {
            let closeness = (offset.square().sum(keep(coordinates)) + 1.0).rsqrt();
            ((offset + 9.0) * closeness.pow(3.0)).sum(others)
        };
        let by_rows = forces(&rows - rows.expand_dims(1), 2, 1);
        let by_columns = forces(columns.expand_dims(1) - columns.expand_dims(2), 0, 2);
        for (forces, turned) in [(by_rows, false), (by_columns, true)] {
            assert_eq!(stored(&forces), [format!("float32 {:?}", forces.shape())]);
            let forces = if turned { forces.eval()?.t() } else { forces };
            assert_close(&forces.to_vec()?, &Vec::from_iter((0..600).map(pull)), 1e-5);
        }
        Ok(())
    })
}

/// The distances alone would pass the budget.
#[test]
fn nearest_neighbours_fit_a_small_budget() -> Result<()> {
    nearest_neighbours_in_128_mib(DeviceOptions::new().webgpu_limits(true), [9000, 9000, 3])
}

#[test]
#[ignore = "slow; scripts/test full rust runs it"]
fn nearest_neighbours_of_30000_points_fit_a_small_budget() -> Result<()> {
    nearest_neighbours_in_128_mib(DeviceOptions::new(), [30_000, 30_000, 3])?;
    nearest_neighbours_in_128_mib(DeviceOptions::new(), [30_000, 1200, 64])
}

fn nearest_neighbours_in_128_mib(
    options: DeviceOptions,
    [points, others, features]: [usize; 3],
) -> Result<()> {
    in_both_tunings(options.memory_budget(128 << 20), |gpu| {
        let (a, host_a) = whole_numbers(gpu, [points, features], 5);
        let (b, host_b) = whole_numbers(gpu, [others, features], 6);
        let found = (a.expand_dims(1) - &b).square().sum(2).argmin(1).to_vec()?;
        for i in (0..points).step_by(997).chain([points - 1]) {
            assert_eq!(found[i], nearest(&host_a[i * features..][..features], &host_b));
        }
        assert!(gpu.stats().compiles <= 4, "{:?}", gpu.stats());
        Ok(())
    })
}

#[test]
fn a_reduction_of_a_product_runs_in_tiles_that_share_buffers_and_pipelines() -> Result<()> {
    in_both_tunings(DeviceOptions::new().webgpu_limits(true), |gpu| {
        let (x, host) = whole_numbers(gpu, [9000, 8], 7);
        let most = x.matmul(x.t()).max(1).to_vec()?;
        for (row, most) in host.chunks(8).zip(most).step_by(499) {
            assert_eq!(most, host.chunks(8).map(|other| dot(row, other)).fold(0.0, f32::max));
        }
        assert!(peak_bytes(gpu) < 40 << 20 && gpu.stats().compiles <= 4, "{:?}", gpu.stats());
        Ok(())
    })
}

/// Tiles are no larger than a binding, so a small binding tiles small arrays.
#[test]
fn tiles_give_the_results_of_whole_arrays() -> Result<()> {
    type Chain = fn(&Array<f32>, &Array<f32>) -> Array<f32>;
    let chains: [(&str, Chain); 12] = [
        ("columns", |a, b| a.matmul(b.t()).min(0)),
        ("everything", |a, b| distances(a, b).argmax(..).cast()),
        ("flattened", |a, b| a.matmul(b.t()).flatten().argmax(0).cast()),
        ("rows in groups", |a, b| a.matmul(b.t()).reshape([401, 3, 999]).logsumexp(2)),
        ("spread", |a, b| a.matmul(b.t()).var(..)),
        ("both ways", |a, b| {
            let all = distances(a, b).sqrt();
            all.min(0).mean(..) + all.min(1).mean(..)
        }),
        ("attention", |a, b| (a.matmul(b.t()) * 0.01).softmax(1).matmul(b)),
        ("batches", |a, b| {
            let (a, b) = (a.reshape([3, -1, 20]), b.reshape([3, -1, 20]));
            (a.matmul(b.matrix_transpose()) * 0.01).softmax(2).matmul(b)
        }),
        ("across the rows", |a, b| (a.matmul(b.t()) * 0.01).softmax(1).sum(0)),
        ("kernel sums", |a, b| (distances(a, b) * -0.01).exp().matmul(b.slice(s![.., 0]))),
        ("several nearest", |a, b| distances(a, b).sort(1).slice(s![.., ..3])),
        ("running sums", |a, b| a.matmul(b.t()).cumulative_sum(1).max(1)),
    ];
    let whole = Device::new()?;
    let run = |gpu: &Device, chain: Chain| {
        chain(&whole_numbers(gpu, [1203, 20], 8).0, &whole_numbers(gpu, [999, 20], 9).0).to_vec()
    };
    for (name, chain) in chains {
        let want = Vec::from_iter(run(&whole, chain)?.into_iter().map(f64::from));
        in_both_tunings(DeviceOptions::new().max_binding(256 << 10), |gpu| {
            assert_close(&run(gpu, chain)?, &want, 1e-5);
            assert!(peak_bytes(gpu) < 4 * 1203 * 999 * 2 / 3, "{name}: {:?}", gpu.stats());
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_held_value_that_tiles_have_spared_can_still_be_read() -> Result<()> {
    let gpu = DeviceOptions::new().max_binding(64 << 10).open()?;
    let (x, host) = whole_numbers(&gpu, [600, 4], 10);
    let products = x.matmul(x.t());
    drop(x);
    products.max(1).eval()?;
    assert!(peak_bytes(&gpu) < 4 * 600 * 600 / 2);
    assert_eq!(products.to_vec()?[601], dot(&host[4..8], &host[4..8]));
    Ok(())
}

#[test]
fn a_prepared_function_tiles_what_it_captures_and_what_it_is_given() -> Result<()> {
    let gpu = DeviceOptions::new().max_binding(64 << 10).open()?;
    let (x, _) = whole_numbers(&gpu, [600, 4], 10);
    let most = |x: &Array<f32>| x.matmul(x.t()).max(1);
    let prepared = gpu.prepare(&x, |given| most(&given) + most(&x))?;
    assert_eq!(prepared.run(&x)?.to_vec()?, (most(&x) * 2.0).to_vec()?);
    assert!(peak_bytes(&gpu) < 4 * 600 * 600 / 2);
    Ok(())
}

#[test]
fn the_rows_of_a_product_or_a_reduction_are_normalised_by_one_more_kernel() -> Result<()> {
    type Formula = fn(&Array<f32>) -> Array<f32>;
    let sources: [Formula; 3] = [
        |x| x.slice(s![0]).t().matmul(x.slice(s![1])),
        |x| (x.slice(s![0]).t().matmul(x.slice(s![1])) * 0.01 - 3.0).tanh().exp().sin() * 9.0,
        |x| x.sum(1),
    ];
    let norms: [Formula; 3] = [
        |h| (h * 0.125).softmax(1),
        |h| (h - h.mean(keep(1))) * (h.var(keep(1)) + 1e-5).rsqrt() + 9.0,
        |h| {
            let centred = h - h.mean(keep(1));
            &centred / (centred.square().mean(keep(1)) + 1e-5).sqrt() + 9.0
        },
    ];
    in_both_tunings(DeviceOptions::new(), |gpu| {
        let (x, _) = whole_numbers(gpu, [40, 24, 128], 11);
        for (source, norm) in sources.into_iter().flat_map(|x| norms.map(|norm| (x, norm))) {
            let fused = norm(&source(&x));
            assert_eq!(names(&fused).len(), 2, "{:#}", fused.explain());
            let want = norm(&source(&x).eval()?).to_vec()?;
            assert_close(&fused.to_vec()?, &Vec::from_iter(want.into_iter().map(f64::from)), 1e-5);
        }
        Ok(())
    })
}

#[test]
fn a_mask_that_a_few_heads_share_leaves_their_softmax_one_kernel() {
    let gpu = crate::device();
    let (scores, _) = whole_numbers(&gpu, [4, 128, 128], 14);
    let is_seen = gpu.ones::<bool>([128, 128]).tril(0);
    let kernels = names(&is_seen.select(scores, -1e9).softmax(2));
    assert!(kernels.iter().all(|name| !name.starts_with("reduce")), "{kernels:?}");
}

#[test]
fn einsum_takes_the_order_with_the_least_work() -> Result<()> {
    in_both_tunings(DeviceOptions::new(), |gpu| {
        let (a, v) = (whole_numbers(gpu, [64, 64], 12).0 / 64.0, whole_numbers(gpu, [64], 13).0);
        let a = a.eval()?;
        let chain = |matrices| (0..matrices).fold(v.clone(), |v, _| a.matmul(v));
        for (subscripts, matrices) in
            [("ij,jk,k->i", 2), ("ij,jk,kl,l->i", 3), ("ab,bc,cd,de,ef,fg,gh,hi,i->a", 8)]
        {
            let product = einsum(subscripts, &[vec![&a; matrices], vec![&v]].concat());
            let kernels = product.explain().kernels;
            assert!(kernels.iter().all(|kernel| kernel.bytes_written == 4 * 64), "{subscripts}");
            assert_eq!(product.to_vec()?, chain(matrices).to_vec()?);
        }
        Ok(())
    })
}
