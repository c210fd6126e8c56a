//! Shapes: their limits, and NumPy's broadcasting rule. `ops` passes the shapes of a call, and gets
//! a shape or an error.

use smallvec::SmallVec;

use crate::error::{Error, Result, within_limit};

pub(crate) type Shape = SmallVec<[usize; 4]>;

const MAX_RANK: u64 = 32;
/// Leaves room to count bytes and signed positions in 64 bits.
const MAX_ELEMENTS: u64 = 1 << 56;

/// The number of elements in a shape that has passed [`check_shape`].
pub(crate) fn count(shape: &[usize]) -> u64 {
    shape.iter().map(|&size| size as u64).product()
}

/// Converts a computed length of an axis, or returns a limit error. On wasm, `usize` has only 32
/// bits.
pub(crate) fn length(op: &'static str, length: u128) -> Result<usize> {
    let most = MAX_ELEMENTS.min(usize::MAX as u64);
    within_limit(op, length, "elements along one axis", most).map(|()| length as usize)
}

pub(crate) fn check_shape(op: &'static str, shape: &[usize]) -> Result<()> {
    within_limit(op, shape.len() as u64, "dimensions", MAX_RANK)?;
    // An empty axis counts as 1, because the strides of the other axes must still fit.
    let elements = shape.iter().try_fold(1, |n: u64, &size| n.checked_mul(size.max(1) as u64));
    if elements.is_none_or(|elements| elements > MAX_ELEMENTS) {
        return Err(Error::invalid(op, format!("shape {shape:?} has more than 2^56 elements")));
    }
    Ok(())
}

/// The smallest shape to which all of `shapes` broadcast.
pub(crate) fn broadcast_shapes<'a>(
    op: &'static str,
    shapes: impl IntoIterator<Item = &'a [usize]>,
) -> Result<Shape> {
    let mut joint = Shape::new();
    for shape in shapes {
        if joint.is_empty() || joint[..] == *shape {
            joint = Shape::from_slice(shape);
            continue;
        }
        let clash = |(&a, &b): (&usize, &usize)| a != b && a != 1 && b != 1;
        if joint.iter().rev().zip(shape.iter().rev()).any(clash) {
            let (left, right) = (joint.to_vec(), shape.to_vec());
            return Err(Error::Broadcast { op, left, relation: "with", right });
        }
        joint.insert_from_slice(0, &shape[..shape.len().saturating_sub(joint.len())]);
        for (size, &other) in joint.iter_mut().rev().zip(shape.iter().rev()) {
            if *size == 1 {
                *size = other;
            }
        }
    }
    check_shape(op, &joint)?;
    Ok(joint)
}
