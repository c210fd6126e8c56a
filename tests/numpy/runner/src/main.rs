//! Answers the requests of the NumPy conformance suite; the suite's README has the protocol.

#[path = "../../../../src/wgsl/aliases.rs"]
mod aliases;
mod files;
mod transforms;
mod translate;

use std::collections::HashMap;
use std::io::{BufRead, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};
use translate::{Dx12, Metal};
use wgarray::internal::calls::{CallError, Reply, Value, call, find};
use wgarray::{Complex, DType, Device, DeviceOptions, DynArray, Scalar, wgpu};

/// The reply to a request that did not succeed.
struct Refusal(Json);

impl From<wgarray::Error> for Refusal {
    fn from(error: wgarray::Error) -> Refusal {
        Refusal(json!({ "error": error.to_string() }))
    }
}

impl From<CallError> for Refusal {
    fn from(error: CallError) -> Refusal {
        match error {
            CallError::UnknownOperation { op } => unsupported(&op),
            _ => Refusal(json!({ "error": error.to_string() })),
        }
    }
}

type Scope = HashMap<String, DynArray>;
type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Enough that a long run seldom compiles a kernel twice. On lavapipe, each can hold megabytes.
const MAX_PIPELINES: usize = 2048;

fn main() -> Outcome<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let gpu = match args.join(" ").as_str() {
        "" => DeviceOptions::new().max_pipelines(MAX_PIPELINES).open()?,
        "--downlevel" => downlevel()?,
        "--metal" | "--metal --dry" => return translate::serve::<Metal>(args.len() > 1),
        "--dx12" | "--dx12 --dry" => return translate::serve::<Dx12>(args.len() > 1),
        _ => return Err("usage: numpy-runner [--downlevel | --metal|--dx12 [--dry]]".into()),
    };
    Runner { gpu, hollow: None }.serve()
}

struct Runner {
    gpu: Device,
    /// A device whose kernels do nothing. If there is one, `gpu` gets only what it refuses.
    hollow: Option<Device>,
}

impl Runner {
    fn serve(&self) -> Outcome<()> {
        eprintln!("{}, {:?} tuning", self.gpu, self.gpu.tuning());
        let mut out = std::io::stdout().lock();
        for line in std::io::stdin().lock().lines() {
            let request = serde_json::from_str(&line?)?;
            let dry = self.hollow.as_ref().and_then(|hollow| answer(hollow, &request, true).ok());
            let reply = dry.map_or_else(|| answer(&self.gpu, &request, false), Ok);
            writeln!(out, "{}", reply.unwrap_or_else(|refusal| refusal.0))?;
            out.flush()?;
        }
        Ok(())
    }
}

/// An application's device, with the lowest limits that the library accepts.
fn downlevel() -> Outcome<Device> {
    let required_limits = wgpu::Limits {
        max_compute_invocations_per_workgroup: 128,
        max_compute_workgroup_size_x: 128,
        ..wgpu::Limits::downlevel_defaults()
    };
    open(&adapter()?, &wgpu::DeviceDescriptor { required_limits, ..Default::default() })
}

fn adapter() -> Outcome<wgpu::Adapter> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    Ok(pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default()))?)
}

fn open(adapter: &wgpu::Adapter, descriptor: &wgpu::DeviceDescriptor<'_>) -> Outcome<Device> {
    let (device, queue) = pollster::block_on(adapter.request_device(descriptor))?;
    Ok(DeviceOptions::new().max_pipelines(MAX_PIPELINES).open_on(&device, &queue)?)
}

fn answer(gpu: &Device, request: &Json, is_hollow: bool) -> Result<Json, Refusal> {
    let before = gpu.stats();
    let mut scope = Scope::new();
    for (name, array) in request["inputs"].as_object().expect("inputs by name") {
        scope.insert(name.clone(), upload(gpu, array)?);
    }
    let outputs = run(gpu, request, scope, is_hollow)?;
    gpu.eval(&outputs.iter().map(|array| array as _).collect::<Vec<_>>())?;
    let outputs: Vec<_> = outputs.iter().map(download).collect::<Result<_, _>>()?;
    let after = gpu.stats();
    let (dispatches, compiles) =
        (after.dispatches - before.dispatches, after.compiles - before.compiles);
    Ok(json!({ "outputs": outputs, "stats": { "dispatches": dispatches, "compiles": compiles } }))
}

/// The outputs of a request or a function.
fn run(
    gpu: &Device,
    program: &Json,
    mut scope: Scope,
    is_hollow: bool,
) -> Result<Vec<DynArray>, Refusal> {
    let (steps, wanted) = (list(&program["steps"]), list(&program["outputs"]));
    let mut last_use = HashMap::new();
    for (n, step) in steps.iter().enumerate() {
        each_reference(step, &mut |name| _ = last_use.insert(name, n));
    }
    last_use.extend(wanted.iter().map(|name| (text(name), steps.len())));

    for (n, step) in steps.iter().enumerate() {
        let results = apply(gpu, step, &scope, is_hollow)?;
        scope.extend(named(&step["let"], results));
        scope.retain(|name, _| last_use.get(name.as_str()).is_some_and(|&last| last > n));
    }
    Ok(wanted.iter().map(|name| scope[text(name)].clone()).collect())
}

