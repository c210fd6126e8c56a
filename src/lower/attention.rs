//! Finds `softmax(q @ kᵀ * scale + mask) @ v` in a trace, and makes it one algorithm. The equations of
//! the scores are still lowered, but nothing reads them.

use std::cell::OnceCell;

use crate::dtype::DType;
use crate::expr::Function;
use crate::ir::{Kernel, Tensor};
use crate::kernels::Attention;
use crate::layout::{Axis, Layout};
use crate::program::Capabilities;
use crate::trace::{AxisGroup, Equation, Fold, Primitive, Source, Trace, ValueId, View};

/// The most scales and masks between the product and the softmax.
const MAX_ADJUSTMENTS: usize = 6;

/// A view of a value of the trace. Here it has the axes of the weights, of which the keys are the
/// last, and then any axes that are folded.
type ValueView = View<ValueId>;

/// The operands of an attention that was found in a trace.
pub(super) struct AttentionFormula {
    queries: ValueView,
    keys: ValueView,
    /// With the axes of the contraction that ends the formula.
    values: ValueView,
    /// The axis of that contraction which only the values have.
    columns: usize,
    /// The scales and masks that are applied to the products, in order.
    adjustments: Vec<Adjustment>,
    /// Whether a query whose scores are all -∞ gives zeros instead of NaN.
    is_guarded: bool,
}

/// An elementwise function whose nth operand is the scores so far.
struct Adjustment {
    function: Function,
    operands: Vec<ValueView>,
    n: usize,
}

/// Matches the equations of a trace against the formula of attention.
pub(super) struct AttentionFinder<'a> {
    trace: &'a Trace,
    originals: &'a [ValueId],
    /// How often each value is read or asked for. It is counted on demand, since few traces have a
    /// softmax before a product.
    uses: OnceCell<Vec<usize>>,
}

