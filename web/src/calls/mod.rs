//! Calls operations by name, with positional and named arguments as in Python.

mod index;
mod kernel;
mod operation;
mod table;
mod value;

use wgarray::internal::{ELEMENTWISE, apply_by_name};
use wgarray::{DType, Device, DynArray, DynOperand, Scalar};

pub use kernel::Kernel;
use operation::Converted;
pub use operation::{Operation, Reply};
pub use table::OPERATIONS;
pub use value::{FromValue, Value};

/// Returns `None` if there is no such operation.
pub fn call(
    device: &Device,
    name: &str,
    positional: Vec<Value>,
    named: Vec<(String, Value)>,
) -> Option<Result<Reply, String>> {
    let mut values = positional.iter().chain(named.iter().map(|(_, value)| value));
    if values.any(|value| value.is_foreign_to(device)) {
        return Some(Err(format!("{name}: the arrays are on different devices")));
    }
    let mut arguments = Arguments { op: name.into(), positional: positional.into_iter(), named };
    if let Some(operation) = OPERATIONS.iter().find(|operation| operation.name == name) {
        let run = |mut values| (operation.run)(device, &mut values).map_err(|e| e.to_string());
        return Some(arguments.converted(operation).and_then(run));
    }
    let function = ELEMENTWISE.iter().find(|function| function.name == name)?;
    let mut apply = || {
        let names = ["x"].iter().chain(function.arguments);
        let given = names.clone().map(|name| arguments.required(name));
        let mut given: Vec<Value> = given.collect::<Result<_, _>>()?;
        arguments.finish()?;
        // Plain numbers alone belong to no device, so the first becomes an array with no axes.
        if let Value::Scalar(first) = given[0]
            && !given.iter().any(|value| matches!(value, Value::Array(_)))
        {
            let array = DynArray::full(device, [], first, default_dtype(name, first));
            given[0] = Value::Array(array.map_err(|error| error.to_string())?);
        }
        let operands = given.iter().zip(names).map(|(value, key)| value.convert(name, key));
        let operands: Vec<DynOperand> = operands.collect::<Result<_, _>>()?;
        let result = apply_by_name(name, &operands).map_err(|error| error.to_string())?;
        Ok(Reply::Now(vec![result]))
    };
    Some(apply())
}

fn default_dtype(function: &str, scalar: Scalar) -> DType {
    match scalar {
        Scalar::Bool(_) => DType::Bool,
        Scalar::Int(_) if function.starts_with("bitwise") => DType::I32,
        Scalar::Complex(_) => DType::C64,
        _ => DType::F32,
    }
}

struct Arguments {
    op: String,
    positional: std::vec::IntoIter<Value>,
    named: Vec<(String, Value)>,
}

impl Arguments {
    fn converted(&mut self, operation: &Operation) -> Result<Converted, String> {
        let mut values = Vec::new();
        for parameter in operation.parameters {
            let name = parameter.name;
            let given = match parameter.default {
                Some(_) => self.optional(name)?.unwrap_or(Value::Null),
                None => self.required(name)?,
            };
            values.push(match (&given, parameter.default) {
                (Value::Null, Some(default)) => default(),
                _ => {
                    (parameter.convert)(&given).map_err(|why| given.refusal(&self.op, name, why))?
                }
            });
        }
        self.finish().map(|()| Converted(values.into_iter()))
    }

    /// The value of the next parameter, if it is given.
    fn optional(&mut self, name: &str) -> Result<Option<Value>, String> {
        let by_name = self.named.iter().position(|(given, _)| given == name);
        match (self.positional.next(), by_name.map(|at| self.named.remove(at).1)) {
            (Some(_), Some(_)) => Err(format!("{}: {name} is given twice", self.op)),
            (in_order, by_name) => Ok(in_order.or(by_name)),
        }
    }

    fn required(&mut self, name: &str) -> Result<Value, String> {
        self.optional(name)?.ok_or_else(|| format!("{}: {name} is missing", self.op))
    }

    fn finish(&mut self) -> Result<(), String> {
        match (self.positional.next(), self.named.first()) {
            (Some(value), _) => Err(format!("{}: {value} is one argument too many", self.op)),
            (_, Some((name, _))) => Err(format!("{}: there is no option {name}", self.op)),
            _ => Ok(()),
        }
    }
}
