// Counts how often each of a few bins is named. Each thread counts in memory of its own, and needs
// atomics only at its end, which suits a driver whose atomics are slow.

const THREADS = 8u;

struct Params {
    packs: u32,
    packs_per_group: u32,
    bins: u32,
}
@group(0) @binding(0) var<uniform> params: Params;
// The results, which must be zero at the start.
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
// Each thread's copy of the bins. Drivers take many seconds to compile so large a private array.
@group(0) @binding(2) var<storage, read_write> copies: array<u32>;

alias Index = array<u32, 1>;
// An item whose bin does not exist is dropped.
struct Item { f0: u32 }
alias Pack = array<Item, 4>;

// The index of the nth pack.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
// The index THREADS packs further on.
fn advance(at: Index) -> Index { return at; }
// The items that start at an index, and how many of them lie within the axis.
fn load(at: Index) -> Pack { return Pack(); }
fn load_lanes(at: Index) -> u32 { return 4u; }

// ---- Generated code replaces everything above this line. ----

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let number = group.y * grid.x + group.x;
    let start = number * params.packs_per_group;
    if start >= params.packs {
        return;
    }
    let own = (number * THREADS + thread) * params.bins;
    for (var bin = 0u; bin < params.bins; bin++) {
        copies[own + bin] = 0u;
    }

    let end = min(start + params.packs_per_group, params.packs);
    var at = seek_inner(Index(), start + thread);
    for (var n = start + thread; n < end; n += THREADS) {
        let pack = load(at);
        let named = vec4u(pack[0].f0, pack[1].f0, pack[2].f0, pack[3].f0);
        let exists = (named < vec4u(params.bins)) & (vec4u(0u, 1u, 2u, 3u) < vec4u(load_lanes(at)));
        if any(exists) {
            let words = own + select(vec4u(), named, exists);
            copies[words.x] += u32(exists.x);
            copies[words.y] += u32(exists.y);
            copies[words.z] += u32(exists.z);
            copies[words.w] += u32(exists.w);
        }
        at = advance(at);
    }

    for (var bin = 0u; bin < params.bins; bin++) {
        let count = copies[own + bin];
        if count != 0u {
            atomicAdd(&bins[bin], count);
        }
    }
}
