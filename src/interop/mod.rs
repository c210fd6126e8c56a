//! Exchanging elements with an application's buffers and textures, and with a web page. wgpu's
//! objects go in and arrays come out, or the reverse.

mod buffers;
#[cfg(target_family = "wasm")]
pub mod page;
mod textures;
