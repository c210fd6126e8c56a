//! The transformations as users call them, on flat lists of arrays of one device: the checks of their
//! arguments, and the interpreters that each takes.

use super::forward::{duals, unzip_duals};
use super::program::{Batched, Mode};
use super::reverse::or_zeros;
use super::traced::{Closure, Traced, expect_types};
use crate::device::Device;
use crate::dtype::Kind;
use crate::error::{Error, Result};
use crate::ops::{DynArray, common_device};

type Arrays = Vec<DynArray>;

/// The results and their tangents.
pub(crate) fn jvp(
    arguments: Arrays,
    tangents: Arrays,
    function: Closure<'_>,
) -> Result<(Arrays, Arrays)> {
    let (op, given) = ("jvp", [&arguments[..], &tangents].concat());
    common_device(op, &given)?;
    let types = Vec::from_iter(arguments.iter().map(DynArray::ty));
    expect_types(op, "tangent", tangents.iter().map(DynArray::ty), types.iter())?;
    let Traced { program, captures, device } = differentiable(op, &arguments, function)?;
    let inputs = duals([arguments, captures].concat(), tangents.into_iter().map(Some));
    let all = &vec![true; program.results.len()];
    let differentiate = || program.differentiate(op, &device, inputs, all, Mode::Forward);
    let (results, tangents) = DynArray::unwatched(&device, || unzip_duals(differentiate()?))?;
    Ok((results, DynArray::as_one_operation(op, &given, || Ok(tangents))?))
}

/// The linear function from the cotangents of some results to the cotangents of the arguments.
pub(crate) struct Pullback(Traced);

/// The results, and the function that takes their cotangents back to the arguments.
pub(crate) fn vjp(arguments: Arrays, function: Closure<'_>) -> Result<(Arrays, Pullback)> {
    let traced = differentiable("vjp", &arguments, function)?;
    let all = traced.program.results.len();
    linearized("vjp", traced, arguments, all).map(|(results, linear)| (results, Pullback(linear)))
}

impl Pullback {
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    pub fn run(&self, cotangents: Arrays) -> Result<Arrays> {
        let (op, Traced { program, captures, device }) = ("vjp", &self.0);
        if cotangents.iter().any(|cotangent| cotangent.device() != device) {
            return Err(Error::invalid(op, "a cotangent is on another device than the arguments"));
        }
        expect_types(op, "cotangent", cotangents.iter().map(DynArray::ty), self.0.results())?;
        let cotangents = cotangents.into_iter().map(Some).collect();
        let transpose = || program.transpose(op, device, captures.clone(), cotangents);
        or_zeros(device, DynArray::unwatched(device, transpose)?, &program.types)
    }
}

/// The results, and the gradient of the first. Further results are an error unless `allows_others`
/// is true.
pub(crate) fn value_and_grad(
    op: &'static str,
    allows_others: bool,
    arguments: Arrays,
    function: Closure<'_>,
) -> Result<(Arrays, Arrays)> {
    let traced = differentiable(op, &arguments, function)?;
    let (count, device) = (traced.program.results.len(), traced.device.clone());
    let Some(first) = traced.results().next().filter(|_| allows_others || count == 1) else {
        let reason = format!(
            "the function must return one scalar, but returns {count} arrays; with `value_and_grad`, others may follow it"
        );
        return Err(Error::invalid(op, reason));
    };
    if !first.shape.is_empty() || first.dtype.kind() != Kind::Float {
        let reason = format!(
            "the function must return a real float with no axes, but returns {first}; reduce that to a scalar, or use `vjp`"
        );
        return Err(Error::invalid(op, reason));
    }
    let (results, linear) = linearized(op, traced, arguments.clone(), 1)?;
    let gradients = DynArray::as_one_operation(op, &arguments, || {
        let types = linear.program.types[..arguments.len()].to_vec();
        or_zeros(&device, linear.transposed(op, vec![Some(results[0].full_like(1)?)])?, &types)
    })?;
    Ok((results, gradients))
}

/// The results for each position along the first axis of the arguments, along a first axis too.
pub(crate) fn vmap(arguments: Arrays, function: Closure<'_>) -> Result<Arrays> {
    let (op, mut types) = ("vmap", Vec::from_iter(arguments.iter().map(DynArray::ty)));
    let device = &common_device(op, &arguments)?.clone();
    let size = arguments[0].shape().first().copied().unwrap_or(0);
    for (n, ty) in types.iter_mut().enumerate() {
        let reason = match ty.shape.first() {
            None => {
                format!("argument {n} has no axis to map over; let the closure capture it instead")
            }
            Some(&len) if len != size => {
                format!(
                    "argument {n} has length {len} along its first axis, but argument 0 has {size}"
                )
            }
            Some(_) => {
                ty.shape.remove(0);
                continue;
            }
        };
        return Err(Error::invalid(op, reason));
    }
    let (traced, draws) = Traced::repeated(op, device, types, function)?;
    if size == 0 {
        let empty =
            |ty| Batched { array: DynArray::zeros(device, ty)?, is_batched: false }.for_all(0);
        return traced.results().map(empty).collect();
    }
    let batched = |is_batched| move |array| Batched { array, is_batched };
    draws.spend(size, |states| {
        let word = |array: DynArray| Batched { is_batched: array.ndim() > 0, array };
        let inputs = (arguments.into_iter().map(batched(true)))
            .chain(states.of_runs(device, size)?.into_iter().map(word))
            .chain(traced.captures.into_iter().map(batched(false)));
        DynArray::unwatched(device, || traced.program.batch(device, size, inputs.collect()))
    })
}

/// Traces a function of floats.
fn differentiable(
    op: &'static str,
    arguments: &[DynArray],
    function: Closure<'_>,
) -> Result<Traced> {
    let device = common_device(op, arguments)?;
    if let Some(n) = arguments.iter().position(|x| x.dtype().kind() < Kind::Float) {
        let dtype = arguments[n].dtype();
        let reason = format!(
            "argument {n} is {dtype}, which has no derivative; let the closure capture it instead"
        );
        return Err(Error::invalid(op, reason));
    }
    Traced::new(op, device, arguments, function)
}

/// The results, and the linear function from the tangents of all arguments to the tangents of the
/// first `wanted` results.
fn linearized(
    op: &'static str,
    traced: Traced,
    arguments: Arrays,
    wanted: usize,
) -> Result<(Arrays, Traced)> {
    let Traced { program, captures, device } = traced;
    let (active, wanted) = (vec![true; arguments.len()], vec![true; wanted]);
    let inputs = [arguments, captures].concat();
    DynArray::unwatched(&device, || program.linearize(op, &device, inputs, &active, &wanted))
}
