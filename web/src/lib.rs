//! The exports of the WebAssembly module, which the classes in `js/` call.
//!
//! Names, numbers and handles go in and come out. Elements never pass through the module's memory:
//! JavaScript is handed the device's buffers, and does the copying itself.

#![cfg(target_family = "wasm")]

mod array;
mod call;
mod convert;
mod device;
mod dtype;
mod fold;
mod kernel;
mod prepare;
mod profile;
mod runtime;
mod stream;
mod texture;
mod transform;
