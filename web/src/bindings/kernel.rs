//! One reference to a custom kernel.

use std::rc::Rc;

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use super::device::Gpu;
use super::{Outcome, promise, thrown};
use crate::calls::Kernel;

#[wasm_bindgen]
pub struct KernelHandle(pub(super) Rc<Kernel>);

#[wasm_bindgen]
impl KernelHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(
        kind: &str,
        parts: Vec<String>,
        commutative: bool,
        placeholders: &str,
        dtypes: Vec<String>,
    ) -> Outcome<KernelHandle> {
        let kernel =
            Kernel::new(kind, &parts, commutative).ok_or_else(|| thrown("no such kernel"))?;
        let mut kernel = kernel.map_err(thrown)?;
        for (placeholder, dtype) in placeholders.chars().zip(dtypes) {
            kernel = kernel.with_type(placeholder, super::dtype::named(&dtype)?);
        }
        Ok(KernelHandle(Rc::new(kernel)))
    }

    pub fn check(&self, gpu: &Gpu, dtypes: Vec<String>) -> Outcome<Promise> {
        let dtypes: Vec<_> =
            dtypes.iter().map(|name| super::dtype::named(name)).collect::<Outcome<_>>()?;
        let (kernel, device) = (self.0.clone(), gpu.0.clone());
        Ok(promise(async move {
            kernel.check(&device, &dtypes).await.map(|()| JsValue::UNDEFINED).map_err(thrown)
        }))
    }
}
