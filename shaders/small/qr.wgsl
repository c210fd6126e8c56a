// Householder's QR factorisation.

struct Reflected { q: Square, r: Matrix }

fn qr(given: Matrix) -> Reflected {
    var r = given;
    var q = Square();
    for (var i = 0u; i < ROWS; i++) { q[i][i] = one_T(); }
    for (var k = 0u; k < STEPS; k++) {
        var largest = F();
        for (var i = k + 1u; i < ROWS; i++) { largest = larger_F(largest, larger_part_T(r[i][k])); }
        let level = level_F(larger_F(largest, larger_part_T(r[k][k])));
        var v = array<T, ROWS>();
        var squares = F();
        for (var i = k + 1u; i < ROWS; i++) {
            v[i] = at_level_T(r[i][k], level);
            squares = add_F(squares, squared_abs_T(v[i]));
            r[i][k] = T();
        }
        let reflector = reflector_T(r[k][k], largest, squares, level);
        r[k][k] = reflector.diagonal;
        for (var i = k + 1u; i < ROWS; i++) { v[i] = multiply_T(v[i], reflector.factor); }

        for (var j = k + 1u; j < COLUMNS; j++) {
            var along = r[k][j];
            for (var i = k + 1u; i < ROWS; i++) { along = accumulate_T(along, conj_T(v[i]), r[i][j]); }
            along = multiply_T(along, conj_T(reflector.tau));
            r[k][j] = subtract_T(r[k][j], along);
            for (var i = k + 1u; i < ROWS; i++) { r[i][j] = deduct_T(r[i][j], along, v[i]); }
        }
        for (var i = 0u; i < ROWS; i++) {
            var along = q[i][k];
            for (var j = k + 1u; j < ROWS; j++) { along = accumulate_T(along, q[i][j], v[j]); }
            along = multiply_T(along, reflector.tau);
            q[i][k] = subtract_T(q[i][k], along);
            for (var j = k + 1u; j < ROWS; j++) { q[i][j] = deduct_T(q[i][j], along, conj_T(v[j])); }
        }
    }
    return Reflected(q, r);
}
