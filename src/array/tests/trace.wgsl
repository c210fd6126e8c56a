// Added to a kernel, whose every index into a buffer or a tile then passes through these.

// For each thread, its counts of accesses and of barriers, and then the accesses: a site with the barriers before it, and a byte.
@group(1) @binding(0) var<storage, read_write> trace: array<array<vec2u, 1024>>;
var<private> traced_thread: u32;
var<private> traced_byte: u32;
var<private> traced_barriers: u32;

fn trace_barrier() {
    workgroupBarrier();
    traced_barriers++;
    trace[traced_thread][0].y = traced_barriers;
}

fn trace_outer(stride: u32, index: u32) -> u32 {
    traced_byte += stride * index;
    return index;
}

fn trace_last(site: u32, stride: u32, index: u32) -> u32 {
    let count = min(trace[traced_thread][0].x + 1u, 1023u);
    trace[traced_thread][0].x = count;
    trace[traced_thread][count] = vec2u(site | (traced_barriers << 16u), traced_byte + stride * index);
    traced_byte = 0u;
    return index;
}
