//! Each kind of mistake in a call has a variant and a message of its own.

use crate::calls::{CallError, Reply, Type, Value, call, operations};
use crate::device::Device;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::ops::DynArray;

fn vector(gpu: &Device) -> Result<Value> {
    DynArray::full(gpu, [3], 1, DType::F32).map(Value::Array)
}

fn int(n: i32) -> Value {
    Value::Scalar(n.into())
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

#[track_caller]
fn refusal(gpu: &Device, op: &str, positional: &[Value], named: &[(&str, Value)]) -> CallError {
    let named = named.iter().map(|(name, value)| (name.to_string(), value.clone())).collect();
    call(gpu, op, positional.to_vec(), named).err().expect("a refusal")
}

macro_rules! assert_refused {
    ($error:expr, $variant:pat, $message:expr) => {
        let error = $error;
        assert!(matches!(error, $variant), "another variant: {error}");
        assert_eq!(error.to_string(), $message);
    };
}

#[test]
fn arguments_that_fit_no_parameter_are_told_apart() -> Result<()> {
    let gpu = &Device::new()?;
    let x = || vector(gpu).unwrap();
    assert_refused!(
        refusal(gpu, "summ", &[x()], &[]),
        CallError::UnknownOperation { .. },
        "there is no operation summ"
    );
    assert_refused!(
        refusal(gpu, "add", &[x()], &[]),
        CallError::Missing { parameter: "other", .. },
        "add: other is missing"
    );
    assert_refused!(
        refusal(gpu, "sum", &[x(), int(0)], &[("axis", int(0))]),
        CallError::Repeated { parameter: "axis", .. },
        "sum: axis is given twice"
    );
    assert_refused!(
        refusal(gpu, "exp", &[x(), int(7)], &[]),
        CallError::Surplus { given: Value::Scalar(_), .. },
        "exp: 7 is one argument too many"
    );
    assert_refused!(
        refusal(gpu, "sum", &[x()], &[("axes", int(0))]),
        CallError::UnknownParameter { .. },
        "sum: there is no option axes"
    );
    Ok(())
}

#[test]
fn a_wrong_type_names_the_right_one() -> Result<()> {
    let gpu = &Device::new()?;
    assert_refused!(
        refusal(gpu, "add", &[vector(gpu)?, Value::Null], &[]),
        CallError::WrongType { parameter: "other", expected: Type::Operand, .. },
        "add: other must be an array or a number, not null"
    );
    assert_refused!(
        refusal(gpu, "searchsorted", &[vector(gpu)?, int(1), text("up")], &[]),
        CallError::WrongType { expected: Type::Choice { words: ["left", "right"], .. }, .. },
        r#"searchsorted: side must be "left" or "right", not "up""#
    );
    assert_refused!(
        refusal(gpu, "fft", &[vector(gpu)?], &[("norm", int(1))]),
        CallError::WrongType { parameter: "norm", .. },
        "fft: norm must be backward, ortho or forward, not 1"
    );
    Ok(())
}

#[test]
fn the_library_s_errors_keep_their_variants() -> Result<()> {
    let (gpu, other) = (&Device::new()?, &Device::new()?);
    assert_refused!(
        refusal(gpu, "sum", &[vector(gpu)?, int(2)], &[]),
        CallError::Library(Error::Axis { axis: 2, ndim: 1, .. }),
        Error::Axis { op: "sum", axis: 2, ndim: 1 }.to_string()
    );
    assert_refused!(
        refusal(gpu, "concat", &[Value::List(vec![vector(other)?])], &[]),
        CallError::Library(Error::Invalid { .. }),
        "concat: the arrays are on different devices"
    );
    Ok(())
}

#[test]
fn each_name_is_listed_once() {
    let names: Vec<_> = operations().map(|operation| operation.name).collect();
    for name in ["add", "clip", "sum"] {
        assert_eq!(names.iter().filter(|&&listed| listed == name).count(), 1, "{name}");
    }
}

#[test]
fn a_call_can_cross_threads() {
    fn is_send<T: Send>() {}
    is_send::<(Value, Reply, CallError)>();
}
