//! Binds the arguments of a call to a kernel's signature: chooses the dtypes, converts the arguments,
//! and makes the nodes that call its routines. Each kind of kernel goes through [`Bound`].

use std::sync::Arc;

use super::arguments::{Argument, Given, OP, Outputs};
use super::kernel::Kernel;
use super::source::{Parameter, Type};
use super::typing::{Part, Typing};
use crate::device::Device;
use crate::error::{Error, Result, within_limit};
use crate::expr::Invocation;
use crate::layout::{Layout, Shape, broadcast_shapes, count};
use crate::ops::{DynArray, DynOperand, Private, common_device, promote};
use crate::trace::Primitive;

/// The most bytes in a block of parameters, so that the blocks of all the kernels that can fuse
/// together fit in one uniform binding.
const MAX_BLOCK_BYTES: u64 = 256;

/// A kernel with its arguments.
pub(super) struct Bound<'a> {
    pub kernel: &'a Kernel,
    pub device: Device,
    pub typing: Arc<Typing>,
    /// For each input that is no block, an array in its dtype.
    pub arrays: Vec<Option<DynArray>>,
    given: Vec<Given<'a>>,
}

impl Kernel {
    pub(super) fn bind<'a>(&'a self, arguments: &[&'a dyn Argument]) -> Result<Bound<'a>> {
        let inputs = &self.definition.signature.inputs;
        if arguments.len() != inputs.len() {
            let (takes, given) = (inputs.len(), arguments.len());
            return Err(self.mistake(0, format!("it takes {takes} arguments, not {given}")));
        }
        let given: Vec<_> = arguments.iter().map(|argument| argument.given()).collect();
        let device = common_device(
            OP,
            given.iter().filter_map(Given::operand).filter_map(DynOperand::array),
        )?
        .clone();
        let types = self.types(|letter| {
            let typed = inputs
                .iter()
                .zip(&given)
                .filter(|(input, _)| input.ty == Type::Placeholder(letter));
            let operands: Vec<_> =
                typed.filter_map(|(_, given)| given.operand().cloned()).collect();
            (!operands.is_empty()).then(|| promote(OP, &operands)).transpose()
        })?;

        let converted = |(input, given): (&Parameter, &Given<'_>)| {
            let refuse =
                |why: &str| Err(self.mistake(input.at[0], format!("`{}` {why}", input.name)));
            match (input.dtype(&types), given.operand()) {
                (None, None) => Ok(None),
                (None, Some(_)) => {
                    refuse("has no dtype such as f32 or u8 as its type, and so takes `Parameters`")
                }
                (Some(_), None) => refuse("takes an array or a number"),
                (Some(dtype), Some(operand)) => match promote(OP, std::slice::from_ref(operand))? {
                    own if own.kind() > dtype.kind() => {
                        refuse(&format!("cannot take {own} without a cast"))
                    }
                    _ => Ok(Some(operand.clone().into_array(&device, dtype)?.cast(dtype))),
                },
            }
        };
        let arrays = inputs.iter().zip(&given).map(converted).collect::<Result<_>>()?;
        Ok(Bound { kernel: self, typing: self.typing(&device, &types)?, device, arrays, given })
    }
}

impl Bound<'_> {
    pub fn input(&self, n: usize) -> &Parameter {
        &self.kernel.definition.signature.inputs[n]
    }

    /// The inputs that are no blocks.
    pub fn arrays(&self) -> impl Iterator<Item = (&Parameter, &DynArray)> {
        self.arrays
            .iter()
            .enumerate()
            .filter_map(|(n, array)| Some((self.input(n), array.as_ref()?)))
    }

    /// The shape to which the inputs other than tables broadcast.
    pub fn shape(&self) -> Result<Shape> {
        let each = self.arrays().filter(|(input, _)| input.axes.is_empty());
        broadcast_shapes(OP, each.map(|(_, array)| array.shape()))
    }

    pub fn invocation(&self, part: &Part) -> Result<Invocation> {
        let mut blocks: Vec<Vec<u32>> = Vec::new();
        for &n in &part.inputs {
            let Given::Block(bytes) = self.given[n] else { continue };
            within_limit(OP, bytes.len() as u64, "bytes of parameters", MAX_BLOCK_BYTES)?;
            if let Some(size) =
                part.block_bytes.get(blocks.len()).filter(|&&size| size != bytes.len())
            {
                let reason =
                    format!("this type has {size} bytes, but the parameters have {}", bytes.len());
                return Err(self.kernel.mistake(self.input(n).at[1], reason));
            }
            let mut words = vec![0; bytes.len().next_multiple_of(16) / 4];
            bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
            blocks.push(words);
        }
        Ok(Invocation { routine: part.routine.clone(), blocks })
    }

    /// The results of the nth routine at each index of `shape`, given the fields of its accumulators.
    pub fn apply(&self, n: usize, fields: &[DynArray], shape: &[usize]) -> Result<Vec<DynArray>> {
        let part = &self.typing.parts[n];
        let (mut tables, mut views) =
            (Vec::new(), Vec::from_iter(fields.iter().map(|x| x.node.view())));
        for &n in &part.inputs {
            let (input, Some(array)) = (self.input(n), &self.arrays[n]) else { continue };
            let differs = |(other, x): (&Parameter, &DynArray)| {
                other.axes == input.axes && x.size() != array.size()
            };
            if !input.axes.is_empty() && self.arrays().any(differs) {
                let reason = format!("the tables of length `{}` differ in it", input.axes[0]);
                return Err(self.kernel.mistake(input.at[0], reason));
            }
            match input.axes.is_empty() {
                true => views.push(array.broadcast_view(OP, shape)?),
                false if array.size() > 0 => tables.push(array.as_table()),
                false => return Err(self.kernel.mistake(input.at[0], "this table is empty")),
            }
        }
        if part.indexed {
            within_limit(OP, count(shape), "elements to give an `index`", 1 << 32)?;
            views.push(DynArray::iota(&self.device, Layout::dense(shape)).node.view());
        }

        let (call, dtypes) = (
            Primitive::Call(Arc::new(self.invocation(part)?)),
            part.routine.results.iter().copied(),
        );
        Ok(DynArray::computed_together(
            &self.device,
            dtypes,
            shape,
            call,
            tables.into_iter().chain(views),
        ))
    }

    /// The outputs in their own dtypes, from what the last routine gives.
    pub fn outputs<O: Outputs>(&self, results: Vec<DynArray>) -> Result<O> {
        let outputs = &self.kernel.definition.signature.outputs;
        let dtype =
            |output: &Parameter| output.dtype(&self.typing.types).expect("every output is typed");
        let arrays = results.iter().zip(outputs).map(|(result, output)| result.cast(dtype(output)));
        let mut arrays = arrays.collect::<Vec<_>>().into_iter();
        let taken = O::take(&mut arrays, Private)?;
        match arrays.len() {
            0 => Ok(taken),
            _ => Err(Error::invalid(OP, "the kernel has more outputs than are asked for")),
        }
    }
}
