//! Dynamically typed arguments, and their conversion to those of the library.

use std::fmt;
use std::rc::Rc;

use wgarray::{
    Axes, DType, Device, DynArray, DynOperand, Index, Indexing, Ints, Norm, Overlap, Pad, Scalar,
    Side, Slice,
};

use super::Kernel;

#[derive(Clone)]
pub enum Value {
    Null,
    Scalar(Scalar),
    Text(String),
    Array(DynArray),
    Kernel(Rc<Kernel>),
    List(Vec<Value>),
}

impl Value {
    pub(super) fn is_foreign_to(&self, device: &Device) -> bool {
        match self {
            Value::Array(array) => array.device() != device,
            Value::List(items) => items.iter().any(|item| item.is_foreign_to(device)),
            _ => false,
        }
    }

    /// This value as the parameter `name` of the operation `op`.
    pub fn convert<T: FromValue>(&self, op: &str, name: &str) -> Result<T, String> {
        T::from_value(self).map_err(|expected| self.refusal(op, name, expected))
    }

    pub(super) fn refusal(&self, op: &str, name: &str, expected: String) -> String {
        format!("{op}: {name} must be {expected}, not {self}")
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("null"),
            Value::Scalar(scalar) => scalar.fmt(f),
            Value::Text(text) => write!(f, "{:?}", text.chars().take(80).collect::<String>()),
            Value::Array(array) => write!(f, "{array:?}"),
            Value::Kernel(_) => f.write_str("a kernel"),
            Value::List(items) => {
                let shown: Vec<_> = items.iter().take(8).map(Value::to_string).collect();
                write!(f, "[{}{}]", shown.join(", "), if items.len() > 8 { ", ..." } else { "" })
            }
        }
    }
}

pub enum Numbers {
    One(f64),
    List(Vec<f64>),
}

/// The only matrix norm that there is.
#[derive(Clone, Copy)]
pub struct Frobenius;

/// The axes of each operand of `tensordot`.
pub struct Contracted(pub Vec<i64>, pub Vec<i64>);

impl Contracted {
    /// So many at the end of the first, and at the start of the second.
    pub fn last(count: u8) -> Contracted {
        Contracted((-i64::from(count)..0).collect(), (0..count.into()).collect())
    }
}

pub trait FromValue: Sized {
    /// The type in TypeScript.
    const KIND: &str;

    /// The error says what the value should have been.
    fn from_value(value: &Value) -> Result<Self, String>;
}

macro_rules! conversions {
    ($($type:ty: $kind:literal, $expected:expr, |$value:ident| $convert:expr;)*) => {$(
        impl FromValue for $type {
            const KIND: &str = $kind;

            fn from_value($value: &Value) -> Result<Self, String> {
                $convert.ok_or_else(|| $expected.into())
            }
        }
    )*};
}

