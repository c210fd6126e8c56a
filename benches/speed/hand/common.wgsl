// Comes before each kernel of hand.rs, which sets SIDE, THREADS, BAND and GROUPS, the workgroups along x.
@group(0) @binding(1) var<storage, read> a: array<vec4f>;
@group(0) @binding(2) var<storage, read> b: array<vec4f>;
@group(0) @binding(3) var<storage, read> c: array<vec4f>;

// The vectors in a row of the square.
const ROW = SIDE / 4u;
// The vectors for each thread, when each workgroup takes one block of the whole.
const STEPS = SIDE * ROW / (GROUPS * THREADS);
