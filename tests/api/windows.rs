//! Sliding windows and convolution layers never store their windows.

use wgarray::prelude::*;
use wgarray::{Element, Error, Result};

use crate::{counting, device, shared_device};

/// The launches that evaluating `x` would take, and the bytes that they would write.
fn cost<T: Element>(x: &Array<T>) -> (usize, u64) {
    let kernels = x.explain().kernels;
    (kernels.len(), kernels.iter().map(|kernel| kernel.bytes_written).sum())
}

fn bytes<T: Element>(x: &Array<T>) -> u64 {
    x.size() * size_of::<T>() as u64
}

#[test]
fn a_layer_stores_one_padded_copy_and_its_result() -> Result<()> {
    let gpu = device();
    let stored = |shape: [usize; 4]| gpu.ones::<f32>(shape).eval();
    let (x, bias) = (stored([16, 64, 32, 32])?, stored([1, 64, 1, 1])?);
    let (weights, padded) = (stored([64, 64, 3, 3])?, 16 * 64 * 34 * 34 * 4);
    let layer =
        |x: &Array<f32>| (x.conv(&weights, Conv::new().same_padding()) + &bias).maximum(0.0);
    assert_eq!(cost(&layer(&x)), (2, padded + bytes(&x)));
    assert_eq!(cost(&layer(&x.tanh())).1, padded + 2 * bytes(&x));

    let halves = [&x, &weights].map(|x| x.cast::<f16>().eval());
    let [x, weights] = halves.map(Result::unwrap);
    let y = x.conv(&weights, Conv::new().same_padding());
    assert_eq!(cost(&y), (2, padded / 2 + bytes(&y)));
    Ok(())
}

#[test]
fn a_transposed_layer_is_one_product_at_any_stride_that_divides_its_taps() -> Result<()> {
    let gpu = device();
    let (x, weights) = (counting(&gpu, [1, 4, 6, 6]), counting(&gpu, [4, 2, 8, 8]));
    let y = x.conv_transpose(&weights, Conv::new().stride(8));
    assert_eq!((y.shape(), cost(&y)), (&[1, 2, 48, 48][..], (1, bytes(&y))));
    Ok(())
}

#[test]
fn a_costly_formula_is_stored_once_and_its_windows_never() {
    let gpu = device();
    let x = counting(&gpu, [64, 64]);
    for side in [2, 3, 9] {
        for (source, copies) in [(&x + 1.0, 0), (x.sin().exp(), 1)] {
            let w = source.sliding_window_view([side, side]);
            for y in [w.mean([2, 3]), w.var([2, 3]), (&w * 2.0).abs().max([2, 3])] {
                let expected = (1 + copies, copies as u64 * bytes(&x) + bytes(&y));
                assert_eq!(cost(&y), expected, "{side}: {}", y.explain());
            }
        }
    }
}

#[test]
fn a_bad_index_is_reported_though_no_window_reads_it() -> Result<()> {
    let gpu = shared_device();
    let indices = gpu.array(&[0, 99, 1, 2, 3, 0, 1, 2, 3], 9)?;
    let picked = counting(&gpu, [4]).slice(s![&indices]);
    let windows = picked.sliding_window_view(Windows::new(3).step(2).dilation(2));
    let error: Error = windows.to_vec().unwrap_err();
    assert!(error.to_string().contains("99"), "{error}");
    Ok(())
}
