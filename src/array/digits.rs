//! The text of single values, as NumPy writes them. `print` passes numbers, and gets aligned cells.

use crate::dtype::{DType, Scalar};

/// The text of each value, all of one width.
pub(super) fn cells(values: &[Scalar], dtype: DType, precision: usize) -> Vec<String> {
    let part = |of: fn(Scalar) -> f64, signed| {
        let parts: Vec<_> = values.iter().copied().map(of).collect();
        aligned(floats(&parts, dtype.real(), precision, signed))
    };
    match values[0] {
        Scalar::Bool(_) => values
            .iter()
            .map(|&x| if x == true.into() { " True" } else { "False" }.into())
            .collect(),
        Scalar::Int(_) => aligned(values.iter().map(Scalar::to_string).collect()),
        Scalar::Float(_) => part(Scalar::to_f64, false),
        Scalar::Complex(_) => {
            let join = |(re, mut im): (String, String)| {
                im.insert(im.trim_end().len(), 'j');
                re + &im
            };
            part(Scalar::to_f64, false)
                .into_iter()
                .zip(part(|z| z.to_complex().im, true))
                .map(join)
                .collect()
        }
    }
}

fn aligned(texts: Vec<String>) -> Vec<String> {
    let width = texts.iter().map(String::len).max().unwrap_or(0);
    texts.iter().map(|text| format!("{text:>width$}")).collect()
}

/// From this size on, a float type has too few digits for a fixed point.
fn scientific_from(dtype: DType) -> f64 {
    match dtype {
        DType::F16 | DType::BF16 => 1e3,
        DType::F32 => 1e6,
        _ => 1e16,
    }
}

/// Floats with their points aligned, in the fewest digits that tell each from its neighbours.
fn floats(values: &[f64], dtype: DType, precision: usize, signed: bool) -> Vec<String> {
    let sizes = || values.iter().map(|x| x.abs()).filter(|x| x.is_finite() && *x != 0.0);
    let (least, most) = (sizes().fold(f64::INFINITY, f64::min), sizes().fold(0.0, f64::max));
    let scientific = most >= scientific_from(dtype).min(1e8)
        || (least.is_finite() && dtype.shortest(least) < 1e-4)
        || most / least > 1e3;
    let decimals = |x: f64| {
        let digits = |text: &str| {
            let fraction = text.split('e').next().and_then(|digits| digits.split_once('.'));
            fraction.map_or(0, |(_, fraction)| fraction.trim_end_matches('0').len())
        };
        let short = dtype.shortest(x);
        let (shortest, rounded) = match scientific {
            true => (format!("{short:e}"), format!("{x:.precision$e}")),
            false => (format!("{short}"), format!("{x:.precision$}")),
        };
        if digits(&shortest) <= precision { digits(&shortest) } else { digits(&rounded) }
    };
    let width = values.iter().map(|&x| decimals(x)).max().unwrap_or(0);
    let exponent = |x: f64| split_exponent(&format!("{x:.width$e}")).1.abs();
    let long = values.iter().any(|&x| x.is_finite() && exponent(x) >= 100);
    let text = |&x: &f64| {
        let (finite, own) = (x.is_finite(), decimals(x));
        let text = match (finite, scientific, own) {
            (false, ..) => x.to_string().to_ascii_lowercase(),
            (_, true, _) => {
                let (digits, exponent) = split_exponent(&format!("{x:.width$e}"));
                format!(
                    "{digits}{}e{exponent:+01$}",
                    if width == 0 { "." } else { "" },
                    3 + usize::from(long)
                )
            }
            (_, false, 0) => format!("{x:.0}.{:width$}", ""),
            (_, false, own) => format!("{x:.own$}{:1$}", "", width - own),
        };
        if signed { with_sign(text) } else { text }
    };
    values.iter().map(text).collect()
}

/// The text of an array with no axes.
pub(super) fn lone(value: Scalar, dtype: DType, precision: Option<usize>) -> String {
    let float = |x: f64, point: &str| {
        let short = dtype.real().shortest(x);
        match precision {
            _ if !x.is_finite() => x.to_string().to_ascii_lowercase(),
            Some(precision) => format!("{x:.precision$}"),
            None if x == 0.0 || (1e-4..scientific_from(dtype.real())).contains(&x.abs()) => {
                format!("{short}{}", if short.fract() == 0.0 { point } else { "" })
            }
            None => {
                let (digits, exponent) = split_exponent(&format!("{short:e}"));
                format!("{digits}e{exponent:+03}")
            }
        }
    };
    match value {
        Scalar::Float(x) => float(x, ".0"),
        Scalar::Complex(z) if z.re.to_bits() == 0 => format!("{}j", float(z.im, "")),
        Scalar::Complex(z) => format!("({}{}j)", float(z.re, ""), with_sign(float(z.im, ""))),
        _ => cells(&[value], dtype, 0)[0].trim().into(),
    }
}

fn with_sign(text: String) -> String {
    if text.starts_with('-') { text } else { format!("+{text}") }
}

fn split_exponent(text: &str) -> (String, i32) {
    let (digits, exponent) = text.split_once('e').expect("formatted with an exponent");
    (digits.into(), exponent.parse().expect("an exponent is an integer"))
}
