//! The types of parameters and results, in no language's words.
//!
//! `convert` and `reply` give each Rust type in the table one of these descriptions, and each
//! binding's generator turns them into declarations.

use std::fmt;

use crate::dtype::DType;

/// What a parameter accepts. Where a type is a list, one item alone counts as a list of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// An array.
    Array,
    /// A list of arrays.
    Arrays,
    /// A number of any kind, or a boolean.
    Scalar,
    /// An array or a scalar.
    Operand,
    /// A list of arrays and scalars.
    Operands,
    /// A boolean.
    Bool,
    /// A real number.
    Float,
    /// A real number, or a list of them.
    Floats,
    /// A list of rows of real numbers, or one list for a diagonal.
    Matrix,
    /// A pair of real numbers: a lower and an upper bound.
    Interval,
    /// Two intervals.
    Intervals,
    /// A signed integer of the machine's size, such as an axis.
    Int,
    /// A list of signed integers.
    Ints,
    /// An unsigned integer of the machine's size, such as a length.
    Count,
    /// An unsigned integer of 64 bits, such as a seed.
    U64,
    /// An integer that may be an element of any integer dtype.
    WideInt,
    /// A list of axes, or null for all axes.
    Axes,
    /// A list of lengths.
    Shape,
    /// One width, a pair of widths, or a pair for each axis.
    PadWidths,
    /// `"valid"`, `"same"`, one width, a width for each axis, or a pair of widths for each axis.
    Padding,
    /// A count of axes to contract, or a list of axes for each of two operands.
    ContractedAxes,
    /// A list of positions, nulls for new axes, arrays, and slices written as text.
    Index,
    /// The order of a matrix norm, or its name.
    MatrixNorm,
    /// Any text.
    Text,
    /// The name of a dtype.
    DType,
    /// One of a few words.
    Choice {
        /// A name for the set of words, for a generator that declares an alias.
        name: &'static str,
        /// The words that are accepted.
        words: &'static [&'static str],
    },
    /// An array, or a value of another type.
    ArrayOr(&'static Type),
    /// A custom kernel.
    Kernel,
}

/// The words that follow "must be" in an error's message.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Type::Array => "an array",
            Type::Arrays => "a list of arrays",
            Type::Scalar => "a number or a boolean",
            Type::Operand => "an array or a number",
            Type::Operands => "arrays and numbers",
            Type::Bool => "true or false",
            Type::Float => "a number",
            Type::Floats => "a number or a list of them",
            Type::Matrix => "a list of numbers or of rows of numbers",
            Type::Interval => "a pair of numbers",
            Type::Intervals => "two pairs of numbers",
            Type::Int | Type::WideInt => "an integer",
            Type::Ints => "an integer or a list of them",
            Type::Count => return write!(f, "an integer from 0 to {}", usize::MAX),
            Type::U64 => "an integer from 0 to 2^64 - 1",
            Type::Axes => "an axis, a list of axes or null",
            Type::Shape => return write!(f, "a list of lengths from 0 to {}", usize::MAX),
            Type::PadWidths => "a width, a pair of widths or a list of pairs",
            Type::Padding => r#""valid", "same", a width, or a list of widths or of pairs"#,
            Type::ContractedAxes => "a count, or a pair of lists of axes",
            Type::Index => r#"integers, nulls, arrays and text such as "1:-1, ::2, ...""#,
            Type::MatrixNorm => r#"a number, "fro" or "nuc""#,
            Type::Text => "text",
            Type::DType => {
                let names: Vec<_> = DType::all().iter().map(|dtype| dtype.name()).collect();
                return write!(f, "one of {names:?}");
            }
            Type::Choice { words, .. } => return alternatives(f, words),
            Type::ArrayOr(other) => return write!(f, "an array, or {other}"),
            Type::Kernel => "a kernel",
        })
    }
}

fn alternatives(f: &mut fmt::Formatter<'_>, words: &[&str]) -> fmt::Result {
    match words {
        [] => f.write_str("nothing"),
        [only] => write!(f, "{only:?}"),
        [first, second] => write!(f, "{first:?} or {second:?}"),
        [others @ .., last] => write!(f, "{} or {last}", others.join(", ")),
    }
}

/// The type of an operation's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Returns {
    /// How the arrays of the result are grouped.
    pub arrays: Arrays,
    /// Whether the caller must wait for the arrays, because their shapes depend on the data.
    pub is_pending: bool,
}

/// How the arrays of a result are grouped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrays {
    /// One array by itself.
    One,
    /// Any number of arrays.
    List,
    /// A tuple of this many arrays.
    Tuple(usize),
    /// A tuple of arrays with these names.
    Named(&'static [&'static str]),
}
