// Folds the inner axes of an index space, once for each index of the outer axes.
//
// A team of threads shares each task. Every member folds its share in registers, and then the
// team combines. A long fold is cut into parts, numbered by the first outer axis; a second launch
// folds the parts.

const THREADS = 64u;
// Threads in a team, which shares one task: a power of two.
const TEAM = 8u;
// 1 when packs lie along an inner axis and a task has one result. 0 when they lie along an outer
// axis and a task has four.
const ALONG_ROWS = 1u;

struct Params {
    tasks: u32,
    // Loads in a whole fold, and in one part of the fold.
    loads: u32,
    loads_per_part: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 3>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// The index at which the nth task starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// The items that start at an index.
fn load(at: Index) -> Pack { return Pack(); }
// 1 when the operator is so much code that loops should stand for copies of it.
const BULKY = 0u;
// Finishes and writes a task's results.
fn store(at: Index, pack: Pack) {}

// From folding.wgsl.
fn fold(phase: u32, outer: Index, first: u32, end: u32) -> Pack { return Pack(); }
fn combine_lanes(pack: Pack) -> Item { return pack[0]; }

// From a file in teams/.
struct Thread { @builtin(local_invocation_index) index: u32 }
fn thread_number(thread: Thread) -> u32 { return thread.index; }
fn combine_team(item: Item, thread: Thread, member: u32, spacing: u32) -> Item { return item; }

// ---- Generated code replaces everything above this line. ----

const TEAMS = THREADS / TEAM;

fn load_in(phase: u32, at: Index) -> Pack { return load(at); }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) grid: vec3u, thread: Thread) {
    // Neighbouring threads load neighbouring packs: as one team along a row, else as several.
    let spacing = select(TEAMS, 1u, ALONG_ROWS == 1u);
    let number = thread_number(thread);
    let member = number / spacing % TEAM;
    let team = select(number % TEAMS, number / TEAM, ALONG_ROWS == 1u);
    let task = (group.y * grid.x + group.x) * TEAMS + team;
    // A team with no task still has to reach the barriers.
    let busy = task < params.tasks;

    let outer = seek_outer(task);
    let start = outer[0] * params.loads_per_part;
    let end = select(0u, min(start + params.loads_per_part, params.loads), busy);
    var pack = fold(0u, outer, start + member, end);

    if ALONG_ROWS == 1u {
        pack[0] = combine_team(combine_lanes(pack), thread, member, spacing);
    }
    if ALONG_ROWS == 0u {
        if BULKY == 0u {
            pack[0] = combine_team(pack[0], thread, member, spacing);
            pack[1] = combine_team(pack[1], thread, member, spacing);
            pack[2] = combine_team(pack[2], thread, member, spacing);
            pack[3] = combine_team(pack[3], thread, member, spacing);
        }
        if BULKY == 1u {
            for (var lane = 0; lane < 4; lane++) {
                pack[lane] = combine_team(pack[lane], thread, member, spacing);
            }
        }
    }
    if busy && member == 0u {
        store(outer, pack);
    }
}
