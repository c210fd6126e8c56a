//! Typed arrays with custom kernels, and with operators that are closures.

use super::{Array, or_panic};
use crate::custom::{Argument, Given, Outputs};
use crate::dtype::Element;
use crate::error::Result;
use crate::ops::{Axes, DynArray, Private, Scan};

impl<T: Element> Argument for Array<T> {
    fn given(&self) -> Given<'_> {
        self.inner.given()
    }
}

impl<T: Element> Outputs for Array<T> {
    fn take(arrays: &mut std::vec::IntoIter<DynArray>, _: Private) -> Result<Self> {
        <DynArray as Outputs>::take(arrays, Private)?.try_into()
    }
}

/// Reductions and scans with an operator of your own. It must be associative, but need not be
/// commutative: its first argument stands for earlier elements than its second.
///
/// The closure is called once, on placeholders with no axes. It may use elementwise functions and
/// kernels of them and of plain numbers.
///
/// # Panics
/// When the axes do not fit the shape, or the closure uses anything else.
impl<T: Element> Array<T> {
    /// Combines the elements along some axes, in row-major order.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.array(&[6, 5, 12, 7], 4)?;
    /// assert_eq!(x.reduce(0, 0, |a, b| a | b).item()?, 15);
    /// assert_eq!(x.scan(0, 0, |a, b| (a + b).minimum(20)).to_vec()?, [6, 11, 20, 20]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[track_caller]
    #[must_use]
    pub fn reduce(
        &self,
        axes: impl Into<Axes>,
        identity: T,
        combine: impl FnOnce(Self, Self) -> Self,
    ) -> Self {
        let [only] = Array::reduce_tuple([self], axes, [identity], |[a], [b]| [combine(a, b)]);
        only
    }

    /// Combines each element with all before it along an axis.
    #[track_caller]
    #[must_use]
    #[doc(alias = "accumulate", alias = "associative_scan")]
    pub fn scan(
        &self,
        scan: impl Into<Scan>,
        identity: T,
        combine: impl FnOnce(Self, Self) -> Self,
    ) -> Self {
        let [only] = Array::scan_tuple([self], scan, [identity], |[a], [b]| [combine(a, b)]);
        only
    }

    /// As [`reduce`](Self::reduce), for tuples of an element from each of `fields`, which broadcast
    /// together.
    #[track_caller]
    #[must_use]
    pub fn reduce_tuple<const N: usize>(
        fields: [&Self; N],
        axes: impl Into<Axes>,
        identity: [T; N],
        combine: impl FnOnce([Self; N], [Self; N]) -> [Self; N],
    ) -> [Self; N] {
        let (fields, identity) = (fields.map(Array::as_dyn), identity.map(Into::into));
        or_panic(DynArray::reduce_tuple(fields, axes, identity, erased(combine))).map(Array::new)
    }

    /// As [`scan`](Self::scan), for tuples of an element from each of `fields`, which broadcast
    /// together.
    #[track_caller]
    #[must_use]
    pub fn scan_tuple<const N: usize>(
        fields: [&Self; N],
        scan: impl Into<Scan>,
        identity: [T; N],
        combine: impl FnOnce([Self; N], [Self; N]) -> [Self; N],
    ) -> [Self; N] {
        let (fields, identity) = (fields.map(Array::as_dyn), identity.map(Into::into));
        or_panic(DynArray::scan_tuple(fields, scan, identity, erased(combine))).map(Array::new)
    }
}

fn erased<T: Element, const N: usize>(
    combine: impl FnOnce([Array<T>; N], [Array<T>; N]) -> [Array<T>; N],
) -> impl FnOnce([DynArray; N], [DynArray; N]) -> Result<[DynArray; N]> {
    |a, b| Ok(combine(a.map(Array::new), b.map(Array::new)).map(Into::into))
}
