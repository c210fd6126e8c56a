// f16 arithmetic on the device's own 16-bit floats, which the linker names `DeviceHalf`.
//
// Values pass between steps as f32, as in narrow.wgsl. Every conversion here is of a value that an
// f16 holds exactly, so its rounding, which WGSL leaves open, does not matter, and compilers drop
// each pair of conversions.

fn half_from_bits(bits: u32) -> DeviceHalf { return bitcast<vec2<DeviceHalf>>(bits).x; }
fn bits_from_half(x: DeviceHalf) -> u32 { return bitcast<u32>(vec2(x, DeviceHalf())); }

// `decode_half` and `encode_half` may change the sign and the payload of a NaN.
fn decode_half(bits: u32) -> f32 { return f32(half_from_bits(bits)); }
fn encode_half(x: f32) -> u32 { return bits_from_half(DeviceHalf(x)); }

// As `fenced_F` and `distinct_F`.
fn fenced_half(x: DeviceHalf) -> DeviceHalf { return half_from_bits(bits_from_half(x) | opaque_zero()); }
fn distinct_half(x: DeviceHalf) -> DeviceHalf { return half_from_bits(bits_from_half(x) ^ opaque_zero()); }

fn add_half(a: f32, b: f32) -> f32 { return f32(fenced_half(DeviceHalf(a) + DeviceHalf(b))); }
fn subtract_half(a: f32, b: f32) -> f32 { return f32(fenced_half(distinct_half(DeviceHalf(a)) - DeviceHalf(b))); }

// Unlike a wider product, this one is rounded before a sum takes it.
fn multiply_half(a: f32, b: f32) -> f32 {
    return f32(fenced_half(fenced_half(DeviceHalf(a)) * fenced_half(DeviceHalf(b))));
}

fn square_half(x: f32) -> f32 { return multiply_half(x, x); }
