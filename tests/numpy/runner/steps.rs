//! Translates the steps of a program into calls of the library.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use serde_json::Value as Json;
use wgarray::internal::calls::{CallError, Reply, Value, find};
use wgarray::{Complex, DType, Device, DynArray, Scalar};

use crate::{files, list, text, transforms};

/// Why a request has no outputs.
pub enum Refusal {
    /// The library returned an error.
    Error(String),
    /// The runner does not know this step or dtype.
    Unsupported(String),
    /// A shape depends on elements, which a simulated device does not compute.
    NeedsElements,
}

impl From<wgarray::Error> for Refusal {
    fn from(error: wgarray::Error) -> Refusal {
        Refusal::Error(error.to_string())
    }
}

impl From<CallError> for Refusal {
    fn from(error: CallError) -> Refusal {
        match error {
            CallError::UnknownOperation { op } => Refusal::Unsupported(op),
            _ => Refusal::Error(error.to_string()),
        }
    }
}

pub type Scope = HashMap<String, DynArray>;

/// Runs the steps of one request.
pub struct Interpreter<'a> {
    pub gpu: &'a Device,
    pub is_simulated: bool,
    /// The operations that the steps have called.
    pub operations: RefCell<BTreeSet<&'static str>>,
}

impl Interpreter<'_> {
    /// The outputs of a request or a function.
    pub fn run(&self, program: &Json, mut scope: Scope) -> Result<Vec<DynArray>, Refusal> {
        let (steps, wanted) = (list(&program["steps"]), list(&program["outputs"]));
        let mut last_use = HashMap::new();
        for (n, step) in steps.iter().enumerate() {
            each_reference(step, &mut |name| _ = last_use.insert(name, n));
        }
        last_use.extend(wanted.iter().map(|name| (text(name), steps.len())));

        for (n, step) in steps.iter().enumerate() {
            let results = self.apply(step, &scope)?;
            scope.extend(named(&step["let"], results));
            scope.retain(|name, _| last_use.get(name.as_str()).is_some_and(|&last| last > n));
        }
        Ok(wanted.iter().map(|name| scope[text(name)].clone()).collect())
    }

    fn apply(&self, step: &Json, scope: &Scope) -> Result<Vec<DynArray>, Refusal> {
        if step.get("function").is_some() {
            return transforms::apply(self, step, scope);
        }
        if let Some(result) = files::apply(self.gpu, step, scope) {
            return Ok(result?);
        }
        let mut positional: Vec<_> =
            list(&step["args"]).iter().map(|arg| value(arg, scope)).collect();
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

        let operation = find(op)?;
        self.operations.borrow_mut().insert(operation.name);
        match operation.call(self.gpu, positional, keywords)? {
            Reply::Now(arrays) => Ok(arrays),
            Reply::Later(_) if self.is_simulated => Err(Refusal::NeedsElements),
            Reply::Later(arrays) => Ok(arrays.wait()?),
        }
    }
}

pub fn named(names: &Json, arrays: Vec<DynArray>) -> impl Iterator<Item = (String, DynArray)> {
    list(names).iter().map(|name| text(name).to_string()).zip(arrays)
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
