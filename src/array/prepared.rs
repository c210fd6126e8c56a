//! Prepared functions, with the types of their arguments and results.

use std::fmt;
use std::marker::PhantomData;

use super::values::{Structure, Values, flatten, flatten_like};
use crate::device::Device;
use crate::error::Result;
use crate::ops::PreparedFunction;

/// A function that [`Device::prepare`] has scheduled and compiled. `A` is the type of its arguments
/// without references, and `R` that of its results.
pub struct Prepared<A, R> {
    function: PreparedFunction,
    /// The lengths of the `Vec`s among the arguments.
    lengths: Vec<usize>,
    results: Structure<R>,
    arguments: PhantomData<fn(A)>,
}

impl Device {
    /// Records a function once and compiles it, so that each [`run`](Prepared::run) schedules
    /// nothing, compiles nothing and, after the first few, creates no buffers.
    ///
    /// The function is called once, on placeholders with the shapes and dtypes of `examples`. Whatever
    /// else it uses is fixed from then on: captured arrays and numbers, and random draws too.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let (mut x, mut v) = (gpu.ones::<f32>(1000), gpu.zeros::<f32>(1000));
    /// let step = gpu.prepare((&x, &v, 0.0f32), |(x, v, dt)| {
    ///     let v = v - &x * &dt;
    ///     (x + &v * &dt, v)
    /// })?;
    /// for dt in [0.5, 0.25] {
    ///     (x, v) = step.run((&x, &v, dt))?;
    /// }
    /// assert_eq!(x.max(..).item()?, 0.578125);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// # Errors
    /// When the function returns one, or for anything that an evaluation can fail by. Reading or
    /// evaluating what depends on a placeholder is an error too.
    #[doc(alias = "jit", alias = "compile")]
    pub fn prepare<A: Values, R: Values>(
        &self,
        examples: A,
        function: impl FnOnce(A::Arrays) -> R,
    ) -> Result<Prepared<A::Owned, R::Arrays>> {
        let ((examples, arguments), mut results) = (flatten(examples)?, None);
        let function = PreparedFunction::record(self, &examples, |arrays| {
            let (values, structure) = flatten(function(arguments.fill(arrays)))?;
            results = Some(structure);
            Ok(values)
        })?;
        let (lengths, results) = (arguments.lengths, results.expect("the function has run"));
        Ok(Prepared { function, lengths, results, arguments: PhantomData })
    }
}

impl<A, R> Prepared<A, R> {
    /// Queues the function's kernels and returns its results, which are new arrays. It does not wait
    /// for them, and leaves the submission to a read, a write to the application's buffer or
    /// texture, or [`Device::check`].
    ///
    /// # Errors
    /// When an array's shape or dtype is not that of its example, when memory runs out, or when the
    /// device has failed.
    pub fn run(&self, arguments: impl Values<Owned = A>) -> Result<R> {
        let arguments = flatten_like("run", "the arguments", &self.lengths, arguments)?;
        Ok(self.results.fill(self.function.run(&arguments)?))
    }
}

impl<A, R> fmt::Debug for Prepared<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Prepared")
    }
}
