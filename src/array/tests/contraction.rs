//! Runs the library's functions as a GPU's compiler leaves them: with a fused multiply-add, which
//! rounds once, for each sum of a product. Software drivers fuse none.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{BinaryOperator as Op, Expression, Scalar, TypeInner};

use crate::array::Array;
use crate::device::{DeviceOptions, rewrite_shaders};
use crate::error::Result;
use crate::program::Tuning;

const FUSED: &str = include_str!("contraction.wgsl");

/// `source`, with each `fma` of `f32`, and each sum that has a product written in it, rounded once.
fn contracted(source: String) -> String {
    let module = naga::front::wgsl::parse_str(&source).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    let (info, mut edits) = (info.unwrap(), Vec::new());
    for (handle, function) in module.functions.iter() {
        let span = |id| function.expressions.get_span(id).to_range().unwrap_or_default();
        for (id, expression) in function.expressions.iter() {
            let &Expression::Binary { op: op @ (Op::Add | Op::Subtract), left, right } = expression
            else {
                continue;
            };
            let (sum, ty) = (span(id), info[handle][id].ty.inner_with(&module.types));
            let product = |x| {
                matches!(function.expressions[x], Expression::Binary { op: Op::Multiply, .. })
                    .then(|| span(x))
            };
            let (order, sign, product) = match (product(left), product(right)) {
                _ if *ty != TypeInner::Scalar(Scalar::F32) => continue,
                (Some(x), _) if x.start == sum.start => ("leading", x.end + 1, x),
                (_, Some(x)) if x.end == sum.end => ("trailing", x.start - 2, x),
                _ => continue,
            };
            let star = last_operator(&source[product.clone()]) + product.start;
            // An edit replaces some bytes. Of calls that start together, the longest opens first.
            edits.push((sum.start, -(sum.len() as i64), 0, format!("{order}_{op:?}(")));
            edits.push((sum.end, 0, 0, ")".into()));
            edits.extend([star, sign].map(|at| (at, 1, 1, ",".into())));
        }
    }
    edits.sort();
    let mut out = source;
    edits.iter().rev().for_each(|(at, _, len, text)| out.replace_range(*at..at + len, text));
    let directive = if out.contains("enable wgpu_f64;") { "" } else { "enable wgpu_f64;" };
    [directive, &out.replace(" fma(", " leading_Add("), FUSED].concat()
}

/// The place of the last `*` outside brackets.
fn last_operator(product: &str) -> usize {
    let mut depth = 0;
    let is_outer_star = |c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        c == '*' && depth == 0
    };
    product.rfind(is_outer_star).expect("a product")
}

/// A name, a function of two arguments, its true value, and the largest size of the first argument.
type Case = (&'static str, fn(&Array<f32>, &Array<f32>) -> Array<f32>, fn(f64, f64) -> f64, f64);

macro_rules! unary {
    ($name:ident, $host:ident, $largest:expr) => {
        (stringify!($name), |x, _| x.$name(), |x, _| x.$host(), $largest)
    };
}

const CASES: &[Case] = &[
    unary!(sin, sin, 4096.0),
    unary!(cos, cos, 4096.0),
    unary!(tan, tan, 4096.0),
    unary!(asin, asin, 1.0),
    unary!(acos, acos, 1.0),
    unary!(exp, exp, 80.0),
    unary!(expm1, exp_m1, 80.0),
    unary!(sinh, sinh, 80.0),
    unary!(tanh, tanh, 10.0),
    unary!(log, ln, 100.0),
    unary!(log1p, ln_1p, 100.0),
    unary!(log10, log10, 100.0),
    unary!(acosh, acosh, 4.0),
    unary!(sqrt, sqrt, 100.0),
    ("atan2", |x, y| x.atan2(y), f64::atan2, 100.0),
    ("divide", |x, y| x / y, |x, y| x / y, 100.0),
    ("pow", |x, y| x.pow(y), f64::powf, 16.0),
    ("fma", |x, y| x.fma(y, -(x * y)), |x, y| x * y - f64::from((x * y) as f32), 100.0),
];

#[test]
fn functions_stay_accurate_where_every_product_is_fused_into_its_sum() -> Result<()> {
    let options = DeviceOptions::new().tuning(Tuning::Gpu).webgpu_limits(false).fast_math(false);
    let gpu = options.open()?;
    if gpu.capabilities().dialect.soft_floats {
        eprintln!("skipped: fusing needs f64, which this adapter lacks");
        return Ok(());
    }
    rewrite_shaders(&gpu, contracted);
    let spread = |n: u32, odd: u32| f64::from(n.wrapping_mul(odd)) / f64::from(u32::MAX);
    let second: Vec<_> = (1..8192).map(|n| (40.0 * spread(n, 0x85eb_ca6b) - 20.0) as f32).collect();
    let y = gpu.array(&second, second.len())?;
    for (name, function, exact, largest) in CASES {
        let argument = |n| (largest * spread(n, 0x9e37_79b9).powi(1 + n as i32 % 2)) as f32;
        let first: Vec<_> = (1..8192).map(argument).collect();
        let result = function(&gpu.array(&first, first.len())?, &y);
        let source = result.explain().kernels.remove(0).wgsl.expect("a kernel");
        let calls = |source: &str| ["_Add(", "_Subtract("].map(|x| source.matches(x).count());
        assert_ne!(calls(&contracted(source)), calls(FUSED), "{name} has nothing to fuse");
        for ((&x, &y), got) in first.iter().zip(&second).zip(result.to_vec()?) {
            let want = exact(x.into(), y.into());
            let size = (want as f32).abs();
            let is_near = (f64::from(got) - want).abs() <= 4.0 * f64::from(size.next_up() - size);
            let is_outside = !size.is_normal() && size != 0.0 && !got.is_normal();
            assert!(
                is_near || is_outside || size == 0.0 && got == 0.0,
                "{name}({x}, {y}) is {got}, not {want}"
            );
        }
    }
    Ok(())
}
