//! The handles behind `js/prepare.ts`: examples and results go in, and a function to run comes out.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use wgarray::DynArray;
use wgarray::internal::calls::{Captured, Recorded, Recorder};

use crate::array::Handle;
use crate::call::Call;
use crate::convert::{Outcome, thrown};
use crate::device::Gpu;
use crate::dtype;
use crate::stream::StreamHandle;
use crate::transform::Exception;

/// A prepared function while it is being traced.
#[wasm_bindgen]
pub struct Draft(Recorder);

#[wasm_bindgen]
impl Draft {
    #[wasm_bindgen(constructor)]
    pub fn new(gpu: &Gpu) -> Draft {
        Draft(Recorder::new(&gpu.0))
    }

    pub fn array(&mut self, example: &Handle) -> Handle {
        Handle(self.0.array(example.0.clone()))
    }

    pub fn number(&mut self, dtype: &str) -> Outcome<Handle> {
        Ok(Handle(self.0.number(dtype::named(dtype)?)))
    }

    pub fn generator(&mut self) -> StreamHandle {
        StreamHandle(self.0.generator())
    }

    /// Calls `f` for the function's results, and compiles the function.
    pub fn finish(self, f: &Function) -> Outcome<PreparedHandle> {
        let exception = Exception::default();
        let (results, captured) = Captured::as_numbers(|| exception.call(f, Vec::new()));
        let function = results.and_then(|results| self.0.finish(results, captured));
        let function = function.map_err(|error| exception.or(error))?;
        Ok(PreparedHandle { function, replaced: Vec::new(), results: Default::default() })
    }
}

/// A compiled function.
#[wasm_bindgen]
pub struct PreparedHandle {
    function: Recorded,
    replaced: Vec<usize>,
    /// The results of the last run, which the page takes one by one: a list would cost it more.
    results: std::vec::IntoIter<DynArray>,
}

#[wasm_bindgen]
impl PreparedHandle {
    /// Names the arguments whose new values are the first results.
    pub fn set_replaced(&mut self, replaced: Vec<usize>) {
        self.replaced = replaced;
    }

    pub fn run(&mut self, arguments: &mut Call) -> Outcome<()> {
        let results = self.function.call(std::mem::take(&mut arguments.stack), &self.replaced);
        self.results = results.map_err(thrown)?.into_iter();
        Ok(())
    }

    /// The next result.
    pub fn result(&mut self) -> Handle {
        Handle(self.results.next().expect("the page counts the results"))
    }

    /// Puts the next result in an argument's handle.
    pub fn replace(&mut self, argument: &mut Handle) {
        *argument = self.result();
    }
}
