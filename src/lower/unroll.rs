//! Short axes of reductions, written out as a user would write out three coordinates by hand.

use crate::dtype::Constant;
use crate::expr::{Expr, Operator, Value};
use crate::ir::{Kind, Tensor};
use crate::layout::count;
use crate::trace::{Primitive, Source, Trace};

/// For each value, whether a reduction reads it, directly or through maps, and repeats no element.
pub(super) fn reduced_values(trace: &Trace) -> Vec<bool> {
    let mut is_reduced = vec![false; trace.values.len()];
    for equation in trace.equations.iter().rev() {
        let reduces = match equation.primitive {
            Primitive::Reduce(_) | Primitive::Contract(_) => true,
            Primitive::View | Primitive::Elementwise(_) | Primitive::Call(_) => {
                is_reduced[equation.outputs.clone()].contains(&true)
            }
            _ => false,
        };
        let inputs = equation.inputs.iter().filter(|view| reduces && !view.layout.is_broadcast());
        inputs.filter_map(|view| view.array()).for_each(|&value| is_reduced[value] = true);
    }
    is_reduced
}

/// Whether a fold by this operator can be unrolled, and [`suits`] unrolling.
pub(super) fn pays(
    operator: &Operator,
    fields: &[Tensor<'_>],
    kept: usize,
    is_inner: bool,
) -> bool {
    let mut steps = operator.combine.steps.iter().chain(&operator.neutral.steps);
    !steps.any(|step| matches!(step.value, Value::Call(_)))
        && suits(operator.combine.cost(), fields, kept, is_inner)
}

/// Whether a fold of the axes after the first `kept`, at `cost` for each element, is better
/// unrolled into maps. The fold must be short, and must also be read by another reduction
/// (`is_inner`), have more results than its sources have elements, or pool windows of a trivial
/// formula.
pub(super) fn suits(cost: u32, fields: &[Tensor<'_>], kept: usize, is_inner: bool) -> bool {
    let (shape, profile) = (fields[0].shape(), fields[0].builder.device.profile());
    let (results, len) = (count(&shape[..kept]), count(&shape[kept..]));
    if !(2..=profile.unrolled_len).contains(&len) || results <= len {
        return false;
    }
    let formula = FormulaSize::behind(fields);
    let is_trivial = formula.cost <= profile.trivial_cost
        && len * u64::from(formula.cost) <= profile.trivial_copies_cost.into();
    len * u64::from(formula.cost + cost) <= profile.unrolled_cost.into()
        && (is_inner || formula.source < results || is_trivial && are_windows(&fields[0], kept))
}

/// Whether the axes after the first `kept` are windows: they overlap, or are patches of a grid.
fn are_windows(x: &Tensor<'_>, kept: usize) -> bool {
    let (layout, shape) = (&x.view.layout, x.shape());
    let as_rows = [&shape[..kept], &[count(&shape[kept..]) as usize]].concat();
    layout.overlaps() || !layout.is_broadcast() && layout.reshape(&as_rows).is_none()
}

/// For each index of the axes after the first `kept`, in row-major order, a view of the kept axes.
pub(super) fn elements<'a>(x: &Tensor<'a>, kept: usize) -> Vec<Tensor<'a>> {
    let element = |mut position: usize| {
        x.restride(|layout| {
            for axis in layout.axes.drain(kept..).rev() {
                layout.offset += (position % axis.size) as i64 * axis.stride;
                position /= axis.size;
            }
        })
    };
    (0..count(&x.shape()[kept..]) as usize).map(element).collect()
}

/// Each field of the fold of the axes after the first `kept`, as maps.
pub(super) fn unrolled<'a>(
    operator: &Operator,
    fields: &[Tensor<'a>],
    kept: usize,
) -> Vec<Tensor<'a>> {
    let elements = Vec::from_iter(fields.iter().map(|field| elements(field, kept)));
    let (builder, shape) = (fields[0].builder, fields[0].shape());
    let evaluate = |expr: &Expr, item: &[Tensor<'a>], position: usize| {
        let mut steps: Vec<Tensor<'a>> = Vec::new();
        for step in &expr.steps {
            steps.push(match &step.value {
                Value::Item(n) => item[*n].clone(),
                Value::Other(n) => elements[*n][position].clone(),
                Value::Literal(constant) => builder.constant(*constant, &shape[..kept]),
                Value::Coefficient(first) => {
                    let (mut constant, len) = (Constant::whole(0, step.dtype), step.dtype.words());
                    constant.words[..len].copy_from_slice(&operator.coefficients[*first..][..len]);
                    builder.constant(constant, &shape[..kept])
                }
                Value::Apply(function, args) => {
                    let inputs = args.iter().map(|&id| steps[id as usize].view.clone()).collect();
                    builder.compute(step.dtype, &shape[..kept], Kind::Map(*function), inputs)
                }
                _ => unreachable!("an operator that calls no routine has no other steps"),
            });
        }
        Vec::from_iter(expr.results.iter().map(|&id| steps[id as usize].clone()))
    };
    let positions = 0..elements[0].len();
    positions.fold(evaluate(&operator.neutral, &[], 0), |item, position| {
        evaluate(&operator.combine, &item, position)
    })
}

/// A short axis among the first `kept`, along which the formula of `x` repeats a lazy map and reads
/// nothing larger. Reductions side by side, one for each index, compute that map once and need not
/// store it.
pub(super) fn repeating_axis(x: &Tensor<'_>, kept: usize) -> Option<usize> {
    let most = x.builder.device.profile().unrolled_results;
    let mut short = (0..kept).filter(|&axis| (2..=most).contains(&x.len(axis))).peekable();
    short.peek()?;
    let FormulaSize { source, repeated, .. } = FormulaSize::behind(std::slice::from_ref(x));
    short.find(|&axis| source == repeated && repeated * x.len(axis) as u64 == x.count())
}

/// The size of the formula that a kernel inlines when it reads some tensors. Counting stops at the
/// most that is ever unrolled.
#[derive(Default)]
struct FormulaSize {
    /// The arithmetic for one element.
    cost: u32,
    /// The most elements that the steps read from one array.
    source: u64,
    /// The most elements that the steps read from one lazy map by broadcasting.
    repeated: u64,
}

impl FormulaSize {
    fn behind(tensors: &[Tensor<'_>]) -> FormulaSize {
        let (builder, mut formula) = (tensors[0].builder, FormulaSize::default());
        let mut views = Vec::from_iter(tensors.iter().map(|tensor| tensor.view.clone()));
        let most = builder.device.profile().unrolled_cost;
        while let Some(view) = views.pop().filter(|_| formula.cost <= most) {
            let (footprint, Source::Array(v)) = (view.layout.footprint(), view.source) else {
                continue;
            };
            let vertex = builder.vertex(v);
            let cost = match &vertex.kind {
                Kind::Map(function) => Some(function.cost(vertex.dtype)),
                Kind::Call(call, _) => Some(call.routine.cost.clamp(1, most)),
                Kind::View | Kind::Gather => Some(1),
                _ => None,
            };
            match cost {
                Some(cost) if !view.layout.is_broadcast() => {
                    formula.cost += cost;
                    views.extend(vertex.inputs[vertex.kind.tables()..].iter().cloned());
                }
                _ => {
                    formula.source = formula.source.max(footprint);
                    formula.repeated = formula.repeated.max(cost.map_or(0, |_| footprint));
                }
            }
        }
        formula
    }
}
