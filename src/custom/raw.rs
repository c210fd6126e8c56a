//! Whole algorithms: from a user's entry point, written against hooks, to a function of arrays.

use std::sync::Arc;

use super::arguments::{Argument, Outputs};
use super::bound::Bound;
use super::kernel::{Kernel, common_methods};
use super::source::Form;
use crate::error::{Error, Result, within_limit};
use crate::kernels::MAX_GRID_SIDE;
use crate::layout::{Shape, check_shape};
use crate::ops::DynArray;
use crate::trace::{Primitive, Source};

/// A whole compute shader, with workgroup memory and barriers, that reads and writes through
/// generated hooks. Views and maps of its inputs and outputs fuse into those.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let source = "
///     @compute @workgroup_size(64)
///     fn main(@builtin(global_invocation_id) at: vec3u) {
///         store_y(at.x, load_x(at.x - 1u) + load_x(at.x + 1u));
///     }";
/// let around = wgarray::RawKernel::new("around", "x[n]: T -> y[n]: T", source)?;
/// let y: Array<i32> = around.call(&[&gpu.arange(1, 5, 1)], [1, 1, 1])?;
/// assert_eq!(y.to_vec()?, [2, 4, 6, 3]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// The signature names the axes of each array, and axes of one name have one length. An axis that
/// only the outputs have takes its length from the integer input of that name. The source has:
///
/// - `load_x(i, j)` for each input `x`, with a `u32` for each axis. Outside the array it gives zero.
/// - `store_y(i, j, value)` for the output `y`, which does nothing outside the array. Several outputs
///   share their axes and one hook, such as `store_y_z(i, j, y, z)`.
/// - `length_n()` for each axis `n`.
///
/// The kernel must store every element of the outputs once, and any that it leaves out is unspecified.
#[derive(Clone, Debug)]
pub struct RawKernel(Kernel);

common_methods!(RawKernel);

impl RawKernel {
    /// `source` has one `@compute` function, and no bindings.
    ///
    /// # Errors
    /// For a mistake in the signature. Mistakes in the WGSL come from the first call for each
    /// dtype.
    pub fn new(name: &str, signature: &str, source: &str) -> Result<RawKernel> {
        Kernel::new(name, signature, Form::Raw(source.into())).map(RawKernel)
    }

    /// The lazy outputs of a grid of `workgroups`, each side from 1 to 65,535.
    pub fn call<O: Outputs>(
        &self,
        arguments: &[&dyn Argument],
        workgroups: [usize; 3],
    ) -> Result<O> {
        let (bound, signature) = (self.0.bind(arguments)?, &self.0.definition.signature);
        let (part, axes) = (&bound.typing.parts[0], signature.axes());
        let lengths: Shape = axes.iter().map(|axis| bound.length(axis)).collect::<Result<_>>()?;
        let shape_of = |names: &[String]| -> Shape {
            names
                .iter()
                .filter_map(|name| Some(lengths[axes.iter().position(|axis| axis == name)?]))
                .collect()
        };
        let mut inputs = Vec::new();
        for (input, array) in bound.arrays() {
            let shape = shape_of(&input.axes);
            if array.shape() != &shape[..] {
                let reason =
                    format!("`{}` needs shape {shape:?}, not {:?}", input.name, array.shape());
                return Err(self.0.mistake(input.at[0], reason));
            }
            inputs.push(array.cast(array.dtype().in_registers()).node.view());
        }
        let shape = shape_of(&signature.outputs[0].axes);
        check_shape("call", &shape)?;
        for side in workgroups {
            within_limit("call", side as u64, "workgroups along one side", MAX_GRID_SIDE)?;
            if side == 0 && !shape.contains(&0) {
                return Err(Error::invalid(
                    "call",
                    format!("a grid of {workgroups:?} has no workgroups"),
                ));
            }
        }

        let mut invocation = bound.invocation(part)?;
        let mut block: Vec<_> = lengths.iter().map(|&len| len as u32).collect();
        block.resize(axes.len() / 4 * 4 + 4, 0);
        invocation.blocks.push(block);
        let raw = Primitive::Raw(Arc::new(invocation), workgroups.map(|side| side as u32));
        let dtypes = part.routine.results.iter().copied();
        bound.outputs(DynArray::computed_together(&bound.device, dtypes, &shape, raw, inputs))
    }
}

impl Bound<'_> {
    /// The length of an axis: its length in the first input that has the axis, or else the value of
    /// the input of this name.
    fn length(&self, axis: &str) -> Result<usize> {
        let along = self.arrays().find_map(|(input, x)| {
            Some(
                x.shape()
                    .get(input.axes.iter().position(|name| name == axis)?)
                    .copied()
                    .unwrap_or(1),
            )
        });
        let named =
            || match self.arrays().find(|(input, _)| input.name == axis)?.1.node.view().source {
                Source::Constant(number) => number.to_scalar().to_integer()?.try_into().ok(),
                _ => None,
            };
        let reason =
            format!("no array has the axis `{axis}`, and no input of that name is a plain length");
        let len = along.or_else(named).ok_or_else(|| self.kernel.mistake(0, reason))?;
        within_limit("call", len as u64, "elements along one axis", i32::MAX as u64).map(|()| len)
    }
}
