//! Prepared functions, with the types of their arguments and results.

use std::fmt;
use std::marker::PhantomData;

use super::Array;
use crate::device::Device;
use crate::dtype::{Constant, Element};
use crate::error::Result;
use crate::ops::{DynArray, PreparedFunction, PreparedValue as Value};

/// A function that [`Device::prepare`] has scheduled and compiled. `A` is the type of its arguments
/// without references, and `R` that of its results.
pub struct Prepared<A, R> {
    function: PreparedFunction,
    typed: fn(&mut Arrays) -> R,
    arguments: PhantomData<fn(A)>,
}

/// The arguments or the results of a [`Prepared`] function: an array, a reference to one, a plain
/// number, or up to 12 of these in a tuple, or any number in a Rust array, or a `Result` of them.
///
/// It cannot be implemented outside this crate.
pub trait Values {
    /// The same without references.
    type Owned;
    /// The same with an array in every place. A number becomes one with no axes.
    type Arrays;

    #[doc(hidden)]
    fn append_to(self, list: &mut List) -> Result<()>;
    #[doc(hidden)]
    fn take_from(arrays: &mut Arrays) -> Self::Arrays;
}

pub struct List(Vec<Value>);
pub struct Arrays(std::vec::IntoIter<DynArray>);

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
        let erased = |arrays: Vec<_>| flat(function(A::take_from(&mut Arrays(arrays.into_iter()))));
        let function = PreparedFunction::record(self, &flat(examples)?, erased)?;
        Ok(Prepared { function, typed: R::take_from, arguments: PhantomData })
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
        let results = self.function.run(&flat(arguments)?)?;
        Ok((self.typed)(&mut Arrays(results.into_iter())))
    }
}

impl<A, R> fmt::Debug for Prepared<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Prepared")
    }
}

fn flat(values: impl Values) -> Result<Vec<Value>> {
    let mut list = List(Vec::new());
    values.append_to(&mut list).map(|()| list.0)
}

macro_rules! leaves {
    ($([$($generics:tt)*] $type:ty => $owned:ty, $arrays:ty, $flat:expr, $typed:expr;)*) => {$(
        impl<$($generics)*> Values for $type {
            type Owned = $owned;
            type Arrays = $arrays;

            fn append_to(self, list: &mut List) -> Result<()> {
                list.0.push($flat(self));
                Ok(())
            }

            fn take_from(arrays: &mut Arrays) -> $arrays {
                $typed(arrays.0.next().expect("as many as were flattened"))
            }
        }
    )*};
}

leaves! {
    [T: Element] T => T, Array<T>, number, Array::new;
    [T: Element] Array<T> => Self, Self, array, Array::new;
    [T: Element] &Array<T> => Array<T>, Array<T>, array, Array::new;
    [] DynArray => Self, Self, array, Into::into;
    [] &DynArray => DynArray, DynArray, array, Into::into;
}

fn number<T: Element>(number: T) -> Value {
    Value::Number(Constant::from_bytes(bytemuck::bytes_of(&number), T::DTYPE))
}

fn array(array: impl AsRef<DynArray>) -> Value {
    Value::Array(array.as_ref().clone())
}

impl<V: Values> Values for Result<V> {
    type Owned = V::Owned;
    type Arrays = V::Arrays;

    fn append_to(self, list: &mut List) -> Result<()> {
        self?.append_to(list)
    }

    fn take_from(arrays: &mut Arrays) -> V::Arrays {
        V::take_from(arrays)
    }
}

impl<V: Values, const N: usize> Values for [V; N] {
    type Owned = [V::Owned; N];
    type Arrays = [V::Arrays; N];

    fn append_to(self, list: &mut List) -> Result<()> {
        self.into_iter().try_for_each(|value| value.append_to(list))
    }

    fn take_from(arrays: &mut Arrays) -> Self::Arrays {
        std::array::from_fn(|_| V::take_from(arrays))
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        tuples!(@ $first $($rest)*);
        tuples!($($rest)*);
    };
    (@ $($part:ident)*) => {
        impl<$($part: Values),*> Values for ($($part,)*) {
            type Owned = ($($part::Owned,)*);
            type Arrays = ($($part::Arrays,)*);

            #[allow(non_snake_case)]
            fn append_to(self, list: &mut List) -> Result<()> {
                let ($($part,)*) = self;
                $($part.append_to(list)?;)*
                Ok(())
            }

            fn take_from(arrays: &mut Arrays) -> Self::Arrays {
                ($($part::take_from(arrays),)*)
            }
        }
    };
}

tuples!(A B C D E F G H I J K L);
