//! The types and defaults that rows of several topics have.

use crate::error::Result;
use crate::ops::{Axes, DynArray, DynOperand, keep};

pub(super) type Operand = DynOperand<'static>;
pub(super) type Shape = Vec<usize>;
pub(super) type Many = Vec<DynArray>;
pub(super) type Two = (DynArray, DynArray);
pub(super) type Three = (DynArray, DynArray, DynArray);

pub(super) fn all() -> Axes {
    (..).into()
}

pub(super) fn over(axes: Axes, keepdims: bool) -> Axes {
    if keepdims { keep(axes) } else { axes }
}

/// The array and the axis to work along. With no `axis`, the array is flattened first.
pub(super) fn along(x: DynArray, axis: Option<isize>) -> Result<(DynArray, isize)> {
    axis.map_or_else(|| Ok((x.flatten()?, 0)), |axis| Ok((x.clone(), axis)))
}
