//! Stacks of small matrices that are kept as their entries, each an array of the stack's shape.
//!
//! A concat of the entries stands for such a stack. A map, a sum or a product that reads it is computed
//! from the entries instead, and so fuses into their kernel, and the concat is never stored.

use foldhash::HashMap;

use super::unroll::elements;
use crate::expr::Function;
use crate::ir::{Builder, Kind, Tensor, VertexId, View};
use crate::layout::{Layout, Shape, broadcast_shapes, count};
use crate::trace::{Fold, Primitive, Trace, Value, ValueId};

/// The array that has these entries, in row-major order, along further axes of `shape`.
pub(super) fn assembled<'a>(entries: &[Tensor<'a>], shape: &[usize]) -> Tensor<'a> {
    let (first, kept) = (&entries[0], entries[0].rank());
    if shape.is_empty() {
        return first.clone();
    }
    let whole = [&first.shape()[..], shape].concat();
    let axes = &Layout::dense(&whole).axes[..kept];
    let targets = (0..entries.len() as i64).map(|offset| Layout { offset, axes: axes.into() });
    let inputs = entries.iter().map(|entry| entry.view.clone()).collect();
    first.builder.compute(first.dtype, &whole, Kind::Concat(targets.collect()), inputs)
}

/// The entries behind a view of an assembled array, which leaves the first `kept` axes as they are.
pub(super) fn entries<'a>(x: &Tensor<'a>, kept: usize) -> Vec<Tensor<'a>> {
    let concat = x.builder.vertex(x.vertex().expect("an assembled array is a vertex"));
    let entry = |element: &Tensor<'a>| concat.inputs[element.view.layout.offset as usize].clone();
    elements(x, kept).iter().map(|element| x.builder.tensor(entry(element))).collect()
}

/// How many axes the stack has, if `x` is a view of an assembled array that leaves them as they are.
fn stack_rank(x: &Tensor<'_>) -> Option<usize> {
    let vertex = x.builder.vertex(x.vertex()?);
    let Kind::Concat(targets) = &vertex.kind else { return None };
    let kept = targets[0].rank();
    (kept < vertex.shape.len() && x.view.layout.axes.starts_with(&targets[0].axes)).then_some(kept)
}

/// Who reads a value.
#[derive(Clone, Copy, PartialEq)]
enum Readers {
    /// Nothing in this evaluation.
    Nothing,
    /// Only the user, either directly or through a chain of maps.
    User { is_direct: bool },
    /// One equation, other than a map whose result goes only to the user.
    OneEquation,
    /// More than one equation, or an equation and the user.
    Several,
}

/// Rewrites the readers of assembled arrays as formulas on the entries.
#[derive(Default)]
pub(super) struct Entrywise {
    /// Who reads each value. Empty unless the trace has a factorisation.
    readers: Vec<Readers>,
    /// For an assembled array, the operations that its kernel has taken in since the factorisation.
    operations: HashMap<VertexId, usize>,
}

impl Entrywise {
    pub fn new(trace: &Trace, originals: &[ValueId]) -> Entrywise {
        if !trace.equations.iter().any(|x| matches!(x.primitive, Primitive::Factorize(_))) {
            return Entrywise::default();
        }
        let mut readers = vec![Readers::Nothing; trace.values.len()];
        let add = |known: &mut Readers, new| {
            *known = if *known == Readers::Nothing { new } else { Readers::Several }
        };
        for root in (0..readers.len()).filter(|&v| trace.values[v].usage.is_root) {
            add(&mut readers[originals[root]], Readers::User { is_direct: true });
        }
        for equation in trace.equations.iter().rev() {
            let reader = match (&equation.primitive, readers[equation.outputs.start]) {
                (Primitive::Elementwise(_) | Primitive::View, Readers::User { .. }) => {
                    Readers::User { is_direct: false }
                }
                _ => Readers::OneEquation,
            };
            let mut inputs = Vec::from_iter(equation.arrays().map(|v| originals[v]));
            inputs.dedup();
            inputs.into_iter().for_each(|v| add(&mut readers[v], reader));
        }
        Entrywise { readers, operations: HashMap::default() }
    }

