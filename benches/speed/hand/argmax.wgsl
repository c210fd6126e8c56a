// Yardstick: the cost of argmax over 2^24; its last line only keeps the work alive.
@group(0) @binding(0) var<storage, read_write> o: array<f32>;
@compute @workgroup_size(8) fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32){
    var m=vec4f(-1);
    var at=vec4u(0);
    for(var k=0u;k<1024u;k++){
        let i=(g.x*1024u+k)*8u+l;
        let x=a[i];
        let nan=(bitcast<vec4u>(x)&vec4u(0x7fffffffu))>vec4u(0x7f800000u);
        let t=(x>m)|nan;
        m=select(m,x,t);
        at=select(at,vec4u(i),t);
    }
    o[g.x*8u+l]=m.x+m.y+m.z+m.w+f32((at.x^at.y^at.z^at.w)&1u);
}
