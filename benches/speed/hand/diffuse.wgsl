// One step of diffusion on a ring of 256 cells.
@group(0) @binding(0) var<uniform> dt: f32;
@group(0) @binding(1) var<storage, read> u: array<f32>;
@group(0) @binding(2) var<storage, read_write> next: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    next[i] = u[i] + (u[(i + 255u) % 256u] + u[(i + 1u) % 256u] - u[i] * 2.0) * dt;
}
