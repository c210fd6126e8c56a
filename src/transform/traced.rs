//! Tracing a closure: it is called once on placeholders, and the nodes that depend on them become
//! a [`Program`]. All else that it uses, the placeholders of outer closures too, stays an array.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::program::{Program, Step};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::graph::{Node, View};
use crate::ops::{Captured, Draws, DynArray};
use crate::trace::{Type, ValueId, renamed};

/// A closure from arrays to arrays. It is boxed, so that each transformation is compiled once.
pub(crate) type Closure<'a> = Box<dyn FnOnce(Vec<DynArray>) -> Result<Vec<DynArray>> + 'a>;

/// A closure that can be replayed.
pub(crate) struct Traced {
    pub(super) program: Program,
    pub(super) captures: Vec<DynArray>,
    pub(super) device: Device,
}

impl Traced {
    /// Calls `function` on placeholders with the types of `examples`.
    pub fn new<'a>(
        op: &'static str,
        device: &Device,
        examples: &[DynArray],
        function: impl FnOnce(Vec<DynArray>) -> Result<Vec<DynArray>> + 'a,
    ) -> Result<Traced> {
        Traced::of_types(
            op,
            device,
            examples.iter().map(DynArray::ty).collect(),
            Box::new(function),
        )
    }

    pub(super) fn of_types(
        op: &'static str,
        device: &Device,
        types: Vec<Type>,
        function: Closure<'_>,
    ) -> Result<Traced> {
        Traced::extended(op, device, types, |arguments| Ok((function(arguments)?, Vec::new())))
    }

    /// Traces a function that will run many times. The states of the generators that it captures
    /// are its last arguments.
    pub(super) fn repeated(
        op: &'static str,
        device: &Device,
        types: Vec<Type>,
        function: Closure<'_>,
    ) -> Result<(Traced, Draws)> {
        let mut draws = Draws::default();
        let traced = Traced::extended(op, device, types, |arguments| {
            let (results, captured) = Captured::as_placeholders(|| function(arguments));
            draws = captured.draws;
            Ok((results?, captured.words.arguments().to_vec()))
        })?;
        Ok((traced, draws))
    }

    /// Traces a function that returns its results, and the further placeholders that it has made.
    fn extended(
        op: &'static str,
        device: &Device,
        types: Vec<Type>,
        function: impl FnOnce(Vec<DynArray>) -> Result<(Vec<DynArray>, Vec<Arc<Node>>)>,
    ) -> Result<Traced> {
        let first = Node::next_serial();
        let placeholder = |ty: Type| match ty.count() {
            0 => DynArray::zeros(device, &ty),
            _ => Ok(DynArray::of_node(device, Node::placeholder(ty))),
        };
        let mut arguments = types.into_iter().map(placeholder).collect::<Result<Vec<_>>>()?;
        let (results, further) = function(arguments.clone())?;
        if results.iter().any(|result| result.device() != device) {
            return Err(Error::invalid(op, "a result is on another device than the arguments"));
        }
        arguments.extend(further.into_iter().map(|node| DynArray::of_node(device, node)));
        Ok(Traced::of_nodes(device, &arguments, dependents(&arguments, &results, first), &results))
    }

    /// The program of the `computed` nodes, which lie between the arguments and the results, each
    /// after its inputs.
    fn of_nodes(
        device: &Device,
        arguments: &[DynArray],
        computed: Vec<Arc<Node>>,
        results: &[DynArray],
    ) -> Traced {
        let mut values: HashMap<_, ValueId> =
            arguments.iter().zip(0..).map(|(x, v)| (Arc::as_ptr(&x.node), v)).collect();
        let (own, mut captures) =
            (HashSet::from_iter(computed.iter().map(Arc::as_ptr)), Vec::new());
        let ops = Vec::from_iter(computed.iter().filter_map(|node| node.producer()));
        let read = ops.iter().flat_map(|(op, _)| op.inputs.iter().filter_map(View::array));
        for node in read.chain(results.iter().map(|x| &x.node)) {
            if !own.contains(&Arc::as_ptr(node)) {
                values.entry(Arc::as_ptr(node)).or_insert_with(|| {
                    captures.push(DynArray::of_node(device, node.clone()));
                    arguments.len() + captures.len() - 1
                });
            }
        }

        let mut types = Vec::from_iter(arguments.iter().chain(&captures).map(DynArray::ty));
        let (mut steps, mut first_outputs) = (Vec::new(), HashMap::default());
        for (node, (op, output)) in computed.iter().zip(&ops) {
            let first = *first_outputs.entry(Arc::as_ptr(op)).or_insert_with(|| {
                let first = types.len();
                types.extend(op.outputs.iter().cloned());
                steps.push(Step {
                    primitive: op.primitive.clone(),
                    inputs: renamed(&op.inputs, |input| values[&Arc::as_ptr(input)]),
                    outputs: first..types.len(),
                    types: op.outputs.clone(),
                    check: op.check.clone(),
                    subroutine: op.subroutine.clone().and_then(|any| any.downcast().ok()),
                    is_kept_together: op.is_kept_together(),
                });
                first
            });
            values.insert(Arc::as_ptr(node), first + output);
        }
        let results = results.iter().map(|x| values[&Arc::as_ptr(&x.node)]).collect();
        let program =
            Program { arguments: arguments.len(), captures: captures.len(), types, steps, results };
        Traced { program, captures, device: device.clone() }
    }

    /// The closure's results for these arguments.
    pub fn call(&self, arguments: &[DynArray]) -> Result<Vec<DynArray>> {
        let inputs = [arguments, &self.captures].concat();
        DynArray::unwatched(&self.device, || self.program.run(&self.device, inputs))
    }

    pub fn captures(&self) -> &[DynArray] {
        &self.captures
    }

    pub fn results(&self) -> impl Iterator<Item = &Type> {
        self.program.results.iter().map(|&v| &self.program.types[v])
    }
}

