//! Selections: `ranks` finds the elements of given ranks, and `top` the largest few. Both turn to
//! `radix` for long rows.

mod keys;
mod radix;
mod ranks;
mod top;

pub(super) use ranks::select;
pub(super) use top::top_k;
