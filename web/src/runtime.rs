//! What Rust needs in a browser: an allocator, and a place for the message of a panic.

use wasm_bindgen::prelude::*;

/// An allocator with less code than the standard library's allocator.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Sends the message of any panic to the console. The module runs this function as it loads.
#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}
