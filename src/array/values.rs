//! Arrays and numbers in tuples and lists, as the arguments and results of traced functions. They
//! go in as the user's types, and come out as a flat list and a [`Structure`] that rebuilds them.

use super::Array;
use crate::dtype::{Constant, Element};
use crate::error::{Error, Result};
use crate::ops::{DynArray, PreparedValue as Value};

/// The arguments or the results of a function that is traced, as by [`grad`](crate::grad) or
/// [`prepare`](crate::Device::prepare): an array or a plain number; up to 12 of these in a tuple, or any
/// number in a Rust array, a slice or a `Vec`, nested in any way; a reference to arrays; or a `Result`.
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

#[derive(Default)]
pub struct List {
    values: Vec<Value>,
    lengths: Vec<usize>,
}

pub struct Arrays {
    arrays: std::vec::IntoIter<DynArray>,
    lengths: std::vec::IntoIter<usize>,
}

/// How a flat list of arrays makes a `T`.
pub(super) struct Structure<T> {
    /// The length of each `Vec`, outer ones first. The type says the rest.
    pub lengths: Vec<usize>,
    take: fn(&mut Arrays) -> T,
}

impl<T> Structure<T> {
    /// `arrays` are as many as were flattened.
    pub fn fill(&self, arrays: Vec<DynArray>) -> T {
        let (arrays, lengths) = (arrays.into_iter(), self.lengths.clone().into_iter());
        (self.take)(&mut Arrays { arrays, lengths })
    }
}

pub(super) fn flatten<V: Values>(values: V) -> Result<(Vec<Value>, Structure<V::Arrays>)> {
    let mut list = List::default();
    values.append_to(&mut list)?;
    Ok((list.values, Structure { lengths: list.lengths, take: V::take_from }))
}

/// Flattens `values`, whose `Vec`s must have these `lengths`. An error calls the values `what`.
pub(super) fn flatten_like(
    op: &'static str,
    what: &str,
    lengths: &[usize],
    values: impl Values,
) -> Result<Vec<Value>> {
    let (values, structure) = flatten(values)?;
    match lengths.iter().zip(structure.lengths).find(|(wanted, given)| *wanted != given) {
        None => Ok(values),
        Some((wanted, given)) => {
            Err(Error::invalid(op, format!("a list among {what} has length {given}, not {wanted}")))
        }
    }
}

macro_rules! leaves {
    ($([$($generics:tt)*] $type:ty => $owned:ty, $arrays:ty, $flat:expr, $typed:expr;)*) => {$(
        impl<$($generics)*> Values for $type {
            type Owned = $owned;
            type Arrays = $arrays;

            fn append_to(self, list: &mut List) -> Result<()> {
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

impl<V: Values> Values for Vec<V> {
    type Owned = Vec<V::Owned>;
    type Arrays = Vec<V::Arrays>;

    fn append_to(self, list: &mut List) -> Result<()> {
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

            fn append_to(self, list: &mut List) -> Result<()> {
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
            fn append_to(self, list: &mut List) -> Result<()> {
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
