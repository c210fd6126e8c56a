// Jacobi's methods: two-sided for eigenvalues, and one-sided for singular values.

// The most sweeps. Convergence is quadratic, and takes fewer than half as many.
const SWEEPS = 20u;

// A matrix over 2^level, so that its entries can be squared.
struct Levelled { matrix: Matrix, level: i32, is_finite: bool }

fn levelled_matrix(given: Matrix) -> Levelled {
    var a = given;
    var largest = F();
    for (var i = 0u; i < ROWS; i++) {
        for (var j = 0u; j < COLUMNS; j++) { largest = larger_F(largest, larger_part_T(a[i][j])); }
    }
    let level = level_F(largest);
    for (var i = 0u; i < ROWS; i++) {
        for (var j = 0u; j < COLUMNS; j++) { a[i][j] = at_level_T(a[i][j], level); }
    }
    return Levelled(a, level, isfinite_F(largest));
}

// Whether `off` is more than the rounding noise between the diagonal elements `first` and `second`: 2ε
// of their geometric mean. Below ε^2.5, a rotation's squares could underflow.
fn needs_rotation(first: F, second: F, off: T) -> bool {
    let digits = i32(FRACTION_BITS_F);
    let least = power_of_two_F(-5 * digits);
    let noise = accumulate_F(least, abs_F(multiply_F(first, second)), power_of_two_F(2 - 2 * digits));
    return less_F(noise, squared_abs_T(off));
}

fn rotated_two(first: T, second: T, rotation: Rotation_T) -> Two {
    return Two(
        rotated_T(first, second, rotation.sine, rotation.shrink),
        rotated_T(second, first, negative_T(conj_T(rotation.sine)), rotation.shrink),
    );
}

struct Eigenpairs { values: array<F, ROWS>, vectors: Square, failed: bool }

fn eigh(lower: Matrix) -> Eigenpairs {
    var a = lower;
    for (var i = 0u; i < ROWS; i++) {
        a[i][i] = from_real_T(real_T(a[i][i]));
        for (var j = 0u; j < i; j++) { a[j][i] = conj_T(a[i][j]); }
    }
    let start = levelled_matrix(a);
    a = start.matrix;
    var values = array<F, ROWS>();
    // The conjugates of the eigenvectors.
    var v = Square();
    for (var i = 0u; i < ROWS; i++) {
        values[i] = real_T(a[i][i]);
        v[i][i] = one_T();
    }

    var has_moved = start.is_finite;
    for (var sweep = 0u; has_moved & (sweep < SWEEPS); sweep++) {
        has_moved = false;
        for (var p = 0u; p < ROWS; p++) {
            for (var q = p + 1u; q < ROWS; q++) {
                if needs_rotation(values[p], values[q], a[p][q]) {
                    has_moved = true;
                    let rotation = rotation_T(values[p], values[q], a[p][q]);
                    let cosine = add_F(one_F(), rotation.shrink);
                    let shift = divide_F(real_T(multiply_T(rotation.sine, conj_T(a[p][q]))), cosine);
                    values[p] = add_F(values[p], shift);
                    values[q] = subtract_F(values[q], shift);
                    a[p][q] = T();
                    a[q][p] = T();
                    for (var i = 0u; i < ROWS; i++) {
                        if (i != p) & (i != q) {
                            let two = rotated_two(a[p][i], a[q][i], rotation);
                            a[p][i] = two.first;
                            a[q][i] = two.second;
                            a[i][p] = conj_T(two.first);
                            a[i][q] = conj_T(two.second);
                        }
                        if VECTORS == 1u {
                            let two = rotated_two(v[i][p], v[i][q], rotation);
                            v[i][p] = two.first;
                            v[i][q] = two.second;
                        }
                    }
                }
            }
        }
    }

    for (var p = 0u; p < ROWS; p++) {
        for (var q = p + 1u; q < ROWS; q++) {
            let value = values[p];
            let swaps = precedes_F(values[q], value);
            values[p] = where_F(swaps, values[q], value);
            values[q] = where_F(swaps, value, values[q]);
            for (var i = 0u; i < ROWS; i++) {
                let two = exchanged(swaps, v[i][p], v[i][q]);
                v[i][p] = two.first;
                v[i][q] = two.second;
            }
        }
        values[p] = at_level_F(values[p], -start.level);
        for (var i = 0u; i < ROWS; i++) { v[i][p] = conj_T(v[i][p]); }
    }
    return Eigenpairs(values, v, has_moved | !start.is_finite);
}

