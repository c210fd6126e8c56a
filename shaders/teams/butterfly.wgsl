// Combines items within a subgroup, by shuffles.

struct Item { f0: f32 }
fn combine(item: Item, other: Item) -> Item { return item; }
// The item of the thread whose number in the subgroup differs by these bits.
fn shuffle(item: Item, bits: u32) -> Item { return item; }

// ---- Generated code replaces everything above this line. ----

// Each run of `count` lanes, a power of two, gets the result of its own items. The two threads of a
// pair combine their items in the same order, so that they round alike.
fn butterfly(item: Item, lane: u32, count: u32) -> Item {
    var total = item;
    for (var bits = 1u; bits < count; bits *= 2u) {
        let other = shuffle(total, bits);
        var low = total;
        var high = other;
        if (lane & bits) != 0u {
            low = other;
            high = total;
        }
        total = combine(low, high);
    }
    return total;
}
