// The last kernel of each pass, which shows that the device ran the pass to its end.

@group(0) @binding(0) var<storage, read_write> passes: u32;

@compute @workgroup_size(1)
fn main() { passes += 1u; }
