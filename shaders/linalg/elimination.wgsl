// Factors or solves matrices in workgroup memory, with a team of threads for each. The right sides
// of a system lie in further columns of its matrix.

alias T = f32;
alias F = f32;

const THREADS = 64u;
// Threads that share a matrix.
const TEAM = 32u;
// Elements in workgroup memory.
const TILE = 1024u;
// The axis of the rows. Earlier axes number the matrices.
const ROW = 1u;
// 1 when the matrix is to be factored, and 1 when its upper triangle then solves for right sides.
const FACTORS = 1u;
const SOLVES = 1u;
// 1 when the rows are equilibrated before they are factored.
const EQUILIBRATES = 1u;

struct Params {
    matrices: u32,
    rows: u32,
    columns: u32,
    // The column after the right sides.
    reach: u32,
    // Elements from one row to the next, and from one team's matrix to the next.
    pitch: u32,
    area: u32,
    // The size of a result. A row past those of the matrix says whether its diagonal has a zero.
    stored_rows: u32,
    stored_columns: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 3>;
struct Item { f0: T }
alias Pack = array<Item, 4>;

// The index at which the nth matrix starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// The hooks move one item, the first of the pack: of the matrix, of the right sides, and of the result.
fn load(at: Index) -> Pack { return Pack(); }
fn load1(at: Index) -> Pack { return Pack(); }
fn store(at: Index, pack: Pack) {}

struct Extremes_F { largest: F, least: F }
fn at_level_T(x: T, level: i32) -> T { return x; }
fn bool_from_T(x: T) -> bool { return true; }
fn deduct_T(sum: T, a: T, b: T) -> T { return sum; }
fn divide_T(a: T, b: T) -> T { return a; }
fn extended_F(extremes: Extremes_F, size: F) -> Extremes_F { return extremes; }
fn larger_part_T(x: T) -> F { return x; }
fn number_F(x: f32) -> F { return x; }
fn one_T() -> T { return T(); }
fn power_of_two_F(exponent: i32) -> F { return F(); }
fn row_level_F(extremes: Extremes_F) -> i32 { return 0; }
fn small_divmod(n: u32, by: u32) -> vec2u { return vec2u(); }
fn where_T(condition: bool, a: T, b: T) -> T { return a; }

// From cholesky.wgsl or lu.wgsl.
fn factor(thread: u32) {}

// ---- Generated code replaces everything above this line. ----

var<workgroup> tile: array<T, TILE>;
// Where the team's matrix starts in the tile.
var<private> corner: u32;

fn entry(i: u32, j: u32) -> T { return tile[corner + i * params.pitch + j]; }
fn put(i: u32, j: u32, x: T) { tile[corner + i * params.pitch + j] = x; }
fn entry_anywhere(i: u32, j: u32) -> T { return entry(i, j); }
fn put_anywhere(i: u32, j: u32, x: T) { put(i, j, x); }
fn sync() { workgroupBarrier(); }

// An equilibrated row is labelled with the scale that it was divided by, and any other with its number.
fn open_row(i: u32) -> F {
    if EQUILIBRATES == 1u {
        var extremes = Extremes_F();
        for (var j = 0u; j < params.columns; j++) { extremes = extended_F(extremes, larger_part_T(entry(i, j))); }
        let level = row_level_F(extremes);
        for (var j = 0u; j < params.reach; j++) { put(i, j, at_level_T(entry(i, j), level)); }
        return power_of_two_F(level);
    }
    return number_F(f32(i + 1u));
}

fn placed(matrix: Index, place: vec2u) -> Index {
    var at = matrix;
    at[ROW] = place.x;
    at[ROW + 1u] = place.y;
    return at;
}

// Returns whether the diagonal has a zero.
fn substitute_backward(member: u32, sides: u32) -> bool {
    var is_singular = false;
    for (var rest = params.rows; rest > 0u; rest--) {
        let c = rest - 1u;
        let pivot = entry(c, c);
        is_singular |= !bool_from_T(pivot);
        for (var j = params.columns + member; j < params.reach; j += TEAM) {
            put(c, j, divide_T(entry(c, j), pivot));
        }
        sync();
        for (var n = member; n < c * sides; n += TEAM) {
            let at = small_divmod(n, sides) + vec2u(0u, params.columns);
            put(at.x, at.y, deduct_T(entry(at.x, at.y), entry(at.x, c), entry(c, at.y)));
        }
        sync();
    }
    return is_singular;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    // A compiler must see that a lone team's matrix is the same for all threads.
    let team = select(thread / TEAM, 0u, TEAM == THREADS);
    let member = thread % TEAM;
    let number = (group.y * grid.x + group.x) * (THREADS / TEAM) + team;
    // A spare team repeats the last matrix, so as to reach the barriers.
    let matrix = seek_outer(min(number, params.matrices - 1u));
    let sides = params.reach - params.columns;
    corner = team * params.area;

    for (var n = member; n < params.rows * params.columns; n += TEAM) {
        let at = small_divmod(n, params.columns);
        put(at.x, at.y, load(placed(matrix, at))[0].f0);
    }
    if SOLVES == 1u {
        for (var n = member; n < params.rows * sides; n += TEAM) {
            let at = small_divmod(n, sides);
            put(at.x, params.columns + at.y, load1(placed(matrix, at))[0].f0);
        }
    }
    sync();

    var is_singular = false;
    if FACTORS == 1u {
        factor(thread);
    }
    if SOLVES == 1u {
        is_singular = substitute_backward(member, sides);
    }

    let stored = select(0u, params.stored_rows * params.stored_columns, number < params.matrices);
    for (var n = member; n < stored; n += TEAM) {
        let at = small_divmod(n, params.stored_columns);
        let result = entry(min(at.x, params.rows - 1u), SOLVES * params.columns + at.y);
        var pack = Pack();
        pack[0].f0 = where_T(at.x < params.rows, result, where_T(is_singular, one_T(), T()));
        store(placed(matrix, at), pack);
    }
}
