//! Calls operations by name, with positional and named arguments as in Python.

mod index;
mod table;
mod value;

use wgarray::{DType, Device, DynArray, DynOperand, ELEMENTWISE, Scalar};

pub use table::OPERATIONS;
pub use value::{FromValue, Value};

/// An operation that is not elementwise. Those come from [`ELEMENTWISE`].
pub struct Operation {
    pub name: &'static str,
    pub summary: &'static str,
    pub parameters: &'static [Parameter],
    /// Whether it returns a list of arrays.
    pub returns_many: bool,
    run: fn(&Device, &mut Arguments) -> Result<Vec<DynArray>, String>,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: &'static str,
    /// Its type in TypeScript.
    pub kind: &'static str,
    pub optional: bool,
}

/// Returns `None` if there is no such operation.
pub fn call(
    device: &Device,
    name: &str,
    positional: Vec<Value>,
    named: Vec<(String, Value)>,
) -> Option<Result<Vec<DynArray>, String>> {
    let mut values = positional.iter().chain(named.iter().map(|(_, value)| value));
    if values.any(|value| value.is_foreign_to(device)) {
        return Some(Err(format!("{name}: the arrays are on different devices")));
    }
    let mut arguments = Arguments { op: name.into(), positional: positional.into_iter(), named };
    if let Some(operation) = OPERATIONS.iter().find(|operation| operation.name == name) {
        return Some((operation.run)(device, &mut arguments));
    }
    let function = ELEMENTWISE.iter().find(|function| function.name == name)?;
    let mut apply = || {
        let names = ["x"].iter().chain(function.arguments);
        let given = names.clone().map(|name| arguments.take(name, None));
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
        Ok(vec![DynArray::elementwise(name, &operands).map_err(|error| error.to_string())?])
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
    /// The next parameter. A null stands for its default, if it has one.
    fn take<T: FromValue>(&mut self, name: &str, default: Option<T>) -> Result<T, String> {
        let by_name = self.named.iter().position(|(given, _)| given == name);
        let by_name = by_name.map(|at| self.named.remove(at).1);
        let op = &self.op;
        match (self.positional.next(), by_name, default) {
            (Some(_), Some(_), _) => Err(format!("{op}: {name} is given twice")),
            (None | Some(Value::Null), None | Some(Value::Null), Some(default)) => Ok(default),
            (None, None, None) => Err(format!("{op}: {name} is missing")),
            (Some(value), ..) | (_, Some(value), _) => value.convert(op, name),
        }
    }

    fn finish(&mut self) -> Result<(), String> {
        match (self.positional.next(), self.named.first()) {
            (Some(value), _) => Err(format!("{}: {value} is one argument too many", self.op)),
            (_, Some((name, _))) => Err(format!("{}: there is no option {name}", self.op)),
            _ => Ok(()),
        }
    }
}
