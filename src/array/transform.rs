//! Derivatives and batching of closures, with the types of their arguments and results.

use std::cell::OnceCell;
use std::fmt;
use std::marker::PhantomData;

use super::values::{Structure, Values, flatten, flatten_like};
use crate::device::Device;
use crate::error::Result;
use crate::ops::{DynArray, PreparedValue as Value, common_device};
use crate::transform::{self, Closure, Mode};

/// The gradient of a function that returns one real scalar, in the form of its arguments.
///
/// The closure is called once, on placeholders that cannot be read. What it captures is constant.
/// The results are lazy and fuse like any other formula, but the work of a [`checkpoint`] or a loop is
/// queued at once. The manual's page on gradients lists the rules.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let (x, y) = (gpu.array(&[1.0, 2.0, 3.0], 3)?, gpu.array(&[2.0f32, 4.0, 6.0], 3)?);
/// let (slope, offset) = (gpu.ones::<f32>([]), gpu.zeros::<f32>([]));
/// let (by_slope, by_offset) = grad((&slope, &offset), |(a, b)| (a * &x + b - &y).square().sum(..))?;
/// assert_eq!((by_slope.item()?, by_offset.item()?), (-28.0, -12.0));
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// # Errors
/// When the closure returns one, or returns anything but a real float with no axes; for an argument
/// that is no float; and for an operation with no derivative between an argument and the result.
#[doc(alias = "gradient", alias = "backward", alias = "autodiff")]
pub fn grad<A: Values, R: Values>(
    arguments: A,
    function: impl FnOnce(A::Arrays) -> R,
) -> Result<A::Arrays> {
    let (call, arguments) = Call::new("grad", arguments)?;
    let (_, gradients) =
        transform::value_and_grad(call.op, false, arguments, call.erased(function))?;
    Ok(call.arguments.fill(gradients))
}

/// The results of a function, and the [`grad`] of the first of them. Any others are just passed on.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[3.0f32, -4.0], 2)?;
/// let ((energy, lowest), slope) = value_and_grad(&x, |x| (x.square().sum(..), x.argmin(..)))?;
/// assert_eq!((energy.item()?, lowest.item()?, slope.to_vec()?), (25.0, 1, vec![6.0, -8.0]));
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// # Errors
/// As for [`grad`].
pub fn value_and_grad<A: Values, R: Values>(
    arguments: A,
    function: impl FnOnce(A::Arrays) -> R,
) -> Result<(R::Arrays, A::Arrays)> {
    let (call, arguments) = Call::new("value_and_grad", arguments)?;
    let (results, gradients) =
        transform::value_and_grad(call.op, true, arguments, call.erased(function))?;
    Ok((call.results().fill(results), call.arguments.fill(gradients)))
}

/// Forward mode: the results of a function, and how fast they change as its arguments move along
/// `tangents`. A result that is no float has zeros for its tangent.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let (x, v) = (gpu.array(&[1.0f32, 2.0], 2)?, gpu.array(&[1.0f32, 0.5], 2)?);
/// let (_, hessian_times_v) = jvp(&x, &v, |x| grad(x, |x| x.pow(3.0).sum(..)))?;
/// assert_eq!(hessian_times_v.to_vec()?, [6.0, 6.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// # Errors
/// As for [`grad`], but any results will do; and for a tangent that lacks its argument's shape or dtype.
pub fn jvp<A: Values, R: Values>(
    arguments: A,
    tangents: impl Values<Arrays = A::Arrays>,
    function: impl FnOnce(A::Arrays) -> R,
) -> Result<(R::Arrays, R::Arrays)> {
    let (call, arguments) = Call::new("jvp", arguments)?;
    let tangents = flatten_like(call.op, "the tangents", &call.arguments.lengths, tangents)?;
    let tangents = Value::arrays(&call.device, tangents);
    let (results, tangents) = transform::jvp(arguments, tangents, call.erased(function))?;
    Ok((call.results().fill(results), call.results().fill(tangents)))
}

