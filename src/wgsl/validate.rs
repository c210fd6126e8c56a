//! Checks a user's WGSL with naga: a module in, the sizes of its blocks or a mistake out. Custom
//! kernels call this before their first launch. A browser has a compiler of its own for the job.

use std::error::Error;

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::casts::Casts;
use crate::program::Dialect;

/// The byte offsets that a mistake is at, the most telling first, and the mistake's description.
type Diagnosis = (Vec<usize>, String);

/// Validates a module from [`standalone`](super::standalone), and returns the bytes in each block
/// and the casts to correct.
pub(crate) fn validate(
    code: &str,
    dialect: Dialect,
    subgroups: bool,
) -> Result<(Vec<usize>, Casts), Diagnosis> {
    let start = |span: naga::Span| Some(span.to_range()?.start);
    let module = naga::front::wgsl::parse_str(code).map_err(|error| {
        let labels = error.labels().map(|label| label.1).filter(|label| !label.is_empty());
        let parts: Vec<_> = [error.message()].into_iter().chain(labels.take(1)).collect();
        let message = if parts[0].contains(parts[parts.len() - 1]) {
            parts[0].into()
        } else {
            parts.join(": ")
        };
        (error.labels().filter_map(|label| start(label.0)).collect(), message)
    })?;

    let mut allowed = Capabilities::default();
    allowed.set(Capabilities::SUBGROUP, subgroups);
    allowed.set(Capabilities::SHADER_INT64, !dialect.soft_integers);
    allowed.set(Capabilities::FLOAT64, !dialect.soft_floats);
    let info =
        Validator::new(ValidationFlags::all(), allowed).validate(&module).map_err(|error| {
            // The outer causes only name the function and the expression.
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn Error), |&e| e.source());
            let mut places: Vec<_> = error.spans().filter_map(|span| start(span.0)).collect();
            places.reverse();
            let cause = causes.last().map(ToString::to_string).unwrap_or_default();
            // For an operator on a struct, naga goes on to list the members, which are left out.
            (places, cause.split(" with [").next().unwrap_or_default().into())
        })?;

    let blocks = module.global_variables.iter().map(|global| global.1);
    let blocks = blocks.filter(|global| global.binding.is_some_and(|binding| binding.group == 1));
    let sizes = blocks.map(|block| module.types[block.ty].inner.size(module.to_ctx()) as usize);
    Ok((sizes.collect(), Casts::of(&module, &info)))
}
