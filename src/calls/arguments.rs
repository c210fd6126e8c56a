//! Matches a call's arguments to an operation's parameters, for `Operation::call`.
//!
//! Positional and named [`Value`]s go in, and a Rust value for each parameter comes out. One loop
//! converts the arguments of every operation, so a row of the table compiles to little code.

use std::any::Any;

use super::convert::FromValue;
use super::error::CallError;
use super::types::Type;
use super::value::Value;

/// A parameter of an operation.
pub struct Parameter {
    /// The name under which an argument may be given.
    pub name: &'static str,
    /// The values that the parameter accepts.
    pub accepts: &'static Type,
    convert: fn(&Value) -> Option<Box<dyn Any>>,
    default: Option<fn() -> Box<dyn Any>>,
}

impl Parameter {
    /// A parameter of the Rust type `T`. A `default` must return a `T` too.
    pub(super) const fn new<T: FromValue + 'static>(
        name: &'static str,
        default: Option<fn() -> Box<dyn Any>>,
    ) -> Parameter {
        let convert = |value: &Value| Some(Box::new(T::from_value(value)?) as _);
        Parameter { name, accepts: T::TYPE, convert, default }
    }

    /// Whether the parameter has a default, which stands for a missing or null argument.
    pub fn is_optional(&self) -> bool {
        self.default.is_some()
    }

    fn take(&self, op: &str, given: Option<Value>) -> Result<Box<dyn Any>, CallError> {
        match (given, self.default) {
            (None | Some(Value::Null), Some(default)) => Ok(default()),
            (None, None) => Err(CallError::Missing { op: op.into(), parameter: self.name }),
            (Some(given), _) => {
                (self.convert)(&given).ok_or_else(|| wrong_type(op, self.name, self.accepts, given))
            }
        }
    }
}

/// A value for each parameter of an operation, in order, of the parameter's Rust type.
pub(super) struct Arguments(std::vec::IntoIter<Box<dyn Any>>);

impl Arguments {
    pub fn new(
        op: &str,
        parameters: &[Parameter],
        positional: Vec<Value>,
        mut named: Vec<(String, Value)>,
    ) -> Result<Arguments, CallError> {
        let mut positional = positional.into_iter();
        let mut values = Vec::with_capacity(parameters.len());
        for parameter in parameters {
            let by_name = named.iter().position(|(name, _)| name == parameter.name);
            let given = match (positional.next(), by_name.map(|at| named.remove(at).1)) {
                (Some(_), Some(_)) => {
                    return Err(CallError::Repeated { op: op.into(), parameter: parameter.name });
                }
                (in_order, by_name) => in_order.or(by_name),
            };
            values.push(parameter.take(op, given)?);
        }
        match (positional.next(), named.into_iter().next()) {
            (Some(given), _) => Err(CallError::Surplus { op: op.into(), given }),
            (_, Some((name, _))) => Err(CallError::UnknownParameter { op: op.into(), name }),
            _ => Ok(Arguments(values.into_iter())),
        }
    }

    /// The value of the next parameter, whose Rust type must be `T`.
    #[inline(never)]
    pub fn next<T: 'static>(&mut self) -> T {
        *self.0.next().and_then(|value| value.downcast().ok()).expect("a value of each type")
    }
}

/// Converts one argument of a function `op` that a binding has outside the table.
pub fn argument<T: FromValue>(
    op: &str,
    parameter: &'static str,
    given: Value,
) -> Result<T, CallError> {
    T::from_value(&given).ok_or_else(|| wrong_type(op, parameter, T::TYPE, given))
}

fn wrong_type(
    op: &str,
    parameter: &'static str,
    expected: &'static Type,
    given: Value,
) -> CallError {
    CallError::WrongType { op: op.into(), parameter, expected, given }
}
