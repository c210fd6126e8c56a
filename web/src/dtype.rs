//! Answers `js/device.ts` about dtypes: names go in, and promotions and limits come out.

use wasm_bindgen::prelude::*;
use wgarray::{DType, DTypeKind};

use crate::convert::{Outcome, object, thrown};

pub(crate) fn named(name: &str) -> Outcome<DType> {
    DType::from_name(name).ok_or_else(|| thrown(format!("there is no dtype {name}")))
}

#[wasm_bindgen]
pub fn result_type(a: &str, b: &str) -> Outcome<String> {
    let refuse = || thrown(format!("result_type: no dtype holds both {a} and {b}"));
    Ok(named(a)?.result_type(named(b)?).ok_or_else(refuse)?.name().into())
}

#[wasm_bindgen]
pub fn can_cast(from: &str, to: &str) -> Outcome<bool> {
    Ok(named(from)?.can_cast(named(to)?))
}

#[wasm_bindgen]
pub fn isdtype(dtype: &str, kind: &str) -> Outcome<bool> {
    let kind = match kind {
        "bool" => DTypeKind::Bool,
        "signed integer" => DTypeKind::SignedInteger,
        "unsigned integer" => DTypeKind::UnsignedInteger,
        "integral" => DTypeKind::Integral,
        "real floating" => DTypeKind::RealFloating,
        "complex floating" => DTypeKind::ComplexFloating,
        "numeric" => DTypeKind::Numeric,
        _ => return Err(thrown(format!("isdtype: there is no kind {kind:?}"))),
    };
    Ok(named(dtype)?.isdtype(kind))
}

#[wasm_bindgen]
pub fn finfo(dtype: &str) -> Outcome<JsValue> {
    let info =
        named(dtype)?.finfo().ok_or_else(|| thrown(format!("finfo: {dtype} is no float")))?;
    object([
        ("bits", info.bits.into()),
        ("eps", info.eps.into()),
        ("max", info.max.into()),
        ("min", info.min.into()),
        ("smallest_normal", info.smallest_normal.into()),
        ("dtype", info.dtype.name().into()),
    ])
}

#[wasm_bindgen]
pub fn iinfo(dtype: &str) -> Outcome<JsValue> {
    let info =
        named(dtype)?.iinfo().ok_or_else(|| thrown(format!("iinfo: {dtype} is no integer")))?;
    object([("bits", info.bits.into()), ("max", info.max.into()), ("min", info.min.into())])
}
