// Four candidates from each thread for the greatest of values that are not negative.
@group(0) @binding(0) var<storage, read_write> o: array<vec4u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
    var most = vec4f(-1);
    var at = vec4u(0);
    for (var k = 0u; k < STEPS; k++) {
        let i = (g.x * STEPS + k) * THREADS + l;
        let x = a[i];
        let is_nan = (bitcast<vec4u>(x) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
        let wins = (x > most) | is_nan;
        most = select(most, x, wins);
        at = select(at, vec4u(i), wins);
    }
    o[g.x * THREADS + l] = at * 4u + vec4u(0, 1, 2, 3);
}
