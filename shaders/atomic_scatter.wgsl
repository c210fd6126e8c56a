// Merges amounts into bins, by an operator on integers whose result is the same in any order.
//
// A thread gathers a run of amounts for one bin in a register, so that threads do not queue up
// when all want the same bin. Where the bins fit, each workgroup has its own copy
// of the bins.

const THREADS = 64u;
// The number of bins in a workgroup's copy, or 0 for no copy.
const LOCAL_BINS = 256u;
// 1 to add the amounts, and 0 to keep the largest.
const ADDS = 1u;

struct Params {
    packs: u32,
    packs_per_group: u32,
    bins: u32,
}
@group(0) @binding(0) var<uniform> params: Params;
// The results, which must be zero at the start.
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;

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

// ---- Generated code replaces everything above this line. ----

var<workgroup> local_bins: array<atomic<u32>, max(LOCAL_BINS, 1u)>;

fn merge_globally(bin: u32, amount: u32) {
    if ADDS == 1u { atomicAdd(&bins[bin], amount); } else { atomicMax(&bins[bin], amount); }
}

fn merge(item: Item) {
    if LOCAL_BINS == 0u {
        merge_globally(item.f0, item.f1);
    } else if ADDS == 1u {
        atomicAdd(&local_bins[item.f0], item.f1);
    } else {
        atomicMax(&local_bins[item.f0], item.f1);
    }
}

fn extend(run: Item, item: Item, live: bool) -> Item {
    let counts = live & (item.f0 < params.bins);
    let ends_run = counts & (item.f0 != run.f0);
    if ends_run {
        merge(run);
    }
    let so_far = select(run.f1, 0u, ends_run);
    let amount = select(0u, item.f1, counts);
    let merged = select(max(so_far, amount), so_far + amount, ADDS == 1u);
    return Item(select(run.f0, item.f0, counts), merged);
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let local = min(params.bins, LOCAL_BINS);
    for (var bin = thread; bin < local; bin += THREADS) {
        atomicStore(&local_bins[bin], 0u);
    }
    workgroupBarrier();

    let start = (group.y * grid.x + group.x) * params.packs_per_group;
    let end = min(start + params.packs_per_group, params.packs);
    var at = seek_inner(Index(), start + thread);
    var run = Item();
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
    for (var bin = thread; bin < local; bin += THREADS) {
        let amount = atomicLoad(&local_bins[bin]);
        if amount != 0u {
            merge_globally(bin, amount);
        }
    }
}
