//! Finds the array behind an error of size or memory. The error and the snapshot that failed go in,
//! and the error comes out with its [`Culprit`]. Plans know nothing of this, so only a failure pays
//! for it.

use crate::error::{Culprit, Error, is_users};
use crate::graph::Snapshot;
use crate::program::padded;
use crate::trace::{Equation, Primitive, Trace, ValueId};

/// Names the array that did not fit, if `error` is of that kind.
pub(super) fn blamed(error: Error, snapshot: &Snapshot) -> Error {
    let trace = &snapshot.trace;
    let Some(value) = of_that_size(&error, trace).or_else(|| largest_algorithm(trace)) else {
        return error;
    };
    let definer = trace.equations.iter().find(|equation| equation.outputs.contains(&value));
    let ty = &trace.values[value].ty;
    let line = |value| snapshot.node(value)?.line().filter(|line| is_users(line));
    error.about(Culprit {
        operation: definer.and_then(|equation| equation.primitive.name()).map(Into::into),
        line: dependents(trace, value).into_iter().find_map(line),
        ..Culprit::new(ty.dtype, &ty.shape)
    })
}

/// A value with as many bytes as were refused. Among several, returns the first that has to be
/// stored, or else the last, in which a fused chain would end.
fn of_that_size(error: &Error, trace: &Trace) -> Option<ValueId> {
    let bytes = |value: ValueId| trace.values[value].ty.bytes();
    let computed = trace.equations.iter().flat_map(|equation| equation.outputs.clone());
    let candidates: Vec<_> = match *error {
        Error::Limit { needed, what, .. } if what.starts_with("bytes") => {
            let fits = |&v: &ValueId| (bytes(v).into()..=padded(bytes(v)).into()).contains(&needed);
            (0..trace.values.len()).filter(fits).collect()
        }
        // A buffer is rounded up, and may be shared with a somewhat larger array.
        Error::OutOfMemory { bytes: size, .. } => {
            let sizes = (size - size / 4).min(size.saturating_sub(256))..=size;
            computed.filter(|&value| sizes.contains(&bytes(value))).collect()
        }
        _ => Vec::new(),
    };
    let needs_storage = |equation: &Equation, value| {
        let reads_whole = matches!(equation.primitive, Primitive::Gather(_) | Primitive::Call(_));
        match equation.primitive.is_computable_in_parts() {
            true => reads_whole && equation.arrays().next() == Some(value),
            false => equation.outputs.contains(&value),
        }
    };
    let is_stored = |&&value: &&ValueId| trace.equations.iter().any(|x| needs_storage(x, value));
    candidates.iter().find(is_stored).or(candidates.last()).copied()
}

/// The result of the algorithm with the most elements to read. Its scratch or its work is the
/// likeliest cause.
fn largest_algorithm(trace: &Trace) -> Option<ValueId> {
    let algorithms = trace.equations.iter().filter(|equation| equation.primitive.is_algorithm());
    let reads = |equation: &&Equation| equation.inputs.iter().map(|view| view.layout.count()).max();
    algorithms.max_by_key(reads).map(|equation| equation.outputs.start)
}

/// A value, and then the values that depend on it. One call by the user may make several values,
/// and only the last has the call's line.
fn dependents(trace: &Trace, value: ValueId) -> Vec<ValueId> {
    let mut found = vec![value];
    for equation in &trace.equations {
        if equation.arrays().any(|input| found.binary_search(&input).is_ok()) {
            found.extend(equation.outputs.clone());
        }
    }
    found
}
