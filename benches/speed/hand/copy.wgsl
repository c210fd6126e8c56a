// Yardstick: a copy of 2^24, which a scan is held against.
@group(0) @binding(0) var<storage,read_write> o: array<vec4f>;
@compute @workgroup_size(256) fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32){
    let i=(g.x*16u+g.y)*256u+l;
    o[i]=a[i];
}
