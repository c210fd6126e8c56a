//! Dynamically typed arguments. A binding makes them from its language's values, and `convert`
//! turns them into the library's types.

use std::fmt;
use std::sync::Arc;

use super::kernel::Kernel;
use crate::device::Device;
use crate::dtype::Scalar;
use crate::ops::{DynArray, Stream};

/// An argument of a call, before its type is checked.
#[derive(Clone)]
pub enum Value {
    /// No value. An optional parameter takes its default.
    Null,
    /// A number or a boolean.
    Scalar(Scalar),
    /// A name, such as a dtype's, or an index written as text.
    Text(String),
    /// An array on a device.
    Array(DynArray),
    /// A custom kernel.
    Kernel(Arc<Kernel>),
    /// The state of a generator.
    Stream(Stream),
    /// A list or a tuple.
    List(Vec<Value>),
}

impl Value {
    /// Whether this value is, or holds, an array on any other device than `device`.
    pub(super) fn is_foreign_to(&self, device: &Device) -> bool {
        match self {
            Value::Array(array) => array.device() != device,
            Value::List(items) => items.iter().any(|item| item.is_foreign_to(device)),
            _ => false,
        }
    }
}

/// A short form of the value, for an error's message.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("null"),
            Value::Scalar(scalar) => scalar.fmt(f),
            Value::Text(text) => write!(f, "{:?}", text.chars().take(80).collect::<String>()),
            Value::Array(array) => write!(f, "{array:?}"),
            Value::Kernel(_) => f.write_str("a kernel"),
            Value::Stream(_) => f.write_str("a generator"),
            Value::List(items) => {
                let shown: Vec<_> = items.iter().take(8).map(Value::to_string).collect();
                write!(f, "[{}{}]", shown.join(", "), if items.len() > 8 { ", ..." } else { "" })
            }
        }
    }
}
