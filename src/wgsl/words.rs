//! Generates the conversions between an item and its words, for a template that passes items between
//! workgroups. [`source`](super::source) puts them before the template.

use super::call::{decode, encode};
use super::emit::{emit, list};
use super::memory::from_words;
use crate::program::Key;

/// Defines `ItemWords`, `words_of_item` and `item_of_words`, if the key has the constant `ITEM_WORDS`.
pub(super) fn define(out: &mut String, key: &Key) {
    if !key.constants.iter().any(|constant| constant.0 == "ITEM_WORDS") {
        return;
    }
    let (mut words, mut fields) = (Vec::new(), Vec::new());
    for (n, dtype) in key.loads[0].expr.result_dtypes().enumerate() {
        let (first, bits) = (words.len(), encode(dtype, &format!("item.f{n}")));
        fields.push(decode(dtype, &from_words(dtype.size(), |k| format!("words[{}]", first + k))));
        match dtype.words() {
            1 => words.push(bits),
            count => words.extend((0..count).map(|k| format!("{bits}[{k}]"))),
        }
    }
    emit!(out, "\nalias ItemWords = array<u32, ITEM_WORDS>;");
    emit!(out, "\nfn words_of_item(item: Item) -> ItemWords {{");
    emit!(out, "    return ItemWords({});\n}}", list(words));
    emit!(out, "\nfn item_of_words(words: ItemWords) -> Item {{");
    emit!(out, "    return Item({});\n}}", list(fields));
}
