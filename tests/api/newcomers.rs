//! Lines that a newcomer writes first. `tests/mistakes` has those that must not compile.

use std::process::Command;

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

#[test]
fn writes_into_views_leave_the_array_beneath() -> Result<()> {
    let gpu = device();
    let a = counting(&gpu, [4]);
    let written = |a: &Array<f32>, index: &[wgarray::Index]| {
        let mut view = a.slice(s![1..]);
        view.assign(index, 9.0);
        view
    };
    for index in [&s![0], &s![..], &s![..0]] {
        written(&a, index).to_vec()?;
        written(&a, index).eval()?;
        _ = written(&a, index).explain();
        _ = written(&a, index) + 1.0;
        gpu.prepare(&a, |a| written(&a, index))?.run(&a)?.to_vec()?;
        grad(&a, |a| written(&a, index).sum(..))?.to_vec()?;
        vmap(a.reshape([1, 4]), |a| written(&a, index))?.to_vec()?;
        fori_loop(2, &a, |_, a| written(&a.pad(&[[1, 0]], Pad::Edge), index))?.to_vec()?;
    }
    match std::env::var("LOST_WRITE").as_deref() {
        Ok("part") => a.slice(s![1..]).assign(s![0], 9.0),
        Ok("whole") => a.slice(s![1..]).assign(s![..], a.slice(s![..3])),
        Ok("dynamic") => a.slice(s![..]).dynamic_assign(1, 9.0, 0),
        Ok("constant") => gpu.zeros([2, 2]).slice(s![0]).assign(s![..], 9.0),
        _ => {}
    }
    assert_eq!(a.to_vec()?, [0.0, 1.0, 2.0, 3.0]);
    Ok(())
}

#[test]
fn only_a_write_into_a_view_that_is_never_used_gets_a_warning() {
    for kind in ["none", "part", "whole", "dynamic", "constant"] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", "newcomers::writes_into_views_leave_the_array_beneath"]);
        let output = child.env("LOST_WRITE", kind).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{errors}");
        let warns = errors.contains(&format!("the write at {}:", file!()));
        assert_eq!(warns, kind != "none", "{kind}: {errors}");
    }
}
