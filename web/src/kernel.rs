//! The handle behind `Kernel` in `js/kernel.ts`: WGSL goes in, and a value for calls comes out.

use std::sync::Arc;

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wgarray::internal::calls::Kernel;
use wgarray::{ElementwiseKernel, RawKernel, ReductionKernel, ScanKernel};

use crate::convert::{Outcome, promise, thrown};
use crate::device::Gpu;
use crate::dtype;

/// One reference to a custom kernel.
#[wasm_bindgen]
pub struct KernelHandle(pub(crate) Arc<Kernel>);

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
        let mut kernel = define(kind, &parts, commutative)?;
        for (placeholder, dtype) in placeholders.chars().zip(dtypes) {
            kernel = kernel.with_type(placeholder, dtype::named(&dtype)?);
        }
        Ok(KernelHandle(Arc::new(kernel)))
    }

    pub fn check(&self, gpu: &Gpu, dtypes: Vec<String>) -> Outcome<Promise> {
        let dtypes: Vec<_> =
            dtypes.iter().map(|name| dtype::named(name)).collect::<Outcome<_>>()?;
        let (kernel, device) = (self.0.clone(), gpu.0.clone());
        Ok(promise(async move {
            kernel.check(&device, &dtypes).await.map(|()| JsValue::UNDEFINED).map_err(thrown)
        }))
    }
}

/// The kernel of a `kind`. Its `parts` are the name, the signature and the preamble, and then a
/// body or a source, or else the map, reduce and neutral expressions, the accumulator and the finish.
fn define(kind: &str, parts: &[String], commutative: bool) -> Outcome<Kernel> {
    let kernel = match (kind, parts) {
        ("elementwise", [name, signature, preamble, body]) => {
            ElementwiseKernel::new(name, signature, body)
                .map(|kernel| Kernel::Elementwise(kernel.preamble(preamble)))
        }
        ("raw", [name, signature, preamble, source]) => RawKernel::new(name, signature, source)
            .map(|kernel| Kernel::Raw(kernel.preamble(preamble))),
        ("reduction", [name, signature, preamble, map, reduce, neutral, accumulator, finish]) => {
            ReductionKernel::new(name, signature, map, reduce, neutral).map(|kernel| {
                let kernel = kernel.preamble(preamble).accumulator(accumulator).finish(finish);
                Kernel::Reduction(kernel.commutative(commutative))
            })
        }
        ("scan", [name, signature, preamble, map, reduce, neutral, accumulator, finish]) => {
            ScanKernel::new(name, signature, map, reduce, neutral).map(|kernel| {
                Kernel::Scan(kernel.preamble(preamble).accumulator(accumulator).finish(finish))
            })
        }
        _ => return Err(thrown("no such kernel")),
    };
    kernel.map_err(thrown)
}