/// Reverse mode: the results of a function, and the way back from their cotangents to those of its arguments.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let (_, pullback) = vjp(gpu.array(&[2.0f32, 3.0], 2)?, |x| x.cumulative_prod(0))?;
/// let jacobian = vmap(gpu.eye::<f32>(2), |row| pullback.run(row))?;
/// assert_eq!(jacobian.to_vec()?, [1.0, 0.0, 3.0, 2.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// # Errors
/// As for [`grad`], but any results will do.
#[allow(clippy::type_complexity)]
pub fn vjp<A: Values, R: Values>(
    arguments: A,
    function: impl FnOnce(A::Arrays) -> R,
) -> Result<(R::Arrays, Pullback<R::Arrays, A::Arrays>)> {
    let (call, arguments) = Call::new("vjp", arguments)?;
    let (results, linear) = transform::vjp(arguments, call.erased(function))?;
    let (results, lengths) = (call.results().fill(results), call.results().lengths.clone());
    Ok((results, Pullback { linear, lengths, arguments: call.arguments, results: PhantomData }))
}

/// What [`vjp`] returns: the function from the cotangents of results `R` to those of arguments `A`. It
/// keeps the arrays that it needs of the first pass until it is dropped.
pub struct Pullback<R, A> {
    linear: transform::Pullback,
    /// The lengths of the `Vec`s among the results.
    lengths: Vec<usize>,
    arguments: Structure<A>,
    results: PhantomData<fn(R)>,
}

impl<R, A> Pullback<R, A> {
    /// The cotangents of the arguments. Those given for results that are no floats have no effect.
    ///
    /// # Errors
    /// For a cotangent that lacks its result's shape or dtype, and for a custom rule that is not linear.
    pub fn run(&self, cotangents: impl Values<Arrays = R>) -> Result<A> {
        let cotangents = flatten_like("vjp", "the cotangents", &self.lengths, cotangents)?;
        Ok(self.arguments.fill(self.linear.run(Value::arrays(self.linear.device(), cotangents))?))
    }
}

impl<R, A> fmt::Debug for Pullback<R, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pullback")
    }
}

/// A function of one example, for all the examples along the first axis of its arguments at once. The
/// results have that axis first. The arrays that the closure captures are shared by all examples. From
/// a captured generator, each example draws what it would in a plain loop.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let (w, points) = (gpu.ones::<f32>(2), gpu.array(&[1.0f32, 2.0, 3.0, 4.0], [2, 2])?);
/// let per_example = vmap(&points, |x| grad(&w, |w| w.matmul(&x).square()))?;
/// assert_eq!(per_example.to_vec()?, [6.0, 12.0, 42.0, 56.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// # Errors
/// When the closure returns one, and unless all arguments have a first axis of one length.
#[doc(alias = "vectorize", alias = "batch")]
pub fn vmap<A: Values, R: Values>(
    arguments: A,
    function: impl FnOnce(A::Arrays) -> R,
) -> Result<R::Arrays> {
    let (call, arguments) = Call::new("vmap", arguments)?;
    let results = transform::vmap(arguments, call.erased(function))?;
    Ok(call.results().fill(results))
}

/// The results of a function, of which reverse mode keeps only the arguments. It runs the function
/// again on its way back, which trades time for memory.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let ten_steps = |x| checkpoint(x, |x| (0..10).fold(x, |x: Array<f32>, _| x.sin()));
/// let slope = grad(gpu.zeros::<f32>(4), |x| Ok(ten_steps(ten_steps(x)?)?.sum(..)))?;
/// assert_eq!(slope.to_vec()?, [1.0; 4]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// # Errors
/// When the closure returns one. It is called on placeholders, which cannot be read.
#[doc(alias = "remat")]
pub fn checkpoint<A: Values, R: Values>(
    arguments: A,
    function: impl FnOnce(A::Arrays) -> R,
) -> Result<R::Arrays> {
    let (call, arguments) = Call::new("checkpoint", arguments)?;
    let results = transform::checkpoint(&call.device, &arguments, call.erased(function))?;
    Ok(call.results().fill(results))
}

