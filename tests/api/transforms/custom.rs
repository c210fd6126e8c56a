//! Custom rules, for functions and for users' kernels, under every transformation.

use wgarray::prelude::*;
use wgarray::{ElementwiseKernel, RawKernel, Result};

use super::X;
use crate::{counting, shared_device};

/// The derivative, the Jacobian's product with `x` and the second derivative of `f`, which acts on the last axis.
fn derivatives(x: &X, f: impl Fn(X) -> Result<X>) -> Result<[Vec<f32>; 3]> {
    let slope = |x: X| grad(x, |x| Ok(f(x)?.sum(..)));
    let rows = stack(&[x, x], 0);
    let first = slope(x.clone())?.to_vec()?;
    assert_eq!(vmap(&rows, slope)?.to_vec()?, first.repeat(2));
    assert_eq!(grad(&rows, |rows| Ok(vmap(rows, &f)?.sum(..)))?.to_vec()?, first.repeat(2));
    assert_eq!(grad(x, |x| Ok(checkpoint(x, &f)?.sum(..)))?.to_vec()?, first);
    assert_eq!(x.device().prepare(x, slope)?.run(x)?.to_vec()?, first);
    Ok([first, jvp(x, x, &f)?.1.to_vec()?, grad(x, |x| Ok(slope(x)?.sum(..)))?.to_vec()?])
}

#[test]
fn a_kernel_gets_both_modes_from_either_rule() -> Result<()> {
    let x = counting(&shared_device(), [3]);
    let kernel = ElementwiseKernel::new("cube", "x: f32 -> y: f32", "y = x * x * x;")?;
    let (cube, rule) = (|x: X| kernel.call::<X>(&[&x]), |x: X, _: X, t: X| 3.0 * x.square() * t);
    let want = [[0.0, 3.0, 12.0], [0.0, 3.0, 24.0], [0.0, 6.0, 12.0]].map(Vec::from);
    assert_eq!(derivatives(&x, |x| custom_jvp(x, cube, rule))?, want);
    assert_eq!(derivatives(&x, |x| custom_vjp(x, cube, rule))?, want);
    Ok(())
}

#[test]
fn a_rule_may_call_its_own_function() -> Result<()> {
    fn reversed(kernel: &RawKernel, x: X) -> Result<X> {
        custom_vjp(x, |x| kernel.call::<X>(&[&x], [1, 1, 1]), |_, _, c| reversed(kernel, c))
    }
    let source = "@compute @workgroup_size(3)
        fn main(@builtin(local_invocation_index) i: u32) { store_y(2u - i, load_x(i)); }";
    let kernel = RawKernel::new("reverse", "x[n]: f32 -> y[n]: f32", source)?;
    let x = counting(&shared_device(), [3]);
    let got = derivatives(&x, |x| Ok(reversed(&kernel, x.square())? * &x))?;
    assert_eq!(got, [[4.0, 3.0, 0.0], [0.0, 3.0, 0.0], [8.0, 6.0, 4.0]].map(Vec::from));
    Ok(())
}

#[test]
fn a_rule_sees_integers_several_results_and_what_an_outer_vmap_maps() -> Result<()> {
    let gpu = shared_device();
    let (x, scales) = (counting(&gpu, [3]), gpu.array(&[1.0f32, 10.0], 2)?);
    let slopes = vmap(&scales, |scale| {
        grad(&x, |x| {
            let both = |(x, n): (X, Array<i32>)| (&x * n.cast::<f32>(), x.argmax(..));
            let (y, _) = custom_vjp((x, 2), both, |(_, n), _, (c, _)| (c * &scale, n))?;
            Ok(y.sum(..))
        })
    })?;
    assert_eq!(slopes.to_vec()?, [1.0, 1.0, 1.0, 10.0, 10.0, 10.0]);
    Ok(())
}

#[test]
fn a_rule_may_have_loops_and_checkpoints() -> Result<()> {
    let x = counting(&shared_device(), [3]);
    let power = |x: X| Ok(fori_loop(4, (&x, &x), |_, (y, x)| (y * &x, x))?.0);
    let by_forward_mode = |x| custom_jvp(x, power, |x, _, t| Ok(jvp(x, t, power)?.1));
    let want = [[0.0, 5.0, 80.0], [0.0, 5.0, 160.0], [0.0, 20.0, 160.0]].map(Vec::from);
    assert_eq!(derivatives(&x, by_forward_mode)?, want);

    let squared = |x: X| custom_jvp(x, |x: X| x, |_, _, t| checkpoint(t, |t| t.square()));
    let message = grad(&x, |x| Ok(squared(x)?.sum(..))).unwrap_err().to_string();
    assert!(message.contains("applies `square` to a tangent"), "{message}");
    Ok(())
}

#[test]
fn a_rule_may_give_constant_zeros() -> Result<()> {
    let x = counting(&shared_device(), [3]);
    let frozen = |x: X| custom_jvp(x, |x: X| x, |x, _, _| x.device().zeros::<f32>(3));
    let (y, pullback) = vjp(&x, |x| Ok(checkpoint(frozen(x.clone())?, |y| y.square())? + x))?;
    // So deep a formula has the device survey all its lazy work, with what the pullback holds.
    let deep = (0..2000).fold(y, |y, _| y + 1.0);
    assert_eq!(deep.to_vec()?, [2000.0, 2002.0, 2006.0]);
    assert_eq!(pullback.run(&x)?.to_vec()?, x.to_vec()?);
    Ok(())
}
