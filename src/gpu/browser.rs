//! Opens a device in a browser, which may be older than wgpu expects: from a descriptor to a wgpu
//! device and queue, for `Connection`.
//!
//! wgpu asks for every limit that it knows, and a browser refuses a limit that it does not. wgpu also
//! hides its `GPUAdapter`. So some properties are replaced here, each for one synchronous call.

use js_sys::wasm_bindgen::closure::Closure;
use js_sys::wasm_bindgen::{JsCast, JsValue};
use js_sys::{Function, Object, Promise, Proxy, Reflect, Set};

/// The browser's own object for an adapter. It is undefined if the page has frozen `navigator.gpu`.
pub(super) struct BrowserAdapter(JsValue);

impl BrowserAdapter {
    /// Awaits the adapter that `request` asks wgpu for.
    pub async fn behind<F: Future<Output = Result<wgpu::Adapter, E>>, E>(
        request: impl FnOnce() -> F,
    ) -> Result<(wgpu::Adapter, BrowserAdapter), E> {
        let (request, promise) = intercept(&navigator_gpu(), "requestAdapter", |_| {}, request);
        let adapter = request.await?;
        let own = Promise::resolve(&promise).await.unwrap_or_default();
        with_defaults(&own, "limits", || adapter.limits());
        Ok((adapter, BrowserAdapter(own)))
    }

    /// Calls `request`, whose request for a device loses the limits that the adapter does not list.
    pub fn with_known_limits<T>(&self, request: impl FnOnce() -> T) -> T {
        let known = get(&self.0, "limits");
        let drop_unknown = move |descriptor: &JsValue| {
            let required: Object = get(descriptor, "requiredLimits").unchecked_into();
            for name in Object::keys(&required) {
                if Reflect::get(&known, &name).is_ok_and(|limit| limit.is_undefined()) {
                    _ = Reflect::delete_property(&required, &name);
                }
            }
        };
        intercept(&self.0, "requestDevice", drop_unknown, request).0
    }
}

/// Has wgpu read a device's properties, which it then keeps, with defaults for any that are missing.
pub(super) fn read_properties(device: &wgpu::Device) {
    let Some(own) = device.as_webgpu() else { return };
    with_defaults(own, "limits", || device.limits());
    with_defaults(own, "adapterInfo", || device.adapter_info());
}

/// The browser's name for the maker of a device, which wgpu does not pass on.
pub(super) fn vendor(device: &wgpu::Device) -> String {
    let name = |own: &JsValue| get(&get(own, "adapterInfo"), "vendor").as_string();
    device.as_webgpu().and_then(|own| name(own)).unwrap_or_default()
}

/// Whether the browser's WGSL has a language feature.
pub(super) fn wgsl_has(feature: &str) -> bool {
    let features = get(&navigator_gpu(), "wgslLanguageFeatures");
    features.is_object() && features.unchecked_ref::<Set>().has(&feature.into())
}

fn navigator_gpu() -> JsValue {
    get(&get(&js_sys::global(), "navigator"), "gpu")
}

/// `owner?.[name]`
fn get(owner: &JsValue, name: &str) -> JsValue {
    Reflect::get(owner, &name.into()).unwrap_or_default()
}

fn object(name: &str, value: &JsValue) -> Object {
    let object = Object::new();
    _ = Reflect::set(&object, &name.into(), value);
    object
}

/// Calls `read` while each field that `owner[name]` lacks is zero, empty or false.
fn with_defaults<T>(owner: &JsValue, name: &str, read: impl FnOnce() -> T) -> T {
    let fields = get(owner, name);
    let field = Closure::<dyn Fn(JsValue, String) -> JsValue>::new(move |_, name: String| {
        match (get(&fields, &name), &*name) {
            (value, _) if !value.is_undefined() => value,
            (_, "description") => "".into(),
            (_, "isFallbackAdapter") => false.into(),
            _ => 0.into(),
        }
    });
    replaced(owner, name, &Proxy::new(&Object::new(), &object("get", field.as_ref())), read)
}

/// Calls `work`, which calls `owner[method]` once. `edit` sees the method's argument first. Returns
/// the result of `work`, and the result of the method.
fn intercept<T>(
    owner: &JsValue,
    method: &str,
    edit: impl Fn(&JsValue) + 'static,
    work: impl FnOnce() -> T,
) -> (T, JsValue) {
    let (original, this, seen) = (get(owner, method), owner.clone(), Object::new());
    let record = seen.clone();
    let call = Closure::<dyn Fn(JsValue) -> Result<JsValue, JsValue>>::new(move |argument| {
        edit(&argument);
        let result = original.unchecked_ref::<Function>().call1(&this, &argument)?;
        Reflect::set(&record, &"result".into(), &result).map(|_| result)
    });
    (replaced(owner, method, call.as_ref(), work), get(&seen, "result"))
}

/// Calls `work` while `owner[name]` is `value`, if the owner allows that. No prototype is touched.
fn replaced<T>(owner: &JsValue, name: &str, value: &JsValue, work: impl FnOnce() -> T) -> T {
    let (owner, name): (&Object, JsValue) = (owner.unchecked_ref(), name.into());
    let before = Reflect::get_own_property_descriptor(owner, &name).unwrap_or_default();
    let during = object("value", value);
    if before.is_undefined() {
        _ = Reflect::set(&during, &"configurable".into(), &true.into());
    }
    _ = Reflect::define_property(owner, &name, &during);
    let result = work();
    _ = match before.is_undefined() {
        true => Reflect::delete_property(owner, &name),
        false => Reflect::define_property(owner, &name, before.unchecked_ref()),
    };
    result
}