impl<'a> AttentionFinder<'a> {
    pub fn new(trace: &'a Trace, originals: &'a [ValueId]) -> AttentionFinder<'a> {
        AttentionFinder { trace, originals, uses: OnceCell::new() }
    }

    /// The attention whose last step is `equation`, if the algorithm suits its sizes.
    pub fn formula(&self, equation: &Equation, device: &Capabilities) -> Option<AttentionFormula> {
        let (Primitive::Elementwise(Function::Chain), [mean, guard]) =
            (&equation.primitive, &equation.inputs[..])
        else {
            return self.product(equation, None, device);
        };
        let mean = self.resolved(mean.clone());
        let product = self.producer(&mean)?;
        let whole = Layout::dense(&self.trace.values[product.outputs.start].ty.shape);
        let guard = is_same_view(&mean.layout, &whole).then(|| self.resolved(guard.clone()))?;
        self.product(product, Some(&guard), device)
    }

    /// The attention whose product with the values is `equation`. If that product is then multiplied
    /// by a `guard`, the weights must have the same guard.
    fn product(
        &self,
        equation: &Equation,
        guard: Option<&ValueView>,
        device: &Capabilities,
    ) -> Option<AttentionFormula> {
        let (Primitive::Contract(groups), [a, b]) = (&equation.primitive, &equation.inputs[..])
        else {
            return None;
        };
        let ty = &self.trace.values[equation.outputs.start].ty;
        if ty.dtype != DType::F32 || groups.len() != ty.shape.len() + 1 || ty.count() == 0 {
            return None;
        }
        let with = |(weights, values, group): (&ValueView, &ValueView, AxisGroup)| {
            let (queries, keys, adjustments) = self.scores(&self.logits(weights, guard)?, 0)?;
            let own = Vec::from_iter((0..groups.len()).filter(|&axis| groups[axis] == group));
            let [columns] = own[..] else { return None };
            let last = |x: &ValueView| x.layout.axes[x.layout.rank() - 1].size;
            let (values, is_guarded) = (values.clone(), guard.is_some());
            Attention::new(last(&values), last(&keys), ty.shape[columns], is_guarded)
                .suits(device)
                .then_some(AttentionFormula {
                    queries,
                    keys,
                    values,
                    columns,
                    adjustments,
                    is_guarded,
                })
        };
        [(a, b, AxisGroup::Columns), (b, a, AxisGroup::Rows)].into_iter().find_map(with)
    }

    /// `x`, if the weights are `exp(x - max(x)) / sum(exp(x - max(x)))` and have no other use.
    fn logits(&self, weights: &ValueView, guard: Option<&ValueView>) -> Option<ValueView> {
        let [powers, total] = self.operands(weights, Function::Divide)?;
        let [shifted] = self.operands(&powers, Function::Exp)?;
        let [x, most] = self.operands(&shifted, Function::Subtract)?;
        let [most, total] = match guard {
            Some(guard) => self.unguarded(&most, &total, guard)?,
            None => [most, total],
        };
        let is_softmax =
            self.folds(&total, &Fold::Sum, &powers) && self.folds(&most, &Fold::Max, &x);
        let uses = [(&self.resolved(weights.clone()), 1), (&powers, 2), (&x, 2)];
        (is_softmax && uses.into_iter().all(|(x, most)| self.uses(x) <= most)).then_some(x)
    }

    /// The maximum and the total beneath the shift and the divisor of a softmax, if those are 0 and 1
    /// where the maximum is -∞, and if `guard` is 0 for those queries and 1 for the others.
    fn unguarded(
        &self,
        shift: &ValueView,
        divisor: &ValueView,
        guard: &ValueView,
    ) -> Option<[ValueView; 2]> {
        let of = |function, x: &ValueView| self.operands(x, function).map(|[operand]| operand);
        let [most, sees_any] = self.operands(shift, Function::Chain)?;
        let [total, added] = self.operands(divisor, Function::Add)?;
        let is_blind = of(Function::Cast, &added)?;
        let [is_infinite, is_negative] = self.operands(&is_blind, Function::LogicalAnd)?;
        let mut of_each_query = sees_any.layout.clone();
        of_each_query.axes.pop();
        let fits = of(Function::IsInf, &is_infinite)? == most
            && of(Function::SignBit, &is_negative)? == most
            && of(Function::LogicalNot, &of(Function::Cast, &sees_any)?)? == is_blind
            && sees_any.source == guard.source
            && is_same_view(&of_each_query.broadcast(&guard.layout.shape())?, &guard.layout);
        fits.then_some([most, total])
    }

    /// The queries, the keys and the adjustments, if `x` is an affine function of a product of
    /// queries and keys.
    fn scores(
        &self,
        x: &ValueView,
        depth: usize,
    ) -> Option<(ValueView, ValueView, Vec<Adjustment>)> {
        let (primitive, operands) = self.inputs(x)?;
        let (function, places): (_, &[usize]) = match *primitive {
            Primitive::Contract(_) => {
                let [a, b] = operands.try_into().ok()?;
                let keys = x.layout.rank() - 1;
                let is_query =
                    |x: &ValueView| x.layout.rank() == keys + 2 && x.layout.axes[keys].stride == 0;
                let (queries, keys) = if is_query(&a) { (a, b) } else { (b, a) };
                let fits = queries.layout.shape() == keys.layout.shape();
                return (fits && is_query(&queries)).then(|| (queries, keys, Vec::new()));
            }
            _ if depth == MAX_ADJUSTMENTS => return None,
            Primitive::Elementwise(
                f @ (Function::Add | Function::Subtract | Function::Multiply),
            ) => (f, &[0, 1]),
            Primitive::Elementwise(f @ (Function::Negative | Function::Divide)) => (f, &[0]),
            Primitive::Elementwise(f @ Function::Where) => (f, &[1, 2]),
            _ => return None,
        };
        let beneath = |&n: &usize| Some((n, self.scores(&operands[n], depth + 1)?));
        let (n, (queries, keys, mut adjustments)) = places.iter().find_map(beneath)?;
        adjustments.push(Adjustment { function, operands, n });
        Some((queries, keys, adjustments))
    }

    /// Whether `total` is this fold of `x` along the keys.
    fn folds(&self, total: &ValueView, fold: &Fold, x: &ValueView) -> bool {
        let Some((Primitive::Reduce(own), inputs)) = self.inputs(total) else { return false };
        let mut wanted = x.layout.clone();
        let keys = wanted.rank() - 1;
        wanted.axes.insert(keys, Axis::new(wanted.axes[keys].size, 0));
        own == fold && inputs[0].source == x.source && inputs[0].layout == wanted
    }

    /// The operands of `x`, if `x` is a result of this elementwise function.
    fn operands<const N: usize>(
        &self,
        x: &ValueView,
        function: Function,
    ) -> Option<[ValueView; N]> {
        let producer = self.producer(&self.resolved(x.clone()))?;
        (producer.primitive == Primitive::Elementwise(function))
            .then(|| self.inputs(x)?.1.try_into().ok())?
    }

    /// The primitive behind `x`, and its inputs under the view that `x` is.
    fn inputs(&self, x: &ValueView) -> Option<(&'a Primitive, Vec<ValueView>)> {
        let x = self.resolved(x.clone());
        let equation = self.producer(&x)?;
        let seen = |input| Some(self.resolved(self.composed(equation, input, &x.layout)?));
        Some((&equation.primitive, equation.inputs.iter().map(seen).collect::<Option<_>>()?))
    }

    /// An input of an equation, as it is read through a view of the equation's output.
    fn composed(&self, equation: &Equation, input: &ValueView, view: &Layout) -> Option<ValueView> {
        let shape = &self.trace.values[equation.outputs.start].ty.shape;
        // An operand of a contraction has unit axes in place of those of the other.
        let folded = input.layout.shape().into_iter().skip(shape.len());
        let whole = input.layout.broadcast(&Vec::from_iter(shape.iter().copied().chain(folded)))?;
        Some(View { source: input.source.clone(), layout: whole.compose(shape.len(), view)? })
    }

    /// `x` as a view of the first value that has its elements, so that equal views compare equal.
    fn resolved(&self, mut x: ValueView) -> ValueView {
        loop {
            if let Source::Array(value) = &mut x.source {
                *value = self.originals[*value];
            }
            let view = self.producer(&x).filter(|equation| equation.primitive == Primitive::View);
            match view.and_then(|view| self.composed(view, &view.inputs[0], &x.layout)) {
                Some(beneath) => x = beneath,
                None => return x,
            }
        }
    }

    fn producer(&self, x: &ValueView) -> Option<&'a Equation> {
        let equations = &self.trace.equations;
        let n = equations.binary_search_by_key(x.array()?, |equation| equation.outputs.start);
        Some(&equations[n.ok()?])
    }

    fn uses(&self, x: &ValueView) -> usize {
        let count = || {
            let asked = self.trace.values.iter().map(|value| value.usage.is_root.into());
            let mut uses: Vec<usize> = asked.collect();
            let is_original = |e: &&Equation| self.originals[e.outputs.start] == e.outputs.start;
            for value in self.trace.equations.iter().filter(is_original).flat_map(Equation::arrays)
            {
                uses[self.originals[value]] += 1;
            }
            uses
        };
        x.array().map_or(0, |&value| self.uses.get_or_init(count)[value])
    }
}

