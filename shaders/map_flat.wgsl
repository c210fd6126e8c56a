// A map whose results are one contiguous run, but whose rows are not whole packs. Its packs run on
// from one row into the next, so that every store is aligned.
//
// The first axis of an index counts the results. The others say where in the rows a result lies.

const THREADS = 64u;

struct Params {
    elements: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 3>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// Where in the rows the nth result lies.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
// Where the next result lies.
fn advance(at: Index) -> Index { return at; }
// The elements of the operands that have gaps between their rows, as the first item of a pack.
fn load(at: Index) -> Pack { return Pack(); }
// Reads the other operands, and computes and writes four results, or as many as are left.
fn store(at: Index, pack: Pack) {}

// ---- Generated code replaces everything above this line. ----

// Past the last result the index stays, so that loads keep within their buffers.
fn next(at: Index, n: u32) -> Index {
    if n < params.elements {
        return advance(at);
    }
    return at;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let first = 4u * ((group.y * grid.x + group.x) * THREADS + thread);
    if first < params.elements {
        var start = Index();
        start[0] = first;
        let a = seek_inner(start, first);
        let b = next(a, first + 1u);
        let c = next(b, first + 2u);
        let d = next(c, first + 3u);
        store(start, Pack(load(a)[0], load(b)[0], load(c)[0], load(d)[0]));
    }
}
