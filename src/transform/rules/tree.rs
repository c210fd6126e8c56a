//! The forward rule of a reduction or a scan with any operator: the fold is written as a tree of
//! elementwise steps, and that tree is differentiated.

use super::application::{Application, Changes, no_rule};
use super::crop::shifted;
use super::folds::in_rows;
use crate::dtype::{Constant, DType};
use crate::error::Result;
use crate::expr::{Operator, Reducer, Sweep, Value};
use crate::graph::View;
use crate::layout::{Axis, Layout};
use crate::ops::DynArray;
use crate::trace::{Fold, Primitive};
use crate::transform::program::{Dual, Mode};
use crate::transform::traced::Traced;

/// The tangents of a fold. The tree takes linear work, and a few kernels for each doubling of the
/// length.
pub(super) fn tangents(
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

    /// `len` positions along the axis, two apart, from `start` on.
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
