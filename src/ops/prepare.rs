//! Functions that are recorded once: their arguments, their signatures and their results.

use std::sync::Arc;

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::value::Value;
use super::{Captured, Draws, DynArray, Stream};
use crate::device::Device;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::eval::{Given, Recording, Role};
use crate::graph::{Node, Tracer};
use crate::layout::Shape;

pub(crate) struct Function {
    /// The dtype and shape of each argument.
    signature: Vec<(DType, Shape)>,
    results: Vec<(Origin, Shape)>,
    recording: Mutex<Recording>,
    draws: Draws,
    device: Device,
}

/// A function while it is traced, which may still gain arguments.
pub(crate) struct Draft {
    signature: Vec<(DType, Shape)>,
    tracer: Tracer,
    role: Role,
    device: Device,
}

/// Where the elements of a result are.
enum Origin {
    Output(usize),
    Argument(usize),
    /// A stored array that depends on no argument.
    Fixed(Arc<Node>),
}

impl Draft {
    pub fn new(device: &Device, role: Role) -> Draft {
        Draft { signature: Vec::new(), tracer: Tracer::new(), role, device: device.clone() }
    }

    /// A new argument, of the same kind as `example`.
    pub fn argument(&mut self, example: &Value) -> DynArray {
        let (dtype, shape) = example.kind();
        self.signature.push((dtype, shape.into()));
        let node = match example {
            Value::Array(_) => self.tracer.array(dtype, shape),
            Value::Number(_) => self.tracer.number(dtype),
        };
        DynArray::of_node(&self.device, node)
    }

    /// Compiles the function from the arguments, and the states that it has `captured`, to these
    /// results.
    pub fn finish(self, values: Vec<Value>, captured: Captured) -> Result<Function> {
        let Draft { mut signature, mut tracer, role, ref device } = self;
        let Captured { words, draws } = captured;
        signature.extend(words.arguments().iter().map(|word| (word.dtype, Shape::new())));
        tracer.adopt(words);
        on_device(role.op(), device, &values)?;

        let (mut outputs, mut results) = (Vec::new(), Vec::new());
        for result in Value::arrays(device, values) {
            let owner = result.node.owner();
            let is_it = |node: &Arc<Node>| Arc::ptr_eq(node, &owner);
            let is_argument = |node: &Arc<Node>| is_it(node) && owner.op().is_none();
            let origin = match tracer.arguments().iter().position(is_argument) {
                Some(n) => Origin::Argument(n),
                None if !owner.is_symbolic => Origin::Fixed(result.eval()?.node),
                // Results that share a buffer must share its node.
                None => Origin::Output(outputs.iter().position(is_it).unwrap_or_else(|| {
                    outputs.push(owner.clone());
                    outputs.len() - 1
                })),
            };
            results.push((origin, result.node.shape.clone()));
        }
        let origins = || results.iter().map(|result| &result.0);
        let is_result =
            |n| origins().any(|origin| matches!(origin, Origin::Argument(m) if *m == n));
        // `run_step` overwrites the nth result of the step before, which must be nothing else.
        let is_own = |n| match origins().nth(n) {
            Some(&Origin::Output(own)) => {
                origins().filter(|origin| matches!(origin, Origin::Output(m) if *m == own)).count()
                    == 1
            }
            _ => false,
        };
        let may_update =
            |n| !is_result(n) && (!matches!(role, Role::ConditionalStep(_)) || is_own(n));
        let recording = Recording::new(device.evaluator(), role, &tracer, &outputs, may_update)?;
        Ok(Function {
            device: device.clone(),
            signature,
            results,
            recording: recording.into(),
            draws,
        })
    }
}

impl Function {
    pub fn record(
        device: &Device,
        role: Role,
        examples: &[Value],
        function: impl FnOnce(Vec<DynArray>) -> Result<Vec<Value>>,
    ) -> Result<Function> {
        on_device(role.op(), device, examples)?;
        let mut draft = Draft::new(device, role);
        let arguments = examples.iter().map(|example| draft.argument(example)).collect();
        let (values, captured) = Captured::as_numbers(|| function(arguments));
        draft.finish(values?, captured)
    }

    /// Calls `run` on the arguments and the states of the function's generators, which then advance.
    /// The `given` generators take the places of the `stand_ins` that the function was traced with.
    pub fn drawing<T>(
        &self,
        [stand_ins, given]: [&[Stream]; 2],
        mut arguments: Vec<Value>,
        run: impl FnOnce(&[Value]) -> Result<T>,
    ) -> Result<T> {
        self.draws.replacing(stand_ins, given).spend(1, |states| {
            arguments.extend(states.of_run(&self.device, 0));
            run(&arguments)
        })
    }

