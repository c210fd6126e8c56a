// A map that needs totals of its own rows, such as a softmax. A team of threads goes along each
// row once for each phase of totals, and a last time to store. The team holds the row in its
// registers if the row fits, and otherwise reads it each time.

const THREADS = 64u;
// Threads in a team, which shares one row: a power of two.
const TEAM = 8u;
// 1 when there is a phase of that number. Higher phases run first.
const HAS_PHASE_1 = 1u;
const HAS_PHASE_2 = 0u;
// 1 when the team holds its row, and the packs that each member then has room for.
const HOLDS = 1u;
const HELD = 4u;

struct Params {
    rows: u32,
    // Loads in one row.
    loads: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 2>;
// The fields of all phases. Each phase fills its own.
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// The index at which the nth row starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// The index of a row's nth load.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
// The index TEAM loads further on.
fn advance(at: Index) -> Index { return at; }
// The items of each phase. A phase's load may read the `totals` of higher phases.
fn load(at: Index) -> Pack { return Pack(); }
fn load1(at: Index) -> Pack { return Pack(); }
fn load2(at: Index) -> Pack { return Pack(); }
// The item with zeros in the fields of other phases, so that compilers drop the work on those fields.
fn own_fields(phase: u32, item: Item) -> Item { return item; }
// Computes and writes four elements. The store may read all `totals`.
fn store(at: Index, unused: Pack) {}
// The neutral item.
fn identity() -> Item { return Item(); }

// Only where the team holds its row: the operands that several hooks need, which `fetch` reads from
// memory and the other hooks from `elements`.
struct Element { f0: f32 }
fn fetch(at: Index) -> array<Element, 4> { return array<Element, 4>(); }
var<private> elements: array<Element, 4>;
var<private> held: array<array<Element, 4>, HELD>;

// From folding.wgsl.
fn load_within_row(phase: u32, at: Index) -> Pack { return Pack(); }
fn combine_packs(a: Pack, b: Pack) -> Pack { return a; }
fn fold(phase: u32, outer: Index, first: u32, end: u32) -> Pack { return Pack(); }
fn combine_lanes(pack: Pack) -> Item { return pack[0]; }

// From files in teams/.
struct Thread { @builtin(local_invocation_index) index: u32 }
fn thread_number(thread: Thread) -> u32 { return thread.index; }
fn combine_team(item: Item, thread: Thread, member: u32, spacing: u32) -> Item { return item; }
fn broadcast_total(total: Item, thread: Thread) -> Item { return total; }

// ---- Generated code replaces everything above this line. ----

const TEAMS = THREADS / TEAM;

var<private> totals: array<Item, 3>;

fn load_in(phase: u32, at: Index) -> Pack {
    if HAS_PHASE_2 == 1u && phase == 2u { return load2(at); }
    if HAS_PHASE_1 == 1u && phase == 1u { return load1(at); }
    return load(at);
}

// Makes the kth pack that the member holds the one that hooks see. Compilers keep `held` in registers
// only if its indices are constants, as they become once a short loop is unrolled.
fn select_held(k: u32) {
    for (var place = 0u; place < HELD; place++) {
        if HOLDS == 1u && place == k { elements = held[place]; }
    }
}

// A member's share of a phase, from the packs that the member holds.
fn fold_held(phase: u32, row: Index, member: u32, end: u32) -> Pack {
    var total = Pack(identity(), identity(), identity(), identity());
    var at = seek_inner(row, member);
    for (var k = 0u; member + k * TEAM < end; k++) {
        select_held(k);
        total = combine_packs(total, load_within_row(phase, at));
        at = advance(at);
    }
    return total;
}

fn total_of(phase: u32, row: Index, end: u32, thread: Thread) -> Item {
    let member = thread_number(thread) % TEAM;
    var pack: Pack;
    if HOLDS == 0u { pack = fold(phase, row, member, end); }
    if HOLDS == 1u { pack = fold_held(phase, row, member, end); }
    return broadcast_total(combine_team(own_fields(phase, combine_lanes(pack)), thread, member, 1u), thread);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) grid: vec3u, thread: Thread) {
    let task = (group.y * grid.x + group.x) * TEAMS + thread_number(thread) / TEAM;
    let member = thread_number(thread) % TEAM;
    let row = seek_outer(task);
    // A team with no row still has to reach the barriers.
    let end = select(0u, params.loads, task < params.rows);

    if HOLDS == 1u {
        var at = seek_inner(row, member);
        for (var k = 0u; k < HELD; k++) {
            if member + k * TEAM < end { held[k] = fetch(at); }
            at = advance(at);
        }
    }

    if HAS_PHASE_2 == 1u { totals[2] = total_of(2u, row, end, thread); }
    if HAS_PHASE_1 == 1u { totals[1] = total_of(1u, row, end, thread); }
    totals[0] = total_of(0u, row, end, thread);

    var at = seek_inner(row, member);
    for (var n = member; n < end; n += TEAM) {
        if HOLDS == 1u { select_held(n / TEAM); }
        store(at, Pack());
        at = advance(at);
    }
}
