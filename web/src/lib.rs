//! wgarray for JavaScript. The classes in `js/` wrap `bindings`, which runs `calls`.

#[cfg(target_family = "wasm")]
mod bindings;
pub mod calls;
