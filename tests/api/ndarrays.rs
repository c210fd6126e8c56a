//! Conversion to and from the `ndarray` crate.

use wgarray::Result;
use wgarray::ndarray::{self, Array2, ArrayD, ArrayView, Axis, Ix0, Ix3, ShapeBuilder};
use wgarray::prelude::*;

use crate::{counting, device, shared_device};

#[test]
fn any_strides_keep_their_values() -> Result<()> {
    let (gpu, mut rng) = (shared_device(), fastrand::Rng::with_seed(1));
    let host = ndarray::Array::from_iter(0..120).into_shape_with_order(vec![2, 3, 4, 5]).unwrap();
    for _ in 0..60 {
        let mut order = vec![0, 1, 2, 3];
        rng.shuffle(&mut order);
        let mut view = host.view().permuted_axes(order);
        for axis in 0..4 {
            let step = rng.choice([1, 1, 1, -1, -1, 2, -3]).unwrap();
            let start = isize::from(rng.u8(..8) == 0);
            view.slice_axis_inplace(Axis(axis), ndarray::Slice::new(start, None, step));
        }
        let new = rng.usize(..5);
        let view = view.insert_axis(Axis(new));
        let mut shape = view.shape().to_vec();
        shape[new] = rng.usize(..4);
        let view = view.broadcast(shape).unwrap();
        let back: ArrayD<i32> = gpu.array_from_ndarray(&view)?.to_ndarray()?;
        assert_eq!(back, view, "strides {:?}", view.strides());
    }
    let windows =
        ArrayView::from_shape((3, 2).strides((1, 1)), &[true, false, false, true]).unwrap();
    assert_eq!(gpu.array_from_ndarray(&windows)?.to_ndarray::<ndarray::Ix2>()?, windows);
    let lone = ndarray::arr0(Complex::new(1.0f32, 2.0));
    assert_eq!(gpu.array_from_ndarray(&lone)?.to_ndarray::<Ix0>()?, lone);
    Ok(())
}

#[test]
fn the_device_turns_and_broadcasts() -> Result<()> {
    let gpu = device();
    let host = Array2::from_shape_fn((20, 30), |(y, x)| (y * 30 + x) as f32);
    let turned = gpu.array_from_ndarray(&host.t())?;
    assert_eq!(gpu.stats().dispatches, 0);
    let back: Array2<f32> = pollster::block_on(turned.read_ndarray())?;
    assert_eq!((back.view(), gpu.stats().dispatches), (host.t(), 1));

    let wide = gpu.array_from_ndarray(&host.broadcast((1 << 30, 20, 30)).unwrap())?;
    assert_eq!(wide.slice(s![-1, 2, 3]).item()?, 63.0);
    Ok(())
}

#[test]
fn another_rank_is_refused() {
    let error = counting(&shared_device(), [2, 3]).to_ndarray::<Ix3>().unwrap_err();
    assert_eq!(error.to_string(), "to_ndarray: shape [2, 3] has 2 axes, not 3");
}
