// Finds the key of a given rank among the inner axes of an index space. A thread takes four
// neighbouring rows, and needs no workgroup memory. insertion.wgsl or bisection.wgsl has the search
// itself.

const THREADS = 64u;
// 1 when keys have a high word.
const WIDE = 1u;

struct Params { tasks: u32 }
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 2>;
// The low and the high word of a key, and the rank that is wanted of the key's row.
struct Item { f0: u32, f1: u32, f2: u32 }
alias Pack = array<Item, 4>;

// The index at which the nth task starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// An item of each of a task's rows.
fn load(at: Index) -> Pack { return Pack(); }
fn store(at: Index, pack: Pack) {}

// From insertion.wgsl or bisection.wgsl.
fn keys_of_ranks(outer: Index, ranks: vec4u) -> Keys { return Keys(); }

// ---- Generated code replaces everything above this line. ----

// A key of each row.
struct Keys { low: vec4u, high: vec4u }

fn keys_at(at: Index) -> Keys {
    let pack = load(at);
    var keys = Keys(vec4u(pack[0].f0, pack[1].f0, pack[2].f0, pack[3].f0), vec4u());
    if WIDE == 1u { keys.high = vec4u(pack[0].f1, pack[1].f1, pack[2].f1, pack[3].f1); }
    return keys;
}

fn are_below(a: Keys, b: Keys) -> vec4<bool> {
    var below = a.low < b.low;
    if WIDE == 1u { below = select(a.high < b.high, below, a.high == b.high); }
    return below;
}

fn select_keys(if_false: Keys, if_true: Keys, condition: vec4<bool>) -> Keys {
    var keys = Keys(select(if_false.low, if_true.low, condition), vec4u());
    if WIDE == 1u { keys.high = select(if_false.high, if_true.high, condition); }
    return keys;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let task = (group.y * grid.x + group.x) * THREADS + thread;
    if task >= params.tasks {
        return;
    }
    let outer = seek_outer(task);
    let first = load(outer);
    let keys = keys_of_ranks(outer, vec4u(first[0].f2, first[1].f2, first[2].f2, first[3].f2));
    store(outer, Pack(
        Item(keys.low.x, keys.high.x, 0u),
        Item(keys.low.y, keys.high.y, 0u),
        Item(keys.low.z, keys.high.z, 0u),
        Item(keys.low.w, keys.high.w, 0u),
    ));
}
