// A radix pass in which a workgroup shares a task; see radix.wgsl. It moves along a tile at a
// time, one item for each thread. A thread finds its rank among threads with the same digit from
// a set of bits in workgroup memory, one bit for each thread.

// One thread for each digit.
const THREADS = 256u;
// 1 when this launch counts, and 0 when it moves.
const COUNTING = 0u;

struct Params {
    rows: u32,
    parts: u32,
    // Loads along a whole row, and each thread's loads in one part of the row.
    loads: u32,
    tiles: u32,
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> counts: array<u32>;

alias Index = array<u32, 3>;
struct Item { f0: u32, f1: u32 }
alias Pack = array<Item, 4>;

// The index at which the nth task starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// The index of the nth load in a task's row.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
// The index of the thread's next load.
fn advance(at: Index) -> Index { return at; }
// One item, the first of the pack.
fn load(at: Index) -> Pack { return Pack(); }

// From radix.wgsl.
const DIGITS = 256u;
fn digit_of(item: Item) -> u32 { return 0u; }
fn first_count(task: u32) -> u32 { return 0u; }
fn store_at(outer: Index, place: u32, item: Item) {}

// ---- Generated code replaces everything above this line. ----

const WORDS = THREADS / 32u;

// For each digit, its count so far, or the place of its next item.
var<workgroup> next: array<atomic<u32>, DIGITS>;
// For each digit, the threads whose item has that digit. The words of one set lie in the same bank,
// so that different digits meet in different banks.
var<workgroup> peers: array<array<atomic<u32>, DIGITS>, WORDS>;

fn move_tile(outer: Index, item: Item, inside: bool, thread: u32) {
    let digit = digit_of(item);
    let own_word = thread / 32u;
    let own_bit = 1u << (thread % 32u);
    if inside {
        atomicOr(&peers[own_word][digit], own_bit);
    }
    workgroupBarrier();
    var place = atomicLoad(&next[digit]);
    for (var word = 0u; word < WORDS; word++) {
        let earlier = select(select(0u, own_bit - 1u, word == own_word), ~0u, word < own_word);
        place += countOneBits(atomicLoad(&peers[word][digit]) & earlier);
    }
    workgroupBarrier();
    if inside {
        atomicStore(&peers[own_word][digit], 0u);
        atomicAdd(&next[digit], 1u);
        store_at(outer, place, item);
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let task = group.y * grid.x + group.x;
    if task >= params.rows * params.parts {
        return;
    }
    let own = first_count(task) + thread * params.parts;
    atomicStore(&next[thread], select(counts[own], 0u, COUNTING == 1u));
    for (var word = 0u; word < WORDS * (1u - COUNTING); word++) {
        atomicStore(&peers[word][thread], 0u);
    }
    workgroupBarrier();

    let outer = seek_outer(task);
    let first = outer[0] * params.tiles * THREADS + thread;
    var at = seek_inner(outer, first);
    for (var tile = 0u; tile < params.tiles; tile++) {
        let inside = first + tile * THREADS < params.loads;
        var item = Item();
        if inside {
            item = load(at)[0];
        }
        if COUNTING == 0u {
            move_tile(outer, item, inside, thread);
        } else if inside {
            atomicAdd(&next[digit_of(item)], 1u);
        }
        at = advance(at);
    }

    if COUNTING == 1u {
        workgroupBarrier();
        counts[own] = atomicLoad(&next[thread]);
    }
}
