// Yardstick: first stage of sum(a*b) over 2^24.
@group(0) @binding(0) var<storage, read_write> o: array<f32>;
var<workgroup> s: array<f32,8>;
@compute @workgroup_size(8) fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32){
    var acc=vec4f(0);
    for(var k=0u;k<1024u;k++){
        let i=(g.x*1024u+k)*8u+l;
        acc+=a[i]*b[i];
    }
    s[l]=acc.x+acc.y+acc.z+acc.w;
    workgroupBarrier();
    if l==0u {
        o[g.x]=s[0]+s[1]+s[2]+s[3]+s[4]+s[5]+s[6]+s[7];
    }
}
