// Computes and stores every element of an index space, in packs of four along its last axis.
// Each workgroup takes one run of packs, and neighbouring threads take neighbouring packs.

const THREADS = 64u;

struct Params {
    packs: u32,
    packs_per_group: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 1>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// The index of the nth pack.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
// The index THREADS packs further on.
fn advance(at: Index) -> Index { return at; }
// The items that start at an index. Items past the end of the axis mean nothing.
fn load(at: Index) -> Pack { return Pack(); }
// Writes the items that lie within the axis.
fn store(at: Index, pack: Pack) {}

// ---- Generated code replaces everything above this line. ----

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let start = (group.y * grid.x + group.x) * params.packs_per_group;
    let end = min(start + params.packs_per_group, params.packs);
    var at = seek_inner(Index(), start + thread);
    for (var n = start + thread; n < end; n += THREADS) {
        store(at, load(at));
        at = advance(at);
    }
}
