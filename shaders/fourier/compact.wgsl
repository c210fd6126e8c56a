// One butterfly for every radix of rows.wgsl, by the definition. With emulated floats, drivers take
// too long to compile butterflies that are written out.

alias T = f32;

struct Params { len: u32 }
@group(0) @binding(0) var<uniform> params: Params;

fn add_T(a: T, b: T) -> T { return a; }
fn multiply_T(a: T, b: T) -> T { return a; }
fn small_divmod(n: u32, by: u32) -> vec2u { return vec2u(); }

// From rows.wgsl.
const MAX_RADIX = 31u;
const ROOTS_EACH = 1u;
var<workgroup> tile: array<T, 1024>;
struct Legs { first: u32, gap: u32, twiddle: u32 }
fn root(n: u32) -> T { return T(); }
fn take(legs: Legs, p: u32) -> T { return T(); }

// ---- Generated code replaces everything above this line. ----

fn butterfly(legs: Legs, radix: u32) {
    var z: array<T, MAX_RADIX>;
    for (var p = 0u; p < radix; p++) {
        z[p] = take(legs, p);
    }
    let roots = params.len * ROOTS_EACH;
    let step = small_divmod(roots, radix).x;
    for (var q = 0u; q < radix; q++) {
        var sum = T();
        var angle = q * legs.twiddle;
        for (var p = 0u; p < radix; p++) {
            sum = add_T(sum, multiply_T(z[p], root(angle)));
            angle += q * step;
            angle -= select(0u, roots, angle >= roots);
        }
        tile[legs.first + q * legs.gap] = sum;
    }
}