conversions! {
    Value: "unknown", "anything", |value| Some(value.clone());
    DynArray: "NDArray", "an array", |value| match value {
        Value::Array(array) => Some(array.clone()),
        _ => None,
    };
    Scalar: "Scalar", "a number or a boolean", |value| scalar(value);
    DynOperand<'static>: "Operand", "an array or a number", |value| {
        scalar(value).map(Into::into).or_else(|| one::<DynArray>(value).map(Into::into))
    };
    bool: "boolean", "true or false", |value| match scalar(value) {
        Some(Scalar::Bool(flag)) => Some(flag),
        _ => None,
    };
    f64: "number", "a number", |value| match scalar(value) {
        Some(Scalar::Float(x)) => Some(x),
        _ => integer::<i128>(value).map(|n| n as f64),
    };
    i128: "number | bigint", "an integer", |value| integer(value);
    u64: "number | bigint", "an integer from 0 to 2^64 - 1", |value| integer(value);
    isize: "number", "an integer", |value| integer(value);
    usize: "number", format!("an integer from 0 to {}", usize::MAX), |value| integer(value);
    Ints: "Ints", "an integer or a list of them", |value| each(value, integer::<i64>).map(Into::into);
    Axes: "Axes", "an axis, a list of axes or null", |value| match value {
        Value::Null => Some((..).into()),
        _ => one::<Ints>(value).map(Into::into),
    };
    Vec<usize>: "Shape", format!("a list of lengths from 0 to {}", usize::MAX), |value| each(value, integer);
    Vec<DynArray>: "readonly NDArray[]", "a list of arrays", |value| each(value, one);
    Vec<[usize; 2]>: "PadWidths", "a width, a pair of widths or a list of pairs", |value| {
        let pair = |value: &Value| match each(value, integer)?[..] {
            [both] => Some([both; 2]),
            [before, after] => Some([before, after]),
            _ => None,
        };
        pair(value).map(|pair| vec![pair]).or_else(|| each(value, pair))
    };
    Vec<Index>: "Index", r#"integers, nulls, arrays and text such as "1:-1, ::2, ...""#, |value| {
        let parts = each(value, |part| match part {
            Value::Null => Some(vec![Slice::NewAxis.into()]),
            Value::Array(array) => Some(vec![array.into()]),
            Value::Text(text) => super::index::parse(text),
            _ => integer::<i64>(part).map(|position| vec![position.into()]),
        });
        parts.map(|parts| parts.into_iter().flatten().collect())
    };
    Vec<DynOperand<'static>>: "readonly Operand[]", "arrays and numbers", |value| each(value, one);
    Rc<Kernel>: "Kernel", "a kernel", |value| match value {
        Value::Kernel(kernel) => Some(kernel.clone()),
        _ => None,
    };
    String: "string", "text", |value| text(value).map(Into::into);
    Vec<i64>: "Ints", "an integer or a list of them", |value| each(value, integer);
    Contracted: "number | readonly [types.Ints, types.Ints]", "a count, or a pair of lists of axes", |value| match value {
        Value::List(pair) if pair.len() == 2 => one(&pair[0]).zip(one(&pair[1])).map(|(a, b)| Contracted(a, b)),
        _ => integer(value).map(Contracted::last),
    };
    Frobenius: "\"fro\"", "\"fro\"", |value| choice(value, &[("fro", Frobenius)]);
    Norm: "Norm", "backward, ortho or forward", |value| {
        choice(value, &[("backward", Norm::Backward), ("ortho", Norm::Ortho), ("forward", Norm::Forward)])
    };
    Overlap: "Overlap", "full, same or valid", |value| {
        choice(value, &[("full", Overlap::Full), ("same", Overlap::Same), ("valid", Overlap::Valid)])
    };
    [f64; 2]: "readonly [number, number]", "a pair of numbers", |value| {
        each(value, one).and_then(|list| list.try_into().ok())
    };
    Numbers: "number | readonly number[]", "a number or a list of them", |value| {
        one(value).map(Numbers::One).or_else(|| each(value, one).map(Numbers::List))
    };
    Side: "\"left\" | \"right\"", "\"left\" or \"right\"", |value| choice(value, &[("left", Side::Left), ("right", Side::Right)]);
    DType: "DType", format!("one of {:?}", DType::ALL.iter().map(|d| d.name()).collect::<Vec<_>>()),
        |value| text(value).and_then(DType::from_name);
    Indexing: "\"xy\" | \"ij\"", "\"xy\" or \"ij\"", |value| choice(value, &[("xy", Indexing::Xy), ("ij", Indexing::Ij)]);
    Pad: "PadMode", "constant, edge, wrap, reflect or symmetric", |value| match text(value) {
        Some("constant") => Some(Pad::Constant(0.into())),
        Some("edge") => Some(Pad::Edge),
        Some("wrap") => Some(Pad::Wrap),
        Some("reflect") => Some(Pad::Reflect),
        Some("symmetric") => Some(Pad::Symmetric),
        _ => None,
    };
}

/// A parameter whose default depends on the others.
impl<T: FromValue> FromValue for Option<T> {
    const KIND: &str = T::KIND;

    fn from_value(value: &Value) -> Result<Self, String> {
        T::from_value(value).map(Some)
    }
}

fn one<T: FromValue>(value: &Value) -> Option<T> {
    T::from_value(value).ok()
}

/// The items of a list. Anything else is a list of one.
fn each<T>(value: &Value, convert: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    match value {
        Value::List(items) => items.iter().map(convert).collect(),
        _ => Some(vec![convert(value)?]),
    }
}

fn scalar(value: &Value) -> Option<Scalar> {
    if let Value::Scalar(scalar) = value { Some(*scalar) } else { None }
}

fn integer<T: TryFrom<i128>>(value: &Value) -> Option<T> {
    match scalar(value)? {
        Scalar::Int(n) => n.try_into().ok(),
        // JavaScript's integer arithmetic can give -0.
        Scalar::Float(0.0) => 0.try_into().ok(),
        _ => None,
    }
}

fn text(value: &Value) -> Option<&str> {
    if let Value::Text(text) = value { Some(text) } else { None }
}

fn choice<T: Copy>(value: &Value, choices: &[(&str, T)]) -> Option<T> {
    choices.iter().find(|choice| Some(choice.0) == text(value)).map(|choice| choice.1)
}
