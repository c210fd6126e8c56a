// LU factorisation in place with partial pivoting, in Crout's order: each step finishes a column of L
// and a row of U by inner products, which load far more than they store.
//
// A further column has a positive label for each row, and is swapped with the rows. The label of a row
// that a swap brings up is negated, so the signs multiply to that of the permutation.

alias T = f32;
alias F = f32;

const THREADS = 64u;
// Threads that share a matrix.
const TEAM = 32u;

struct Params {
    rows: u32,
    // The columns to find pivots in. Earlier steps have been subtracted from them already.
    first: u32,
    end: u32,
    // The column before which the rows of U end.
    reach: u32,
    // The column with the labels of the rows, which is the last.
    origins: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

fn bool_from_T(x: T) -> bool { return true; }
fn deduct_T(sum: T, a: T, b: T) -> T { return sum; }
fn divide_T(a: T, b: T) -> T { return a; }
fn from_real_T(x: F) -> T { return x; }
fn negative_T(x: T) -> T { return x; }
fn precedes_F(a: F, b: F) -> bool { return true; }
fn sum_of_parts_T(x: T) -> F { return x; }
fn where_T(condition: bool, a: T, b: T) -> T { return a; }

// From elimination.wgsl or lu_panel.wgsl. `entry` and `put` have the columns from `first` to `reach`.
fn entry(i: u32, j: u32) -> T { return T(); }
fn put(i: u32, j: u32, x: T) {}
fn entry_anywhere(i: u32, j: u32) -> T { return T(); }
fn put_anywhere(i: u32, j: u32, x: T) {}
fn sync() {}
// Prepares a row, and returns its label.
fn open_row(i: u32) -> F { return F(); }

// ---- Generated code replaces everything above this line. ----

// The candidates that a thread compares between two barriers.
const FAN_IN = min(TEAM, 16u);

struct Candidate { size: F, row: u32 }

var<workgroup> candidate_sizes: array<F, THREADS>;
var<workgroup> candidate_rows: array<u32, THREADS>;

// The larger candidate, or of equal ones the earlier. NaN is the largest.
fn better(one: Candidate, other: Candidate) -> Candidate {
    if precedes_F(one.size, other.size) | (!precedes_F(other.size, one.size) & (other.row < one.row)) {
        return other;
    }
    return one;
}

fn put_candidate(thread: u32, candidate: Candidate) {
    candidate_sizes[thread] = candidate.size;
    candidate_rows[thread] = candidate.row;
}

fn best_of(first: u32, count: u32, stride: u32) -> Candidate {
    var best = Candidate(F(), ~0u);
    for (var n = 0u; n < count; n++) {
        let at = first + n * stride;
        best = better(best, Candidate(candidate_sizes[at], candidate_rows[at]));
    }
    return best;
}

// The row of the best among the candidates of a team.
fn pivot_row(thread: u32, own: Candidate) -> u32 {
    put_candidate(thread, own);
    sync();
    if TEAM > FAN_IN {
        if thread % TEAM < FAN_IN {
            put_candidate(thread, best_of(thread, TEAM / FAN_IN, FAN_IN));
        }
        workgroupBarrier();
    }
    return best_of(select(thread / TEAM * TEAM, 0u, TEAM == THREADS), FAN_IN, 1u).row;
}

// An element after the steps before `c`.
fn eliminated(i: u32, j: u32, c: u32) -> T {
    var sum = entry(i, j);
    for (var k = params.first; k < c; k++) {
        sum = deduct_T(sum, entry(i, k), entry(k, j));
    }
    return sum;
}

fn factor(thread: u32) {
    let member = thread % TEAM;
    // Until the first barrier, a thread reads only the rows that it has opened.
    if params.first == 0u {
        for (var i = member; i < params.rows; i += TEAM) {
            put_anywhere(i, params.origins, from_real_T(open_row(i)));
        }
    }
    for (var c = params.first; c < params.end; c++) {
        var own = Candidate(F(), c);
        for (var i = c + member; i < params.rows; i += TEAM) {
            let x = eliminated(i, c, c);
            put(i, c, x);
            own = better(own, Candidate(sum_of_parts_T(x), i));
        }
        let row = pivot_row(thread, own);
        if row != c {
            for (var j = member; j <= params.origins; j += TEAM) {
                let rising = entry_anywhere(row, j);
                put_anywhere(row, j, entry_anywhere(c, j));
                put_anywhere(c, j, where_T(j == params.origins, negative_T(rising), rising));
            }
        }
        sync();

        let pivot = entry(c, c);
        if bool_from_T(pivot) {
            for (var i = c + 1u + member; i < params.rows; i += TEAM) {
                put(i, c, divide_T(entry(i, c), pivot));
            }
        }
        for (var j = c + 1u + member; j < params.reach; j += TEAM) {
            put(c, j, eliminated(c, j, c));
        }
        sync();
    }
}
