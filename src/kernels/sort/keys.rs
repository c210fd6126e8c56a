//! The order of a sort, and the unsigned keys that its kernels compare.

use crate::dtype::{Constant, DType, Kind};
use crate::expr::{Function, Value};
use crate::kernels::stage::Stage;

/// The words of the key, which come before an item's own fields.
pub(super) const KEY_FIELDS: usize = 2;

/// Puts the items of each row in the order of their first field, an unsigned integer with the bits
/// of a key. Equal items keep their order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sort {
    pub axis: usize,
    pub descending: bool,
    /// The dtype of the key: a real one, of whole words.
    pub key: DType,
    /// How many of an integer key's low bits hold its value.
    pub bits: u32,
}

/// Puts in front of each item the low and the high word of an unsigned key. Rising keys put the
/// items in the sort's order.
pub(in crate::kernels) fn keyed(mut load: Stage, order: Sort) -> Stage {
    let bits = order.key.unsigned().expect("a key is real");
    let is_unsigned = order.key == bits;
    let sign = if is_unsigned { 0 } else { 1 << (order.bits - 1) };
    let flips = load.scalar(Constant::whole(if order.descending { !sign } else { sign }, bits));
    let used = load.scalar(Constant::whole((1 << order.bits) - 1, bits));

    let expr = &mut load.expr;
    let mut key = expr.results[0];
    if order.key.kind() == Kind::Float {
        let signed = if bits == DType::U32 { DType::I32 } else { DType::I64 };
        key = expr.convert(Function::Reinterpret, key, order.key);
        key = expr.convert(Function::OrderKey, key, signed);
        key = expr.convert(Function::Reinterpret, key, bits);
    }
    key = expr.apply(Function::BitwiseXor, &[key, flips]);
    key = expr.apply(Function::BitwiseAnd, &[key, used]);
    let width = expr.push(bits, Value::Literal(Constant::whole(32, bits)));
    let high = expr.apply(Function::BitwiseRightShift, &[key, width]);
    let words = [key, high].map(|word| expr.convert(Function::Cast, word, DType::U32));
    expr.results.splice(..0, words);
    load
}

/// Renumbers the fields that a store reads, so that it skips the key that [`keyed`] adds.
pub(in crate::kernels) fn past_key(mut store: Stage) -> Stage {
    for step in &mut store.expr.steps {
        if let Value::Item(n) = &mut step.value {
            *n += KEY_FIELDS;
        }
    }
    store
}
