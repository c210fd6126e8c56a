//! Runs a transformation for `js/transform.ts`: flat lists of handles and functions of such lists
//! go in, and handles come out. Each list is given up by its sender, so nothing is borrowed while a
//! function calls back into the module.

use std::cell::Cell;

use js_sys::{Array, Function};
use wasm_bindgen::convert::TryFromJsValue;
use wasm_bindgen::prelude::*;
use wgarray::DynArray;
use wgarray::internal::calls;

use crate::array::{Handle, handles};
use crate::convert::{Outcome, promise, thrown};

type Arrays = Vec<DynArray>;

/// Keeps what a function of the page's throws, while the library's own error ends the trace.
#[derive(Default)]
pub(crate) struct Exception(Cell<Option<JsValue>>);

impl Exception {
    pub fn call(&self, function: &Function, lists: Vec<Arrays>) -> wgarray::Result<Arrays> {
        let lists: Array = lists.into_iter().map(handles).collect();
        let results = function.call1(&JsValue::NULL, &lists).map_err(|value| {
            self.0.set(Some(value));
            calls::interrupted()
        })?;
        Ok(take(results.unchecked_ref()))
    }

    /// What was thrown, or else `error`.
    pub fn or(&self, error: wgarray::Error) -> JsValue {
        self.0.take().unwrap_or_else(|| thrown(error))
    }
}

/// The reverse pass that `vjp` returns.
#[wasm_bindgen]
pub struct PullbackHandle(wgarray::Pullback<Arrays, Arrays>);

#[wasm_bindgen]
impl PullbackHandle {
    pub fn run(&self, cotangents: &Array) -> Outcome<JsValue> {
        self.0.run(take(cotangents)).map(handles).map_err(thrown)
    }
}

/// Runs the transformation `op` of `f` on `args`. Only some take `tangents`, a `second` function
/// or a `count` of steps.
#[wasm_bindgen]
pub fn transform(
    op: &str,
    args: &Array,
    tangents: &Array,
    f: &Function,
    second: &Function,
    count: usize,
) -> Outcome<JsValue> {
    let (args, tangents) = (take(args), take(tangents));
    let exception = Exception::default();
    let call = |function, lists| exception.call(function, lists);
    let unary = |args| call(f, vec![args]);
    let rule = |args, results, changes| call(second, vec![args, results, changes]);

    let outcome = match op {
        "grad" => wgarray::grad(args, unary).map(handles),
        "value_and_grad" => wgarray::value_and_grad(args, unary).map(pair),
        "jvp" => wgarray::jvp(args, tangents, unary).map(pair),
        "vjp" => wgarray::vjp(args, unary).map(|(results, pullback)| {
            Array::of2(&handles(results), &PullbackHandle(pullback).into()).into()
        }),
        "vmap" => wgarray::vmap(args, unary).map(handles),
        "checkpoint" => wgarray::checkpoint(args, unary).map(handles),
        "custom_jvp" => wgarray::custom_jvp(args, unary, rule).map(handles),
        "custom_vjp" => wgarray::custom_vjp(args, unary, rule).map(handles),
        "fori_loop" => {
            let body = |step: wgarray::Array<i32>, state| call(f, vec![vec![step.into()], state]);
            wgarray::fori_loop(count, args, body).map(handles)
        }
        "while_loop" => {
            let ending = wgarray::while_loop(count, args, |state| call(second, vec![state]), unary);
            if let Some(value) = exception.0.take() {
                return Err(value);
            }
            let ended = async move {
                let (state, steps) = ending.await.map_err(thrown)?;
                Ok(pair((state, vec![steps.into()])))
            };
            Ok(promise(ended).into())
        }
        _ => return Err(thrown("no such transformation")),
    };
    outcome.map_err(|error| exception.or(error))
}

fn pair((first, second): (Arrays, Arrays)) -> JsValue {
    Array::of2(&handles(first), &handles(second)).into()
}

/// The arrays of a list of handles, which this frees.
pub(crate) fn take(list: &Array) -> Arrays {
    list.iter().map(|handle| Handle::try_from_js_value(handle).expect("a handle").0).collect()
}
