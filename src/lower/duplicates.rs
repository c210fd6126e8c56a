//! Common subexpressions, found by value numbering on the trace.
//!
//! Scalars are parameters of a kernel, but whether two formulas are merged shows in its source. So
//! formulas that are equal only because their scalars are, as may happen by chance in a loop, merge
//! only where that saves real work and leaves few kernels to choose from.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::program::TuningProfile;
use crate::trace::{Equation, Primitive, Source, Trace, ValueId, View};

/// For each value, the value that its readers should read: an earlier one that is equal, or itself.
pub(super) fn originals(trace: &Trace, profile: &TuningProfile) -> Vec<ValueId> {
    let (numbers, duplicates) = value_numbers(trace);
    if duplicates.is_empty() {
        return numbers;
    }
    let forms = forms(trace);
    // For each form, how many equations have it, and how many of those are not duplicates.
    let mut counts = HashMap::<u64, [usize; 2]>::default();
    for first in trace.equations.iter().map(|equation| equation.outputs.start) {
        let [all, distinct] = counts.entry(forms[first]).or_default();
        (*all, *distinct) = (*all + 1, *distinct + usize::from(numbers[first] == first));
    }

    let mut originals = Vec::from_iter(0..trace.values.len());
    // The arithmetic that is repeated behind each duplicate that has not merged.
    let mut waste = vec![0u32; trace.values.len()];
    for [earlier, later] in duplicates {
        let first = later.outputs.start;
        let is_certain = !later.inputs.iter().any(View::is_scalar)
            && have_equal_inputs(earlier, later, &originals);
        let own = match later.primitive {
            Primitive::View => 0,
            Primitive::Elementwise(function) => function.cost(trace.values[first].ty.dtype),
            _ => u32::MAX,
        };
        let behind = later.arrays().map(|input| waste[input]);
        let (repeated, [all, distinct]) =
            (behind.fold(own, u32::saturating_add), counts[&forms[first]]);
        let has_few_outcomes = all <= profile.merged_lookalikes || distinct == 1;
        if is_certain || repeated > profile.trivial_cost && has_few_outcomes {
            originals[later.outputs.clone()].copy_from_slice(&numbers[later.outputs.clone()]);
        } else {
            waste[later.outputs.clone()].fill(repeated);
        }
    }
    originals
}

/// For each value, the first value that equals it; and each repeated equation, as `[earlier,
/// later]`.
fn value_numbers(trace: &Trace) -> (Vec<ValueId>, Vec<[&Equation; 2]>) {
    let (mut numbers, mut duplicates) = (Vec::from_iter(0..trace.values.len()), Vec::new());
    let mut known = HashMap::with_capacity_and_hasher(trace.equations.len(), Default::default());
    let types = |equation: &Equation| trace.values[equation.outputs.clone()].iter().map(|x| &x.ty);
    for later in trace.equations.iter().filter(|equation| can_merge(&equation.primitive)) {
        let hash = hash(trace, later, |source, hasher| match source {
            Source::Array(value) => numbers[*value].hash(hasher),
            other => other.hash(hasher),
        });
        let earlier: &Equation = known.entry(hash).or_insert(later);
        if earlier.outputs != later.outputs
            && earlier.primitive == later.primitive
            && have_equal_inputs(earlier, later, &numbers)
            && types(earlier).eq(types(later))
        {
            later.outputs.clone().zip(earlier.outputs.clone()).for_each(|(n, e)| numbers[n] = e);
            duplicates.push([earlier, later]);
        }
    }
    (numbers, duplicates)
}

/// For each value, a hash of its formula that leaves out the scalars.
fn forms(trace: &Trace) -> Vec<u64> {
    let mut forms = Vec::from_iter(0..trace.values.len() as u64);
    for equation in &trace.equations {
        let form = hash(trace, equation, |source, hasher| {
            if let Source::Array(value) = source {
                forms[*value].hash(hasher);
            }
        });
        equation.outputs.clone().zip(0..).for_each(|(value, n)| forms[value] = form ^ n);
    }
    forms
}

/// Whether equal uses of a primitive may be merged. Each check reports to its own readers, a write
/// may be in place, and a raw kernel may do anything.
fn can_merge(primitive: &Primitive) -> bool {
    !matches!(primitive, Primitive::Check | Primitive::Update(_) | Primitive::Raw(..))
}

/// Whether two equations have the same inputs, once each value goes by its entry in `names`.
fn have_equal_inputs(a: &Equation, b: &Equation, names: &[ValueId]) -> bool {
    let are_equal = |(a, b): (&View<ValueId>, &View<ValueId>)| match (a.array(), b.array()) {
        (Some(&left), Some(&right)) => names[left] == names[right] && a.layout == b.layout,
        _ => a == b,
    };
    a.inputs.len() == b.inputs.len() && a.inputs.iter().zip(&b.inputs).all(are_equal)
}

/// A hash of an equation, whose sources are hashed by `source`. The seed is fixed, so that equal
/// traces have equal plans.
fn hash(
    trace: &Trace,
    equation: &Equation,
    source: impl Fn(&Source<ValueId>, &mut <FixedState as BuildHasher>::Hasher),
) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    (&equation.primitive, &trace.values[equation.outputs.start].ty).hash(&mut hasher);
    for input in &equation.inputs {
        source(&input.source, &mut hasher);
        input.layout.hash(&mut hasher);
    }
    hasher.finish()
}
