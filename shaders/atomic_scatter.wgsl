// Merges amounts into bins with atomics. A file from `scatter/` says how.
//
// A thread gathers a run of amounts for one bin in registers, so that threads do not queue up
// when all want the same bin. Where the bins fit, each workgroup has its own copy
// of the bins.

const THREADS = 64u;
// The number of words in a workgroup's copy, or 0 for no copy.
const LOCAL_WORDS = 256u;
// The words of one bin. The nth words of all bins lie together.
const BIN_WORDS = 1u;

struct Params {
    packs: u32,
    packs_per_group: u32,
    bins: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 1>;
// A bin and an amount. An item whose bin does not exist is dropped.
struct Item { f0: u32, f1: u32 }
alias Pack = array<Item, 4>;

// The index of the nth pack.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
// The index THREADS packs further on.
fn advance(at: Index) -> Index { return at; }
// The items that start at an index, and how many of them lie within the axis.
fn load(at: Index) -> Pack { return Pack(); }
fn load_lanes(at: Index) -> u32 { return 4u; }

// Amounts that a thread has yet to merge.
alias Run = Item;
// The run with a further item. A run that cannot take the item is merged, and a new one starts.
fn extend(run: Run, item: Item, live: bool) -> Run { return run; }
// Merges a run into the workgroup's copy, or into the results if there is no copy.
fn merge(run: Run) {}
// Merges a word of the workgroup's copy into the results.
fn merge_globally(word: u32, amount: u32) {}

// ---- Generated code replaces everything above this line. ----

var<workgroup> local_words: array<atomic<u32>, max(LOCAL_WORDS, 1u)>;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let local = min(params.bins * BIN_WORDS, LOCAL_WORDS);
    for (var word = thread; word < local; word += THREADS) {
        atomicStore(&local_words[word], 0u);
    }
    workgroupBarrier();

    let start = (group.y * grid.x + group.x) * params.packs_per_group;
    let end = min(start + params.packs_per_group, params.packs);
    var at = seek_inner(Index(), start + thread);
    var run = Run();
    for (var n = start + thread; n < end; n += THREADS) {
        let pack = load(at);
        let lanes = load_lanes(at);
        run = extend(run, pack[0], true);
        run = extend(run, pack[1], lanes > 1u);
        run = extend(run, pack[2], lanes > 2u);
        run = extend(run, pack[3], lanes > 3u);
        at = advance(at);
    }
    merge(run);

    workgroupBarrier();
    for (var word = thread; word < local; word += THREADS) {
        let amount = atomicLoad(&local_words[word]);
        if amount != 0u {
            merge_globally(word, amount);
        }
    }
}
