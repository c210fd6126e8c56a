//! Prepared functions, with the types of their arguments and results.

use std::fmt;
use std::marker::PhantomData;

use super::values::{Generator, List, Structure, Values, flatten, flatten_with_generators};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::eval::Role;
use crate::ops::{PreparedFunction, Rng, Stream};

/// A function that [`Device::prepare`] has scheduled and compiled. `A` is the type of its arguments
/// without references, and `R` that of its results.
pub struct Prepared<A, R> {
    function: PreparedFunction,
    /// The lengths of the `Vec`s among the arguments.
    lengths: Vec<usize>,
    /// What the function was traced with, in the place of each generator among the arguments.
    stand_ins: Vec<Stream>,
    results: Structure<R>,
    arguments: PhantomData<fn(A)>,
}

impl Device {
    /// Records a function once and compiles it, so that each [`run`](Prepared::run) schedules
    /// nothing, compiles nothing and, after the first few, creates no buffers.
    ///
    /// The function is called once, on placeholders with the shapes and dtypes of `examples`. The
    /// arrays and numbers that it captures are fixed from then on. Each run draws afresh from a
    /// generator, which may be captured or passed as `&mut rng`.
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
        let (List { values, generators, .. }, arguments) = flatten_with_generators(examples)?;
        let stand_ins = Vec::from_iter(generators.iter().map(|_| Stream::new(0)));
        let mut traced = None;
        let function = PreparedFunction::record(self, Role::Prepared, &values, |arrays| {
            let generators = stand_ins.iter().map(|stream| Rng::of(self, stream.clone())).collect();
            let (values, results) = flatten(function(arguments.fill_with(arrays, generators)))?;
            traced = Some(results);
            Ok(values)
        })?;
        let (lengths, results) = (arguments.lengths, traced.expect("the function has run"));
        Ok(Prepared { function, lengths, stand_ins, results, arguments: PhantomData })
    }
}

impl<A, R> Prepared<A, R> {
    /// Queues the function's kernels and returns its results, which are new arrays. It does not wait
    /// for them, and leaves the submission to a read, a write to the application's buffer or
    /// texture, or [`Device::check`].
    ///
    /// An array that is passed by value, and that nothing else holds, takes a partial update in
    /// place. A generator advances by the draws that the function makes.
    ///
    /// # Errors
    /// When an array's shape or dtype is not that of its example, when memory runs out, or when the
    /// device has failed.
    pub fn run(&self, arguments: impl Values<Owned = A>) -> Result<R> {
        let (List { values, generators, .. }, structure) = flatten_with_generators(arguments)?;
        structure.expect("run", "the arguments", &self.lengths)?;
        let stream = |generator: &Generator<'_>| match generator {
            Generator::Lent(rng) => Ok(rng.stream().clone()),
            Generator::Owned(_) => {
                Err(Error::invalid("run", "pass a generator as `&mut`, so that it advances"))
            }
        };
        let given = generators.iter().map(stream).collect::<Result<Vec<_>>>()?;
        let run = |values: &[_]| self.function.run(values);
        let results = self.function.drawing([&self.stand_ins, &given], values, run)?;
        Ok(self.results.fill(results))
    }
}

impl<A, R> fmt::Debug for Prepared<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Prepared")
    }
}
