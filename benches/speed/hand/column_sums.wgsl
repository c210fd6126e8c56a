// Yardstick: first stage of the column sums of 4096x4096.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;
@compute @workgroup_size(8) fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32){
    var acc=vec4f(0);
    for(var k=0u;k<64u;k++){
        acc+=a[(g.y*64u+k)*1024u+g.x*8u+l];
    }
    o[g.y*1024u+g.x*8u+l]=acc;
}
