// Yardstick: a*b+c over 2^24.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;
@compute @workgroup_size(8) fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32){
    for(var k=0u;k<1024u;k++){
        let i=(g.x*1024u+k)*8u+l;
        o[i]=a[i]*b[i]+c[i];
    }
}
