// A batched transpose in which each thread turns a 4×4 block in its registers. It has no
// barrier, which suits software drivers.

const TILE_Y = 32u;
const TILE_X = 32u;

alias Index = array<u32, 3>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// Four items along Y. Items past the end of the axis mean nothing.
fn load(at: Index) -> Pack { return Pack(); }
// Computes and writes four elements along X, or as many as lie within the axis.
fn store(at: Index, pack: Pack) {}

// From tiling.wgsl.
fn tile_corner(n: u32) -> Index { return Index(); }
fn moved(start: Index, y: u32, x: u32) -> Index { return start; }
fn inside(at: Index) -> bool { return true; }

// ---- Generated code replaces everything above this line. ----

// Loads the xth line of a block. Past the edge, loads the first line again, which no store will use.
fn load_line(block: Index, x: u32) -> Pack {
    return load(moved(block, 0u, select(0u, x, inside(moved(block, 0u, x)))));
}

fn store_line(block: Index, y: u32, pack: Pack) {
    let at = moved(block, y, 0u);
    if inside(at) {
        store(at, pack);
    }
}

@compute @workgroup_size(TILE_Y * TILE_X / 16u)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let corner = tile_corner(group.y * grid.x + group.x);
    let block = moved(corner, thread * 4u % TILE_Y, thread * 4u / TILE_Y * 4u);
    if inside(block) {
        let a = load(block);
        let b = load_line(block, 1u);
        let c = load_line(block, 2u);
        let d = load_line(block, 3u);
        store(block, Pack(a[0], b[0], c[0], d[0]));
        store_line(block, 1u, Pack(a[1], b[1], c[1], d[1]));
        store_line(block, 2u, Pack(a[2], b[2], c[2], d[2]));
        store_line(block, 3u, Pack(a[3], b[3], c[3], d[3]));
    }
}
