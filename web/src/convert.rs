//! Makes JavaScript's errors, promises and objects from Rust's values, for the module's exports.

use wasm_bindgen::prelude::*;

/// The result of an export. JavaScript throws the `Err` value unchanged.
pub type Outcome<T> = Result<T, JsValue>;

/// A JavaScript `Error` with `message`.
pub fn thrown(message: impl ToString) -> JsValue {
    JsError::new(&message.to_string()).into()
}

/// The promise of a future's result. Boxing lets all futures share the code that drives them.
pub fn promise(future: impl Future<Output = Outcome<JsValue>> + 'static) -> js_sys::Promise {
    let boxed: std::pin::Pin<Box<dyn Future<Output = _>>> = Box::pin(future);
    wasm_bindgen_futures::future_to_promise(boxed)
}

/// A plain JavaScript object with `fields`.
pub fn object<const N: usize>(fields: [(&str, JsValue); N]) -> Outcome<JsValue> {
    let object = js_sys::Object::new();
    for (name, value) in fields {
        js_sys::Reflect::set(&object, &name.into(), &value)?;
    }
    Ok(object.into())
}

/// A count as a plain number, where wasm-bindgen would make a `bigint`.
pub fn number(count: u64) -> JsValue {
    (count as f64).into()
}

/// Calls `callback` with the `GPUBuffer` behind a buffer.
pub fn hand_over(buffer: &wgarray::wgpu::Buffer, callback: &js_sys::Function) -> Outcome<JsValue> {
    callback.call1(&JsValue::NULL, buffer.as_webgpu().expect("the only backend is WebGPU"))
}
