//! Lines that a newcomer writes first. `tests/mistakes` has those that must not compile.

use wgarray::Result;
use wgarray::prelude::*;

use crate::{counting, device, shared_device};

#[test]
fn a_tuple_is_a_shape_or_a_list_of_axes() -> Result<()> {
    let (gpu, n) = (shared_device(), 3usize);
    let x = gpu.ones::<f32>((2, n, 4));
    assert_eq!(x.reshape((n, -1)).shape(), [3, 8]);
    assert_eq!(x.reshape((x.size(),)).shape(), [24]);
    assert_eq!(x.sum((0, -1)).to_vec()?, [8.0; 3]);
    assert_eq!(gpu.zeros::<f32>(()).ndim(), 0);
    Ok(())
}

#[test]
fn a_slice_counts_from_the_end_beside_any_integer() -> Result<()> {
    let (x, n) = (shared_device().arange(0, 8, 1), 2usize);
    let of = |index: &[wgarray::Index]| x.slice(index).to_vec();
    assert_eq!(of(&s![n..-1])?, [2, 3, 4, 5, 6]);
    assert_eq!(of(&s![n + 1..-n])?, [3, 4, 5]);
    assert_eq!(of(&s![x.shape()[0] - 3..-1,])?, [5, 6]);
    assert_eq!(of(&s![-n..])?, [6, 7]);
    let lag = &6i64;
    assert_eq!(of(&s![..-lag])?, [0, 1]);
    assert_eq!(of(&s![..-(n * 3)])?, [0, 1]);
    assert_eq!(of(&s![-4..n + 4])?, [4, 5]);
    assert_eq!(of(&s![-1..n; -2])?, [7, 5, 3]);
    assert_eq!(of(&s![NewAxis, n..-1; n, Ellipsis])?, [2, 4, 6]);
    Ok(())
}

#[test]
fn other_parts_of_an_index_are_plain_expressions() -> Result<()> {
    fn first<A, B>(a: A, _: B) -> A {
        a
    }
    let (x, n, k) = (shared_device().arange(0, 4, 1), 2usize, 1);
    let of = |index: &[wgarray::Index]| x.slice(index).to_vec();
    assert_eq!(of(&s![n..1 << 31])?, [2, 3]);
    assert_eq!(of(&s![n.."3".parse().unwrap()])?, [2]);
    assert_eq!(of(&s![first::<i32, bool>(1, true)..-1])?, [1, 2]);
    assert_eq!(of(&s![..-k - 1])?, [0, 1]);
    assert_eq!(of(&s![-&x])?, [0, 3, 2, 1]);
    assert_eq!(of(&s![])?, [0, 1, 2, 3]);
    #[rustfmt::skip]
    let longest = s![
        0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1,
        0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1, 0..1,
    ];
    assert_eq!(longest.len(), 32);
    Ok(())
}

#[test]
fn usize_is_an_element() -> Result<()> {
    let (gpu, n) = (shared_device(), 4usize);
    let positions = gpu.arange(0, n, 1);
    assert_eq!(positions.to_vec()?, [0, 1, 2, 3]);
    assert_eq!((n - 1 - &positions).cast::<f32>().to_vec()?, [3.0, 2.0, 1.0, 0.0]);
    assert_eq!(positions.sum(..).item()?, 6);
    let x = counting(&gpu, [5]);
    assert_eq!(x.take(gpu.array(&[n, 0], 2)?, 0).to_vec()?, [4.0, 0.0]);
    assert_eq!(x.dynamic_slice(n - 1, 2, 0).to_vec()?, [3.0, 4.0]);
    Ok(())
}

#[test]
fn a_vec_of_arrays_is_evaluated_together() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [100]);
    let extremes = vec![x.min(..), x.max(..)];
    let before = gpu.stats().dispatches;
    eval(&extremes)?;
    assert_eq!((extremes[0].item()?, extremes[1].item()?), (0.0, 99.0));
    assert_eq!(gpu.stats().dispatches - before, 1);
    assert!(eval([x, counting(&device(), [1])]).is_err());
    eval(Vec::<DynArray>::new())
}

#[test]
fn an_iterator_of_arrays_has_a_sum_and_a_product() -> Result<()> {
    let rows = counting(&shared_device(), [3, 2]).unstack(0);
    assert_eq!(rows.iter().sum::<Array<f32>>().to_vec()?, [6.0, 9.0]);
    assert_eq!(rows.iter().map(|row| row + 1.0).product::<Array<f32>>().to_vec()?, [15.0, 48.0]);
    Ok(())
}

#[test]
#[should_panic = "sum: the iterator has no arrays"]
fn a_sum_of_no_arrays_says_so() {
    _ = std::iter::empty::<Array<f32>>().sum::<Array<f32>>();
}

#[test]
fn a_users_own_method_may_have_numpys_name() -> Result<()> {
    trait Dot {
        fn dot(&self, other: &Self) -> Self;
    }
    impl Dot for Array<f32> {
        fn dot(&self, other: &Self) -> Self {
            self.matmul(other)
        }
    }
    let x = counting(&shared_device(), [3]);
    assert_eq!(x.dot(&x).item()?, 5.0);
    Ok(())
}
