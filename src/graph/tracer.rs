//! Tracing a function: it is called once on arguments that have no elements, and the nodes that it
//! builds from them are its trace. `prepare` and the closures of `reduce` and `scan` both go this way.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::node::{Node, State, View};
use super::snapshot::Snapshot;
use crate::dtype::{Constant, DType};
use crate::layout::{Layout, count};
use crate::program::Variable;
use crate::trace::{Source, Type};

/// Makes the arguments of one traced function, and tells them from the arguments of any other.
pub(crate) struct Tracer {
    id: u32,
    /// The arguments so far.
    arguments: Vec<Arc<Node>>,
    /// The `id` of a tracer whose numbers have become arguments here, and the index of the first.
    adopted: Option<Variable>,
}

impl Tracer {
    pub fn new() -> Tracer {
        static TRACERS: AtomicU32 = AtomicU32::new(0);
        Tracer { id: TRACERS.fetch_add(1, Ordering::Relaxed), arguments: Vec::new(), adopted: None }
    }

    pub fn arguments(&self) -> &[Arc<Node>] {
        &self.arguments
    }

    /// Adds an argument that is an array.
    pub fn array(&mut self, dtype: DType, shape: &[usize]) -> Arc<Node> {
        self.add(match count(shape) {
            0 => Node::of_view(View::constant(Constant::whole(0, dtype), shape)),
            _ => Node::argument(Type::new(dtype, shape), self.next()),
        })
    }

    /// Adds an argument that is a plain number, which kernels take as a parameter.
    pub fn number(&mut self, dtype: DType) -> Arc<Node> {
        self.add(Node::of_view(View {
            source: Source::Variable(self.next(), dtype),
            layout: Layout::default(),
        }))
    }

    /// Adds an argument of a function that is being transformed.
    pub fn placeholder(&mut self, ty: Type) -> Arc<Node> {
        self.add(Node::placeholder(ty))
    }

    /// Adds the arguments of `other`, which are all numbers. A tracer adopts at most one other.
    pub fn adopt(&mut self, other: Tracer) {
        self.adopted = Some(Variable { tracer: other.id, ..self.next() });
        self.arguments.extend(other.arguments);
    }

    /// The trace of the function's results, unless they depend on an argument of another function.
    /// Call this under the graph's lock.
    pub fn trace(&self, results: &[Arc<Node>]) -> Option<Snapshot> {
        let mut snapshot = Snapshot::behind(results);
        let is_foreign = |variable: &Variable| variable.tracer != self.id;
        for view in snapshot.trace.equations.iter_mut().flat_map(|equation| &mut equation.inputs) {
            if let Source::Variable(number, _) = &mut view.source
                && is_foreign(number)
            {
                let first = self.adopted.filter(|first| first.tracer == number.tracer)?;
                *number = Variable { tracer: self.id, index: first.index + number.index };
            }
        }
        for value in 0..snapshot.trace.values.len() {
            let is_intermediate = match snapshot.state(value) {
                Some(State::Argument(array)) if is_foreign(array) => return None,
                Some(State::Argument(_)) => false,
                _ => snapshot.node(value).is_none_or(|node| node.is_symbolic),
            };
            // Nothing can ever read an intermediate result, and all else lasts from call to call.
            let usage = &mut snapshot.trace.values[value].usage;
            usage.is_held = usage.is_root || !is_intermediate;
        }
        Some(snapshot)
    }

    fn next(&self) -> Variable {
        Variable { tracer: self.id, index: self.arguments.len() as u32 }
    }

    fn add(&mut self, argument: Arc<Node>) -> Arc<Node> {
        self.arguments.push(argument.clone());
        argument
    }
}
