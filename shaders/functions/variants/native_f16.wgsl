// f16 arithmetic on the device's own 16-bit floats, which the linker names `Half`.
//
// Values pass between steps as f32, as in narrow.wgsl. Every conversion here is of a value that an
// f16 holds exactly, so its rounding, which WGSL leaves open, does not matter, and compilers drop
// each pair of conversions.

fn half_from_bits(bits: u32) -> Half { return bitcast<vec2<Half>>(bits).x; }
fn bits_from_half(x: Half) -> u32 { return bitcast<u32>(vec2(x, Half())); }

// These two may change the sign and the payload of a NaN.
fn decode_half(bits: u32) -> f32 { return f32(half_from_bits(bits)); }
fn encode_half(x: f32) -> u32 { return bits_from_half(Half(x)); }

// As `fenced_F` and `distinct_F`.
fn fenced_half(x: Half) -> Half { return half_from_bits(bits_from_half(x) | params.zero); }
fn distinct_half(x: Half) -> Half { return half_from_bits(bits_from_half(x) ^ params.zero); }

fn add_half(a: f32, b: f32) -> f32 { return f32(fenced_half(Half(a) + Half(b))); }
fn subtract_half(a: f32, b: f32) -> f32 { return f32(fenced_half(distinct_half(Half(a)) - Half(b))); }

// Unlike a wider product, this one is rounded before a sum takes it.
fn multiply_half(a: f32, b: f32) -> f32 {
    return f32(fenced_half(fenced_half(Half(a)) * fenced_half(Half(b))));
}

fn square_half(x: f32) -> f32 { return multiply_half(x, x); }
