// Cholesky's factorisation in place, a column at a time, with a thread for each row. The upper triangle
// is left alone. A pivot that is not positive leaves zero or NaN on the diagonal.

alias T = f32;
alias F = f32;

// Threads that share a matrix.
const TEAM = 32u;

struct Params { rows: u32 }
@group(0) @binding(0) var<uniform> params: Params;

fn conj_T(x: T) -> T { return x; }
fn deduct_T(sum: T, a: T, b: T) -> T { return sum; }
fn from_real_T(x: F) -> T { return x; }
fn over_real_T(x: T, divisor: F) -> T { return x; }
fn real_T(x: T) -> F { return x; }
fn sqrt_F(x: F) -> F { return x; }

// From elimination.wgsl.
fn entry(i: u32, j: u32) -> T { return T(); }
fn put(i: u32, j: u32, x: T) {}
fn sync() {}

// ---- Generated code replaces everything above this line. ----

fn factor(thread: u32) {
    let member = thread % TEAM;
    for (var c = 0u; c < params.rows; c++) {
        for (var i = c + member; i < params.rows; i += TEAM) {
            var sum = entry(i, c);
            for (var k = 0u; k < c; k++) {
                sum = deduct_T(sum, entry(i, k), conj_T(entry(c, k)));
            }
            if i == c {
                sum = from_real_T(sqrt_F(real_T(sum)));
            }
            put(i, c, sum);
        }
        sync();
        let pivot = real_T(entry(c, c));
        for (var i = c + 1u + member; i < params.rows; i += TEAM) {
            put(i, c, over_real_T(entry(i, c), pivot));
        }
        sync();
    }
}
