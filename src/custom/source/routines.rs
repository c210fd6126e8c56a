//! The routines of a custom kernel.

use super::accumulator::Accumulator;
use super::signature::{Parameter, Signature, Type};
use super::text::{Mistake, Text};
use super::writer::{PREFIX, Writer, has_statements};
use crate::dtype::DType;
use crate::expr::Routine;
use crate::wgsl::type_name;

/// An operator runs too often to have the cost of an unbounded loop.
const OPERATOR_LOOP_COST: u32 = 160;

/// The dtype that each placeholder stands for.
pub(crate) type Types = [(char, DType)];

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub name: String,
    pub signature: Signature,
    pub signature_code: String,
    pub preamble: String,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Elementwise(String),
    /// An empty accumulator or finish is the default one.
    Fold {
        map: String,
        reduce: String,
        neutral: String,
        accumulator: String,
        finish: String,
        commutative: bool,
    },
    Raw(String),
}

/// A routine, with the way back from its source to the user's texts.
#[derive(Clone)]
pub(crate) struct Written<'a> {
    pub routine: Routine,
    /// The inputs of the signature that it takes, after any accumulators.
    pub inputs: Vec<usize>,
    /// Whether it takes the element's index, last of all.
    pub indexed: bool,
    /// Arguments with which to call it, so that it is checked as part of a compute shader.
    pub probe: String,
    pub(super) writer: Writer<'a>,
    pub(super) kernel: &'a Definition,
    pub(super) types: &'a Types,
}

impl Definition {
    /// An elementwise or a raw kernel has one. A fold has those of its map, its operator, its neutral
    /// element and its finish.
    pub fn routines<'a>(&'a self, types: &'a Types) -> Result<Vec<Written<'a>>, Mistake> {
        let routine = Routine { name: self.name.clone(), ..Routine::default() };
        let (writer, inputs) = (Writer::new(types, matches!(self.form, Form::Raw(_))), Vec::new());
        let mut start = Written {
            routine,
            inputs,
            indexed: false,
            probe: String::new(),
            writer,
            kernel: self,
            types,
        };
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

    pub fn signature(&self) -> Text<'_> {
        Text { part: "signature", code: &self.signature_code }
    }
}

impl<'a> Written<'a> {
    /// What a compiler says of a place in the source, or of no place.
    pub fn mistake(&self, offset: Option<usize>, message: &str) -> Mistake {
        let origin = self.writer.origins.iter().rfind(|origin| Some(origin.0) <= offset);
        let subject = self.writer.subject.unwrap_or(self.kernel.signature());
        let (text, at) = origin.map_or((subject, 0), |&(_, text, at)| (text, at));
        text.mistake(at, message.replace(PREFIX, ""))
    }

    /// The routine whose text sets the outputs.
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

    /// The routine whose text gives an accumulator: from these others, or else from the inputs.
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

    pub(super) fn output_dtypes(&self) -> Vec<DType> {
        let dtype = |output: &Parameter| output.dtype(self.types).expect("every output is typed");
        self.kernel.signature.outputs.iter().map(|output| dtype(output).in_registers()).collect()
    }

    pub(super) fn declare_results(&mut self, dtypes: Vec<DType>) {
        let fields = dtypes.iter().enumerate().map(|(n, &t)| format!("f{n}: {}, ", type_name(t)));
        self.writer.push(&format!("struct own_Results {{ {}}}\n", fields.collect::<String>()));
        self.routine.results = dtypes;
    }

    /// Makes an input the next block, and returns the expression for it.
    pub(super) fn block(&mut self, input: &Parameter) -> Result<String, Mistake> {
        let Type::Other(ty) = &input.ty else { unreachable!("it has no dtype") };
        let is_built_in = ty.starts_with("vec") || ty.starts_with("mat");
        if !input.axes.is_empty() || !(is_built_in || self.writer.declared.contains(ty)) {
            let reason = format!("`{ty}` is no dtype, nor a struct that the preamble declares");
            return Err(self.kernel.signature().mistake(input.at[1], reason));
        }
        let pieces = ty
            .split_inclusive(['<', '>'])
            .map(|piece| piece.split_at(piece.trim_end_matches(['<', '>']).len()));
        self.routine
            .blocks
            .push(pieces.map(|(name, bracket)| self.writer.name(name) + bracket).collect());
        Ok(format!("own_block{}()", self.routine.blocks.len() - 1))
    }

    /// Starts the main function. It takes the named accumulators, and those inputs that `text` names.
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

    fn closed(mut self, loop_cost: u32) -> Self {
        self.writer.push("}\n");
        self.routine.cost = self
            .writer
            .cost
            .max(if self.writer.loops { loop_cost } else { 0 })
            .min(Routine::UNBOUNDED);
        self.routine.source = std::mem::take(&mut self.writer.code);
        self
    }
}
