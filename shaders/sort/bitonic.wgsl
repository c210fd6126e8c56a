// Sorts short rows in workgroup memory, by Batcher's bitonic network. A workgroup takes as many
// rows as fit. Only keys and positions move, and the positions break ties, so the sort is stable.

const THREADS = 64u;
// The axis along the rows.
const LAST = 1u;
// 1 when keys have a high word.
const WIDE = 1u;

struct Params {
    rows: u32,
    len: u32,
    // The power of two that each row is padded to, and the entries of all a workgroup's rows.
    span: u32,
    slots: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 2>;
// The low and the high word of the key come first.
struct Item { f0: u32, f1: u32 }
alias Pack = array<Item, 4>;

// The index at which the nth row starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// `load` and `store` move one item, the first of the pack.
fn load(at: Index) -> Pack { return Pack(); }
fn store(at: Index, pack: Pack) {}

// ---- Generated code replaces everything above this line. ----

const TILE = 1024u;

// The low word of each key and its position in the row, and the high word.
var<workgroup> entries: array<vec2u, TILE>;
var<workgroup> highs: array<u32, max(TILE * WIDE, 1u)>;

fn put_in_order(i: u32, j: u32) {
    let a = entries[i];
    let b = entries[j];
    var swaps = select(a.x > b.x, a.y > b.y, a.x == b.x);
    if WIDE == 1u {
        let high = vec2u(highs[i], highs[j]);
        swaps = select(high.x > high.y, swaps, high.x == high.y);
        if swaps {
            highs[i] = high.y;
            highs[j] = high.x;
        }
    }
    if swaps {
        entries[i] = b;
        entries[j] = a;
    }
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let span_bits = firstTrailingBit(params.span);
    let first_row = (group.y * grid.x + group.x) * (params.slots >> span_bits);

    for (var slot = thread; slot < params.slots; slot += THREADS) {
        let row = first_row + (slot >> span_bits);
        var at = seek_outer(row);
        at[LAST] = slot & (params.span - 1u);
        // Padding sorts last.
        var key = vec2u(~0u);
        if (row < params.rows) & (at[LAST] < params.len) {
            let item = load(at)[0];
            key = vec2u(item.f0, item.f1);
        }
        entries[slot] = vec2u(key.x, at[LAST]);
        if WIDE == 1u { highs[slot] = key.y; }
    }
    workgroupBarrier();

    for (var run = 1u; run < params.span; run *= 2u) {
        // Two sorted runs merge by one step against the mirror image, and then by halving.
        for (var gap = run; gap > 0u; gap /= 2u) {
            let partner = select(gap, 2u * run - 1u, gap == run);
            for (var pair = thread; pair < params.slots / 2u; pair += THREADS) {
                let i = 2u * pair - (pair & (gap - 1u));
                put_in_order(i, i ^ partner);
            }
            workgroupBarrier();
        }
    }

    for (var slot = thread; slot < params.slots; slot += THREADS) {
        let row = first_row + (slot >> span_bits);
        var at = seek_outer(row);
        at[LAST] = entries[slot].y;
        if (row < params.rows) & (at[LAST] < params.len) {
            let pack = load(at);
            at[LAST] = slot & (params.span - 1u);
            store(at, pack);
        }
    }
}
