//! Concatenation and stacking.

use crate::error::{Error, Result};
use crate::layout::{check_shape, length};
use crate::ops::elementwise::promote;
use crate::ops::{DynArray, IntoAxis, Private, common_device};
use crate::trace::Primitive;

impl DynArray {
    /// Joins arrays along an axis that they have. All their other lengths must agree.
    #[doc(alias = "concatenate")]
    pub fn concat(arrays: &[impl AsRef<DynArray>], axis: impl IntoAxis) -> Result<DynArray> {
        join("concat", &arrays.iter().map(AsRef::as_ref).collect::<Vec<_>>(), axis.signed(Private))
    }

    /// Joins arrays of one shape along a new axis.
    pub fn stack(arrays: &[impl AsRef<DynArray>], axis: impl IntoAxis) -> Result<DynArray> {
        let (mut expanded, axis) = (Vec::new(), axis.signed(Private));
        for array in arrays.iter().map(AsRef::as_ref) {
            let first = arrays[0].as_ref().shape();
            if array.shape() != first {
                return Err(Error::invalid(
                    "stack",
                    format!("shapes {first:?} and {:?} differ", array.shape()),
                ));
            }
            let mut shape = array.node.shape.clone();
            shape.insert(crate::ops::args::axis("stack", axis as i64, array.ndim() + 1)?, 1);
            expanded.push(array.reshaped(&shape));
        }
        join("stack", &expanded.iter().collect::<Vec<_>>(), axis)
    }
}

fn join(op: &'static str, arrays: &[&DynArray], axis: isize) -> Result<DynArray> {
    let device = common_device(op, arrays.iter().copied())?;
    let dtype = promote(op, &arrays.iter().map(|&array| array.into()).collect::<Vec<_>>())?;
    let (first, axis) = (arrays[0].shape(), arrays[0].axis(op, axis)?);
    let mut shape = arrays[0].node.shape.clone();
    for other in arrays[1..].iter().map(|array| array.shape()) {
        let agrees = |k: usize| k == axis || first[k] == other[k];
        if other.len() != first.len() || !(0..first.len()).all(agrees) {
            let reason =
                format!("shapes {first:?} and {other:?} may differ only along axis {axis}");
            return Err(Error::invalid(op, reason));
        }
        shape[axis] = length(op, shape[axis] as u128 + other[axis] as u128)?;
    }
    check_shape(op, &shape)?;

    let pieces =
        arrays.iter().filter(|array| array.size() > 0).map(|array| array.cast(dtype).node.view());
    Ok(DynArray::computed(device, dtype, &shape, Primitive::Concat(axis), pieces))
}
