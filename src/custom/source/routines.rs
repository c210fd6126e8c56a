//! Writes the routines of a custom kernel: a definition and its dtypes in, routines out. The custom
//! kernels' type check calls [`Definition::routines`].

use super::accumulator::Accumulator;
use super::definition::{Definition, Form};
use super::signature::Types;
use super::text::{Mistake, Text};
use super::writer::has_statements;
use super::written::Written;
use crate::expr::Routine;
use crate::wgsl::type_name;

/// The cost of a loop in a fold's operator, which runs too often to count as an unbounded loop.
const OPERATOR_LOOP_COST: u32 = 160;

impl Definition {
    /// The kernel's routines. An elementwise or a raw kernel has one. A fold has four: for its map,
    /// its operator, its neutral element and its finish.
    pub fn routines<'a>(&'a self, types: &'a Types) -> Result<Vec<Written<'a>>, Mistake> {
        let mut start = Written::new(self, types);
        let preamble = Text { part: "preamble", code: &self.preamble };
        match &self.form {
            Form::Elementwise(code) => {
                start.writer.module(&[preamble])?;
                Ok(vec![start.assigning(Text { part: "body", code }, None)?])
            }
            Form::Raw(code) => Ok(vec![start.raw(preamble, Text { part: "source", code })?]),
            Form::Fold { map, reduce, neutral, accumulator, finish, .. } => {
                start.writer.declared.push(Accumulator::NAME.into());
                start.writer.module(&[preamble])?;
                let text = Text { part: "accumulator", code: accumulator };
                let accumulator = Accumulator::declare(text, self, types, &mut start.writer)?;
                let part = |part, code, items| {
                    start.clone().folding(Text { part, code }, &accumulator, items)
                };
                Ok(vec![
                    part("map expression", map, None)?,
                    part("reduce expression", reduce, Some(&["a", "b"][..]))?,
                    part("neutral element", neutral, Some(&[]))?,
                    start.assigning(
                        Text { part: "final expression", code: finish },
                        Some(&accumulator),
                    )?,
                ])
            }
        }
    }
}

impl<'a> Written<'a> {
    /// Completes a routine whose text sets the outputs, after a fold `from` its accumulator.
    fn assigning(mut self, text: Text<'a>, from: Option<&Accumulator>) -> Result<Self, Mistake> {
        let (signature, outputs) = (self.kernel.signature(), &self.kernel.signature.outputs);
        self.writer.mark(text, 0);
        self.declare_results(self.output_dtypes());
        self.open(Some(text), from.map(|accumulator| (accumulator, &["acc"][..])))?;
        let results = match from.filter(|_| text.code.trim().is_empty()) {
            Some(accumulator) => {
                self.writer.mark(text, 0);
                accumulator.outputs(self.kernel, &self.writer)?
            }
            None if !has_statements(text) => {
                self.writer.body(text, "own_Results")?;
                return Ok(self.closed(Routine::UNBOUNDED));
            }
            None => {
                let mut names = Vec::new();
                for (output, dtype) in outputs.iter().zip(self.output_dtypes()) {
                    let name = self.writer.name(&output.name);
                    self.writer.mark(signature, output.at[0]);
                    self.writer.push(&format!("    var {name} = {}();\n", type_name(dtype)));
                    names.push(name);
                }
                self.writer.outputs = outputs.iter().map(|output| output.name.clone()).collect();
                self.writer.body(text, "own_Results")?;
                names
            }
        };
        self.writer.push(&format!("    return own_Results({});\n", results.join(", ")));
        Ok(self.closed(Routine::UNBOUNDED))
    }

    /// Completes a routine whose text gives an accumulator: from the accumulators that `items` names,
    /// or with no `items` from the inputs.
    fn folding(
        mut self,
        text: Text<'a>,
        accumulator: &Accumulator,
        items: Option<&[&str]>,
    ) -> Result<Self, Mistake> {
        self.writer.mark(text, 0);
        self.declare_results(accumulator.dtypes().collect());
        accumulator.define_flattening(&mut self.writer);
        self.open(Some(text).filter(|_| items.is_none()), items.map(|items| (accumulator, items)))?;
        self.writer.body(text, "own_flat")?;
        Ok(self.closed(if items.is_none() { Routine::UNBOUNDED } else { OPERATOR_LOOP_COST }))
    }

    /// Starts the main function, which takes the named accumulators and the inputs that `text` names.
    fn open(
        &mut self,
        text: Option<Text<'a>>,
        items: Option<(&Accumulator, &[&str])>,
    ) -> Result<(), Mistake> {
        let tokens = text.map_or(Ok(Vec::new()), |text| text.tokens())?;
        let names = |name: &str| {
            (0..tokens.len())
                .any(|n| tokens[n].text == name && (n == 0 || tokens[n - 1].text != "."))
        };
        let mut lets = Vec::new();
        self.writer.push("fn own_main(");
        let first = self.writer.code.len();
        if let Some((accumulator, items)) = items {
            lets.extend(
                items.iter().map(|&item| (item, accumulator.taken(item, &mut self.writer), 0)),
            );
        }
        for (n, input) in self.kernel.signature.inputs.iter().enumerate() {
            if !names(&input.name) && !input.axes.iter().any(|axis| names(axis)) {
                continue;
            }
            self.inputs.push(n);
            self.writer.mark(self.kernel.signature(), input.at[0]);
            match (input.dtype(self.types), input.axes.first()) {
                (None, _) => lets.push((&input.name, self.block(input)?, input.at[0])),
                (Some(dtype), None) => {
                    self.writer.push(&format!(
                        "{}: {}, ",
                        self.writer.name(&input.name),
                        type_name(dtype)
                    ));
                }
                (Some(dtype), Some(axis)) => {
                    if lets.iter().all(|known| known.0 != axis) {
                        lets.push((
                            axis,
                            format!("own_length{}()", self.routine.tables.len()),
                            input.at[0],
                        ));
                    }
                    self.writer.tables.push(input.name.clone());
                    self.routine.tables.push(dtype);
                }
            }
        }
        self.indexed = names("index");
        if self.indexed {
            self.writer.push(&format!("{}: u32", self.writer.name("index")));
        }
        let types =
            self.writer.code[first..].split(',').filter_map(|declared| declared.split_once(':'));
        self.probe = types.map(|(_, ty)| format!("{ty}(),")).collect();
        self.writer.push(") -> own_Results {\n");
        for (name, value, at) in lets {
            self.writer.mark(self.kernel.signature(), at);
            self.writer.push(&format!("    let {} = {value};\n", self.writer.name(name)));
        }
        Ok(())
    }

    /// Ends the main function. A routine that has a loop costs at least `loop_cost`.
    fn closed(mut self, loop_cost: u32) -> Self {
        self.writer.push("}\n");
        self.routine.cost = self
            .writer
            .cost
            .max(if self.writer.loops { loop_cost } else { 0 })
            .min(Routine::UNBOUNDED);
        self.routine.has_user_loop = self.writer.loops;
        self.routine.source = std::mem::take(&mut self.writer.code);
        self
    }
}
