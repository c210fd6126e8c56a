//! Conversions from a [`Value`] to each Rust type that a parameter in the table has. `arguments`
//! runs them.

use std::sync::Arc;

use super::index;
use super::kernel::Kernel;
use super::types::Type;
use super::value::Value;
use crate::custom::{Argument, Parameters};
use crate::device::Device;
use crate::dtype::{DType, Scalar};
use crate::layout::Slice;
use crate::ops::{
    Axes, Boundary, Colormap, DynArray, DynOperand, Extension, Index, Indexing, Ints, MatrixNorm,
    Norm, Overlap, Pad, Rng, Side, Stream, WindowFunction,
};
use crate::trace::{ConvolveMethod, Factors};

/// A Rust type that a parameter may have.
pub trait FromValue: Sized {
    /// The values that convert to this Rust type.
    const TYPE: &Type;

    /// The converted value, or `None` if `value` is not of [`Self::TYPE`].
    fn from_value(value: &Value) -> Option<Self>;
}

/// An operand that, unlike a `DynOperand`, shows whether it is an array or a scalar.
pub(super) enum ArrayOrScalar {
    Array(DynArray),
    Scalar(Scalar),
}

impl From<ArrayOrScalar> for DynOperand<'_> {
    fn from(operand: ArrayOrScalar) -> Self {
        match operand {
            ArrayOrScalar::Array(array) => array.into(),
            ArrayOrScalar::Scalar(scalar) => scalar.into(),
        }
    }
}

/// Real numbers, where one number alone means something other than a list of one.
pub(super) enum Numbers {
    One(f64),
    List(Vec<f64>),
}

impl Numbers {
    pub fn listed(&self) -> &[f64] {
        match self {
            Numbers::One(number) => std::slice::from_ref(number),
            Numbers::List(list) => list,
        }
    }
}

/// The boundary of `convolve2d`, unless that is a constant.
pub(super) struct Boundary2d(pub Option<Pad>);

/// What the magnitudes of a short-time transform measure.
pub(super) enum Spectra {
    Amplitude,
    Density,
}

/// The window of a short-time transform.
pub(super) enum Weights {
    Named(WindowFunction),
    Own(DynArray),
}

impl FromValue for Weights {
    const TYPE: &Type = &Type::ArrayOr(WindowFunction::TYPE);

    fn from_value(value: &Value) -> Option<Self> {
        one(value).map(Weights::Named).or_else(|| one(value).map(Weights::Own))
    }
}

/// A colour map that has a name.
struct NamedColormap(Colormap);

impl FromValue for Colormap {
    const TYPE: &Type = &Type::ArrayOr(NamedColormap::TYPE);

    fn from_value(value: &Value) -> Option<Self> {
        one(value).map(|NamedColormap(map)| map).or_else(|| one(value).map(Colormap::Table))
    }
}

/// Where a generator starts.
pub(super) enum Seed {
    Fixed(u64),
    /// The state of a binding's generator, which the draw advances.
    Shared(Stream),
}

impl Seed {
    pub fn rng(&self, device: &Device) -> Rng {
        match self {
            Seed::Fixed(seed) => device.rng(*seed),
            Seed::Shared(stream) => Rng::of(device, stream.clone()),
        }
    }
}

impl FromValue for Seed {
    const TYPE: &Type = u64::TYPE;

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Stream(stream) => Some(Seed::Shared(stream.clone())),
            _ => one(value).map(Seed::Fixed),
        }
    }
}

/// The padding of a convolution layer.
pub(super) enum Padding {
    Same,
    /// The widths before and after each axis.
    Widths(Vec<i64>, Vec<i64>),
}

/// A matrix from the host.
pub(super) enum Matrix {
    Diagonal(Vec<f64>),
    Rows(Vec<Vec<f64>>),
}

/// The axes of each operand of `tensordot`.
pub(super) struct Contracted(pub Vec<i64>, pub Vec<i64>);

impl Contracted {
    /// The last `count` axes of the first operand, and the first `count` axes of the second.
    pub fn last(count: u8) -> Contracted {
        Contracted((-i64::from(count)..0).collect(), (0..count.into()).collect())
    }
}

/// Implements [`FromValue`] for each row: `Rust type: variant of Type, |value| conversion;`.
macro_rules! conversions {
    ($($rust:ty: $type:ident, |$value:ident| $convert:expr;)*) => {$(
        impl FromValue for $rust {
            const TYPE: &Type = &Type::$type;

            fn from_value($value: &Value) -> Option<Self> {
                $convert
            }
        }
    )*};
}