impl AttentionFormula {
    /// The result, given the tensor of each view of the trace.
    pub fn lower<'a>(&self, tensor: impl Fn(&ValueView) -> Tensor<'a>) -> Tensor<'a> {
        let (values, columns) = (tensor(&self.values), self.columns);
        let [scale, bias] = self.scale_and_bias(&values, &tensor);
        let of_each_query = |x: Tensor<'a>| x.restride(|layout| _ = layout.axes.remove(columns));
        let [queries, keys, scale, bias] =
            [tensor(&self.queries), tensor(&self.keys), scale, bias].map(of_each_query);
        let (rank, width) = (scale.rank() - 1, values.len(columns));
        let (batch, len) = (&scale.shape()[..rank], scale.len(rank));

        let values =
            values.move_axis(columns, rank + 1).broadcast(&[batch, &[len, width]].concat());
        let [queries, keys, values] =
            [queries.narrow(rank, 0, 1), keys, values].map(in_whole_packs);
        let algorithm = Attention::new(len, keys.len(rank + 1), width, self.is_guarded);
        let shape = queries.shape_with(rank + 1, values.len(rank + 1));
        let [scale, bias] =
            [scale, bias].map(|x| x.restride(|layout| layout.axes.insert(rank, Axis::UNIT)));
        let inputs = [queries, keys, values, scale, bias];
        let result =
            inputs[0].builder.run(Kernel::new(algorithm, None), &inputs)(0, DType::F32, &shape);
        result
            .narrow(rank + 1, 0, width)
            .restride(|layout| _ = layout.axes.remove(rank))
            .move_axis(rank, columns)
    }

    /// What multiplies each product, and what is then added. A scale of 0 leaves the bias alone.
    fn scale_and_bias<'a>(
        &self,
        beside: &Tensor<'a>,
        tensor: &impl Fn(&ValueView) -> Tensor<'a>,
    ) -> [Tensor<'a>; 2] {
        let shape = &self.queries.layout.shape()[..beside.rank()];
        let number = |n| beside.builder.float(n, DType::F32, shape);
        let (mut scale, mut bias) = (number(1.0), number(0.0));
        for &Adjustment { function, ref operands, n } in &self.adjustments {
            let applied = |own: Tensor<'a>, mut operands: Vec<Tensor<'a>>| {
                operands[n] = own;
                operands[0].apply(function, &operands[1..])
            };
            let operands = Vec::from_iter(operands.iter().map(tensor));
            scale = match function {
                Function::Subtract if n == 1 => scale.negative(),
                Function::Add | Function::Subtract => scale,
                Function::Where => {
                    applied(scale, vec![operands[0].clone(), number(0.0), number(0.0)])
                }
                _ => applied(scale, operands.clone()),
            };
            bias = applied(bias, operands);
        }
        [scale, bias]
    }
}

/// Whether two layouts reach the same positions. The stride of an axis of length 1 means nothing.
fn is_same_view(a: &Layout, b: &Layout) -> bool {
    let agree = |(a, b): (&Axis, &Axis)| a.size == 1 || a.stride == b.stride;
    a.offset == b.offset && a.shape() == b.shape() && a.axes.iter().zip(&b.axes).all(agree)
}

/// `x` with zeros after its last axis, up to a multiple of four. Rows that `x` broadcasts are
/// padded only once.
fn in_whole_packs(x: Tensor<'_>) -> Tensor<'_> {
    let last = x.rank() - 1;
    let missing = x.len(last).next_multiple_of(4) - x.len(last);
    if missing == 0 {
        return x;
    }
    let once = x.unbroadcast(last);
    let zeros = x.builder.integer(0, x.dtype, &once.shape_with(last, missing));
    x.builder.concat(&[once, zeros], last).broadcast(&x.shape_with(last, x.len(last) + missing))
}
