//! What the WebAssembly module exports. Elements never pass through its memory: JavaScript is
//! handed the device's buffers, and does the copying itself.

mod array;
mod call;
mod device;
mod dtype;
mod kernel;

use wasm_bindgen::prelude::*;

/// Smaller than the standard library's.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Thrown as it is.
type Outcome<T> = Result<T, JsValue>;

fn thrown(message: impl ToString) -> JsValue {
    JsError::new(&message.to_string()).into()
}

/// Boxed, so that the module has one copy of the code that drives a future.
fn promise(future: impl Future<Output = Outcome<JsValue>> + 'static) -> js_sys::Promise {
    let boxed: std::pin::Pin<Box<dyn Future<Output = _>>> = Box::pin(future);
    wasm_bindgen_futures::future_to_promise(boxed)
}

fn object<const N: usize>(fields: [(&str, JsValue); N]) -> Outcome<JsValue> {
    let object = js_sys::Object::new();
    for (name, value) in fields {
        js_sys::Reflect::set(&object, &name.into(), &value)?;
    }
    Ok(object.into())
}

/// A count as a plain number, where wasm-bindgen would make a `bigint`.
fn number(count: u64) -> JsValue {
    (count as f64).into()
}

/// Calls `callback` with the `GPUBuffer` behind a buffer.
fn hand_over(buffer: &wgarray::wgpu::Buffer, callback: &js_sys::Function) -> Outcome<JsValue> {
    callback.call1(&JsValue::NULL, buffer.as_webgpu().expect("the only backend is WebGPU"))
}
