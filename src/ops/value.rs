//! An argument or a result of a traced function: an array, or a plain number.

use super::DynArray;
use crate::device::Device;
use crate::dtype::{Constant, DType};
use crate::graph::View;

#[derive(Clone)]
pub(crate) enum Value {
    Array(DynArray),
    Number(Constant),
}

impl Value {
    pub(super) fn kind(&self) -> (DType, &[usize]) {
        match self {
            Value::Array(array) => (array.dtype(), array.shape()),
            Value::Number(number) => (number.dtype, &[]),
        }
    }

    pub fn array(&self) -> Option<&DynArray> {
        if let Value::Array(array) = self { Some(array) } else { None }
    }

    pub fn into_array(self, device: &Device) -> DynArray {
        match self {
            Value::Array(array) => array,
            Value::Number(x) => DynArray::of_view(device, View::constant(x, &[])),
        }
    }

    pub fn arrays(device: &Device, values: Vec<Value>) -> Vec<DynArray> {
        values.into_iter().map(|value| value.into_array(device)).collect()
    }
}
