//! The handle behind `Profiler` in `js/profiler.ts`: a device goes in, and its kernels' times come out.

use std::time::Duration;

use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;
use wgarray::{KernelTime, Profiler};

use crate::convert::{Outcome, number, object, promise, thrown};
use crate::device::Gpu;

/// A profiler that is running.
#[wasm_bindgen]
pub struct ProfilerHandle(Profiler);

#[wasm_bindgen]
impl ProfilerHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(gpu: &Gpu) -> Outcome<ProfilerHandle> {
        gpu.0.profiler().map(ProfilerHandle).map_err(thrown)
    }

    pub fn finish(self) -> Promise {
        let pending = self.0.finish();
        promise(async {
            let profile = pending.await.map_err(thrown)?;
            let kernels: Array = profile.kernels().iter().map(row).collect::<Outcome<_>>()?;
            object([
                ("summary", profile.to_string().into()),
                ("total", milliseconds(profile.total())),
                ("kernels", kernels.into()),
                ("chrome_trace", profile.chrome_trace().into()),
            ])
        })
    }
}

fn row(kernel: &KernelTime) -> Outcome<JsValue> {
    object([
        ("name", kernel.name.as_str().into()),
        ("calls", number(kernel.calls)),
        ("time", milliseconds(kernel.time)),
        ("bytes", number(kernel.bytes)),
        ("gigabytes_per_second", kernel.gigabytes_per_second().into()),
    ])
}

fn milliseconds(time: Duration) -> JsValue {
    (time.as_secs_f64() * 1e3).into()
}
