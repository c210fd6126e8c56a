//! Operands that may be arrays or plain numbers.

use std::borrow::Cow;

use super::array::DynArray;
use crate::dtype::Scalar;

/// An operand of a [`DynArray`] method: an array, a reference to one, or a plain number.
#[derive(Clone, Debug)]
pub struct DynOperand<'a>(pub(crate) Form<'a>);

#[derive(Clone, Debug)]
pub(crate) enum Form<'a> {
    Array(Cow<'a, DynArray>),
    Scalar(Scalar),
}

impl DynOperand<'_> {
    pub(crate) fn array(&self) -> Option<&DynArray> {
        match &self.0 {
            Form::Array(array) => Some(array),
            Form::Scalar(_) => None,
        }
    }
}

impl<'a> From<&'a DynArray> for DynOperand<'a> {
    fn from(array: &'a DynArray) -> DynOperand<'a> {
        DynOperand(Form::Array(Cow::Borrowed(array)))
    }
}

impl From<DynArray> for DynOperand<'_> {
    fn from(array: DynArray) -> Self {
        DynOperand(Form::Array(Cow::Owned(array)))
    }
}

impl<S: Into<Scalar>> From<S> for DynOperand<'_> {
    fn from(scalar: S) -> Self {
        DynOperand(Form::Scalar(scalar.into()))
    }
}
