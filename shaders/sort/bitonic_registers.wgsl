// Sorts short rows by Batcher's bitonic network, with several entries in each thread's registers.
// A workgroup takes a tile of whole rows. Only keys and positions move, and the positions break
// ties, so the sort is stable.
//
// A step of the network compares the slots that differ in one bit. A thread holds the slots that
// differ only in a window of bits, and so takes the steps of all those bits with no barrier.

const THREADS = 256u;
// The entries of each thread: a power of two.
const KEYS = 8u;
// The axis along the rows.
const LAST = 1u;
// 1 when keys have a high word.
const WIDE = 1u;

struct Params {
    rows: u32,
    len: u32,
    // The power of two that each row is padded to.
    span: u32,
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

const TILE = THREADS * KEYS;
const WINDOW_BITS = firstTrailingBit(KEYS);

// An entry is a position in a row, the low word of a key, and with WIDE its high word.
var<workgroup> words: array<array<u32, TILE>, 2u + WIDE>;
var<private> held: array<vec3u, KEYS>;

// Where a slot lies. In any window, 32 neighbouring threads reach 32 different banks.
fn swizzled(slot: u32) -> u32 {
    return slot ^ ((slot >> WINDOW_BITS) % 32u);
}

fn entry_at(address: u32) -> vec3u {
    var entry = vec3u(words[0u][address], words[1u][address], 0u);
    if WIDE == 1u { entry.z = words[1u + WIDE][address]; }
    return entry;
}

fn put_entry(address: u32, entry: vec3u) {
    words[0u][address] = entry.x;
    words[1u][address] = entry.y;
    if WIDE == 1u { words[1u + WIDE][address] = entry.z; }
}

// A thread's first slot, where the window starts at the bit `low`.
fn first_slot(thread: u32, low: u32) -> u32 {
    return ((thread >> low) << (low + WINDOW_BITS)) | (thread & ((1u << low) - 1u));
}

fn read_window(thread: u32, low: u32) {
    let first = swizzled(first_slot(thread, low));
    for (var k = 0u; k < KEYS; k++) {
        held[k] = entry_at(first ^ swizzled(k << low));
    }
}

fn write_window(thread: u32, low: u32) {
    let first = swizzled(first_slot(thread, low));
    for (var k = 0u; k < KEYS; k++) {
        put_entry(first ^ swizzled(k << low), held[k]);
    }
}

fn is_after(a: vec3u, b: vec3u) -> bool {
    var after = (a.y > b.y) | ((a.y == b.y) & (a.x > b.x));
    if WIDE == 1u { after = (a.z > b.z) | ((a.z == b.z) & after); }
    return after;
}

// Takes the steps of the window's lowest `bits`, from the highest down. Slots that have the bit
// `falling` are put in falling order.
fn merge_window(thread: u32, low: u32, bits: u32, falling: u32) {
    let first = first_slot(thread, low);
    for (var step = 0u; step < WINDOW_BITS; step++) {
        let gap = KEYS >> (step + 1u);
        if gap < 1u << bits {
            for (var pair = 0u; pair < KEYS / 2u; pair++) {
                let k = 2u * pair - (pair & (gap - 1u));
                let a = held[k];
                let b = held[k + gap];
                let swaps = is_after(a, b) != (((first | (k << low)) & falling) != 0u);
                held[k] = select(a, b, swaps);
                held[k + gap] = select(b, a, swaps);
            }
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let span_bits = firstTrailingBit(params.span);
    let first_row = (group.y * grid.x + group.x) * (TILE >> span_bits);

    for (var n = 0u; n < KEYS; n++) {
        let slot = n * THREADS + thread;
        let row = first_row + (slot >> span_bits);
        var at = seek_outer(row);
        at[LAST] = slot & (params.span - 1u);
        // Padding sorts last.
        var key = vec2u(~0u);
        if (row < params.rows) & (at[LAST] < params.len) {
            let item = load(at)[0];
            key = vec2u(item.f0, item.f1);
        }
        put_entry(swizzled(slot), vec3u(at[LAST], key));
    }
    workgroupBarrier();

    var low = 0u;
    read_window(thread, low);
    // Each level doubles the sorted runs, which rise and fall by turns until they are whole rows.
    for (var level = 1u; level <= span_bits; level++) {
        for (var top = level; top > 0u; top = low) {
            let next = max(top, WINDOW_BITS) - WINDOW_BITS;
            if next != low {
                // A thread overwrites only the slots that it has read, which takes no barrier.
                write_window(thread, low);
                workgroupBarrier();
                low = next;
                read_window(thread, low);
            }
            merge_window(thread, low, top - low, (1u << level) & (params.span - 1u));
        }
    }
    write_window(thread, low);
    workgroupBarrier();

    for (var n = 0u; n < KEYS; n++) {
        let slot = n * THREADS + thread;
        let row = first_row + (slot >> span_bits);
        var at = seek_outer(row);
        at[LAST] = words[0u][swizzled(slot)];
        if (row < params.rows) & (at[LAST] < params.len) {
            let pack = load(at);
            at[LAST] = slot & (params.span - 1u);
            store(at, pack);
        }
    }
}
