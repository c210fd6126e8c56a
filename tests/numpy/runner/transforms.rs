//! The steps that transform a function.

use serde_json::Value as Json;
use wgarray::{DynArray, checkpoint, grad, jvp, value_and_grad, vjp, vmap};

use crate::steps::{Interpreter, Refusal, Scope, named};
use crate::{list, text};

pub fn apply(
    interpreter: &Interpreter<'_>,
    step: &Json,
    scope: &Scope,
) -> Result<Vec<DynArray>, Refusal> {
    let arrays = |k: usize| -> Vec<_> {
        list(&step["args"][k]).iter().map(|array| scope[text(&array["ref"])].clone()).collect()
    };
    // A closure can return only the library's errors, so its refusal leaves by the side.
    let mut refusal = None;
    let f = |args: Vec<DynArray>| {
        let mut scope = scope.clone();
        scope.extend(named(&step["function"]["params"], args));
        let results = interpreter.run(&step["function"], scope);
        results.map_err(|why| refusal = Some(why)).unwrap_or_default()
    };
    let joined = |(first, second): (Vec<_>, Vec<_>)| [first, second].concat();
    let results = match text(&step["op"]) {
        "grad" => grad(arrays(0), f),
        "value_and_grad" => value_and_grad(arrays(0), f).map(joined),
        "jvp" => jvp(arrays(0), arrays(1), f).map(joined),
        "vjp" => vjp(arrays(0), f).and_then(|(y, back)| Ok(joined((y, back.run(arrays(1))?)))),
        "vmap" => vmap(arrays(0), f),
        "checkpoint" => checkpoint(arrays(0), f),
        op => return Err(Refusal::Unsupported(op.into())),
    };
    refusal.map_or_else(|| Ok(results?), Err)
}
