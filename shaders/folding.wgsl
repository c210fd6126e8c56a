// Folds one thread's share of a task in its registers, for reduce.wgsl and rowwise.wgsl.

// Threads in a team, which take turns along the task's loads.
const TEAM = 8u;
// 1 when packs lie along the axes that are folded.
const ALONG_ROWS = 1u;
// 1 when the operator is not commutative. A team is then one thread.
const IN_ORDER = 0u;
// 1 when the last pack of a row can be short.
const RAGGED = 1u;

alias Index = array<u32, 3>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// The index of a task's nth load.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
// The index TEAM loads further on.
fn advance(at: Index) -> Index { return at; }
// The items that start at an index, and how many of them lie within the axis.
fn load_in(phase: u32, at: Index) -> Pack { return Pack(); }
fn load_lanes(at: Index) -> u32 { return 4u; }
// An associative operator, and its neutral item.
fn combine(item: Item, other: Item) -> Item { return item; }
fn identity() -> Item { return Item(); }
// 1 when the operator is so much code that loops should stand for copies of it.
const BULKY = 0u;

// ---- Generated code replaces everything above this line. ----

// Rounding error grows with the length of a chain of additions, so chains are cut at this many.
const BLOCK = 64u;

fn combine_packs(a: Pack, b: Pack) -> Pack {
    var pack = a;
    if BULKY == 0u {
        pack = Pack(combine(a[0], b[0]), combine(a[1], b[1]), combine(a[2], b[2]), combine(a[3], b[3]));
    }
    if BULKY == 1u {
        for (var lane = 0; lane < 4; lane++) { pack[lane] = combine(a[lane], b[lane]); }
    }
    return pack;
}

fn combine_lanes(pack: Pack) -> Item {
    var item = pack[0];
    if BULKY == 0u {
        item = combine(combine(item, pack[1]), combine(pack[2], pack[3]));
    }
    if BULKY == 1u {
        for (var lane = 1; lane < 4; lane++) { item = combine(item, pack[lane]); }
    }
    return item;
}

fn accumulated(block: Pack, pack: Pack) -> Pack {
    if IN_ORDER == 1u && ALONG_ROWS == 1u {
        return Pack(combine(block[0], combine_lanes(pack)), block[1], block[2], block[3]);
    }
    return combine_packs(block, pack);
}

fn load_within_row(phase: u32, at: Index) -> Pack {
    var pack = load_in(phase, at);
    if RAGGED == 1u {
        let lanes = load_lanes(at);
        if lanes < 2u { pack[1] = identity(); }
        if lanes < 3u { pack[2] = identity(); }
        if lanes < 4u { pack[3] = identity(); }
    }
    return pack;
}

fn fold(phase: u32, outer: Index, first: u32, end: u32) -> Pack {
    let nothing = Pack(identity(), identity(), identity(), identity());
    var total = nothing;
    var at = seek_inner(outer, first);
    var n = first;
    while n < end {
        let block_end = min(n + BLOCK * TEAM, end);
        var block = nothing;
        for (; n < block_end; n += TEAM) {
            let pack = load_within_row(phase, at);
            block = accumulated(block, pack);
            at = advance(at);
        }
        total = combine_packs(total, block);
    }
    return total;
}
