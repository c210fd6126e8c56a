//! The forms that arguments may take.

use std::ops::RangeFull;

use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::layout::{Shape, check_shape};

/// Seals a trait: users cannot name it, and so can neither call nor implement a method that takes it.
pub struct Private;

/// A shape: `[2, 3]`, `(2, 3)`, a slice or vector of lengths, or one length.
///
/// It cannot be implemented outside this crate.
#[diagnostic::on_unimplemented(
    message = "a shape is `[2, 3]`, `(2, 3)`, a slice of `usize` or one `usize`, not `{Self}`"
)]
pub trait IntoShape {
    #[doc(hidden)]
    fn lengths(&self, _: Private) -> Shape;
}

impl IntoShape for usize {
    fn lengths(&self, _: Private) -> Shape {
        [*self].lengths(Private)
    }
}

impl<const N: usize> IntoShape for [usize; N] {
    fn lengths(&self, _: Private) -> Shape {
        Shape::from_slice(self)
    }
}

impl IntoShape for [usize] {
    fn lengths(&self, _: Private) -> Shape {
        Shape::from_slice(self)
    }
}

impl IntoShape for Vec<usize> {
    fn lengths(&self, _: Private) -> Shape {
        Shape::from_slice(self)
    }
}

impl<S: IntoShape + ?Sized> IntoShape for &S {
    fn lengths(&self, _: Private) -> Shape {
        (**self).lengths(Private)
    }
}

pub(crate) fn shape(op: &'static str, shape: impl IntoShape) -> Result<Shape> {
    let shape = shape.lengths(Private);
    check_shape(op, &shape)?;
    Ok(shape)
}

/// One axis, as an integer that is signed or not. A negative one counts from the end.
///
/// It cannot be implemented outside this crate.
#[diagnostic::on_unimplemented(message = "this takes one axis, such as `0` or `-1`, not `{Self}`")]
pub trait IntoAxis: Copy {
    #[doc(hidden)]
    fn signed(self, _: Private) -> isize;
}

macro_rules! axes {
    ($($int:ty),*) => {$(
        impl IntoAxis for $int {
            fn signed(self, _: Private) -> isize {
                isize::try_from(self).unwrap_or(isize::MAX)
            }
        }
    )*};
}
axes!(i32, i64, isize, usize);

/// One integer, or an array, slice or vector of them, signed or not. A tuple of up to six may mix
/// their types, as in `x.reshape((n, -1))` with a `usize` called `n`. `()` is the empty list.
#[derive(Clone, Debug, Default)]
pub struct Ints(pub(crate) SmallVec<[i64; 4]>);

/// The axes that an operation works along: `..` for all, or anything that makes [`Ints`].
/// A negative axis counts from the end. See also [`keep`].
#[derive(Clone, Debug)]
pub struct Axes {
    listed: Option<Ints>,
    pub(crate) keep: bool,
}

/// Makes a reduction keep these axes with length 1, as NumPy's `keepdims=True` does.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.ones::<f32>([2, 3, 4]);
/// assert_eq!(x.sum([0, -1]).shape(), [3]);
/// assert_eq!(x.sum(keep([0, -1])).shape(), [1, 3, 1]);
/// assert_eq!(x.sum(keep(..)).shape(), [1, 1, 1]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[must_use]
pub fn keep(axes: impl Into<Axes>) -> Axes {
    Axes { keep: true, ..axes.into() }
}

/// `From` for [`Ints`], as a trait of this crate, which can word the compiler's error.
#[diagnostic::on_unimplemented(
    message = "axes and lengths are integers, such as `0`, `[0, 1]` or `(n, -1)`, not `{L}`",
    note = "`max` and `min` reduce along axes; `maximum` and `minimum` compare each element with a number or an array"
)]
pub trait FromList<L> {
    fn from_list(list: L) -> Self;
}

impl<L> From<L> for Ints
where
    Ints: FromList<L>,
{
    fn from(list: L) -> Ints {
        Ints::from_list(list)
    }
}

fn saturated(n: impl TryInto<i64>) -> i64 {
    n.try_into().unwrap_or(i64::MAX)
}

