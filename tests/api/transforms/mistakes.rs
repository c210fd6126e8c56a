//! What the transformations refuse, and in which words.

use wgarray::prelude::*;
use wgarray::{ElementwiseKernel, Result};

use super::X;
use crate::{counting, device, shared_device};

#[track_caller]
fn says<T>(result: Result<T>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn wrong_arguments_and_results_are_named() {
    let gpu = device();
    let (x, labels) = (counting(&gpu, [3]), gpu.arange(0, 3, 1));
    says(
        grad(&x, |x| x),
        "grad: the function must return a real float with no axes, but returns float32 [3]",
    );
    says(grad(&x, |x| x.argmax(..)), "but returns int32 []");
    says(grad(&x, |x| x.complex(&x).sum(..)), "but returns complex64 []");
    says(grad(&x, |x| (x.sum(..), x)), "must return one scalar, but returns 2 arrays");
    says(
        grad((&x, &labels), |(x, _)| x.sum(..)),
        "grad: argument 1 is int32, which has no derivative",
    );
    says(grad(1.0f32, |x| x), "grad: needs at least one array");
    says(grad((&x, counting(&device(), [3])), |(x, _)| x.sum(..)), "different devices");
    says(grad(&x, |_| device().ones::<f32>([])), "a result is on another device");
    says(
        jvp(&x, counting(&gpu, [2]), |x| x),
        "jvp: tangent 0 is float32 [2], but must be float32 [3]",
    );
    says(jvp(vec![&x], vec![&x, &x], |x| x), "a list among the tangents has length 2, not 1");
    says(
        vjp(&x, |x| x.sum(..)).unwrap().1.run(&x),
        "vjp: cotangent 0 is float32 [3], but must be float32 []",
    );
    says(vmap((&x, 1.0f32), |(x, _)| x), "vmap: argument 1 has no axis to map over");
    says(
        vmap((&x, counting(&gpu, [4])), |(x, _)| x),
        "argument 1 has length 4 along its first axis, but argument 0 has 3",
    );
    says(grad(&x, |x| x.as_dyn().sum(1)), "sum: axis 1 is out of range");
}

#[test]
fn a_traced_array_cannot_be_read_inside_or_after_its_closure() -> Result<()> {
    let gpu = device();
    let (x, mut escaped) = (counting(&gpu, [3]), None);
    let words = "depends on an argument of the closure of `grad`";
    says(grad(&x, |x| x.sum(..).item()), words);
    says(vmap(&x, |x| x.eval()), words);
    says(grad(&x, |x| Ok(x.get(s![x.greater(0.0)]).wait()?.sum(..))), words);
    grad(&x, |x| escaped.insert(x.stop_gradient()).sum(..))?;
    let escaped = escaped.unwrap();
    says(escaped.to_vec(), words);
    assert!(escaped.explain().error.is_some());
    says(grad(&x, |x| (x * &escaped).sum(..))?.to_vec(), words);
    // What the closure captures is no placeholder.
    assert_eq!(grad(&x, |y| Ok(y.sum(..) * x.max(..).item()?))?.to_vec()?, [2.0; 3]);
    Ok(())
}

#[test]
fn an_operation_with_no_rule_is_named_only_where_its_derivative_counts() -> Result<()> {
    let x = counting(&shared_device(), [3]);
    let kernel = ElementwiseKernel::new("twice", "x: f32 -> y: f32", "y = 2.0 * x;")?;
    let twice = |x: &X| kernel.call::<X>(&[x]);
    says(
        grad(&x, |x| Ok(twice(&x)?.sum(..))),
        "grad: `twice` has no derivative; give it one with `custom_jvp`",
    );
    let stopped = grad(&x, |x| Ok((twice(&x)?.stop_gradient() * x).sum(..)))?;
    let compared = grad(&x, |x| Ok(twice(&x)?.greater(1.0).select(&x, 0.0).sum(..)))?;
    let (_, beside) = value_and_grad(&x, |x| (x.sum(..), twice(&x)))?;
    assert_eq!(stopped.to_vec()?, [0.0, 2.0, 4.0]);
    assert_eq!((compared.to_vec()?, beside.to_vec()?), (vec![0.0, 1.0, 1.0], vec![1.0; 3]));
    Ok(())
}

#[test]
fn checkpoints_and_loops_differentiate_no_more_than_plain_code() -> Result<()> {
    let x = counting(&device(), [3]);
    let kernel = ElementwiseKernel::new("twice", "x: f32 -> y: f32", "y = 2.0 * x;")?;
    let twice = |x: &X| kernel.call::<X>(&[x]);
    let ones = x.device().ones::<f32>(3);
    let start = |x: X| (x, &ones);
    let with_constant = |x| Ok(fori_loop(4, start(x), |_, (y, c)| Ok((y * &c, twice(&c)?)))?.0);
    let with_unused = |x| Ok(fori_loop(4, start(x), |_, (y, _)| Ok((&y * 2.0, twice(&y)?)))?.0);
    let unused_input = |x: X| Ok(checkpoint((&x, twice(&x)?), |(y, z)| (y * 2.0, z))?.0);
    let scaled = |y, c: &X| custom_jvp(y, |y: X| y * c, |_, _, t| t * c);
    let with_capture = |x| Ok(fori_loop(4, start(x), |_, (y, c)| Ok((scaled(y, &c)?, c + 1.0)))?.0);
    let check = |f: &dyn Fn(X) -> Result<X>, slope: f32| -> Result<()> {
        assert_eq!(grad(&x, |x| Ok(f(x)?.sum(..)))?.to_vec()?, [slope; 3]);
        assert_eq!(jvp(&x, &ones, f)?.1.to_vec()?, [slope; 3]);
        Ok(())
    };
    check(&with_constant, 64.0)?;
    check(&with_unused, 16.0)?;
    check(&unused_input, 2.0)?;
    check(&with_capture, 24.0)?;
    says(grad(&x, |x| Ok(fori_loop(4, x, |_, y| twice(&y))?.sum(..))), "`twice` has no derivative");
    Ok(())
}

#[test]
fn a_prepared_function_cannot_be_transformed() -> Result<()> {
    let gpu = shared_device();
    let x = counting(&gpu, [3]);
    let f = gpu.prepare(&x, |x| x + 1.0)?;
    says(vjp(&x, |x| f.run(x)), "cannot run inside another, a loop, `grad`");
    says(fori_loop(2, &x, |_, x| f.run(x)), "cannot run inside another, a loop, `grad`");
    says(vjp(&x, |y| gpu.prepare(&x, |x| x * &y)?.run(&x)), "or of a loop, `grad`");
    Ok(())
}

#[test]
fn a_custom_rule_that_cannot_serve_is_named() {
    let x = counting(&shared_device(), [3]);
    let total = |y: Result<X>| Ok(y?.sum(..));
    says(
        grad(&x, |x| total(custom_jvp(x, |x| x, |_, _, t| t.sin()))),
        "applies `sin` to a tangent",
    );
    says(
        jvp(&x, &x, |x| custom_vjp(x, |x| x, |_, _, c| c.abs())),
        "applies `abs` to a tangent or a cotangent",
    );
    says(
        grad(&x, |x| total(custom_vjp(x, |x| x, |_, _, c| c.sum(..)))),
        "custom_vjp: cotangent 0 is float32 [], but must be float32 [3]",
    );
    says(
        grad(&x, |x| total(custom_jvp(&x, |y| y * &x, |_, _, t| t))),
        "custom_jvp: it captures an array that is being differentiated",
    );
}
