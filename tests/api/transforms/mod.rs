//! Derivatives and batching as users combine them. The NumPy suite's group `transforms` holds each rule.

mod checkpoints;
mod custom;
mod guards;
mod mistakes;

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result};

use crate::{counting, device, shared_device};

type X = Array<f32>;

#[test]
fn arguments_come_back_in_their_own_form() -> Result<()> {
    let gpu = shared_device();
    let layers =
        vec![(counting(&gpu, [2]), gpu.ones::<f64>([])), (counting(&gpu, [3]), gpu.ones([]))];
    let (by_layer, [by_number, by_unused], by_empty) =
        grad((&layers, [2.0f32, 5.0], gpu.zeros::<f32>([0, 4])), |(layers, [k, _], empty)| {
            let terms = layers.iter().map(|(w, b)| w.square().sum(..) * b.cast::<f32>());
            terms.fold(empty.sum(..), |sum, term| sum + term) * k
        })?;
    assert_eq!((by_layer[0].0.to_vec()?, by_layer[0].1.item()?), (vec![0.0, 4.0], 2.0));
    assert_eq!((by_layer[1].0.to_vec()?, by_layer[1].1.item()?), (vec![0.0, 4.0, 8.0], 10.0));
    assert_eq!((by_number.item()?, by_unused.item()?, by_empty.shape()), (6.0, 0.0, &[0, 4][..]));
    Ok(())
}

#[test]
fn an_array_given_twice_or_captured_too_is_separate_variables() -> Result<()> {
    let x = shared_device().full([], 3.0f32).eval()?;
    let (a, b) = grad((&x, &x), |(a, b)| a * b.square() * &x)?;
    assert_eq!((a.item()?, b.item()?), (27.0, 54.0));
    Ok(())
}

#[test]
fn an_inner_derivative_does_not_see_the_outer_variable() -> Result<()> {
    let one = shared_device().ones::<f32>([]);
    let outer = grad(&one, |x| Ok(&x * grad(&one, |y| &x + y)?))?;
    assert_eq!(outer.item()?, 1.0);
    let third = grad(&one, |x| grad(x, |x| grad(x, |x| x.pow(5.0))))?;
    assert_eq!(third.item()?, 60.0);
    Ok(())
}

#[test]
fn a_hessian_is_the_same_in_every_order_of_the_modes() -> Result<()> {
    let gpu = shared_device();
    let (x, rows) = (counting(&gpu, [3]) + 1.0, gpu.eye::<f32>(3));
    let f = |x: X| (x.slice(s![1..]) * x.slice(s![..-1]).square()).sum(..);
    let forward_over_reverse = vmap(&rows, |v| Ok(jvp(&x, v, |x| grad(x, f))?.1))?;
    let reverse_over_forward = vmap(&rows, |v| grad(&x, |x| Ok(jvp(x, v, f)?.1)))?;
    let (_, pullback) = vjp(&x, |x| grad(x, f))?;
    for hessian in [forward_over_reverse, reverse_over_forward, vmap(&rows, |v| pullback.run(v))?] {
        assert_eq!(hessian.to_vec()?, [4.0, 2.0, 0.0, 2.0, 6.0, 4.0, 0.0, 4.0, 0.0]);
    }
    Ok(())
}

#[test]
fn a_gradient_fuses_like_any_formula_and_can_be_prepared() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [100]);
    let slope = |x: &X, k: &X| grad(x, |x| (x.sin() * x.exp2().log() * k).sum(..));
    assert_eq!(slope(&x, &gpu.ones([]))?.explain().kernels.len(), 1);
    let prepared = gpu.prepare((&x, 0.0f32), |(x, k)| slope(&x, &k))?;
    assert_eq!(prepared.run((&x, 2.0))?.to_vec()?, slope(&x, &gpu.full([], 2.0))?.to_vec()?);
    Ok(())
}

#[test]
fn the_gradient_of_many_small_slices_moves_linear_bytes() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [200, 4096]);
    let by_rows = |x: X| {
        stack(&Vec::from_iter(x.unstack(0).iter().map(|row| row.square().sum(..))), 0).sum(..)
    };
    let (slope, launched) = gpu.launches(|| grad(&x, by_rows)?.eval());
    assert!(slope?.equal(&x * 2.0).all(..).item()?);
    let bytes: u64 =
        launched.kernels.iter().map(|kernel| kernel.bytes_read + kernel.bytes_written).sum();
    assert!(bytes <= 12 * 4 * x.size(), "{} times the array", bytes / 4 / x.size());
    Ok(())
}

#[test]
fn a_bad_index_spoils_the_gradient_and_each_example() -> Result<()> {
    let gpu = shared_device();
    let (x, at) = (counting(&gpu, [4]), gpu.array(&[1, 7], 2)?);
    let slope = grad(&x, |x| x.take(&at, 0).sum(..))?;
    let picked = vmap(&at, |at| x.take(at, 0))?;
    for error in [slope.to_vec().unwrap_err(), picked.to_vec().unwrap_err()] {
        assert_eq!(error.to_string(), "take: index 7 is out of range for axis 0 of length 4");
    }
    Ok(())
}

#[test]
fn a_device_that_debugs_floats_blames_the_function_or_its_gradient() -> Result<()> {
    let gpu = DeviceOptions::new().debug_floats(true).open()?;
    let x = counting(&gpu, [3]);
    assert_eq!(grad(&x, |x| x.square().sum(..))?.to_vec()?, [0.0, 2.0, 4.0]);
    let message = grad(&x, |x| x.sqrt().sum(..))?.to_vec().unwrap_err().to_string();
    assert!(message.starts_with("grad made an infinity, at element 0"), "{message}");
    let (value, _) = value_and_grad(&x, |x| (x - 1.0).sqrt().sum(..))?;
    assert!(value.item().unwrap_err().to_string().starts_with("sqrt made NaN"));
    Ok(())
}
