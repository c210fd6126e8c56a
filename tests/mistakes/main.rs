//! A newcomer's mistakes. The error on each line must have the words of the line's comment.

use wgarray::prelude::*;

fn axes(x: &Array<f32>, y: &DynArray) {
    _ = x.max(0.0); // `maximum` and `minimum` compare each element
    _ = x.min(x); // `maximum` and `minimum` compare each element
    _ = y.max(0.0); // `maximum` and `minimum` compare each element
    _ = x.reshape("2, 3"); // such as `0`, `[0, 1]` or `(n, -1)`
    _ = x.expand_dims([0, 1]); // this takes one axis
}

fn names(x: Array<f32>, borrowed: &Array<f32>) {
    _ = x.astype::<f64>(); // `x.cast::<f32>()`
    _ = x.cumprod(0); // `x.cumulative_prod(0)`
    _ = x.cumsum(0); // `x.cumulative_sum(0)`
    _ = x.dot(&x); // `a.matmul(&b)`
    _ = borrowed.dot(&x); // CallMatmulInstead
    _ = x.ln(); // `x.log()`
    _ = x.transpose(); // `x.t()`
}

fn types(gpu: &Device, x: &Array<f32>, i: &Array<i32>) {
    _ = x.maximum(i); // `cast` converts an array
    _ = i.sqrt(); // `cast::<f32>()`
    _ = gpu.zeros::<f32>([2.0, 3.0]); // a shape is `[2, 3]`
}
