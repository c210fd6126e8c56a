//! Generates the walk of an index space: a key's rank in, and the type `Index` with the functions
//! `seek_outer`, `seek_inner` and `advance` out. [`source`](super::source) puts them before the
//! template.
//!
//! An index counts elements. Along the first load hook's lane axis it moves a pack of four at a time.

use std::ops::Range;

use super::emit::emit;
use super::names::param;
use crate::program::{Key, Parameter, Template};

/// Defines `Index`, and unless the kernel is raw, the functions that find and move an index.
pub(super) fn define(out: &mut String, key: &Key) {
    emit!(out, "\nalias Index = array<u32, {}>;", key.rank);
    if key.template == Template::Raw {
        return;
    }
    if key.outer > 0 {
        emit!(out, "\nfn seek_outer(n: u32) -> Index {{\n    var at = Index();");
        unravel(out, key, 0..key.outer);
    }
    emit!(out, "\nfn seek_inner(outer: Index, n: u32) -> Index {{\n    var at = outer;");
    unravel(out, key, key.outer..key.rank);
    advance(out, key);
}

/// The expression for how many loads cover an axis, and the elements in each load.
fn loads_along(key: &Key, axis: usize) -> (String, u32) {
    let extent = param(key, Parameter::Extent(axis));
    match key.loads[0].lane_axis == Some(axis) {
        true => (format!("(({extent} + 3u) / 4u)"), 4),
        false => (extent, 1),
    }
}

/// Ends a function that spreads the number `n` over these axes of the index `at`.
fn unravel(out: &mut String, key: &Key, axes: Range<usize>) {
    emit!(out, "    var rest = n;");
    for axis in axes.clone().rev() {
        let (count, width) = loads_along(key, axis);
        if axis == axes.start {
            emit!(out, "    at[{axis}] = rest * {width}u;");
        } else {
            emit!(out, "    at[{axis}] = rest % {count} * {width}u;\n    rest /= {count};");
        }
    }
    emit!(out, "    return at;\n}}");
}

/// Defines `advance`, which adds with carries like an odometer, so that loops need no division.
fn advance(out: &mut String, key: &Key) {
    emit!(out, "\nfn advance(start: Index) -> Index {{\n    var at = start;");
    for axis in (key.outer..key.rank).rev() {
        let (count, width) = loads_along(key, axis);
        emit!(out, "    at[{axis}] += {} * {width}u;", param(key, Parameter::LoopStep(axis)));
        if axis > key.outer {
            let (before, end) = (axis - 1, format!("{count} * {width}u"));
            emit!(out, "    at[{before}] += u32(at[{axis}] >= {end});");
            emit!(out, "    at[{axis}] -= select(0u, {end}, at[{axis}] >= {end});");
        }
    }
    emit!(out, "    return at;\n}}");
}
