// Gaussian elimination, substitution and Cholesky's method.

struct Echelon {
    // Row k is the row of U times the first k scales. Below a pivot stand the entries that it removed.
    matrix: Matrix,
    origins: array<i32, ROWS>,
    // Each pivot is its scale times 2^level.
    scales: array<T, STEPS>,
    levels: array<i32, STEPS>,
    is_odd: bool,
    failed: bool,
}

// Partial pivoting. A row is multiplied by the pivot's significand where the usual method divides by
// the pivot. So small whole numbers stay exact, and a singular matrix of them gets a pivot of zero.
fn eliminated(given: Matrix) -> Echelon {
    var a = given;
    var origins = array<i32, ROWS>();
    var scales = array<T, STEPS>();
    var levels = array<i32, STEPS>();
    var is_odd = false;
    var failed = false;
    for (var i = 0u; i < ROWS; i++) { origins[i] = i32(i); }
    for (var k = 0u; k < STEPS; k++) {
        var best = k;
        var largest = sum_of_parts_T(a[k][k]);
        for (var i = k + 1u; i < ROWS; i++) {
            let size = sum_of_parts_T(a[i][k]);
            best = select(best, i, precedes_F(largest, size));
            largest = larger_F(largest, size);
        }
        for (var i = k + 1u; i < ROWS; i++) {
            for (var j = 0u; j < WIDTH; j++) {
                let two = exchanged(best == i, a[k][j], a[i][j]);
                a[k][j] = two.first;
                a[i][j] = two.second;
            }
            let origin = origins[k];
            origins[k] = select(origin, origins[i], best == i);
            origins[i] = select(origins[i], origin, best == i);
        }
        is_odd = is_odd != (best != k);
        failed |= iszero_F(largest);

        let level = min(level_F(largest) + 1, BIAS_F - 1);
        let scale = where_T(iszero_F(largest), one_T(), at_level_T(a[k][k], level));
        levels[k] = level;
        scales[k] = scale;
        for (var i = k + 1u; i < ROWS; i++) {
            let below = at_level_T(a[i][k], level);
            for (var j = k + 1u; j < WIDTH; j++) { a[i][j] = minor_T(scale, a[k][j], below, a[i][j]); }
        }
    }
    return Echelon(a, origins, scales, levels, is_odd, failed);
}

// A matrix whose rows are each divided by a power of two, and the sum of those exponents.
struct Equilibrated { matrix: Matrix, exponent: i32 }

fn equilibrated(given: Matrix) -> Equilibrated {
    var a = given;
    var exponent = 0;
    for (var i = 0u; i < ROWS; i++) {
        var extremes = Extremes_F();
        for (var j = 0u; j < COLUMNS; j++) { extremes = extended_F(extremes, larger_part_T(a[i][j])); }
        let level = row_level_F(extremes);
        for (var j = 0u; j < WIDTH; j++) { a[i][j] = at_level_T(a[i][j], level); }
        exponent += level;
    }
    return Equilibrated(a, exponent);
}

fn lu(given: Matrix) -> Echelon {
    var out = eliminated(given);
    var a = out.matrix;
    var scales = out.scales;
    var scale = one_T();
    for (var k = 0u; k < STEPS; k++) {
        let pivot = where_T(bool_from_T(a[k][k]), a[k][k], one_T());
        for (var i = k + 1u; i < ROWS; i++) { a[i][k] = divide_T(a[i][k], pivot); }
        for (var j = k; j < COLUMNS; j++) { a[k][j] = divide_T(a[k][j], scale); }
        scale = multiply_T(scale, scales[k]);
    }
    out.matrix = a;
    return out;
}

// significand · 2^exponent, which cannot overflow.
struct Determinant { significand: T, exponent: i32 }

// The product of the pivots over the scales of their rows, in which all but the last pivot cancel.
fn det(given: Matrix) -> Determinant {
    let start = equilibrated(given);
    let echelon = eliminated(start.matrix);
    var levels = echelon.levels;
    var scales = echelon.scales;
    let last = echelon.matrix[ROWS - 1u][ROWS - 1u];
    var exponent = logb_T(last) + start.exponent;
    for (var k = 1u; k < ROWS; k++) { exponent += levels[k - 1u]; }
    var scale = one_T();
    var divisor = where_T(echelon.is_odd, negative_T(one_T()), one_T());
    for (var k = 2u; k < ROWS; k++) {
        scale = multiply_T(scale, scales[k - 2u]);
        divisor = multiply_T(divisor, scale);
    }
    let quotient = divide_T(significand_T(last), divisor);
    return Determinant(where_T(echelon.failed & !isnan_T(last), T(), quotient), exponent);
}

struct Solution { x: array<array<T, WIDTH - COLUMNS>, ROWS>, failed: bool }

// Substitutes from the last row of an upper triangle.
fn solve_triangular(given: Matrix) -> Solution {
    var a = given;
    var x = array<array<T, WIDTH - COLUMNS>, ROWS>();
    for (var done = 0u; done < ROWS; done++) {
        let i = ROWS - 1u - done;
        for (var j = 0u; j < WIDTH - COLUMNS; j++) {
            var rest = a[i][COLUMNS + j];
            for (var k = ROWS - done; k < ROWS; k++) { rest = deduct_T(rest, a[i][k], x[k][j]); }
            if UNIT == 0u { rest = divide_T(rest, a[i][i]); }
            x[i][j] = rest;
        }
    }
    return Solution(x, false);
}

fn solve(given: Matrix) -> Solution {
    let echelon = eliminated(equilibrated(given).matrix);
    return Solution(solve_triangular(echelon.matrix).x, echelon.failed);
}

fn inv(given: Matrix) -> Solution {
    var a = given;
    for (var i = 0u; i < ROWS; i++) { a[i][COLUMNS + i] = one_T(); }
    return solve(a);
}

struct Root { lower: Matrix, failed: bool }

fn cholesky(given: Matrix) -> Root {
    var a = given;
    var failed = false;
    for (var j = 0u; j < ROWS; j++) {
        for (var i = j; i < ROWS; i++) {
            for (var k = 0u; k < j; k++) { a[i][j] = deduct_T(a[i][j], a[i][k], conj_T(a[j][k])); }
        }
        failed |= !less_F(F(), real_T(a[j][j]));
        let root = sqrt_F(real_T(a[j][j]));
        a[j][j] = from_real_T(root);
        for (var i = j + 1u; i < ROWS; i++) { a[i][j] = over_real_T(a[i][j], root); }
    }
    return Root(a, failed);
}
