//! Attention and thin products: what they launch and store. The NumPy suite has their values.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Explanation, Result, Tuning};

use crate::assert_close;

type X = Array<f32>;

fn devices() -> [Device; 2] {
    [Tuning::Cpu, Tuning::Gpu].map(|tuning| DeviceOptions::new().tuning(tuning).open().unwrap())
}

fn normal<const N: usize>(gpu: &Device, shapes: [&[usize]; N]) -> [X; N] {
    let mut rng = gpu.rng(0);
    shapes.map(|shape| rng.normal::<f32>(shape).eval().unwrap())
}

fn names(explanation: &Explanation) -> Vec<&str> {
    explanation.kernels.iter().map(|kernel| kernel.name.split('(').next().unwrap()).collect()
}

#[test]
fn attention_is_found_however_it_is_written() -> Result<()> {
    for gpu in devices() {
        let [q, k, v, bias] = normal(&gpu, [&[3, 40, 16], &[3, 50, 16], &[3, 50, 8], &[40, 50]]);
        let (scores, seen) = (|| q.matmul(k.matrix_transpose()), bias.less(1.0));
        let by_hand = |x: X| {
            let powers = (&x - x.max(keep(-1))).exp();
            &powers / powers.sum(keep(-1))
        };
        for formula in [
            scores().softmax(-1).matmul(&v),
            by_hand(scores() * 0.25 + &bias).matmul(&v),
            by_hand(seen.select(scores() / 4.0, -1e9)).matmul(&v),
            (&bias - scores()).softmax(-1).matmul(&v),
            v.matrix_transpose().matmul(k.matmul(q.matrix_transpose()).softmax(1)),
            einsum("hqk,hkd->qhd", &[&einsum("hqd,hkd->hqk", &[&q, &k]).softmax(2), &v]),
            q.attention(&k, &v, Attention::new().causal(true)) * 2.0,
            q.attention(&k, &v, Attention::new().causal(true).mask(&seen)) * 2.0,
            q.attention(&k, &v, Attention::new().mask(&bias)),
            vmap((&q, &k, &v), |(q, k, v)| q.attention(&k, &v, Attention::new().mask(&seen)))?,
        ] {
            assert_eq!(names(&formula.explain()), ["attention"], "{}", formula.explain());
        }
        // Weights that are wanted too are computed once.
        let weights = scores().softmax(-1);
        let both = weights.matmul(&v).sum(..) + weights.square().sum(..);
        assert!(!names(&both.explain()).contains(&"attention"));
    }
    Ok(())
}

#[test]
fn a_computed_query_or_mask_adds_nothing_to_what_attention_stores() {
    for gpu in devices() {
        let [q, slopes] = normal(&gpu, [&[8, 2048, 64], &[8, 1, 1]]);
        let places = gpu.arange::<f32>(0.0, 2048.0, 1.0);
        let distances = (&places - places.expand_dims(1)).abs();
        let options = Attention::new().causal(true).mask(slopes * distances);
        let explanation = q.tanh().attention(&q, &q, options).explain();
        let written: u64 = explanation.kernels.iter().map(|kernel| kernel.bytes_written).sum();
        assert!(
            explanation.error.is_none() && written <= 4 * q.size() + 4 * 2048 * 2048,
            "{explanation:#}"
        );
    }
}

#[test]
fn the_guard_of_a_mask_adds_little_to_a_large_gradient() -> Result<()> {
    for gpu in devices() {
        let [q, bias] = normal(&gpu, [&[8, 4096, 4], &[4096]]);
        let launches =
            |f: &dyn Fn(X) -> X| grad(&q, |q| f(q).sum(..)).map(|x| x.explain().kernels.len());
        let plain =
            launches(&|q| (q.matmul(q.matrix_transpose()) * 0.5 + &bias).softmax(-1).matmul(&q))?;
        let guarded = launches(&|q| q.attention(&q, &q, Attention::new().mask(&bias)))?;
        assert!(guarded <= plain + plain / 8, "{guarded} launches, and {plain} with no guard");
    }
    Ok(())
}

#[test]
fn a_layer_norm_is_one_kernel_however_deep_its_input_is() {
    for gpu in devices() {
        let [x, w] = normal(&gpu, [&[3, 64], &[64, 64]]);
        let stream = (1..9).fold(x.clone(), |sum, n| sum + x.matmul(&w * n as f32).tanh());
        let [before, after] = [&stream, &stream.layer_norm(-1, 1e-5)].map(|x| x.explain());
        assert_eq!(after.kernels.len(), before.kernels.len() + 1, "{after}");
    }
}

#[test]
fn one_query_over_a_long_cache_takes_two_kernels() {
    for gpu in devices() {
        let [q, k] = normal(&gpu, [&[4, 1, 64], &[4, 4096, 64]]);
        let seen = gpu.arange::<i32>(0, 4096, 1).less(100);
        for options in [Attention::new(), Attention::new().mask(seen)] {
            assert_eq!(names(&q.attention(&k, &k, options).explain()), ["attention", "reduce"]);
        }
    }
}

/// The scores would take 2 GiB. Few features keep the work small.
#[test]
fn eight_heads_of_8192_positions_need_no_memory_for_their_scores() -> Result<()> {
    let gpu = DeviceOptions::new().memory_budget(16 << 20).open()?;
    let [q, v] = normal(&gpu, [&[8, 8192, 4], &[8, 8192, 4]]);
    let means = q.attention(q.zeros_like(), &v, Attention::new().causal(true)).eval()?;
    let last = means.slice(s![.., -1]) + 1.0;
    assert_close(&last.to_vec()?, &(v.cast::<f64>().mean(1) + 1.0).to_vec()?, 1e-5);
    Ok(())
}

#[test]
fn products_read_narrow_weights_with_no_widened_copy() -> Result<()> {
    for gpu in devices() {
        let [w, scales] = normal(&gpu, [&[256, 256], &[256]]);
        let (half, brain) = (w.cast::<f16>().eval()?, w.cast::<bf16>().eval()?);
        let bytes = (&w * 30.0 + 128.0).cast::<u8>().eval()?;
        for rows in [1, 3, 32, 200] {
            let [x] = normal(&gpu, [&[rows, 256]]);
            for w in [half.cast(), brain.cast(), (bytes.cast::<f32>() - 128.0) * &scales] {
                for w in [w.t(), w] {
                    let explanation = x.matmul(w).explain();
                    let written: u64 = explanation.kernels.iter().map(|k| k.bytes_written).sum();
                    assert!(written < 4 * 256 * 256, "{explanation}");
                }
            }
        }
    }
    Ok(())
}
