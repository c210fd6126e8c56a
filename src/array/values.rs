//! Arrays and numbers in tuples and lists, as the arguments and results of traced functions. They
//! go in as the user's types, and come out as a flat list and a [`Structure`] that rebuilds them.

use super::Array;
use crate::dtype::{Constant, Element};
use crate::error::{Error, Result};
use crate::ops::{DynArray, PreparedValue as Value, Rng};

/// The arguments or the results of a function that is traced, as by [`grad`](crate::grad) or
/// [`prepare`](crate::Device::prepare): an array or a plain number; up to 12 of these in a tuple, or any
/// number in a Rust array, a slice or a `Vec`, nested in any way; a reference to arrays; or a `Result`.
/// The arguments of `prepare` and the state of a loop may also have an [`Rng`].
///
/// This trait cannot be implemented outside this crate.
pub trait Values {
    /// This type without references.
    type Owned;
    /// This type with an array in every place. A number becomes an array with no axes.
    type Arrays;

    #[doc(hidden)]
    fn append_to<'a>(self, list: &mut List<'a>) -> Result<()>
    where
        Self: 'a;
    #[doc(hidden)]
    fn take_from(arrays: &mut Arrays) -> Self::Arrays;
}

/// Flattened values, with the length of each `Vec` among them.
#[derive(Default)]
pub struct List<'a> {
    pub(super) values: Vec<Value>,
    pub(super) generators: Vec<Generator<'a>>,
    lengths: Vec<usize>,
}

pub(super) enum Generator<'a> {
    Owned(Rng),
    Lent(&'a mut Rng),
}

impl Generator<'_> {
    pub fn rng(&self) -> &Rng {
        match self {
            Generator::Owned(rng) => rng,
            Generator::Lent(rng) => rng,
        }
    }

    /// The generator itself, or a clone of one that is only lent.
    pub fn into_rng(self) -> Rng {
        match self {
            Generator::Owned(rng) => rng,
            Generator::Lent(rng) => rng.clone(),
        }
    }
}

/// What is left of a flat list while a [`Structure`] is rebuilt from it.
pub struct Arrays {
    arrays: std::vec::IntoIter<DynArray>,
    generators: std::vec::IntoIter<Rng>,
    lengths: std::vec::IntoIter<usize>,
}

/// How a flat list of arrays makes a `T`.
pub(super) struct Structure<T> {
    /// The length of each `Vec`, outer ones first. The type says the rest.
    pub lengths: Vec<usize>,
    take: fn(&mut Arrays) -> T,
}

impl<T> Structure<T> {
    /// The `T` of these arrays, which are as many as were flattened.
    pub fn fill(&self, arrays: Vec<DynArray>) -> T {
        self.fill_with(arrays, Vec::new())
    }

    pub fn fill_with(&self, arrays: Vec<DynArray>, generators: Vec<Rng>) -> T {
        let (arrays, lengths) = (arrays.into_iter(), self.lengths.clone().into_iter());
        (self.take)(&mut Arrays { arrays, generators: generators.into_iter(), lengths })
    }

    /// Refuses other `lengths` of the `Vec`s. An error calls the values `what`.
    pub fn expect(&self, op: &'static str, what: &str, lengths: &[usize]) -> Result<()> {
        match lengths.iter().zip(&self.lengths).find(|(wanted, given)| wanted != given) {
            None => Ok(()),
            Some((wanted, given)) => Err(Error::invalid(
                op,
                format!("a list among {what} has length {given}, not {wanted}"),
            )),
        }
    }
}

pub(super) fn flatten_with_generators<'a, V: Values + 'a>(
    values: V,
) -> Result<(List<'a>, Structure<V::Arrays>)> {
    let mut list = List::default();
    values.append_to(&mut list)?;
    let lengths = std::mem::take(&mut list.lengths);
    Ok((list, Structure { lengths, take: V::take_from }))
}

pub(super) fn flatten<V: Values>(values: V) -> Result<(Vec<Value>, Structure<V::Arrays>)> {
    let (List { values, generators, .. }, structure) = flatten_with_generators(values)?;
    let reason = "a generator can only be an argument of `prepare` or a part of a loop's state; \
                  leave it out of any other result, and let any other function capture it";
    if generators.is_empty() { Ok((values, structure)) } else { Err(Error::invalid("rng", reason)) }
}

