#![allow(unused)]
use crate::error::Result;
use crate::ir::Tensor;
use crate::trace::Factorization;

pub(super) fn factorize<'a>(how: Factorization, inputs: &[Tensor<'a>]) -> Option<Vec<Tensor<'a>>> {
    None
}
