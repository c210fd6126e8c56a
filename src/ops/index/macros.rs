//! The `s!` macro, which turns NumPy's way of writing an index into a list of [`Index`](super::Index).

/// Builds an index, with the meaning that it has in NumPy.
///
/// | NumPy | wgarray |
/// | --- | --- |
/// | `x[3, 1:-1]` | `x.slice(s![3, 1..-1])` |
/// | `x[::2, ::-1]` | `x.slice(s![..;2, ..;-1])` |
/// | `x[5:1:-1]` | `x.slice(s![5..1;-1])` |
/// | `x[..., None]` | `x.slice(s![Ellipsis, NewAxis])` |
/// | `x[rows, columns]` | `x.slice(s![&rows, &columns])` |
/// | `x[:, mask]` | `x.get(s![.., &mask]).wait()?` |
///
/// With a negative step the range starts at its first bound, as in Python and unlike ndarray.
/// A bound may be a negated `usize`, or stand beside one: `s![n..-1]`, `s![n..-n]` and `s![..-(n + 1)]`.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let mut x = gpu.arange(0, 6, 1).reshape([2, 3]);
/// assert_eq!(x.slice(s![-1, ..;-2]).to_vec()?, [5, 3]);
/// x.assign(s![.., 1..], 9);
/// assert_eq!(x.to_vec()?, [0, 9, 9, 3, 9, 9]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[macro_export]
macro_rules! s {
    (@$type:ident: $($index:tt)*) => {{
        #[allow(unused_imports)]
        use $crate::Slice::{Ellipsis, NewAxis};
        #[allow(clippy::reversed_empty_ranges, clippy::unnecessary_fallible_conversions, clippy::useless_conversion)]
        #[allow(clippy::identity_op, unused_parens)]
        let index: [$crate::$type; _] = $crate::__index!([] [] [$($index)*] [$($index)*]);
        index
    }};
    ($($index:tt)*) => { $crate::s!(@Index: $($index)*) };
}

/// Parses the parts of an index. Rust gives both bounds of a range one type, and negates no `usize`,
/// so a range with a bound like `-n` is taken apart. Any other part stays one expression, whose
/// types are inferred as usual.
///
/// The four lists are the finished parts, the tokens passed in the current part, the tokens ahead,
/// and all the tokens from the start of the current part.
#[doc(hidden)]
#[macro_export]
macro_rules! __index {
    (@number $n:expr) => { i64::try_from($n).unwrap_or(i64::MAX) };
    (@bound) => { ::core::option::Option::None };
    // Adding zero turns a reference into its integer.
    (@bound - $n:tt) => { ::core::option::Option::Some($crate::__index!(@number $n + 0).saturating_neg()) };
    (@bound $n:expr) => { ::core::option::Option::Some($crate::__index!(@number $n)) };
    (@range [$($start:tt)*] [$($stop:tt)*] $step:expr $(, $default:literal)?) => {
        $crate::Slice::Range {
            start: $crate::__index!(@bound $($start)*),
            stop: $crate::__index!(@bound $($stop)*),
            step: $crate::__index!(@number $step),
        }
    };
    (@whole $part:expr) => { $part };
    (@whole $range:expr; $step:expr) => { ($range, $crate::__index!(@number $step)) };

    ([$($done:expr,)*] [] [] []) => { [$(::core::convert::From::from($done)),*] };
    ([$($done:tt)*] $start:tt [.. - $stop:tt $(; $step:expr)? $(, $($rest:tt)*)?] $all:tt) => {
        $crate::__index!(
            [$($done)* $crate::__index!(@range $start [- $stop] $($step,)? 1),]
            [] [$($($rest)*)?] [$($($rest)*)?]
        )
    };
    ([$($done:tt)*] [- $start:tt] [.. $($stop:expr)? $(; $step:expr)? $(, $($rest:tt)*)?] $all:tt) => {
        $crate::__index!(
            [$($done)* $crate::__index!(@range [- $start] [$($stop)?] $($step,)? 1),]
            [] [$($($rest)*)?] [$($($rest)*)?]
        )
    };
    ($done:tt $passed:tt [.. $($ahead:tt)*] $all:tt) => { $crate::__index!($done [..] [] $all) };
    ([$($done:tt)*] $passed:tt [$(, $($ahead:tt)*)?] [$part:expr $(; $step:expr)? $(, $($rest:tt)*)?]) => {
        $crate::__index!(
            [$($done)* $crate::__index!(@whole $part $(; $step)?),]
            [] [$($($rest)*)?] [$($($rest)*)?]
        )
    };
    ($done:tt [$($passed:tt)*] [$next:tt $($ahead:tt)*] $all:tt) => {
        $crate::__index!($done [$($passed)* $next] [$($ahead)*] $all)
    };
}
