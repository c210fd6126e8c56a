// Yardstick: row softmax of 4096x4096 values in [0, 1); assumes subgroups of 8.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;
@compute @workgroup_size(8) fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32){
    let p=g.x*1024u+l;
    var m=vec4f(-1);
    for(var k=0u;k<1024u;k+=8u){
        m=max(m,a[p+k]);
    }
    let mx=subgroupMax(max(max(m.x,m.y),max(m.z,m.w)));
    var s=vec4f(0);
    for(var k=0u;k<1024u;k+=8u){
        s+=exp(a[p+k]-mx);
    }
    let t=1.0/subgroupAdd(s.x+s.y+s.z+s.w);
    for(var k=0u;k<1024u;k+=8u){
        o[p+k]=exp(a[p+k]-mx)*t;
    }
}
