// Yardstick: first stage of a sum of 2^24.
@group(0) @binding(0) var<storage, read_write> o: array<f32>;
var<workgroup> s: array<f32,64>;
@compute @workgroup_size(64) fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32){
    let gi=g.x*4u+g.y;
    var acc=vec4f(0);
    for(var k=0u;k<1024u;k++){
        acc+=a[(gi*1024u+k)*64u+l];
    }
    s[l]=acc.x+acc.y+acc.z+acc.w;
    workgroupBarrier();
    for(var d=32u;d>0u;d>>=1u){
        if l<d {
            s[l]+=s[l+d];
        }
        workgroupBarrier();
    }
    if l==0u {
        o[gi]=s[0];
    }
}
