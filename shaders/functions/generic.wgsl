// Functions written once for several dtypes. A kernel that calls `add_i32` gets the function of
// that name if there is one, and otherwise `add_T` with every `T` read as `i32`.
// These are right for integers; the files beside this one say where other dtypes differ.

alias T = i32;

fn decode_T(bits: u32) -> T { return bitcast<T>(bits); }
fn encode_T(x: T) -> u32 { return bitcast<u32>(x); }

fn bool_from_T(x: T) -> bool { return bool(x); }
fn i32_from_T(x: T) -> i32 { return i32(x); }
fn u32_from_T(x: T) -> u32 { return u32(x); }
fn f32_from_T(x: T) -> f32 { return f32(x); }

fn where_T(condition: bool, a: T, b: T) -> T { return select(b, a, condition); }

fn add_T(a: T, b: T) -> T { return a + b; }
fn subtract_T(a: T, b: T) -> T { return a - b; }
fn multiply_T(a: T, b: T) -> T { return a * b; }
fn negative_T(x: T) -> T { return T() - x; }
fn positive_T(x: T) -> T { return x; }
fn abs_T(x: T) -> T { return abs(x); }
fn sign_T(x: T) -> T { return T(x > T()) - T(x < T()); }
fn square_T(x: T) -> T { return x * x; }
fn maximum_T(a: T, b: T) -> T { return max(a, b); }
fn minimum_T(a: T, b: T) -> T { return min(a, b); }
fn clip_T(x: T, low: T, high: T) -> T { return minimum_T(maximum_T(x, low), high); }

// WGSL rounds toward zero, and defines a / 0 as a.
fn floor_divide_T(a: T, b: T) -> T {
    let quotient = a / b;
    let rounded_up = quotient * b != a && (a < T()) != (b < T());
    return select(quotient - T(rounded_up), T(), b == T());
}

fn remainder_T(a: T, b: T) -> T {
    return select(a - floor_divide_T(a, b) * b, T(), b == T());
}

fn pow_T(base: T, exponent: T) -> T {
    var result = T(1);
    var power = base;
    for (var bits = u32(abs(exponent)); bits != 0u; bits >>= 1u) {
        result *= select(T(1), power, (bits & 1u) == 1u);
        power *= power;
    }
    return select(result, T(), exponent < T() && abs(base) != T(1));
}

fn floor_T(x: T) -> T { return x; }
fn ceil_T(x: T) -> T { return x; }
fn round_T(x: T) -> T { return x; }
fn trunc_T(x: T) -> T { return x; }

fn equal_T(a: T, b: T) -> bool { return a == b; }
fn not_equal_T(a: T, b: T) -> bool { return !equal_T(a, b); }
fn less_T(a: T, b: T) -> bool { return a < b; }
fn less_equal_T(a: T, b: T) -> bool { return a <= b; }
fn greater_T(a: T, b: T) -> bool { return less_T(b, a); }
fn greater_equal_T(a: T, b: T) -> bool { return less_equal_T(b, a); }
fn isnan_T(x: T) -> bool { return false; }
fn isinf_T(x: T) -> bool { return false; }
fn isfinite_T(x: T) -> bool { return true; }

fn bitwise_and_T(a: T, b: T) -> T { return a & b; }
fn bitwise_or_T(a: T, b: T) -> T { return a | b; }
fn bitwise_xor_T(a: T, b: T) -> T { return a ^ b; }
fn bitwise_invert_T(x: T) -> T { return ~x; }

// WGSL takes a shift count modulo 32, where NumPy shifts everything out.
fn bitwise_left_shift_T(x: T, count: T) -> T {
    return select(T(), x << u32(count), u32(count) < 32u);
}

fn bitwise_right_shift_T(x: T, count: T) -> T {
    return (x >> min(u32(count), 31u)) >> u32(u32(count) > 31u);
}
