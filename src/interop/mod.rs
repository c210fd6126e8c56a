//! Exchanging elements with an application's buffers and textures, and with a web page.

mod buffers;
#[cfg(target_family = "wasm")]
pub mod page;
mod textures;
