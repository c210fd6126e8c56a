// Runs ahead of each step of a conditional loop, with a thread for each word of the gate. Once the
// condition fails, all the workgroup counts are zero for good, and so no later step does anything.

// The steps that have been let through, 1 while the gate is open, and then the counts.
@group(0) @binding(0) var<storage, read_write> gate: array<u32>;
// A bool, in the lowest byte.
@group(0) @binding(1) var<storage, read> condition: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = id.x + 1u;
    if (condition & 0xffu) != 0u {
        if at == 1u {
            gate[0] += gate[1];
        }
    } else if at < arrayLength(&gate) {
        gate[at] = 0u;
    }
}
