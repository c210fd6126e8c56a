//! Calls by name: `js/call.ts` pushes the arguments one by one, and handles of arrays come out.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use wgarray::internal::calls::{self, Arrays, FromValue, Reply, Value, argument};
use wgarray::internal::page;
use wgarray::{Complex, DType, DynArray, Scalar};

use crate::array::{Handle, handles};
use crate::convert::{Outcome, hand_over, promise, thrown};
use crate::device::Gpu;
use crate::kernel::KernelHandle;
use crate::stream::StreamHandle;

/// A row of the table of calls, which `js/call.ts` finds once and keeps.
#[wasm_bindgen]
pub struct Operation(&'static calls::Operation);

#[wasm_bindgen]
impl Operation {
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str) -> Outcome<Operation> {
        calls::find(name).map(Operation).map_err(thrown)
    }

    pub fn gives_many(&self) -> bool {
        self.0.returns.arrays != Arrays::One
    }

    pub fn waits(&self) -> bool {
        self.0.returns.is_pending
    }
}

/// The arguments of one call. A call that succeeds takes them all, so the object can serve the next.
#[wasm_bindgen]
#[derive(Default)]
pub struct Call {
    pub(crate) stack: Vec<Value>,
    named: Vec<(String, Value)>,
}

#[wasm_bindgen]
impl Call {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Call {
        Call::default()
    }

    pub fn null(&mut self) {
        self.stack.push(Value::Null);
    }

    pub fn boolean(&mut self, value: bool) {
        self.stack.push(Value::Scalar(value.into()));
    }

    pub fn integer(&mut self, value: i128) {
        self.stack.push(Value::Scalar(Scalar::Int(value)));
    }

    /// As `integer`, for a value that fits a JavaScript number and so needs no `BigInt`.
    pub fn safe_integer(&mut self, value: f64) {
        self.integer((value as i64).into());
    }

    pub fn float(&mut self, value: f64) {
        self.stack.push(Value::Scalar(value.into()));
    }

    pub fn complex(&mut self, re: f64, im: f64) {
        self.stack.push(Value::Scalar(Complex::new(re, im).into()));
    }

    pub fn text(&mut self, value: String) {
        self.stack.push(Value::Text(value));
    }

    pub fn array(&mut self, value: &Handle) {
        self.stack.push(Value::Array(value.0.clone()));
    }

    pub fn kernel(&mut self, value: &KernelHandle) {
        self.stack.push(Value::Kernel(value.0.clone()));
    }

    pub fn stream(&mut self, value: &StreamHandle) {
        self.stack.push(Value::Stream(value.0.clone()));
    }

    /// Gathers the last `count` values into a list.
    pub fn list(&mut self, count: usize) {
        let items = self.stack.split_off(self.stack.len().saturating_sub(count));
        self.stack.push(Value::List(items));
    }

    /// Makes the last value a named argument.
    pub fn name(&mut self, name: String) {
        self.named.extend(self.stack.pop().map(|value| (name, value)));
    }

    /// Runs an operation that gives one array at once. Most do, and a list would double their cost.
    pub fn run_for_one(&mut self, gpu: &Gpu, operation: &Operation) -> Outcome<Handle> {
        let Reply::Now(mut arrays) = self.reply(gpu, operation)? else {
            unreachable!("the operation does not wait")
        };
        Ok(Handle(arrays.swap_remove(0)))
    }

    /// Runs any operation, and returns a list of handles or the promise of such a list.
    pub fn run(&mut self, gpu: &Gpu, operation: &Operation) -> Outcome<JsValue> {
        Ok(match self.reply(gpu, operation)? {
            Reply::Now(arrays) => handles(arrays),
            Reply::Later(arrays) => {
                promise(async { arrays.await.map(handles).map_err(thrown) }).into()
            }
        })
    }

    /// Evaluates a list of arrays together.
    pub fn eval(&mut self, gpu: &Gpu) -> Outcome<()> {
        let arrays: Vec<DynArray> = self.pop("eval", "each argument")?;
        gpu.0.eval(&arrays.iter().map(|array| array as _).collect::<Vec<_>>()).map_err(thrown)
    }

    /// The shape to which all the shapes among the arguments broadcast.
    pub fn broadcast_shapes(&mut self) -> Outcome<Vec<usize>> {
        let shape = |given| argument("broadcast_shapes", "each argument", given).map_err(thrown);
        let shapes: Vec<Vec<usize>> = self.stack.drain(..).map(shape).collect::<Outcome<_>>()?;
        wgarray::broadcast_shapes(&Vec::from_iter(shapes.iter().map(Vec::as_slice))).map_err(thrown)
    }

    /// The array of a shape and a dtype whose `GPUBuffer` is written by `fill`.
    pub fn import(&mut self, gpu: &Gpu, op: &str, fill: &Function) -> Outcome<Handle> {
        let dtype: DType = self.pop(op, "dtype")?;
        let shape: Vec<usize> = self.pop(op, "shape")?;
        let may_fail = op.starts_with("array_from_");
        let mut filled = Ok(JsValue::UNDEFINED);
        let array =
            page::filled_by(&gpu.0, &shape, dtype, may_fail, |to| filled = hand_over(to, fill));
        filled.and(array.map(Handle).map_err(thrown))
    }
}

impl Call {
    fn reply(&mut self, gpu: &Gpu, operation: &Operation) -> Outcome<Reply> {
        let Call { stack, named } = std::mem::take(self);
        operation.0.call(&gpu.0, stack, named).map_err(thrown)
    }

    pub(crate) fn pop<T: FromValue>(&mut self, op: &str, parameter: &'static str) -> Outcome<T> {
        argument(op, parameter, self.stack.pop().unwrap_or(Value::Null)).map_err(thrown)
    }
}
