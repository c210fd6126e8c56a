// Shows an array of f32 on a canvas of its own size, for the JavaScript package.

struct Params {
    // The values that map to 0 and to 1.
    low: f32,
    high: f32,
    width: u32,
    // 1 for a value that picks from `colors`, 3 for red, green and blue, and 4 for alpha too.
    channels: u32,
    last_color: u32,
    colors: array<vec4f, 32>,
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> elements: array<u32>;

// One triangle covers the canvas.
@vertex
fn corner(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
    return vec4f(f32(n & 1u) * 4.0 - 1.0, f32(n & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

// NaN counts as the low end.
fn level(at: u32) -> f32 {
    let bits = elements[at];
    let scaled = saturate((bitcast<f32>(bits) - params.low) / (params.high - params.low));
    return select(scaled, 0.0, (bits & 0x7fffffffu) > 0x7f800000u);
}

@fragment
fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = (u32(pixel.y) * params.width + u32(pixel.x)) * params.channels;
    if params.channels == 1u {
        let along = level(at) * f32(params.last_color);
        let stop = min(u32(along), params.last_color - 1u);
        return mix(params.colors[stop], params.colors[stop + 1u], along - f32(stop));
    }
    let alpha = select(1.0, level(at + params.channels - 1u), params.channels == 4u);
    return vec4f(level(at), level(at + 1u), level(at + 2u), 1.0) * alpha;
}
