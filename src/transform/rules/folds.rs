//! The forward rules of the reductions, scans and scatters that are no sums.

use super::application::{Application, Changes, no_rule, total};
use super::picks::Picks;
use super::views::shifted;
use crate::dtype::{Constant, DType};
use crate::error::Result;
use crate::expr::{Operator, Reducer, Sweep, Value};
use crate::graph::View;
use crate::layout::{Axis, Layout, Shape, count};
use crate::ops::{DynArray, Scan, keep};
use crate::trace::{Combiner, Fold, Primitive};
use crate::transform::program::{Dual, Mode};
use crate::transform::traced::Traced;

/// The tangent of a `result` that is one of the elements along the last axes of `x`. Ties share equally.
pub(super) fn chosen(x: &DynArray, result: &DynArray, tangent: &DynArray) -> Result<DynArray> {
    let axes = Shape::from_iter(result.ndim()..x.ndim());
    let is_chosen = x.equal(result.with_trailing_axes(axes.len()))?;
    let ties = is_chosen.count_along((&axes[..]).into())?;
    let sum = is_chosen.select(tangent.widened(), 0)?.sum(&axes[..])?;
    Ok(sum.chain(&ties.cast(sum.dtype().real()).reciprocal()?)?.cast(x.dtype()))
}

/// The tangent of the product along all but the first `kept` axes. It divides by nothing, so zeros are no trouble.
pub(super) fn product(x: &DynArray, kept: usize, tangent: &DynArray) -> Result<DynArray> {
    let [x, tangent] = [x, tangent].map(|x| in_rows(x, kept));
    let others = |reverse| x.cumulative_prod(Scan::along(-1).exclusive(true).reverse(reverse));
    tangent.chain(&others(false)?.chain(&others(true)?)?)?.sum(-1)
}

pub(super) fn squared_deviations(at: &Application<'_>, tangent: &DynArray) -> Result<DynArray> {
    let (x, weights) = (&at.operands[0], &at.operands[1]);
    let axes = &Shape::from_iter(at.outputs[0].ndim()..x.ndim())[..];
    let is_counted = weights.not_equal(0)?;
    let mean = x.sum(keep(axes))?.divide(is_counted.count_along(keep(axes))?)?;
    let slopes = x.subtract(mean)?.conj()?.chain(&weights.multiply(2)?)?;
    tangent.chain(&slopes)?.real()?.sum(axes)
}

/// The tangent of a scatter that takes extremes or products. The old element counts as one more update.
pub(super) fn scatter(
    at: &Application<'_>,
    picks: &Picks,
    reducer: Reducer,
    given: &[Option<DynArray>],
) -> Result<Option<DynArray>> {
    let (base, updates, result) = (&at.operands[0], &at.operands[1], &at.outputs[0]);
    let combined = |how, base: &DynArray, updates: &DynArray| {
        picks.scatter(base, updates, Some(Combiner::Repeatable(how)))
    };
    let counted =
        |[a, b]: &[DynArray; 2]| combined(Reducer::Sum, &a.cast(DType::I32), &b.cast(DType::I32));
    let [of_base, of_updates] = if reducer == Reducer::Product {
        // The product of the others is that of all but the zeros, unless one of the others is zero.
        let is_zero = [base.equal(0)?, updates.equal(0)?];
        let safe = [is_zero[0].select(1, base)?, is_zero[1].select(1, updates)?];
        let (zeros, rest) = (counted(&is_zero)?, combined(reducer, &safe[0], &safe[1])?);
        // The sum of the zeros stands for a lone one, which has a part in the second derivative.
        let own = [is_zero[0].select(base, 0)?, is_zero[1].select(updates, 0)?];
        let totals = [zeros, rest, combined(Reducer::Sum, &own[0], &own[1])?];
        let others = |n: usize, [zeros, rest, sum]: [DynArray; 3]| {
            let zeros = zeros.subtract(is_zero[n].cast(DType::I32))?;
            let lone = zeros.equal(1)?.select(sum.subtract(&own[n])?, 0)?;
            zeros.equal(0)?.select(1, lone)?.chain(&rest.divide(&safe[n])?)
        };
        let [zeros, rest, sum] = totals.each_ref().map(|total| picks.gather(total));
        [others(0, totals)?, others(1, [zeros?, rest?, sum?])?]
    } else {
        let is_chosen = [base.equal(result)?, updates.equal(picks.gather(result)?)?];
        let share = counted(&is_chosen)?.cast(result.dtype()).reciprocal()?;
        [is_chosen[0].select(&share, 0)?, is_chosen[1].select(picks.gather(&share)?, 0)?]
    };
    let scattered = |tangent: &DynArray| {
        combined(Reducer::Sum, &base.full_like(0)?, &tangent.chain(&of_updates)?)
    };
    total([
        given[0].as_ref().map(|tangent| tangent.chain(&of_base)),
        given[1].as_ref().map(scattered),
    ])
}

