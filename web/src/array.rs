//! The handle behind `NDArray` in `js/ndarray.ts`: an array's shape, plan and elements come out.

use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;
use wgarray::internal::page;
use wgarray::{DynArray, Explanation, KernelReport};

use crate::convert::{Outcome, hand_over, number, object, promise, thrown};

/// One reference to an array.
#[wasm_bindgen]
pub struct Handle(pub(crate) DynArray);

#[wasm_bindgen]
impl Handle {
    /// Another reference to the same array.
    pub fn share(&self) -> Handle {
        Handle(self.0.clone())
    }

    pub fn dtype(&self) -> String {
        self.0.dtype().name().into()
    }

    pub fn shape(&self) -> Vec<usize> {
        self.0.shape().into()
    }

    pub fn explain(&self) -> Outcome<JsValue> {
        explained(self.0.explain())
    }

    /// Calls `submit` with the `GPUBuffer` of the elements, unless the array is empty.
    pub fn lend(&self, submit: &Function) -> Outcome<()> {
        page::lend(&self.0, |buffer| hand_over(buffer, submit))
            .map_err(thrown)?
            .transpose()
            .map(drop)
    }

    /// Calls `consume` with a `Uint8Array` of the mapped elements, unless the array is empty.
    pub fn read(&self, consume: Function) -> Promise {
        // A clone, so that this handle can be freed while the read is under way.
        let array = self.0.clone();
        promise(async move {
            let read =
                page::map(&array, |mapped| consume.call1(&JsValue::NULL, mapped.as_uint8array()));
            read.await.map_err(thrown)?.unwrap_or(Ok(JsValue::UNDEFINED))
        })
    }

    pub fn text(&self) -> Promise {
        let array = self.0.clone();
        promise(async move { array.read_text().await.map(Into::into).map_err(thrown) })
    }
}

/// A list with a handle of each array.
pub(crate) fn handles(arrays: Vec<DynArray>) -> JsValue {
    arrays.into_iter().map(|array| JsValue::from(Handle(array))).collect::<Array>().into()
}

pub(crate) fn explained(explanation: Explanation) -> Outcome<JsValue> {
    if let Some(error) = explanation.error {
        return Err(thrown(error));
    }
    let kernels: Array = explanation.kernels.iter().map(report).collect::<Outcome<_>>()?;
    object([
        ("summary", format!("{explanation:#}").into()),
        ("kernels", kernels.into()),
        ("notes", texts(&explanation.notes)),
    ])
}

fn texts(list: &[String]) -> JsValue {
    list.iter().map(JsValue::from).collect::<Array>().into()
}

fn report(kernel: &KernelReport) -> Outcome<JsValue> {
    object([
        ("name", kernel.name.as_str().into()),
        ("stores", texts(&kernel.stores)),
        ("bytes_read", number(kernel.bytes_read)),
        ("bytes_written", number(kernel.bytes_written)),
        ("wgsl", kernel.wgsl.as_deref().map_or(JsValue::NULL, Into::into)),
    ])
}
