//! Single elements that lie in one 16-byte vector, as the entries of a small matrix do, and so can
//! share a load or a store.

use super::stage::Operand;
use crate::program::Class;

/// The class of the nth operand of a hook without lanes. A store must fill the whole vector.
pub(super) fn class_among(operands: &[Operand], n: usize, writes: bool) -> Class {
    let Operand { slot, element_bytes: bytes @ (4 | 8), layout } = &operands[n] else {
        return Class::Splat;
    };
    let len = 16 / *bytes as i64;
    let shares = |other: &Operand| {
        (&other.slot, &other.element_bytes, &other.layout.axes) == (slot, bytes, &layout.axes)
            && other.layout.offset / len == layout.offset / len
    };
    let members = || (0..operands.len()).filter(|&k| shares(&operands[k]));
    let is_shared = layout.axes.iter().all(|axis| axis.stride % len == 0)
        && members().count() >= if writes { len as usize } else { 2 };
    match members().next() {
        Some(first) if is_shared => Class::Member { first, place: (layout.offset % len) as usize },
        _ => Class::Splat,
    }
}