struct Singular { values: array<F, COLUMNS>, u: Square, vh: array<array<T, COLUMNS>, COLUMNS>, failed: bool }

// Rotates the columns, which are no more than the rows, until they are orthogonal.
fn svd(given: Matrix) -> Singular {
    let start = levelled_matrix(given);
    var a = start.matrix;
    var vh = array<array<T, COLUMNS>, COLUMNS>();
    for (var j = 0u; j < COLUMNS; j++) { vh[j][j] = one_T(); }

    var has_moved = start.is_finite;
    for (var sweep = 0u; has_moved & (sweep < SWEEPS); sweep++) {
        has_moved = false;
        for (var p = 0u; p < COLUMNS; p++) {
            for (var q = p + 1u; q < COLUMNS; q++) {
                var first = F();
                var second = F();
                var off = T();
                for (var i = 0u; i < ROWS; i++) {
                    first = add_F(first, squared_abs_T(a[i][p]));
                    second = add_F(second, squared_abs_T(a[i][q]));
                    off = accumulate_T(off, a[i][p], conj_T(a[i][q]));
                }
                if needs_rotation(first, second, off) {
                    has_moved = true;
                    let rotation = rotation_T(first, second, off);
                    for (var i = 0u; i < ROWS; i++) {
                        let two = rotated_two(a[i][p], a[i][q], rotation);
                        a[i][p] = two.first;
                        a[i][q] = two.second;
                    }
                    if VECTORS == 1u {
                        let conjugate = Rotation_T(conj_T(rotation.sine), rotation.shrink);
                        for (var j = 0u; j < COLUMNS; j++) {
                            let two = rotated_two(vh[p][j], vh[q][j], conjugate);
                            vh[p][j] = two.first;
                            vh[q][j] = two.second;
                        }
                    }
                }
            }
        }
    }

    var values = array<F, COLUMNS>();
    for (var j = 0u; j < COLUMNS; j++) {
        var largest = F();
        for (var i = 0u; i < ROWS; i++) { largest = larger_F(largest, larger_part_T(a[i][j])); }
        let level = level_F(largest);
        var squares = F();
        for (var i = 0u; i < ROWS; i++) { squares = add_F(squares, squared_abs_T(at_level_T(a[i][j], level))); }
        values[j] = at_level_F(root_F(squares), -level);
    }
    for (var p = 0u; p < COLUMNS; p++) {
        for (var q = p + 1u; q < COLUMNS; q++) {
            let value = values[p];
            let swaps = precedes_F(value, values[q]);
            values[p] = where_F(swaps, values[q], value);
            values[q] = where_F(swaps, value, values[q]);
            if VECTORS == 1u {
                for (var i = 0u; i < ROWS; i++) {
                    let two = exchanged(swaps, a[i][p], a[i][q]);
                    a[i][p] = two.first;
                    a[i][q] = two.second;
                }
                for (var j = 0u; j < COLUMNS; j++) {
                    let two = exchanged(swaps, vh[p][j], vh[q][j]);
                    vh[p][j] = two.first;
                    vh[q][j] = two.second;
                }
            }
        }
        values[p] = at_level_F(values[p], -start.level);
    }

    var u = Square();
    // Dividing by the lengths would fail for columns of zeros or of noise. Here R is diagonal.
    if VECTORS == 1u {
        let factors = qr(a);
        u = factors.q;
        a = factors.r;
        for (var j = 0u; j < COLUMNS; j++) {
            let is_negative = signbit_F(real_T(a[j][j]));
            for (var i = 0u; i < ROWS; i++) {
                u[i][j] = where_T(is_negative, negative_T(u[i][j]), u[i][j]);
            }
        }
    }
    return Singular(values, u, vh, has_moved | !start.is_finite);
}
