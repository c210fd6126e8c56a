// A batched transpose through workgroup memory, so that loads and stores both coalesce.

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

// The extra column spreads both directions of access over the memory banks.
var<workgroup> tile: array<array<Item, TILE_Y + 1u>, TILE_X>;

@compute @workgroup_size(TILE_Y * TILE_X / 4u)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let corner = tile_corner(group.y * grid.x + group.x);
    {
        let y = thread * 4u % TILE_Y;
        let x = thread * 4u / TILE_Y;
        let at = moved(corner, y, x);
        if inside(at) {
            let pack = load(at);
            tile[x][y] = pack[0];
            tile[x][y + 1u] = pack[1];
            tile[x][y + 2u] = pack[2];
            tile[x][y + 3u] = pack[3];
        }
    }
    workgroupBarrier();
    {
        let y = thread * 4u / TILE_X;
        let x = thread * 4u % TILE_X;
        let at = moved(corner, y, x);
        if inside(at) {
            store(at, Pack(tile[x][y], tile[x + 1u][y], tile[x + 2u][y], tile[x + 3u][y]));
        }
    }
}
