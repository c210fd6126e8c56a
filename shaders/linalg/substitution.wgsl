// Forward substitution in place by a small lower triangle, with a thread for each right side.

alias T = f32;

const THREADS = 64u;

struct Params {
    matrices: u32,
    rows: u32,
    sides: u32,
    // The workgroups that share the right sides of a matrix.
    groups: u32,
    // 1 when the diagonal is taken to be ones.
    is_unit: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 3>;
struct Item { f0: T }
alias Pack = array<Item, 4>;

// The hooks move one item, the first of the pack. `load` has the triangle, and `load1` the right sides,
// which `store` replaces.
fn load(at: Index) -> Pack { return Pack(); }
fn load1(at: Index) -> Pack { return Pack(); }
fn store(at: Index, pack: Pack) {}

fn deduct_T(sum: T, a: T, b: T) -> T { return sum; }
fn divide_T(a: T, b: T) -> T { return a; }

// ---- Generated code replaces everything above this line. ----

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let number = group.y * grid.x + group.x;
    let matrix = number / params.groups;
    let j = number % params.groups * THREADS + thread;
    if (matrix >= params.matrices) | (j >= params.sides) {
        return;
    }
    for (var i = 0u; i < params.rows; i++) {
        var x = load1(Index(matrix, i, j));
        for (var k = 0u; k < i; k++) {
            x[0].f0 = deduct_T(x[0].f0, load(Index(matrix, i, k))[0].f0, load1(Index(matrix, k, j))[0].f0);
        }
        if params.is_unit == 0u {
            x[0].f0 = divide_T(x[0].f0, load(Index(matrix, i, i))[0].f0);
        }
        store(Index(matrix, i, j), x);
    }
}
