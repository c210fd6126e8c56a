// Yardstick: transposed copy of 4096x4096.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;
@compute @workgroup_size(64) fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32){
    let x=g.x*8u+(l&7u);
    let y=g.y*8u+(l>>3u);
    let p=y*4096u+x;
    let m=transpose(mat4x4f(a[p],a[p+1024u],a[p+2048u],a[p+3072u]));
    let r=x*4096u+y;
    o[r]=m[0];
    o[r+1024u]=m[1];
    o[r+2048u]=m[2];
    o[r+3072u]=m[3];
}
