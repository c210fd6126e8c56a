//! Raw kernels: a preamble and a source in, one routine out, with the `load_`, `store_` and `length_`
//! functions that the source is written against. `Definition::routines` calls this.

use super::signature::Parameter;
use super::text::{Mistake, Text};
use super::written::Written;
use crate::wgsl::type_name;

impl<'a> Written<'a> {
    /// Completes the routine of a raw kernel.
    pub(super) fn raw(mut self, preamble: Text<'a>, source: Text<'a>) -> Result<Self, Mistake> {
        let (text, signature) = (self.kernel.signature(), &self.kernel.signature);
        let (axes, outputs) = (signature.axes(), &signature.outputs);
        let load = |input: &Parameter| format!("load_{}", input.name);
        let store =
            outputs.iter().fold("store".into(), |name, output| format!("{name}_{}", output.name));
        let hooks =
            signature.inputs.iter().map(load).chain(axes.iter().map(|axis| length_hook(axis)));
        self.writer.declared.extend(hooks.chain([store.clone()]));
        self.writer.module(&[preamble, source])?;
        self.writer.subject = Some(source);
        self.declare_results(self.output_dtypes());

        let rank = signature.all().map(|parameter| parameter.axes.len()).fold(1, usize::max);
        let mut dtypes = Vec::new();
        for (n, input) in signature.inputs.iter().enumerate() {
            let (name, [parameters, is_inside, at]) = (load(input), self.addressing(input, rank));
            let (ty, value) = match input.dtype(self.types) {
                Some(dtype) => {
                    dtypes.push(dtype.in_registers());
                    (type_name(dtype), format!("own_load{}({at})", dtypes.len() - 1))
                }
                None => {
                    let value = self.block(input)?;
                    (self.routine.blocks[self.routine.blocks.len() - 1].clone(), value)
                }
            };
            let name = self.writer.name(&name);
            self.inputs.push(n);
            self.writer.mark(text, input.at[0]);
            self.writer.push(&format!(
                "fn {name}({parameters}) -> {ty} {{\n    if {is_inside} {{ return {value}; }}\n    return {ty}();\n}}\n"
            ));
        }

        let [mut parameters, is_inside, at] = self.addressing(&outputs[0], rank);
        let mut values = String::new();
        for (n, &dtype) in self.routine.results.iter().enumerate() {
            parameters += &format!("value{n}: {}, ", type_name(dtype));
            values += &format!("value{n}, ");
        }
        let name = self.writer.name(&store);
        self.writer.push(&format!(
            "fn {name}({parameters}) {{\n    if {is_inside} {{ own_store({at}, own_Results({values})); }}\n}}\n"
        ));

        let block = self.routine.blocks.len();
        self.routine.blocks.push(format!("array<vec4u, {}>", axes.len() / 4 + 1));
        for (n, axis) in axes.iter().enumerate() {
            let (name, row, column) = (self.writer.name(&length_hook(axis)), n / 4, n % 4);
            self.writer.push(&format!(
                "fn {name}() -> u32 {{ return own_block{block}()[{row}][{column}]; }}\n"
            ));
        }
        self.routine.raw = Some((dtypes, rank));
        self.routine.has_user_loop = self.writer.loops;
        self.routine.source = std::mem::take(&mut self.writer.code);
        Ok(self)
    }

    /// Three pieces of WGSL for the function that loads or stores `array`: its parameters, the test
    /// that they lie within the array, and the index that they make.
    fn addressing(&self, array: &Parameter, rank: usize) -> [String; 3] {
        let (mut parameters, mut is_inside, mut at) =
            (String::new(), "true".to_string(), vec!["0u".into(); rank]);
        for (n, axis) in array.axes.iter().enumerate() {
            at[n] = format!("at{n}");
            parameters += &format!("at{n}: u32, ");
            is_inside += &format!(" & (at{n} < {}())", self.writer.name(&length_hook(axis)));
        }
        [parameters, is_inside, format!("array({})", at.join(", "))]
    }
}

/// The name of the function that gives the length of an axis.
fn length_hook(axis: &str) -> String {
    format!("length_{axis}")
}