/// The results of a function whose forward derivative is `rule`: from the arguments, the results and the
/// tangents of the arguments to the tangents of the results. Reverse mode transposes the rule.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let round = |x| custom_jvp(x, |x: Array<f32>| x.round(), |_, _, tangent| tangent);
/// let slope = grad(gpu.array(&[1.2f32, 2.7], 2)?, |x| Ok(round(x)?.square().sum(..)))?;
/// assert_eq!(slope.to_vec()?, [2.0, 6.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// # Errors
/// When a closure returns one, or the rule returns other shapes or dtypes than the function. It is an
/// error of the differentiation if a closure captures an array that is being differentiated.
pub fn custom_jvp<A: Values, R: Values, T: Values<Arrays = R::Arrays>>(
    arguments: A,
    function: impl FnOnce(A::Arrays) -> R,
    rule: impl FnOnce(A::Arrays, R::Arrays, A::Arrays) -> T,
) -> Result<R::Arrays> {
    let (call, arguments) = Call::new("custom_jvp", arguments)?;
    let rule = call.rule(arguments.len(), |arguments, results, tangents| {
        let found = rule(arguments, results, call.arguments.fill(tangents));
        flatten_like(call.op, "the tangents", &call.results().lengths, found)
    });
    let results = transform::custom(
        Mode::Forward,
        &call.device,
        &arguments,
        call.erased(function),
        Some(rule),
    )?;
    Ok(call.results().fill(results))
}

/// The results of a function whose reverse derivative is `rule`: from the arguments, the results and the
/// cotangents of the results to the cotangents of the arguments. Forward mode transposes the rule.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let clipped = |x| custom_vjp(x, |x: Array<f32>| x, |_, _, slope| slope.clip(-1.0, 1.0));
/// let slope = grad(gpu.array(&[0.25f32, 9.0], 2)?, |x| Ok(clipped(x)?.square().sum(..)))?;
/// assert_eq!(slope.to_vec()?, [0.5, 1.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// # Errors
/// As for [`custom_jvp`], but the rule returns the shapes and dtypes of the arguments.
pub fn custom_vjp<A: Values, R: Values, C: Values<Arrays = A::Arrays>>(
    arguments: A,
    function: impl FnOnce(A::Arrays) -> R,
    rule: impl FnOnce(A::Arrays, R::Arrays, R::Arrays) -> C,
) -> Result<R::Arrays> {
    let (call, arguments) = Call::new("custom_vjp", arguments)?;
    let rule = call.rule(arguments.len(), |arguments, results, cotangents| {
        let found = rule(arguments, results, call.results().fill(cotangents));
        flatten_like(call.op, "the cotangents", &call.arguments.lengths, found)
    });
    let results = transform::custom(
        Mode::Reverse,
        &call.device,
        &arguments,
        call.erased(function),
        Some(rule),
    )?;
    Ok(call.results().fill(results))
}

/// One call of a transformation, with the structures of its function's arguments and results.
struct Call<A, R> {
    op: &'static str,
    device: Device,
    arguments: Structure<A>,
    /// Once the function has run, the structure of its results and how many arrays they have.
    results: OnceCell<(Structure<R>, usize)>,
}

impl<A, R> Call<A, R> {
    fn new(op: &'static str, arguments: impl Values<Arrays = A>) -> Result<(Self, Vec<DynArray>)> {
        let (values, arguments) = flatten(arguments)?;
        let device = common_device(op, values.iter().filter_map(Value::array))?.clone();
        let arrays = Value::arrays(&device, values);
        Ok((Call { op, device, arguments, results: OnceCell::new() }, arrays))
    }

    fn results(&self) -> &Structure<R> {
        &self.results.get().expect("the function has run").0
    }

    /// The user's function on flat lists.
    fn erased<'a, V: Values<Arrays = R>>(
        &'a self,
        function: impl FnOnce(A) -> V + 'a,
    ) -> Closure<'a> {
        Box::new(|arguments| {
            let (values, structure) = flatten(function(self.arguments.fill(arguments)))?;
            self.results.get_or_init(|| (structure, values.len()));
            Ok(Value::arrays(&self.device, values))
        })
    }

    /// A custom rule on one flat list: so many `arguments`, the results, and what it differentiates by.
    fn rule<'a>(
        &'a self,
        arguments: usize,
        rule: impl FnOnce(A, R, Vec<DynArray>) -> Result<Vec<Value>> + 'a,
    ) -> Closure<'a> {
        Box::new(move |mut all| {
            let (structure, count) = self.results.get().expect("the function has run");
            let (changes, results) = (all.split_off(arguments + count), all.split_off(arguments));
            let found = rule(self.arguments.fill(all), structure.fill(results), changes)?;
            Ok(Value::arrays(&self.device, found))
        })
    }
}
