//! From the trace of a user's closure to the operator of a reduction or a scan.

use super::equations::{Equation, Trace, ValueId};
use super::primitive::Primitive;
use super::view::Source;
use crate::expr::{Call, Id, Operator, Value};

impl Trace {
    /// The operator, with no neutral item yet, that computes `results` from `arguments`. The
    /// arguments are the fields of both items in turn, with `None` for a field that the trace does
    /// not use. Returns `None` if the trace has more than elementwise functions of the arguments
    /// and of plain numbers.
    pub fn operator(
        &self,
        arguments: &[Option<ValueId>],
        results: &[ValueId],
        commutative: bool,
    ) -> Option<Operator> {
        let dtypes: Vec<_> = results.iter().map(|&v| self.values[v].ty.dtype).collect();
        let (mut operator, items) = Operator::on(&dtypes, commutative);
        let mut steps = vec![None; self.values.len()];
        for (argument, step) in arguments.iter().zip(items.concat()) {
            argument.iter().for_each(|&v| steps[v] = Some(step));
        }
        for equation in &self.equations {
            let outputs = self.append(equation, &steps, &mut operator)?;
            equation.outputs.clone().zip(outputs).for_each(|(v, step)| steps[v] = Some(step));
        }
        operator.combine.results = results.iter().map(|&v| steps[v]).collect::<Option<_>>()?;
        Some(operator)
    }

    /// Appends an equation on single elements to an operator, and returns the steps of its outputs.
    fn append(
        &self,
        equation: &Equation,
        steps: &[Option<Id>],
        operator: &mut Operator,
    ) -> Option<Vec<Id>> {
        let output = Some(&self.values[equation.outputs.start].ty).filter(|ty| ty.count() == 1)?;
        let mut args = Vec::new();
        for input in &equation.inputs {
            args.push(match input.source {
                Source::Array(v) => steps[v]?,
                Source::Constant(constant) => {
                    let value = operator.coefficient(constant);
                    operator.combine.push(constant.dtype, value)
                }
                Source::Variable(..) | Source::Iota => return None,
            });
        }
        match &equation.primitive {
            Primitive::View => Some(args),
            Primitive::Elementwise(function) => Some(vec![
                operator.combine.push(output.dtype, Value::Apply(*function, args.into())),
            ]),
            Primitive::Call(call) if call.blocks.is_empty() && call.routine.tables.is_empty() => {
                Some(operator.combine.call(Call::plain(&call.routine, &args)))
            }
            _ => None,
        }
    }
}
