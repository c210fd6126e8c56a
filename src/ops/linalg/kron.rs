//! The Kronecker product.

use crate::error::Result;
use crate::layout::check_shape;
use crate::ops::DynArray;

impl DynArray {
    /// The Kronecker product: a block for each element of this array, which is that element times
    /// `other`. The array with fewer axes gets leading ones of length 1.
    pub fn kron(&self, other: impl AsRef<DynArray>) -> Result<DynArray> {
        kron(self, other.as_ref())
    }
}

fn kron(a: &DynArray, b: &DynArray) -> Result<DynArray> {
    let (op, rank) = ("kron", a.ndim().max(b.ndim()));
    let [blocks, block] = [a, b].map(|x| [&vec![1; rank - x.ndim()], x.shape()].concat());
    let shape: Vec<_> = blocks.iter().zip(&block).map(|(m, n)| m.saturating_mul(*n)).collect();
    check_shape(op, &shape)?;
    // Each axis of the result is one of `a` and then one of `b`. Those of length 1 are left out, to
    // stay within the most axes that an array can have.
    let pairs = blocks.into_iter().zip(block).flat_map(|(m, n)| [(m, 1), (1, n)]);
    let (outer, inner): (Vec<_>, Vec<_>) = pairs.filter(|&pair| pair != (1, 1)).unzip();
    check_shape(op, &outer)?;
    Ok(a.reshaped(&outer).contract(op, &b.reshaped(&inner), 0)?.reshaped(&shape))
}
