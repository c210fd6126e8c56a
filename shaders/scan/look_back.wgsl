// Scans long rows in one pass, by decoupled look-back with a fallback. A workgroup scans one tile and
// publishes the tile's total. Then it combines what the tiles before have published, back to one
// that has published its whole prefix, and publishes its own prefix.
//
// No workgroup is sure to run while another waits. So a workgroup that finds nothing published after
// some tries loads that tile and finds the total itself. Hence the operator must give the same bits in
// any grouping, a load must have no effect, and no store may change what a load reads.

const THREADS = 256u;

struct Params {
    // One task for each tile of each row. The first outer axis numbers the tiles of a row.
    tasks: u32,
    rows: u32,
    // Loads along a row.
    loads: u32,
    // How often a workgroup may find nothing published before it falls back.
    tries: u32,
}
@group(0) @binding(0) var<uniform> params: Params;
// The number of tasks taken, and then each task's status. All must be zero at the start.
@group(0) @binding(1) var<storage, read_write> statuses: array<atomic<u32>>;

alias Index = array<u32, 3>;
struct Item { f0: u32 }
struct Thread { @builtin(local_invocation_index) index: u32 }
struct Prefixes { total: Item }
struct Tile { prefixes: Prefixes }

// The index at which the nth task's row starts.
fn seek_outer(n: u32) -> Index { return Index(); }
fn combine(item: Item, other: Item) -> Item { return item; }
fn identity() -> Item { return Item(); }
// The bits of an item.
const ITEM_WORDS = 1u;
alias ItemWords = array<u32, ITEM_WORDS>;
fn words_of_item(item: Item) -> ItemWords { return ItemWords(); }
fn item_of_words(words: ItemWords) -> Item { return Item(); }
// See `tile.wgsl`. The team is the whole workgroup.
fn scan_tile(outer: Index, n: u32, end: u32, thread: Thread) -> Tile { return Tile(); }
fn store_tile(outer: Index, n: u32, end: u32, thread: Thread, scanned: Tile, carry: Item) {}

// ---- Generated code replaces everything above this line. ----

// What a status holds: nothing yet, its tile's total, or the total of the row up to its tile's end.
const UNPUBLISHED = 0u;
const TILE_TOTAL = 1u;
const ROW_PREFIX = 2u;

struct Status { state: u32, item: Item }

// Atomics order nothing between words, so each word of a status has the state in its upper half, and
// 16 bits of the item in its lower half.
fn status_word(task: u32, n: u32) -> u32 { return 1u + 2u * (task * ITEM_WORDS + n); }

// Taking the maximum keeps a late total from replacing a prefix.
fn publish(task: u32, state: u32, item: Item) {
    var words = words_of_item(item);
    for (var n = 0u; n < ITEM_WORDS; n++) {
        atomicMax(&statuses[status_word(task, n)], (state << 16u) | (words[n] & 0xffffu));
        atomicMax(&statuses[status_word(task, n) + 1u], (state << 16u) | (words[n] >> 16u));
    }
}

// A status whose words disagree is being written, and counts as unpublished.
fn read_status(task: u32) -> Status {
    var words: ItemWords;
    // The two states have no bit in common.
    var state = TILE_TOTAL | ROW_PREFIX;
    for (var n = 0u; n < ITEM_WORDS; n++) {
        let low = atomicLoad(&statuses[status_word(task, n)]);
        let high = atomicLoad(&statuses[status_word(task, n) + 1u]);
        state &= (low & high) >> 16u;
        words[n] = (low & 0xffffu) | (high << 16u);
    }
    return Status(state, item_of_words(words));
}

// How many of a row's first tiles a look-back lacks, and the total of the later tiles that it has passed.
struct LookBack { lacking: u32, carry: Item }

// Goes back along a row until no tile is lacking, or the tries are spent.
fn look_back(row: u32, start: LookBack) -> LookBack {
    var look = start;
    var tries = 0u;
    while look.lacking > 0u && tries < params.tries {
        let status = read_status((look.lacking - 1u) * params.rows + row);
        if status.state == UNPUBLISHED {
            tries++;
        } else {
            look.carry = combine(status.item, look.carry);
            look.lacking = select(look.lacking - 1u, 0u, status.state == ROW_PREFIX);
        }
    }
    return look;
}

var<workgroup> taken_task: u32;
var<workgroup> lacking_tiles: u32;
var<workgroup> tile_carry: Item;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    // Tasks are taken in order, so a look-back passes only tiles whose workgroups are running.
    if thread.index == 0u {
        taken_task = atomicAdd(&statuses[0], 1u);
    }
    workgroupBarrier();
    let task = taken_task;
    let has_task = task < params.tasks;
    let end = select(0u, params.loads, has_task);
    let outer = seek_outer(task);
    let row = task - outer[0] * params.rows;

    // The first round scans the workgroup's own tile, and any further round an earlier tile. With one
    // call for both, a compiler cannot round a tile's loads in two ways.
    var own: Tile;
    var n = outer[0];
    var carry = identity();
    loop {
        let tile = scan_tile(outer, n, end, thread);
        if n == outer[0] {
            own = tile;
        } else {
            carry = combine(tile.prefixes.total, carry);
        }
        if thread.index == 0u {
            var look = LookBack(0u, carry);
            if has_task {
                publish(n * params.rows + row, TILE_TOTAL, tile.prefixes.total);
                look = look_back(row, LookBack(n, carry));
                if look.lacking == 0u {
                    publish(task, ROW_PREFIX, combine(look.carry, own.prefixes.total));
                }
            }
            lacking_tiles = look.lacking;
            tile_carry = look.carry;
        }
        let lacking = workgroupUniformLoad(&lacking_tiles);
        carry = tile_carry;
        if lacking == 0u {
            break;
        }
        n = lacking - 1u;
    }
    store_tile(outer, outer[0], end, thread, own, carry);
}