    /// The output of a primitive, computed from the entries of one of its inputs, if the kernel of
    /// the entries has room.
    pub fn apply<'a>(
        &mut self,
        builder: &'a Builder<'a>,
        primitive: &Primitive,
        inputs: &[View],
        output: &Value,
    ) -> Option<Tensor<'a>> {
        // Threads would share the words of a narrower result.
        if self.readers.is_empty() || output.ty.dtype.size() < 4 {
            return None;
        }
        let function = match primitive {
            Primitive::View | Primitive::Reduce(Fold::Sum) => None,
            Primitive::Elementwise(function) => Some(*function),
            Primitive::Contract(_) => Some(Function::Multiply),
            _ => return None,
        };
        let shapes = Vec::from_iter(inputs.iter().map(|input| input.layout.shape()));
        let shape = broadcast_shapes("", shapes.iter().map(|shape| &shape[..])).ok()?;
        let inputs =
            Vec::from_iter(inputs.iter().map(|x| builder.tensor(x.clone()).broadcast(&shape)));
        let (lead, kept) = inputs
            .iter()
            .find_map(|x| Some((x.vertex()?, self.readable_stack_rank(x, output)?)))?;

        let is_lead = |x: &Tensor<'_>| x.vertex() == Some(lead);
        let can_split = |x| if is_lead(x) { stack_rank(x).is_some() } else { is_plain(x, kept) };

        let (dtype, profile) = (output.ty.dtype, builder.device.profile());
        let (stack, inner) = output.ty.shape.split_at_checked(kept)?;
        // The rest of the kernel is for the stores, the factorisation and the formulas that it reads.
        let (most, terms) = (profile.kernel_operations / 2, count(&shape[kept..]));
        if !(1..=most as u64).contains(&terms) || !inputs.iter().all(can_split) {
            return None;
        }
        let (terms, results) = (terms as usize, count(inner) as usize);
        let weight = function.map_or(0, |f| 1 + f.cost(dtype) / profile.operation_cost) as usize;
        let operations = self.operations.get(&lead).unwrap_or(&0) + terms * (weight + 1) - results;
        if operations > most {
            return None;
        }

        let split = |x| if is_lead(x) { entries(x, kept) } else { elements(x, kept) };
        let operands = Vec::from_iter(inputs.iter().map(split));
        let term = |n: usize| match function {
            Some(function) => {
                let views = operands.iter().map(|operand| operand[n].view.clone()).collect();
                builder.compute(dtype, stack, Kind::Map(function), views)
            }
            None => operands[0][n].clone(),
        };
        let sum =
            |terms: &[Tensor<'a>]| terms[1..].iter().fold(terms[0].clone(), |sum, x| sum.add(x));
        let all = Vec::from_iter((0..terms).map(term));
        let result = assembled(&Vec::from_iter(all.chunks(terms / results).map(sum)), inner);
        self.operations.extend(result.vertex().map(|v| (v, operations)));
        Some(result)
    }

    /// The rank of the stack, if the equation of `output` may read the entries behind `x`. An array
    /// that another kernel needs, or that an earlier evaluation has computed, is better stored.
    fn readable_stack_rank(&self, x: &Tensor<'_>, output: &Value) -> Option<usize> {
        let vertex = x.builder.vertex(x.vertex()?);
        let has_one_reader = matches!(
            self.readers[vertex.value?],
            Readers::OneEquation | Readers::User { is_direct: false }
        );
        let is_reused = vertex.usage.was_inlined && !output.usage.was_inlined;
        stack_rank(x).filter(|_| has_one_reader && !is_reused)
    }

    /// Makes the assembled results of one equation, from the value `first` on, views of one array,
    /// unless they all go to the user. Each result's kernel would otherwise factorise again.
    pub fn keep_together(&self, results: &mut [Tensor<'_>], first: ValueId) {
        let Some(readers) = self.readers.get(first..) else { return };
        let is_needed =
            |&n: &usize| readers[n] != Readers::Nothing && stack_rank(&results[n]).is_some();
        let needed = Vec::from_iter((0..results.len().min(readers.len())).filter(is_needed));
        if needed.len() < 2 || needed.iter().all(|&n| matches!(readers[n], Readers::User { .. })) {
            return;
        }
        let kept = stack_rank(&results[needed[0]]).expect("it is assembled");
        let dtypes = needed.iter().map(|&n| results[n].dtype);
        let dtype = dtypes.max_by_key(|dtype| dtype.kind()).expect("there are several");
        let all = needed.iter().flat_map(|&n| entries(&results[n], kept));
        let all = Vec::from_iter(all.map(|entry| entry.cast(dtype)));
        let (whole, mut start) = (assembled(&all, &[all.len()]), 0);
        for n in needed {
            let shape: Shape = results[n].shape();
            let len = count(&shape[kept..]) as usize;
            results[n] = whole.narrow(kept, start, len).reshape(&shape).cast(results[n].dtype);
            start += len;
        }
    }
}

/// Whether a kernel can read the entries of `x` without a copy of a formula for each.
fn is_plain(x: &Tensor<'_>, kept: usize) -> bool {
    let is_stored = |kind: &Kind| kind.is_input() || kind.is_always_stored();
    x.view.layout.axes[kept..].iter().all(|axis| axis.stride == 0)
        || x.vertex().is_none_or(|v| is_stored(&x.builder.vertex(v).kind))
}