    #[cfg(feature = "_calls")]
    pub fn dtypes(&self) -> impl Iterator<Item = DType> {
        self.signature.iter().map(|argument| argument.0)
    }

    /// Queues the function. `arguments` are arrays and numbers just where the examples were. An array
    /// that nothing else holds may be overwritten.
    pub fn run(&self, arguments: &[Value]) -> Result<Vec<DynArray>> {
        self.run_replacing(arguments, &[])
    }

    /// As `run`, for a function that writes into some arguments. Each entry of `replaced` has the
    /// position of such an argument, and that of the result which takes its place. The caller has
    /// one more reference to each of these arguments, which it drops if the run succeeds.
    pub fn run_replacing(
        &self,
        arguments: &[Value],
        replaced: &[(usize, usize)],
    ) -> Result<Vec<DynArray>> {
        on_device("run", &self.device, arguments)?;
        for (n, (argument, (dtype, shape))) in arguments.iter().zip(&self.signature).enumerate() {
            let (given, size) = argument.kind();
            if (given, size) != (*dtype, shape) {
                let reason = format!(
                    "argument {n} is {given} {size:?}, but the function was prepared for {dtype} {shape:?}"
                );
                return Err(Error::invalid("run", reason));
            }
        }
        if arguments.iter().filter_map(Value::array).any(|x| x.node.is_symbolic) {
            let reason = "a prepared function cannot run inside another, a loop, `grad`, `vmap` or their \
                          like; call the plain function there instead";
            return Err(Error::invalid("run", reason));
        }
        self.device
            .evaluator()
            .evaluate(arguments.iter().filter_map(Value::array).map(|x| &x.node))?;
        let own = |n| 1 + usize::from(replaced.iter().any(|pair| pair.0 == n));
        let held: SmallVec<[_; 8]> = (arguments.iter().enumerate())
            .map(|(n, argument)| argument.array().is_none_or(|x| is_held(&x.node, own(n))))
            .collect();
        let results = self.queue(arguments, &|n| held[n])?;
        // Another thread may reach the old array before the caller has dropped it. Its buffer may
        // now be the result's, and two nodes must never share one.
        for &(n, result) in replaced.iter().filter(|pair| !held[pair.0]) {
            if let (Some(old), Origin::Output(_)) = (arguments[n].array(), &self.results[result].0)
            {
                let _lock = self.device.evaluator().lock_graph();
                old.node.owner().redirect(&results[result].node.owner());
            }
        }
        Ok(results)
    }

    /// Runs a conditional step on the results of the step before, which are needed afterwards only
    /// if the device skips this one.
    pub(super) fn run_step(&self, arguments: &[Value]) -> Result<Vec<DynArray>> {
        self.queue(arguments, &|_| false)
    }

    /// Reads how many runs of a conditional step the device has not skipped.
    pub(super) fn steps(&self) -> impl Future<Output = Result<usize>> + use<> {
        self.device.gpu().steps(self.recording.lock().gate().expect("the step is conditional"))
    }

    fn queue(&self, arguments: &[Value], is_held: &dyn Fn(usize) -> bool) -> Result<Vec<DynArray>> {
        self.device.gpu().pause()?;
        let given = |(n, argument): (usize, &Value)| match argument {
            Value::Array(DynArray { node, .. }) => {
                let contents = node.owner().contents();
                contents
                    .map_or(Given::Empty, |contents| Given::Array { contents, is_held: is_held(n) })
            }
            Value::Number(number) => Given::Number(*number),
        };
        let given: Vec<_> = arguments.iter().enumerate().map(given).collect();
        let outputs = self.recording.lock().run(self.device.evaluator(), &given)?;
        let result = |(origin, shape): &(Origin, Shape)| {
            let node = match origin {
                Origin::Output(n) => &outputs[*n],
                Origin::Argument(n) => &arguments[*n].array().expect("as its example was").node,
                Origin::Fixed(node) => node,
            };
            let array = DynArray { device: self.device.clone(), node: node.clone() };
            if array.shape() == &shape[..] { array } else { array.reshaped(shape) }
        };
        Ok(self.results.iter().map(result).collect())
    }
}

/// Whether anything but the caller's `own` references can read a stored array, or the array that it
/// reshapes.
fn is_held(node: &Arc<Node>, own: usize) -> bool {
    Arc::strong_count(node) > own
        || match node.reshapes() {
            // `base` is one more reference, beside that of the view.
            Some(base) => is_held(&base, 2),
            None => node.contents().is_none_or(|(buffer, _)| buffer.is_borrowed()),
        }
}

fn on_device(op: &'static str, device: &Device, values: &[Value]) -> Result<()> {
    match values.iter().filter_map(Value::array).all(|array| array.device() == device) {
        true => Ok(()),
        false => Err(Error::invalid(op, "an array is on another device")),
    }
}