/// The tangents of a reduction or a scan with any operator, from the same fold written as a tree of
/// elementwise steps. That takes linear work, and a few kernels for each doubling of the length.
pub(super) fn by_tree(
    at: &Application<'_>,
    fold: &Fold,
    given: &[Option<DynArray>],
) -> Result<Changes> {
    let (op, device, dtype) = (at.op, at.operands[0].device(), at.operands[0].dtype());
    let mut operator = match fold {
        Fold::Custom(operator) => Operator::clone(operator),
        Fold::Product => Reducer::Product.operator(dtype),
        Fold::Min => Reducer::Min.operator(dtype),
        _ => Reducer::Max.operator(dtype),
    };
    let tree = Traced::new(op, device, at.operands, |mut fields| match at.step.primitive {
        Primitive::Scan { sweep, is_segmented, .. } => {
            if is_segmented {
                let starts = fields.pop().map(|starts| starts.cast(DType::U32));
                fields.extend(starts);
                operator = operator.segmented();
            }
            Tree { op, operator, axis: sweep.axis }.swept(fields, sweep)
        }
        _ => {
            let axis = at.outputs[0].ndim();
            Tree { op, operator, axis }.reduced(fields.iter().map(|x| in_rows(x, axis)).collect())
        }
    })?;
    let values = at.operands.iter().chain(&tree.captures).cloned();
    let tangents = given.iter().cloned().chain(std::iter::repeat(None));
    let inputs = values.zip(tangents).map(|(value, tangent)| Dual { value, tangent }).collect();
    let results = tree.program.differentiate(op, device, inputs, at.is_wanted, Mode::Forward)?;
    Ok(results.into_iter().map(|result| result.tangent).collect())
}

/// `x` with all but its first `kept` axes as one.
fn in_rows(x: &DynArray, kept: usize) -> DynArray {
    let (own, folded) = x.shape().split_at(kept);
    x.reshaped(&[own, &[count(folded) as usize]].concat())
}

/// An operator that combines neighbours along an axis, on an array for each of its fields.
struct Tree {
    op: &'static str,
    operator: Operator,
    axis: usize,
}

type Fields = Vec<DynArray>;

impl Tree {
    fn reduced(&self, mut fields: Fields) -> Result<Fields> {
        while let len @ 2.. = fields[0].shape()[self.axis] {
            let pairs = self.combined(
                &self.every_other(&fields, 0, len / 2),
                &self.every_other(&fields, 1, len / 2),
            )?;
            let joined = |(pairs, x): (DynArray, &DynArray)| match len % 2 {
                0 => Ok(pairs),
                _ => DynArray::concat(&[pairs, x.narrowed(self.axis, len - 1, 1)], self.axis),
            };
            fields = pairs.into_iter().zip(&fields).map(joined).collect::<Result<_>>()?;
        }
        fields.iter().map(|x| x.squeeze(self.axis)).collect()
    }

    /// A scan, but with zeros in place of the neutral item, which has no tangent.
    fn swept(&self, fields: Fields, Sweep { axis, reverse, exclusive }: Sweep) -> Result<Fields> {
        let turned = |x: DynArray| if reverse { x.flip(axis) } else { Ok(x) };
        let scanned = self.scanned(fields.into_iter().map(turned).collect::<Result<_>>()?)?;
        scanned.iter().map(|x| turned(shifted(x, axis, -i64::from(exclusive))?)).collect()
    }

    /// Scans the pairs of neighbours, and fills in the results between them.
    fn scanned(&self, fields: Fields) -> Result<Fields> {
        let len @ 2.. = fields[0].shape()[self.axis] else { return Ok(fields) };
        let (pairs, between) = (len / 2, (len - 1) / 2);
        let odd = self.scanned(self.combined(
            &self.every_other(&fields, 0, pairs),
            &self.every_other(&fields, 1, pairs),
        )?)?;
        let before = Vec::from_iter(odd.iter().map(|x| x.narrowed(self.axis, 0, between)));
        let even = self.combined(&before, &self.every_other(&fields, 2, between))?;
        let filled = |n: usize| {
            let places = |start, len| self.places(fields[n].shape(), start, len);
            fields[n].updated(places(1, pairs), &odd[n])?.updated(places(2, between), &even[n])
        };
        (0..fields.len()).map(filled).collect()
    }

    fn every_other(&self, fields: &[DynArray], start: usize, len: usize) -> Fields {
        fields.iter().map(|x| x.viewed(&self.places(x.shape(), start, len))).collect()
    }

    /// So many positions along the axis, two apart.
    fn places(&self, shape: &[usize], start: usize, len: usize) -> Layout {
        let mut layout = Layout::dense(shape);
        let stride = layout.axes[self.axis].stride;
        (layout.offset, layout.axes[self.axis]) =
            (start as i64 * stride, Axis::new(len, 2 * stride));
        layout
    }

    /// The operator's expression, as operations on arrays.
    fn combined(&self, earlier: &[DynArray], later: &[DynArray]) -> Result<Fields> {
        let (Operator { combine, coefficients, .. }, mut steps) = (&self.operator, Fields::new());
        let (device, shape) = (earlier[0].device(), earlier[0].shape());
        let constant = |constant| DynArray::of_view(device, View::constant(constant, shape));
        for step in &combine.steps {
            steps.push(match &step.value {
                &Value::Item(n) => earlier[n].clone(),
                &Value::Other(n) => later[n].clone(),
                &Value::Literal(number) => constant(number),
                &Value::Coefficient(first) => {
                    let bytes: &[u8] = bytemuck::cast_slice(&coefficients[first..]);
                    constant(Constant::from_bytes(&bytes[..step.dtype.size()], step.dtype))
                }
                Value::Apply(function, ids) => {
                    let inputs = ids.iter().map(|&id| steps[id as usize].node.view());
                    DynArray::computed(
                        device,
                        step.dtype,
                        shape,
                        Primitive::Elementwise(*function),
                        inputs,
                    )
                }
                Value::Call(call) => return Err(no_rule(self.op, &call.routine.name)),
                _ => unreachable!("an operator reads no memory"),
            });
        }
        Ok(combine.results.iter().map(|&id| steps[id as usize].clone()).collect())
    }
}