/// Flattens `values`, whose `Vec`s must have these `lengths`. An error calls the values `what`.
pub(super) fn flatten_like(
    op: &'static str,
    what: &str,
    lengths: &[usize],
    values: impl Values,
) -> Result<Vec<Value>> {
    let (values, structure) = flatten(values)?;
    structure.expect(op, what, lengths).map(|()| values)
}

macro_rules! leaves {
    ($([$($generics:tt)*] $type:ty => $owned:ty, $arrays:ty, $flat:expr, $typed:expr;)*) => {$(
        impl<$($generics)*> Values for $type {
            type Owned = $owned;
            type Arrays = $arrays;

            fn append_to<'a>(self, list: &mut List<'a>) -> Result<()> where Self: 'a {
                list.values.push($flat(self));
                Ok(())
            }

            fn take_from(arrays: &mut Arrays) -> $arrays {
                $typed(arrays.arrays.next().expect("as many as were flattened"))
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
    array.as_ref().node.unused.clear();
    Value::Array(array.as_ref().clone())
}

macro_rules! generators {
    ($($type:ty => $variant:ident;)*) => {$(
        impl Values for $type {
            type Owned = Rng;
            type Arrays = Rng;

            fn append_to<'a>(self, list: &mut List<'a>) -> Result<()> where Self: 'a {
                list.generators.push(Generator::$variant(self));
                Ok(())
            }

            fn take_from(arrays: &mut Arrays) -> Rng {
                arrays.generators.next().expect("as many as were flattened")
            }
        }
    )*};
}

generators! {
    Rng => Owned;
    &mut Rng => Lent;
}

impl<V: Values> Values for Result<V> {
    type Owned = V::Owned;
    type Arrays = V::Arrays;

    fn append_to<'a>(self, list: &mut List<'a>) -> Result<()>
    where
        Self: 'a,
    {
        self?.append_to(list)
    }

    fn take_from(arrays: &mut Arrays) -> V::Arrays {
        V::take_from(arrays)
    }
}

impl<V: Values, const N: usize> Values for [V; N] {
    type Owned = [V::Owned; N];
    type Arrays = [V::Arrays; N];

    fn append_to<'a>(self, list: &mut List<'a>) -> Result<()>
    where
        Self: 'a,
    {
        self.into_iter().try_for_each(|value| value.append_to(list))
    }

    fn take_from(arrays: &mut Arrays) -> Self::Arrays {
        std::array::from_fn(|_| V::take_from(arrays))
    }
}

impl<V: Values> Values for Vec<V> {
    type Owned = Vec<V::Owned>;
    type Arrays = Vec<V::Arrays>;

    fn append_to<'a>(self, list: &mut List<'a>) -> Result<()>
    where
        Self: 'a,
    {
        list.lengths.push(self.len());
        self.into_iter().try_for_each(|value| value.append_to(list))
    }

    fn take_from(arrays: &mut Arrays) -> Self::Arrays {
        let len = arrays.lengths.next().expect("as many as were flattened");
        (0..len).map(|_| V::take_from(arrays)).collect()
    }
}

/// A reference stands for a clone, which is cheap.
macro_rules! references {
    ($([$($generics:tt)*] $type:ty => $owned:ty;)*) => {$(
        impl<$($generics)*> Values for &$type {
            type Owned = <$owned as Values>::Owned;
            type Arrays = <$owned as Values>::Arrays;

            fn append_to<'a>(self, list: &mut List<'a>) -> Result<()> where Self: 'a {
                self.to_owned().append_to(list)
            }

            fn take_from(arrays: &mut Arrays) -> Self::Arrays {
                <$owned>::take_from(arrays)
            }
        }
    )*};
}

references! {
    [V: Values + Clone] [V] => Vec<V>;
    [V: Values + Clone] Vec<V> => Vec<V>;
    [V: Values + Clone, const N: usize] [V; N] => [V; N];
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
            fn append_to<'a>(self, list: &mut List<'a>) -> Result<()> where Self: 'a {
                let ($($part,)*) = self;
                $($part.append_to(list)?;)*
                Ok(())
            }

            fn take_from(arrays: &mut Arrays) -> Self::Arrays {
                ($($part::take_from(arrays),)*)
            }
        }

        references!([$($part: Values + Clone),*] ($($part,)*) => ($($part,)*););
    };
}

tuples!(A B C D E F G H I J K L);
