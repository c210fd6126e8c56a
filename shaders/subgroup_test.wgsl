// Tests that subgroups are full. If they are, every word ends as the size of a subgroup.

@group(0) @binding(0) var<storage, read_write> sizes: array<u32, 128>;

@compute @workgroup_size(128)
fn main(
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
    @builtin(subgroup_id) subgroup: u32,
) {
    // The lane at the mirrored place is `lanes - 1 - lane`.
    sizes[subgroup * lanes + lane] = subgroupShuffleXor(lane, lanes - 1u) + lane + 1u;
}