fn named(names: &Json, arrays: Vec<DynArray>) -> impl Iterator<Item = (String, DynArray)> {
    list(names).iter().map(|name| text(name).to_string()).zip(arrays)
}

fn apply(
    gpu: &Device,
    step: &Json,
    scope: &Scope,
    is_hollow: bool,
) -> Result<Vec<DynArray>, Refusal> {
    if step.get("function").is_some() {
        return transforms::apply(gpu, step, scope, is_hollow);
    }
    if let Some(result) = files::apply(gpu, step, scope) {
        return Ok(result?);
    }
    let mut positional: Vec<_> = list(&step["args"]).iter().map(|arg| value(arg, scope)).collect();
    let is_mask =
        |part: &Value| matches!(part, Value::Array(array) if array.dtype() == DType::Bool);
    // A module's name stays only where it tells two operations apart, as in `ndimage_convolve`.
    let qualified = text(&step["op"]).replace('.', "_");
    let op = match (text(&step["op"]), positional.get(1)) {
        ("getitem", Some(Value::List(index))) if index.iter().any(is_mask) => "get",
        ("getitem", _) => "slice",
        ("setitem", _) => "assign",
        ("repeat", Some(Value::Array(_))) => "repeat_by",
        _ if find(&qualified).is_ok() => &qualified,
        (op, _) => op.rsplit_once('.').map_or(op, |(_, name)| name),
    };
    // Python takes these arrays one by one.
    if ["meshgrid", "broadcast_arrays"].contains(&op) {
        positional = vec![Value::List(positional)];
    }
    if op == "einsum" {
        let operands = Value::List(positional.split_off(1));
        positional.push(operands);
    }
    let keywords = step["kwargs"].as_object().expect("arguments by name").iter();
    let keywords = keywords.map(|(name, arg)| (name.clone(), value(arg, scope))).collect();
    match call(gpu, op, positional, keywords)? {
        Reply::Now(arrays) => Ok(arrays),
        // These shapes depend on the elements, and the next shaders on the shapes.
        Reply::Later(_) if is_hollow => Err(unsupported(op)),
        Reply::Later(arrays) => Ok(arrays.wait()?),
    }
}

fn value(json: &Json, scope: &Scope) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Scalar((*flag).into()),
        Json::Number(n) => {
            Value::Scalar(Scalar::Int(n.as_i128().expect("a bare number is an integer")))
        }
        Json::String(string) => Value::Text(string.clone()),
        Json::Array(items) => Value::List(items.iter().map(|item| value(item, scope)).collect()),
        Json::Object(fields) => {
            match fields.iter().next().map(|(key, inner)| (key.as_str(), inner)) {
                Some(("ref", name)) => Value::Array(scope[text(name)].clone()),
                Some(("float", digits)) => {
                    Value::Scalar(Scalar::Float(text(digits).parse().expect("a float")))
                }
                Some(("complex", parts)) => {
                    let [re, im] =
                        [0, 1].map(|k| text(&parts[k]["float"]).parse::<f64>().expect("a float"));
                    Value::Scalar(Complex::new(re, im).into())
                }
                Some(("slice", parts)) => {
                    let bound = |k| parts[k].as_i64().map_or(String::new(), |n| n.to_string());
                    Value::Text([0, 1, 2].map(bound).join(":"))
                }
                _ => panic!("{json} is not in the protocol"),
            }
        }
    }
}

fn each_reference<'a>(json: &'a Json, found: &mut impl FnMut(&'a str)) {
    match json {
        Json::Object(fields) if fields.contains_key("ref") => found(text(&fields["ref"])),
        Json::Object(fields) => {
            // A function may return an array that it captured.
            fields.get("outputs").map_or(&[][..], list).iter().for_each(|name| found(text(name)));
            fields.values().for_each(|inner| each_reference(inner, found));
        }
        Json::Array(items) => items.iter().for_each(|inner| each_reference(inner, found)),
        _ => {}
    }
}

fn upload(gpu: &Device, array: &Json) -> Result<DynArray, Refusal> {
    let name = text(&array["dtype"]);
    let dtype = DType::from_name(name).ok_or_else(|| unsupported(name))?;
    let length = |n: &Json| n.as_u64().expect("a length") as usize;
    let shape: Vec<_> = list(&array["shape"]).iter().map(length).collect();
    let bytes = BASE64_STANDARD.decode(text(&array["data"])).expect("base64");
    Ok(DynArray::from_bytes(gpu, &bytes, shape, dtype)?)
}

fn download(array: &DynArray) -> Result<Json, Refusal> {
    let data = BASE64_STANDARD.encode(array.to_bytes()?);
    Ok(json!({ "dtype": array.dtype().name(), "shape": array.shape(), "data": data }))
}

fn unsupported(what: &str) -> Refusal {
    Refusal(json!({ "unsupported": what }))
}

fn list(json: &Json) -> &[Json] {
    json.as_array().expect("a list")
}

fn text(json: &Json) -> &str {
    json.as_str().expect("a string")
}
