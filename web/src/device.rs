//! The handle behind `Device` in `js/device.ts`: options go in, and counters and errors come out.

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wgarray::wgpu::Features;
use wgarray::{Device, DeviceOptions, Tuning};

use crate::array::explained;
use crate::convert::{Outcome, number, object, promise, thrown};
use crate::dtype;

/// One reference to an open device.
#[wasm_bindgen]
pub struct Gpu(pub(crate) Device);

#[wasm_bindgen]
impl Gpu {
    pub async fn request(
        features: Vec<String>,
        webgpu_limits: bool,
        fast_math: bool,
        debug_floats: bool,
        tuning: Option<String>,
        max_binding: Option<f64>,
        max_pipelines: Option<f64>,
    ) -> Outcome<Gpu> {
        let feature = |name: &String| {
            let known = Features::ALLOWED_ON_WEB_BACKEND;
            let feature = name.parse().ok().filter(|&feature| known.contains(feature));
            feature.ok_or_else(|| thrown(format!("open: wgpu knows no WebGPU feature {name:?}")))
        };
        let features = features
            .iter()
            .try_fold(Features::empty(), |all, name| feature(name).map(|one| all | one))?;
        let mut options = DeviceOptions::new()
            .features(features)
            .webgpu_limits(webgpu_limits)
            .fast_math(fast_math)
            .debug_floats(debug_floats);
        if let Some(name) = tuning {
            options = options.tuning(if name == "cpu" { Tuning::Cpu } else { Tuning::Gpu });
        }
        if let Some(bytes) = max_binding {
            options = options.max_binding(bytes as u64);
        }
        if let Some(count) = max_pipelines {
            options = options.max_pipelines(count as usize);
        }
        options.request().await.map(Gpu).map_err(thrown)
    }

    /// The browser's `GPUDevice` under this device.
    pub fn device(&self) -> JsValue {
        self.0.wgpu_device().as_webgpu().expect("the only backend is WebGPU").into()
    }

    pub fn tuning(&self) -> String {
        if self.0.tuning() == Tuning::Cpu { "cpu" } else { "gpu" }.into()
    }

    pub fn emulates(&self, dtype: &str) -> Outcome<bool> {
        Ok(self.0.emulates(dtype::named(dtype)?))
    }

    pub fn stats(&self) -> Outcome<JsValue> {
        let stats = self.0.stats();
        macro_rules! fields {
            ($($name:ident)*) => { object([$((stringify!($name), number(stats.$name))),*]) };
        }
        fields!(dispatches copies reads submissions compiles cache_hits cache_evictions buffers_created bytes_live bytes_pooled)
    }

    pub fn launches(&self, work: &Function) -> Outcome<JsValue> {
        let (outcome, launched) = self.0.launches(|| work.call0(&JsValue::NULL));
        outcome.and_then(|_| explained(launched))
    }

    pub fn set_memory_budget(&self, bytes: Option<f64>) {
        self.0.set_memory_budget(bytes.map(|bytes| bytes as u64));
    }

    pub fn check(&self) -> Outcome<()> {
        self.0.check().map_err(thrown)
    }

    pub fn sync(&self) -> Promise {
        let device = self.0.clone();
        promise(
            async move { device.sync_async().await.map(|()| JsValue::UNDEFINED).map_err(thrown) },
        )
    }
}
