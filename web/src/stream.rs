//! The handle behind `Rng` in `js/random.ts`: the state that its draws advance.

use wasm_bindgen::prelude::*;
use wgarray::internal::calls::Stream;

/// A seed and a count of draws.
#[wasm_bindgen]
pub struct StreamHandle(pub(crate) Stream);

#[wasm_bindgen]
impl StreamHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(seed: u64) -> StreamHandle {
        StreamHandle(Stream::new(seed))
    }

    pub fn advance(&self, draws: u64) {
        self.0.advance(draws);
    }
}
