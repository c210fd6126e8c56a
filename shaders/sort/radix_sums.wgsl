// The second launch of a radix pass in tiles: the running sums of a table of counts, which has a row
// for each part. It takes one launch at any size. Each thread sums a run of one column.

const THREADS = 256u;

struct Params {
    parts: u32,
    // A multiple of THREADS.
    columns: u32,
    // The runs in a column: a power of two.
    runs: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 2>;
struct Item { f0: u32 }
alias Pack = array<Item, 4>;

// `load` and `store` move one item, the first of the pack.
fn load(at: Index) -> Pack { return Pack(); }
fn store(at: Index, pack: Pack) {}

// ---- Generated code replaces everything above this line. ----

var<workgroup> totals: array<u32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let abreast = THREADS / params.runs;
    let first_column = (group.y * grid.x + group.x) * abreast;
    if first_column >= params.columns {
        return;
    }
    let column = first_column + thread % abreast;
    let run_len = (params.parts + params.runs - 1u) / params.runs;
    let first = thread / abreast * run_len;
    let end = min(first + run_len, params.parts);

    var total = 0u;
    for (var part = first; part < end; part++) {
        total += load(Index(part, column))[0].f0;
    }
    totals[thread] = total;
    workgroupBarrier();

    var sum = Item();
    for (var earlier = thread % abreast; earlier < thread; earlier += abreast) {
        sum.f0 += totals[earlier];
    }
    for (var part = first; part < end; part++) {
        sum.f0 += load(Index(part, column))[0].f0;
        store(Index(part, column), Pack(sum, sum, sum, sum));
    }
}
