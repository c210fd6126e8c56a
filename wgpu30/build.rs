//! Tells `src/gpu/version.rs` which wgpu this package has.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(wgpu30)");
    println!("cargo::rustc-cfg=wgpu30");
}
