//! A routine while it is written and checked. `routines` and `raw` fill one in, and the custom
//! kernels' type check turns a compiler's message about it into a place in the user's text.

use super::definition::{Definition, Form};
use super::signature::{Parameter, Type, Types};
use super::text::Mistake;
use super::writer::{PREFIX, Writer};
use crate::dtype::DType;
use crate::expr::Routine;
use crate::wgsl::type_name;

/// A routine, with the way back from its source to the user's texts.
#[derive(Clone)]
pub(crate) struct Written<'a> {
    pub routine: Routine,
    /// The numbers of the signature's inputs that the routine takes, after any accumulators.
    pub inputs: Vec<usize>,
    /// Whether the routine takes the element's index, last of all.
    pub indexed: bool,
    /// Arguments with which to call the routine, so that it is checked as part of a compute shader.
    pub probe: String,
    pub(super) writer: Writer<'a>,
    pub(super) kernel: &'a Definition,
    pub(super) types: &'a Types,
}

impl<'a> Written<'a> {
    /// An empty routine of `kernel`, whose placeholders stand for `types`.
    pub(super) fn new(kernel: &'a Definition, types: &'a Types) -> Written<'a> {
        Written {
            routine: Routine { name: kernel.name.clone(), ..Routine::default() },
            inputs: Vec::new(),
            indexed: false,
            probe: String::new(),
            writer: Writer::new(types, matches!(kernel.form, Form::Raw(_))),
            kernel,
            types,
        }
    }

    /// The mistake for a compiler's message about an offset in the routine's source, or about no
    /// place at all.
    pub fn mistake(&self, offset: Option<usize>, message: &str) -> Mistake {
        let origin = self.writer.origins.iter().rfind(|origin| Some(origin.0) <= offset);
        let subject = self.writer.subject.unwrap_or(self.kernel.signature());
        let (text, at) = origin.map_or((subject, 0), |&(_, text, at)| (text, at));
        text.mistake(at, message.replace(PREFIX, ""))
    }

    /// The dtypes in which the kernel's outputs are computed.
    pub(super) fn output_dtypes(&self) -> Vec<DType> {
        let dtype = |output: &Parameter| output.dtype(self.types).expect("every output is typed");
        self.kernel.signature.outputs.iter().map(|output| dtype(output).in_registers()).collect()
    }

    /// Declares `own_Results`, with a field for each dtype.
    pub(super) fn declare_results(&mut self, dtypes: Vec<DType>) {
        let fields = dtypes.iter().enumerate().map(|(n, &t)| format!("f{n}: {}, ", type_name(t)));
        self.writer.push(&format!("struct own_Results {{ {}}}\n", fields.collect::<String>()));
        self.routine.results = dtypes;
    }

    /// Makes an input the routine's next block, and returns the expression that reads the block.
    pub(super) fn block(&mut self, input: &Parameter) -> Result<String, Mistake> {
        let Type::Other(ty) = &input.ty else { unreachable!("a block has no dtype") };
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
}
