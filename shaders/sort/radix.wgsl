// What the kernels of a radix pass share.
//
// A pass orders each row by one byte of the key, and keeps the order of equals. Rows are cut into
// parts, numbered by the first axis, and a task is one part of one row. One launch counts each
// task's digits. A scan turns the counts into the place of each task's first item with each digit,
// and another launch moves the items there.

// The axis along the rows.
const LAST = 2u;

struct Params {
    // The lowest bit of the digit.
    shift: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 3>;
// The low and the high word of the key come first.
struct Item { f0: u32, f1: u32 }
alias Pack = array<Item, 4>;

// Writes one item, the first of the pack.
fn store(at: Index, pack: Pack) {}

// ---- Generated code replaces everything above this line. ----

const DIGITS = 256u;

fn digit_of(item: Item) -> u32 {
    return (select(item.f0, item.f1, params.shift >= 32u) >> (params.shift % 32u)) % DIGITS;
}

fn store_at(outer: Index, place: u32, item: Item) {
    var at = outer;
    at[LAST] = place;
    store(at, Pack(item, item, item, item));
}
