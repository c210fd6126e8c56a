//! Writes through `slice_mut`, and the error for a write that only changes a temporary view.

use wgarray::Result;
use wgarray::prelude::*;

use crate::{counting, device, shared_device};

type X = Array<f32>;

#[test]
fn writes_go_through_to_the_array() -> Result<()> {
    let gpu = shared_device();
    let mut a = gpu.zeros::<i32>([2, 3]);
    let before = a.clone();
    a.slice_mut(s![0]).assign(gpu.array(&[1, 2, 3], 3)?);
    a.slice_mut(s![1, 1..]).fill(8);
    let mut flipped = a.slice_mut(s![.., ..;-2]);
    flipped += 1;
    flipped *= gpu.array(&[10, 1], 2)?;
    flipped.slice_mut(s![1, 1]).fill(5);
    assert_eq!(flipped.to_array().to_vec()?, [40, 2, 90, 5]);
    assert_eq!(a.to_vec()?, [2, 2, 40, 5, 8, 90]);

    let (is_large, columns) = (a.greater(10), gpu.array(&[1, 0], 2)?);
    a.slice_mut(s![is_large]).fill(0);
    let mut picked = a.slice_mut(s![1, columns]);
    picked <<= 1;
    assert_eq!(a.to_vec()?, [2, 2, 0, 10, 16, 0]);
    assert_eq!(before.to_vec()?, [0; 6]);
    Ok(())
}

#[test]
fn a_write_through_a_slice_is_in_place() -> Result<()> {
    let gpu = device();
    let mut a = counting(&gpu, [1000, 1000]).eval()?;
    gpu.set_memory_budget(Some(6 << 20));
    let mut row = a.slice_mut(s![1]);
    row -= 1000.0;
    assert_eq!(a.eval()?.slice(s![1, ..2]).to_vec()?, [0.0, 1.0]);
    Ok(())
}

#[test]
fn an_update_refuses_to_lower_its_kind() -> Result<()> {
    let mut a = DynArray::from(shared_device().arange(0, 3, 1));
    let error = a.slice_mut(s![1..]).update(|x| x.multiply(1.5)).unwrap_err();
    assert!(error.to_string().contains("the result is float32"), "{error}");
    assert!(a.slice_mut(s![3]).fill(1).is_err());
    assert_eq!(Array::<i32>::try_from(a)?.to_vec()?, [0, 1, 2]);
    Ok(())
}

#[test]
fn a_lost_write_is_an_error_once() -> Result<()> {
    let gpu = device();
    let writes: [fn(&X); 11] = [
        |a| a.slice(s![1..]).assign(s![0], 9.0),
        |a| a.slice(s![1..]).assign(s![..], a.slice(s![..3])),
        |a| a.slice(s![..]).dynamic_assign(1, 9.0, 0),
        |a| a.slice(s![1..]).slice(s![1..]).assign(s![0], 9.0),
        |a| a.slice(s![1..]).slice_mut(s![0]).fill(9.0),
        |a| a.slice(s![a.device().arange(0, 2, 1)]).assign(s![0], 9.0),
        |a| a.dynamic_slice(1, 2, 0).assign(s![0], 9.0),
        |a| a.reshape([2, 2]).t().assign(s![0], 9.0),
        |a| a.as_dyn().slice(s![1..]).unwrap().assign(s![0], 9.0).unwrap(),
        |a| a.device().zeros([2, 2]).slice(s![0]).assign(s![..], 9.0),
        |a| {
            let mut part = a.slice(s![1..]);
            part += 1.0;
            part.assign(s![0], 9.0);
        },
    ];
    let a = counting(&gpu, [4]);
    let reports: [&dyn Fn() -> Result<()>; 3] =
        [&|| a.to_vec().map(drop), &|| gpu.check(), &|| gpu.sync()];
    for (n, write) in writes.iter().enumerate() {
        for report in reports {
            write(&a);
            let message = report().expect_err(&format!("write {n}")).to_string();
            assert!(message.contains(file!()) && message.contains("slice_mut"), "{message}");
            assert_eq!(a.to_vec()?, [0.0, 1.0, 2.0, 3.0]);
        }
    }
    Ok(())
}

#[test]
fn a_write_into_a_view_that_is_used_is_no_error() -> Result<()> {
    let gpu = device();
    let a = counting(&gpu, [4]);
    let written = |a: &X, index: &[wgarray::Index]| {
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
    assert_eq!(a.to_vec()?, [0.0, 1.0, 2.0, 3.0]);
    gpu.sync()
}

#[test]
fn a_write_that_a_program_merely_abandons_is_no_error() -> Result<()> {
    let gpu = device();
    let a = counting(&gpu, [4]);
    let returns_early = || {
        let mut part = a.slice(s![1..]);
        part.assign(s![0], 9.0);
        let total = a.as_dyn().add(1)?.sum(7)?;
        part.as_dyn().add(total)
    };
    assert!(returns_early().is_err());
    {
        let mut only_handle = gpu.arange::<f32>(0.0, 4.0, 1.0).reshape([2, 2]);
        only_handle.assign(s![0], 9.0);
    }
    {
        let part = a.slice(s![1..]);
        part.clone().assign(s![0], 9.0);
    }
    gpu.sync()
}