/// The nodes behind `results` that depend on `arguments`, in the order in which they were made. None is
/// older than the serial `first`, so the work of an outer closure is not walked again.
fn dependents(arguments: &[DynArray], results: &[DynArray], first: u64) -> Vec<Arc<Node>> {
    let mut stack = Vec::from_iter(results.iter().map(|x| x.node.clone()));
    let (mut seen, mut nodes) = (HashSet::default(), Vec::new());
    while let Some(node) = stack.pop() {
        if node.serial > first
            && seen.insert(node.serial)
            && let Some(op) = node.op()
        {
            stack.extend(op.inputs.iter().filter_map(View::array).cloned());
            nodes.push((node, op));
        }
    }
    nodes.sort_unstable_by_key(|(node, _)| node.serial);
    let transformed = arguments.iter().filter(|x| x.node.is_transformed());
    let mut depends = HashSet::from_iter(transformed.map(|x| x.node.serial));
    nodes.retain(|(node, op)| {
        op.inputs.iter().filter_map(View::array).any(|input| depends.contains(&input.serial))
            && depends.insert(node.serial)
    });
    nodes.into_iter().map(|(node, _)| node).collect()
}

/// Refuses arrays whose types are not the `wanted` ones. The error calls each array a `noun`.
pub(super) fn expect_types<'a>(
    op: &'static str,
    noun: &str,
    given: impl Iterator<Item = Type>,
    wanted: impl Iterator<Item = &'a Type>,
) -> Result<()> {
    let (given, wanted) = (Vec::from_iter(given), Vec::from_iter(wanted));
    let reason = match given.iter().zip(&wanted).position(|(given, &wanted)| given != wanted) {
        _ if given.len() != wanted.len() => {
            format!("needs {} {noun}s, but has {}", wanted.len(), given.len())
        }
        Some(n) => format!("{noun} {n} is {}, but must be {}", given[n], wanted[n]),
        None => return Ok(()),
    };
    Err(Error::invalid(op, reason))
}
