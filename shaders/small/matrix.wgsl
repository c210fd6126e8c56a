// What the factorisations of a matrix in one thread's registers share. The files of this folder are
// read in order as one, and an item may use only those before it.
//
// `T` may be emulated, so arithmetic is written as calls. A loop of the form
// `for (var i = a; i < b; i++)` is unrolled if `a` and `b` are sums of constants and outer counters.
// Loops stay for an emulated `T`, and FXC refuses a computed index into an array inside a struct, so
// loops work on local arrays.

alias T = f32;
alias F = f32;

const ROWS = 3u;
const COLUMNS = 3u;
// The smaller of the rows and the columns.
const STEPS = 3u;
// The columns, and the right sides that stand beside them.
const WIDTH = 4u;
// Whether a triangle's diagonal is taken to be ones.
const UNIT = 0u;
// Whether eigenvectors or singular vectors are wanted.
const VECTORS = 1u;

// ---- Generated code replaces everything above this line. ----

alias Matrix = array<array<T, WIDTH>, ROWS>;
alias Square = array<array<T, ROWS>, ROWS>;

struct Two { first: T, second: T }

fn exchanged(condition: bool, first: T, second: T) -> Two {
    return Two(where_T(condition, second, first), where_T(condition, first, second));
}
