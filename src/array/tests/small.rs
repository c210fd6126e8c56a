//! The launches and the accesses of small matrices, which take a thread each.

use crate::array::Array;
use crate::device::{Device, DeviceOptions};
use crate::error::Result;
use crate::program::{BindingWidth, Tuning};
use crate::s;
use crate::trace::Factors;

/// Matrices with 4 on the diagonal and numbers below 1 elsewhere.
fn matrices(gpu: &Device, count: usize, side: usize) -> Result<Array<f32>> {
    let entry = |n: usize| match n % side == n / side % side {
        true => 4.0,
        false => (n as f32).sin(),
    };
    gpu.array(&Vec::from_iter((0..count * side * side).map(entry)), [count, side, side])
}

fn largest_gap(a: &Array<f32>, b: &Array<f32>) -> Result<f32> {
    let pairs = a.to_vec()?.into_iter().zip(b.to_vec()?);
    Ok(pairs.map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).expect("an element"))
}

#[test]
fn matrices_of_whole_vectors_move_as_vectors() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    for (side, width) in
        [(2, BindingWidth::Vector), (3, BindingWidth::Word), (4, BindingWidth::Vector)]
    {
        let program = (matrices(&gpu, 100, side)? * 2.0).inv().as_dyn().program()?;
        let [kernel] = Vec::from_iter(program.dispatches())[..] else { panic!("several launches") };
        assert!(kernel.key.bindings.iter().all(|binding| binding.width == width), "{side}");
        assert_eq!([kernel.bytes_read, kernel.bytes_written], [400 * (side * side) as u64; 2]);
    }
    Ok(())
}

#[test]
fn a_stack_past_a_binding_is_only_cut() -> Result<()> {
    let (whole, cut) = (Device::new()?, DeviceOptions::new().max_binding(1 << 16).open()?);
    let inverse = matrices(&cut, 4000, 4)?.inv();
    let program = inverse.as_dyn().program()?;
    assert_eq!(program.dispatches().map(|kernel| kernel.bytes_read).sum::<u64>(), 4000 * 64);
    assert!(largest_gap(&inverse, &matrices(&whole, 4000, 4)?.inv())? < 1e-6);
    Ok(())
}

#[test]
fn factors_with_different_readers_are_computed_once() -> Result<()> {
    let program = matrices(&Device::new()?, 100, 3)?.pinv().as_dyn().program()?;
    assert_eq!(program.dispatches().filter(|kernel| kernel.key.label().contains("svd")).count(), 1);
    Ok(())
}

#[test]
fn a_held_inverse_is_stored_for_its_second_reader() -> Result<()> {
    let inverse = matrices(&Device::new()?, 100, 2)?.inv();
    (&inverse * 2.0).to_vec()?;
    (&inverse * 3.0).to_vec()?;
    let program = (&inverse * 4.0).as_dyn().program()?;
    assert!(program.dispatches().all(|kernel| !kernel.key.label().contains("inv")));
    Ok(())
}

/// Where singular values repeat, the least difference in rounding would give other vectors.
#[test]
fn factors_that_are_read_in_turn_belong_together() -> Result<()> {
    let orthogonal = matrices(&Device::new()?, 1000, 3)?.qr(Factors::Reduced).0;
    let a = (orthogonal.slice(s![..-1]).matmul(orthogonal.slice(s![1..]))).eval()?;
    let (u, _, vh) = a.svd(Factors::Reduced);
    assert!(largest_gap(&u.eval()?.matmul(vh.eval()?), &a)? < 1e-5);
    Ok(())
}
