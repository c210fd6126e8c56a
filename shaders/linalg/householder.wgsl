// Householder's QR of a panel of each matrix, in place. It leaves R on and above the diagonal, the
// vectors V below it, and under the panel the lower triangle S for which Qᴴ = I - V S Vᴴ.
//
// A team takes a panel. Each thread keeps to one vector of columns, and to every `members`th row. A
// step takes the products of its column with all columns, and then updates the columns to its right.

const THREADS = 64u;
// The elements in a vector of 16 bytes.
const ELEMENTS = 4u;

struct Params {
    matrices: u32,
    rows: u32,
    // The reflections. A panel with fewer rows than columns has further columns.
    steps: u32,
    // A team has `members` threads for each of the vectors `across` a row.
    across: u32,
    members: u32,
    // 1 to leave V in `b`, with its ones and zeros.
    copies_vectors: u32,
    a_start: u32,
    a_step: u32,
    a_pitch: u32,
    b_start: u32,
    b_step: u32,
    b_pitch: u32,
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> a: array<vec4u>;
// Each column as its step finds it, which all threads read while `a` changes.
@group(0) @binding(2) var<storage, read_write> b: array<u32>;

alias T = f32;
alias F = f32;

// From the library.
struct Reflector { diagonal: T, tau: T, factor: T }
fn reflector_T(head: T, largest: F, squares: F, level: i32) -> Reflector { return Reflector(); }
fn at_level_T(x: T, level: i32) -> T { return x; }
fn element_of_T(vector: vec4u, n: u32) -> T { return T(); }
fn vector_of_T(x: T) -> vec4u { return vec4u(); }
fn axpy_T(sum: vec4u, x: T, vector: vec4u) -> vec4u { return sum; }
fn decode_T(bits: u32) -> T { return T(); }
fn encode_T(x: T) -> u32 { return 0u; }
fn one_T() -> T { return T(); }
fn conj_T(x: T) -> T { return x; }
fn negative_T(x: T) -> T { return x; }
fn multiply_T(x: T, y: T) -> T { return x; }
fn where_T(condition: bool, x: T, y: T) -> T { return x; }
fn squared_abs_T(x: T) -> F { return x; }
fn larger_part_T(x: T) -> F { return x; }
fn larger_F(x: F, y: F) -> F { return x; }
fn add_F(x: F, y: F) -> F { return x; }
fn level_F(x: F) -> i32 { return 0; }

// ---- Generated code replaces everything above this line. ----

// For each thread, its share of what a step sums or compares.
var<workgroup> largest_parts: array<F, THREADS>;
var<workgroup> square_sums: array<F, THREADS>;
var<workgroup> product_sums: array<vec4u, THREADS>;
// How much of the step's v is added to each column.
var<workgroup> multiples: array<vec4u, THREADS>;

struct Place {
    // The first thread of the team.
    team: u32,
    member: u32,
    vector: u32,
    // Where the thread's vector of the first row is in `a`, and where the matrix starts in `b`.
    in_a: u32,
    in_b: u32,
}

fn a_at(place: Place, row: u32) -> u32 { return place.in_a + row * (params.a_pitch / ELEMENTS); }
fn b_at(place: Place, row: u32, column: u32) -> u32 { return place.in_b + row * params.b_pitch + column; }

// The thread's first row from `row` on.
fn first_row(place: Place, row: u32) -> u32 {
    return row + (place.member + params.members - row % params.members) % params.members;
}

// The column of each word of the thread's vectors.
fn columns(place: Place) -> vec4u {
    return vec4u(place.vector * ELEMENTS) + vec4u(0u, 1u, 2u, 3u) * ELEMENTS / 4u;
}

// Copies an element of a column to `b`, and returns its size if it is below the diagonal.
fn publish(place: Place, vector: vec4u, row: u32, column: u32) -> F {
    let x = element_of_T(vector, column % ELEMENTS);
    b[b_at(place, row, column)] = encode_T(x);
    return larger_part_T(where_T(row > column, x, T()));
}

// What a thread knows of a step before the team has added up its sums.
struct Pivot { row: vec4u, head: T, largest: F, level: i32 }

fn take_products(place: Place, thread: u32, step: u32) -> Pivot {
    var largest = F();
    for (var member = 0u; member < params.members; member++) {
        largest = larger_F(largest, largest_parts[place.team + member * params.across + step / ELEMENTS]);
    }
    let head = decode_T(b[b_at(place, step, step)]);
    let level = level_F(larger_F(largest, larger_part_T(head)));
    var squares = F();
    var products = vec4u();
    for (var row = first_row(place, step + 1u); row < params.rows; row += params.members) {
        let x = at_level_T(decode_T(b[b_at(place, row, step)]), level);
        squares = add_F(squares, squared_abs_T(x));
        products = axpy_T(products, conj_T(x), a[a_at(place, row)]);
    }
    square_sums[thread] = squares;
    product_sums[thread] = products;
    return Pivot(a[a_at(place, step)], head, largest, level);
}

// Returns the diagonal element of S.
fn reflect_columns(place: Place, thread: u32, step: u32, pivot: Pivot) -> T {
    var squares = F();
    var products = vec4u();
    for (var member = 0u; member < params.members; member++) {
        let first = place.team + member * params.across;
        squares = add_F(squares, square_sums[first]);
        products = axpy_T(products, one_T(), product_sums[first + place.vector]);
    }
    let h = reflector_T(pivot.head, pivot.largest, squares, pivot.level);
    let multiple = axpy_T(vec4u(), negative_T(conj_T(h.tau)), axpy_T(pivot.row, conj_T(h.factor), products));
    multiples[thread] = multiple;

    let to_the_right = select(vec4u(), multiple, columns(place) > vec4u(step));
    let is_own = columns(place) == vec4u(step);
    let has_next = place.vector == (step + 1u) / ELEMENTS && step + 1u < params.steps;
    let end = select(params.rows, 0u, place.vector < step / ELEMENTS);
    var largest = F();
    for (var row = first_row(place, step); row < end; row += params.members) {
        let v = multiply_T(at_level_T(decode_T(b[b_at(place, row, step)]), pivot.level), h.factor);
        let reflected = axpy_T(a[a_at(place, row)], where_T(row == step, one_T(), v), to_the_right);
        a[a_at(place, row)] = select(reflected, vector_of_T(where_T(row == step, h.diagonal, v)), is_own);
        if has_next {
            largest = larger_F(largest, publish(place, reflected, row, step + 1u));
        }
    }
    largest_parts[thread] = largest;
    return conj_T(h.tau);
}

// A row of S is a sum of the rows above it, by the multiples of the columns that hold earlier vectors.
fn extend_triangle(place: Place, step: u32, diagonal: T) {
    var sum = select(vec4u(), vector_of_T(diagonal), columns(place) == vec4u(step));
    for (var row = 0u; row < step; row++) {
        let multiple = element_of_T(multiples[place.team + row / ELEMENTS], row % ELEMENTS);
        sum = axpy_T(sum, multiple, a[a_at(place, params.rows + row)]);
    }
    a[a_at(place, params.rows + step)] = sum;
}

fn copy_vectors(place: Place) {
    let first = place.vector * ELEMENTS;
    for (var row = place.member; row < params.rows; row += params.members) {
        let vector = a[a_at(place, row)];
        for (var column = first; column < min(first + ELEMENTS, params.steps); column++) {
            let x = where_T(row > column, element_of_T(vector, column - first), T());
            b[b_at(place, row, column)] = encode_T(where_T(row == column, one_T(), x));
        }
    }
}

fn sync() {
    storageBarrier();
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let size = params.across * params.members;
    let team = thread / size;
    let m = (group.y * grid.x + group.x) * (THREADS / size) + team;
    let has_matrix = team < THREADS / size && m < params.matrices;
    let vector = thread % params.across;
    let in_a = (params.a_start + m * params.a_step) / ELEMENTS + vector;
    let place = Place(team * size, thread % size / params.across, vector, in_a, params.b_start + m * params.b_step);

    if has_matrix && vector == 0u {
        var largest = F();
        for (var row = place.member; row < params.rows; row += params.members) {
            largest = larger_F(largest, publish(place, a[a_at(place, row)], row, 0u));
        }
        largest_parts[thread] = largest;
    }
    sync();
    for (var step = 0u; step < params.steps; step++) {
        var pivot = Pivot();
        var diagonal = T();
        if has_matrix {
            pivot = take_products(place, thread, step);
        }
        sync();
        if has_matrix {
            diagonal = reflect_columns(place, thread, step, pivot);
        }
        sync();
        if has_matrix && place.member == 0u {
            extend_triangle(place, step, diagonal);
        }
    }
    if has_matrix && params.copies_vectors == 1u {
        copy_vectors(place);
    }
}