conversions! {
    DynArray: Array, |value| match value {
        Value::Array(array) => Some(array.clone()),
        _ => None,
    };
    Vec<DynArray>: Arrays, |value| each(value, one);
    Vec<Box<dyn Argument>>: Operands, |value| each(value, |input| match input {
        // A list has the words of a struct, a vector or a matrix.
        Value::List(_) => Some(Box::new(Parameters::new(&each(input, integer::<u32>)?)) as _),
        _ => Some(Box::new(one::<DynOperand<'static>>(input)?) as _),
    });
    Scalar: Scalar, |value| match value {
        Value::Scalar(scalar) => Some(*scalar),
        _ => None,
    };
    ArrayOrScalar: Operand, |value| {
        one(value).map(ArrayOrScalar::Array).or_else(|| one(value).map(ArrayOrScalar::Scalar))
    };
    DynOperand<'static>: Operand, |value| one::<ArrayOrScalar>(value).map(Into::into);
    Vec<DynOperand<'static>>: Operands, |value| each(value, one);
    bool: Bool, |value| match one(value)? {
        Scalar::Bool(flag) => Some(flag),
        _ => None,
    };
    f64: Float, |value| match one(value)? {
        Scalar::Float(x) => Some(x),
        _ => integer::<i128>(value).map(|n| n as f64),
    };
    Numbers: Floats, |value| {
        one(value).map(Numbers::One).or_else(|| each(value, one).map(Numbers::List))
    };
    Matrix: Matrix, |value| {
        let rows = || each(value, |row| each(row, one)).map(Matrix::Rows);
        each(value, one).map(Matrix::Diagonal).or_else(rows)
    };
    [f64; 2]: Interval, |value| each(value, one)?.try_into().ok();
    [[f64; 2]; 2]: Intervals, |value| each(value, one)?.try_into().ok();
    isize: Int, |value| integer(value);
    Vec<i64>: Ints, |value| each(value, integer);
    Ints: Ints, |value| one::<Vec<i64>>(value).map(Into::into);
    usize: Count, |value| integer(value);
    u64: U64, |value| integer(value);
    i128: WideInt, |value| integer(value);
    Axes: Axes, |value| match value {
        Value::Null => Some((..).into()),
        _ => one::<Ints>(value).map(Into::into),
    };
    Vec<usize>: Shape, |value| each(value, integer);
    Vec<[usize; 2]>: PadWidths, |value| {
        widths(value).map(|pair| vec![pair]).or_else(|| each(value, widths))
    };
    Padding: Padding, |value| match text(value) {
        Some("same") => Some(Padding::Same),
        Some("valid") => Some(Padding::Widths(vec![0], vec![0])),
        _ => {
            let (before, after) = each(value, widths::<i64>)?.into_iter().map(<(_, _)>::from).unzip();
            Some(Padding::Widths(before, after))
        }
    };
    Contracted: ContractedAxes, |value| match value {
        Value::List(pair) if pair.len() == 2 => Some(Contracted(one(&pair[0])?, one(&pair[1])?)),
        _ => integer(value).map(Contracted::last),
    };
    Vec<Index>: Index, |value| {
        let parts = each(value, |part| match part {
            Value::Null => Some(vec![Slice::NewAxis.into()]),
            Value::Array(array) => Some(vec![array.into()]),
            Value::Text(text) => index::parse(text),
            &Value::Scalar(Scalar::Bool(flag)) => Some(vec![flag.into()]),
            _ => integer::<i64>(part).map(|position| vec![position.into()]),
        });
        parts.map(|parts| parts.into_iter().flatten().collect())
    };
    MatrixNorm: MatrixNorm, |value| match text(value) {
        Some("fro") => Some(MatrixNorm::Frobenius),
        Some("nuc") => Some(MatrixNorm::Nuclear),
        _ => one(value).map(MatrixNorm::Order),
    };
    String: Text, |value| text(value).map(Into::into);
    DType: DType, |value| text(value).and_then(DType::from_name);
    Arc<Kernel>: Kernel, |value| match value {
        Value::Kernel(kernel) => Some(kernel.clone()),
        _ => None,
    };
}

/// Implements [`FromValue`] for each row: `Rust type: "name of the set" { "word" => meaning }`.
macro_rules! choices {
    ($($rust:ty: $name:literal { $($word:literal => $meaning:expr),* $(,)? })*) => {$(
        impl FromValue for $rust {
            const TYPE: &Type = &Type::Choice { name: $name, words: &[$($word),*] };

            fn from_value(value: &Value) -> Option<Self> {
                match text(value)? {
                    $($word => Some($meaning),)*
                    _ => None,
                }
            }
        }
    )*};
}

choices! {
    Boundary: "Boundary" {
        "reflect" => Boundary::Reflect,
        "constant" => Boundary::Constant(0.0),
        "nearest" => Boundary::Nearest,
        "mirror" => Boundary::Mirror,
        "wrap" => Boundary::Wrap,
        "grid-constant" => Boundary::GridConstant(0.0),
        "grid-mirror" => Boundary::Reflect,
        "grid-wrap" => Boundary::GridWrap,
    }
    NamedColormap: "Colormap" {
        "viridis" => NamedColormap(Colormap::Viridis),
        "plasma" => NamedColormap(Colormap::Plasma),
        "inferno" => NamedColormap(Colormap::Inferno),
        "magma" => NamedColormap(Colormap::Magma),
        "gray" => NamedColormap(Colormap::Gray),
    }
    ConvolveMethod: "ConvolveMethod" {
        "auto" => ConvolveMethod::Auto,
        "direct" => ConvolveMethod::Direct,
        "fft" => ConvolveMethod::Fft,
    }
    Boundary2d: "Boundary2d" {
        "fill" => Boundary2d(None),
        "wrap" => Boundary2d(Some(Pad::Wrap)),
        "symm" => Boundary2d(Some(Pad::Symmetric)),
    }
    Extension: "Extension" {
        "zeros" => Extension::Zeros,
        "constant" => Extension::Constant,
        "even" => Extension::Even,
        "odd" => Extension::Odd,
        "none" => Extension::None,
    }
    Spectra: "Spectra" { "spectrum" => Spectra::Amplitude, "psd" => Spectra::Density }
    WindowFunction: "WindowFunction" {
        "boxcar" => WindowFunction::Boxcar,
        "bartlett" => WindowFunction::Bartlett,
        "hann" => WindowFunction::Hann,
        "hamming" => WindowFunction::Hamming,
        "blackman" => WindowFunction::Blackman,
        "blackmanharris" => WindowFunction::BlackmanHarris,
        "nuttall" => WindowFunction::Nuttall,
        "flattop" => WindowFunction::Flattop,
    }
    Factors: "Factors" { "reduced" => Factors::Reduced, "complete" => Factors::Complete }
    Indexing: "Indexing" { "xy" => Indexing::Xy, "ij" => Indexing::Ij }
    Norm: "Norm" { "backward" => Norm::Backward, "ortho" => Norm::Ortho, "forward" => Norm::Forward }
    Overlap: "Overlap" { "full" => Overlap::Full, "same" => Overlap::Same, "valid" => Overlap::Valid }
    Pad: "PadMode" {
        "constant" => Pad::Constant(0.into()),
        "edge" => Pad::Edge,
        "wrap" => Pad::Wrap,
        "reflect" => Pad::Reflect,
        "symmetric" => Pad::Symmetric,
    }
    Side: "Side" { "left" => Side::Left, "right" => Side::Right }
}

/// An `Option` is the type of a parameter whose default depends on the other arguments.
impl<T: FromValue> FromValue for Option<T> {
    const TYPE: &Type = T::TYPE;

    fn from_value(value: &Value) -> Option<Self> {
        T::from_value(value).map(Some)
    }
}

fn one<T: FromValue>(value: &Value) -> Option<T> {
    T::from_value(value)
}

/// The converted items of a list. Any other value counts as a list of one.
fn each<T>(value: &Value, convert: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    match value {
        Value::List(items) => items.iter().map(convert).collect(),
        _ => Some(vec![convert(value)?]),
    }
}

fn integer<T: TryFrom<i128>>(value: &Value) -> Option<T> {
    match one(value)? {
        Scalar::Int(n) => n.try_into().ok(),
        // In a language whose integers are floats, arithmetic on integers can give -0.
        Scalar::Float(0.0) => 0.try_into().ok(),
        _ => None,
    }
}

/// The widths before and after an axis. One number stands for both.
fn widths<T: TryFrom<i128> + Copy>(value: &Value) -> Option<[T; 2]> {
    match each(value, integer)?[..] {
        [both] => Some([both; 2]),
        [before, after] => Some([before, after]),
        _ => None,
    }
}

fn text(value: &Value) -> Option<&str> {
    if let Value::Text(text) = value { Some(text) } else { None }
}