macro_rules! lists {
    ($($int:ident),*) => {$(
        impl FromList<$int> for Ints {
            fn from_list(n: $int) -> Ints {
                [n].into()
            }
        }
        lists!(@ &[$int]; &Vec<$int>; Vec<$int>; [$int; N], N; &[$int; N], N;);
    )*};
    (@ $($list:ty $(, $len:ident)?;)*) => {$(
        impl$(<const $len: usize>)? FromList<$list> for Ints {
            fn from_list(list: $list) -> Ints {
                Ints(list.iter().copied().map(saturated).collect())
            }
        }
    )*};
}

lists!(i32, i64, isize, u64, usize);

macro_rules! tuples {
    ($(($($type:ident $n:ident),*))*) => {$(
        impl<$($type: TryInto<i64>),*> FromList<($($type,)*)> for Ints {
            fn from_list(($($n,)*): ($($type,)*)) -> Ints {
                Ints(SmallVec::from_slice(&[$(saturated($n)),*]))
            }
        }

        impl IntoShape for ($(tuples!(@ $n),)*) {
            fn lengths(&self, _: Private) -> Shape {
                let ($($n,)*) = *self;
                Shape::from_slice(&[$($n),*])
            }
        }
    )*};
    (@ $n:ident) => { usize };
}

tuples! {
    ()
    (A a)
    (A a, B b)
    (A a, B b, C c)
    (A a, B b, C c, D d)
    (A a, B b, C c, D d, E e)
    (A a, B b, C c, D d, E e, F f)
}

impl<T: Into<Ints>> From<T> for Axes {
    fn from(listed: T) -> Axes {
        Axes { listed: Some(listed.into()), keep: false }
    }
}

impl From<RangeFull> for Axes {
    fn from(_: RangeFull) -> Axes {
        Axes { listed: None, keep: false }
    }
}

impl Axes {
    pub(crate) fn is_all(&self) -> bool {
        self.listed.is_none()
    }

    /// The axes as they were listed, which for `..` is none.
    pub(crate) fn listed(&self) -> &[i64] {
        self.listed.as_ref().map_or(&[], |listed| &listed.0)
    }

    /// The axes, in the order given.
    pub(crate) fn resolve(&self, op: &'static str, rank: usize) -> Result<Shape> {
        match &self.listed {
            Some(listed) => listed.axes(op, rank),
            None => Ok((0..rank).collect()),
        }
    }

    /// As [`resolve`](Self::resolve), where an axis may be listed again.
    pub(crate) fn resolve_with_repeats(&self, op: &'static str, rank: usize) -> Result<Shape> {
        match &self.listed {
            Some(listed) => listed.0.iter().map(|&given| axis(op, given, rank)).collect(),
            None => self.resolve(op, rank),
        }
    }
}

impl Ints {
    /// These integers as distinct axes.
    pub(crate) fn axes(&self, op: &'static str, rank: usize) -> Result<Shape> {
        let mut axes = Shape::new();
        for &given in &self.0 {
            let axis = axis(op, given, rank)?;
            if axes.contains(&axis) {
                return Err(Error::invalid(
                    op,
                    format!("axis {axis} appears twice in {:?}", self.0),
                ));
            }
            axes.push(axis);
        }
        Ok(axes)
    }
}

pub(crate) fn axis(op: &'static str, axis: i64, rank: usize) -> Result<usize> {
    let position = if axis < 0 { axis + rank as i64 } else { axis };
    usize::try_from(position).ok().filter(|&p| p < rank).ok_or(Error::Axis { op, axis, ndim: rank })
}

/// The value of the argument `name` for each of `count` axes. One value serves for all.
pub(crate) fn per_axis<T: Clone>(
    op: &'static str,
    name: &str,
    given: &[T],
    count: usize,
) -> Result<Vec<T>> {
    if given.len() != 1 && given.len() != count {
        let (len, each) = (given.len(), format!("one for each of {count} axes"));
        return Err(Error::invalid(
            op,
            format!("{name} has {len} items, but needs one, or {each}"),
        ));
    }
    Ok(given.iter().cycle().take(count).cloned().collect())
}

/// Refuses a value of the argument `name` that is negative, infinite or NaN.
pub(crate) fn non_negative(op: &'static str, name: &str, value: f64) -> Result<f64> {
    match value.is_finite() && value >= 0.0 {
        true => Ok(value),
        false => Err(Error::invalid(op, format!("{name} {value} must be finite and not negative"))),
    }
}
