//! Functions that bring their own WGSL.

use crate::dtype::DType;

/// A WGSL function of some scalars and tables, for particular dtypes.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Routine {
    pub name: String,
    /// Every name that it declares starts with [`Routine::PREFIX`], which each use replaces by one
    /// of its own. It defines `own_main`, whose result has the fields `f0`, `f1` and so on. It
    /// reads its nth table through `own_tableN(position)` and `own_lengthN()`.
    pub source: String,
    pub tables: Vec<DType>,
    pub results: Vec<DType>,
    /// As [`Function::cost`](super::Function::cost).
    pub cost: u32,
}

impl Routine {
    pub const PREFIX: &str = "own_";
}
