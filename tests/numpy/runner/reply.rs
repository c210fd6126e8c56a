//! Answers one request: uploads its inputs, runs its steps, and reports the outputs and the launches.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};
use wgarray::internal::template_of;
use wgarray::{DType, Device, DynArray, Explanation};

use crate::steps::{Interpreter, Refusal, Scope};
use crate::{list, text};

/// The reply, or `None` if the device is simulated and the request needs a real one.
pub fn answer(gpu: &Device, is_simulated: bool, request: &Json) -> Option<Json> {
    let interpreter = Interpreter { gpu, is_simulated, operations: Default::default() };
    let before = gpu.stats();
    let (outputs, launches) = match request["trace"] == true {
        true => {
            let (outputs, launched) = gpu.launches(|| outputs(&interpreter, request));
            (outputs, Some(launched))
        }
        false => (outputs(&interpreter, request), None),
    };
    let after = gpu.stats();
    let (dispatches, compiles) =
        (after.dispatches - before.dispatches, after.compiles - before.compiles);
    let stats = json!({ "dispatches": dispatches, "compiles": compiles });
    let mut reply = match outputs {
        Ok(outputs) => json!({ "outputs": outputs, "stats": stats }),
        Err(Refusal::Error(message)) => json!({ "error": message }),
        Err(Refusal::Unsupported(what)) => json!({ "unsupported": what }),
        Err(Refusal::NeedsElements) => return None,
    };
    if let Some(launches) = launches {
        reply["trace"] = trace(interpreter, &launches);
    }
    Some(reply)
}

fn outputs(interpreter: &Interpreter<'_>, request: &Json) -> Result<Vec<Json>, Refusal> {
    let (gpu, mut scope) = (interpreter.gpu, Scope::new());
    for (name, array) in request["inputs"].as_object().expect("inputs by name") {
        scope.insert(name.clone(), upload(gpu, array)?);
    }
    let outputs = interpreter.run(request, scope)?;
    gpu.eval(&outputs.iter().map(|array| array as _).collect::<Vec<_>>())?;
    outputs.iter().map(download).collect()
}

/// Lists each distinct kernel once, and each launch as an index into that list.
fn trace(interpreter: Interpreter<'_>, launched: &Explanation) -> Json {
    let (mut kernels, mut indices, mut launches) = (Vec::new(), HashMap::new(), Vec::new());
    for kernel in &launched.kernels {
        launches.push(*indices.entry(&kernel.wgsl).or_insert_with(|| {
            let (name, template, wgsl) = (&kernel.name, template_of(kernel), &kernel.wgsl);
            kernels.push(json!({ "name": name, "template": template, "wgsl": wgsl }));
            kernels.len() - 1
        }));
    }
    json!({
        "operations": interpreter.operations.into_inner(),
        "kernels": kernels,
        "launches": launches,
        "simulated": interpreter.is_simulated,
    })
}

fn upload(gpu: &Device, array: &Json) -> Result<DynArray, Refusal> {
    let name = text(&array["dtype"]);
    let dtype = DType::from_name(name).ok_or_else(|| Refusal::Unsupported(name.into()))?;
    let length = |n: &Json| n.as_u64().expect("a length") as usize;
    let shape: Vec<_> = list(&array["shape"]).iter().map(length).collect();
    let bytes = BASE64_STANDARD.decode(text(&array["data"])).expect("base64");
    Ok(DynArray::from_bytes(gpu, &bytes, shape, dtype)?)
}

fn download(array: &DynArray) -> Result<Json, Refusal> {
    let data = BASE64_STANDARD.encode(array.to_bytes()?);
    Ok(json!({ "dtype": array.dtype().name(), "shape": array.shape(), "data": data }))
}
