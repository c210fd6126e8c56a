//! The part of the graph that some arrays depend on, at one moment.

use std::sync::atomic::{Ordering, fence};
use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::node::{Backlog, Node, Op, State, View};
use crate::error::{Error, Result};
use crate::program::Check;
use crate::trace::{Primitive, Trace, Type, ValueId, renamed};

/// A trace, and what its values and checks stand for. Take and use one under the graph's lock.
pub(crate) struct Snapshot {
    pub trace: Trace,
    /// The node of each value. An output that nothing in the trace reads has none.
    entries: Vec<Option<Entry>>,
    /// What each check of the trace reports, in the order of their equations.
    pub checks: Vec<Arc<Check>>,
    /// The outputs of each operation that keeps them together.
    siblings: Vec<Box<[Weak<Node>]>>,
}

struct Entry {
    /// The node's state when the walk met it. This field is first, so that the node drops as the
    /// last owner of its operation.
    state: State,
    node: Arc<Node>,
}

/// The first value of each operation with several outputs that has been met.
type Families = HashMap<*const Op, ValueId>;

impl Snapshot {
    /// The snapshot of all that `roots` depend on.
    pub fn behind(roots: &[Arc<Node>]) -> Snapshot {
        let Backlog { depth, operations } =
            roots.first().map(|root| root.backlog()).unwrap_or_default();
        let mut snapshot =
            Snapshot::walk(roots.iter().cloned(), operations.min(depth.saturating_mul(2)) as usize);
        for root in roots {
            snapshot.trace.values[root.position()].usage.is_root = true;
        }
        snapshot.mark_held(true);
        snapshot
    }

    /// The snapshot to evaluate. If an operation keeps its outputs together and one of them would
    /// stay lazy, they all become further roots.
    pub fn to_evaluate(roots: &[Arc<Node>]) -> Snapshot {
        let snapshot = Snapshot::behind(roots);
        let mut more = Vec::new();
        for siblings in &snapshot.siblings {
            let lazy = Vec::from_iter(
                siblings.iter().filter_map(Weak::upgrade).filter(|x| !x.is_stored()),
            );
            if !lazy.iter().all(|node| snapshot.has(node)) {
                more.extend(lazy);
            }
        }
        if more.is_empty() {
            return snapshot;
        }
        // The first snapshot would make every value seem held.
        drop(snapshot);
        Snapshot::behind(&[roots, &more].concat())
    }

    /// A snapshot of some lazy nodes in their order, with no roots. It shows what the user holds,
    /// and is not for running. Each node has a label, which comes back with the node's value.
    pub fn of_pending<T>(nodes: Vec<(T, Arc<Node>)>) -> (Snapshot, Vec<(T, ValueId)>) {
        let mut snapshot = Snapshot::walk(nodes.iter().map(|entry| entry.1.clone()), nodes.len());
        let values = nodes.into_iter().map(|(label, node)| (label, node.position())).collect();
        snapshot.mark_held(false);
        (snapshot, values)
    }

    /// Adds each node after all that it depends on.
    fn walk(nodes: impl Iterator<Item = Arc<Node>>, expected: usize) -> Snapshot {
        let room = expected + 8;
        let trace = Trace { values: Vec::with_capacity(room), equations: Vec::with_capacity(room) };
        let mut snapshot = Snapshot {
            trace,
            entries: Vec::with_capacity(room),
            checks: Vec::new(),
            siblings: Vec::new(),
        };
        // A node is pushed twice: to find its inputs, and then, with its state, to follow them.
        let (mut stack, mut families) = (Vec::with_capacity(room), Families::default());
        for node in nodes {
            stack.push((node, None));
            while let Some((node, state)) = stack.pop() {
                if let Some(state) = state {
                    snapshot.add(Entry { state, node }, &mut families);
                } else if !snapshot.has(&node) {
                    snapshot.push_inputs(node, &mut stack);
                }
            }
        }
        snapshot
    }

    /// Pushes a node with its state, and then the inputs that the walk has not added yet.
    fn push_inputs(&self, node: Arc<Node>, stack: &mut Vec<(Arc<Node>, Option<State>)>) {
        let (state, first) = (node.state.lock().clone(), stack.len() + 1);
        stack.push((node, None));
        for input in op_of(&state).into_iter().flat_map(|op| &op.inputs).filter_map(View::array) {
            if !self.has(input) {
                stack.push((input.clone(), None));
            }
        }
        stack[first - 1].1 = Some(state);
        // Deepest first: an accumulation then meets its terms one at a time.
        if stack.len() > first + 1 {
            let depth = |&n: &usize| stack[n].0.backlog().depth;
            let deepest = (first..stack.len()).max_by_key(depth).unwrap_or(first);
            stack[deepest..].rotate_left(1);
        }
    }

    /// Whether the walk has added a node. Any other node's position is left from an earlier walk.
    fn has(&self, node: &Arc<Node>) -> bool {
        matches!(self.entries.get(node.position()), Some(Some(entry)) if Arc::ptr_eq(&entry.node, node))
    }

    /// The node of a value that the trace reads or has as a root.
    pub fn node(&self, value: ValueId) -> Option<&Arc<Node>> {
        self.entries[value].as_ref().map(|entry| &entry.node)
    }

    /// The state that a value's node had when the snapshot was taken.
    pub fn state(&self, value: ValueId) -> Option<&State> {
        self.entries[value].as_ref().map(|entry| &entry.state)
    }

    pub fn value_of(&self, node: &Arc<Node>) -> Option<ValueId> {
        (0..self.entries.len())
            .find(|&value| self.node(value).is_some_and(|own| Arc::ptr_eq(own, node)))
    }

    /// The trace, unless one of its inputs could not be uploaded.
    pub fn complete_trace(&self) -> Result<&Trace> {
        for entry in self.entries.iter().flatten() {
            if let State::Missing(cause) = &entry.state {
                return Err(Error::clone(cause));
            }
        }
        Ok(&self.trace)
    }

    /// Adds a node whose inputs are all known.
    fn add(&mut self, entry: Entry, families: &mut Families) {
        let value = match &entry.state {
            State::Pending { op, output, was_inlined, .. } => {
                let value = output + self.first_output(op, families);
                self.trace.values[value].usage.was_inlined = *was_inlined;
                value
            }
            state => {
                let value = self.trace.input(Type::new(entry.node.dtype, &entry.node.shape));
                self.trace.values[value].usage.is_argument = matches!(state, State::Argument(_));
                value
            }
        };
        entry.node.position.store(value, Ordering::Relaxed);
        self.entries.resize_with(self.trace.values.len(), || None);
        self.entries[value] = Some(entry);
    }

    /// The first value of an operation's equation, which is added unless another output has added it.
    fn first_output(&mut self, op: &Arc<Op>, families: &mut Families) -> ValueId {
        let has_several = op.outputs.len() > 1;
        if let Some(&first) = has_several.then(|| families.get(&Arc::as_ptr(op))).flatten() {
            return first;
        }
        let inputs = renamed(&op.inputs, |node| node.position());
        let first = self.trace.apply(op.primitive.clone(), inputs, &op.outputs);
        self.checks.extend(op.check.clone());
        if has_several {
            families.insert(Arc::as_ptr(op), first);
            self.siblings.extend(op.siblings.get().cloned());
        }
        first
    }

    /// Finds the values that have more references than the snapshot accounts for. Readers are counted
    /// before their inputs, because another thread can get hold of an input through a view and then
    /// drop the view. In this order one of the two is seen to be held.
    fn mark_held(&mut self, through_views: bool) {
        let Snapshot { trace: Trace { values, equations }, entries, .. } = self;
        let (mut references, mut equations) =
            (vec![1; values.len()], equations.iter().rev().peekable());
        for value in (0..values.len()).rev() {
            if let Some(Entry { node, .. }) = &entries[value] {
                values[value].usage.is_held |=
                    Arc::strong_count(node) > references[value] || node.is_borrowed;
                fence(Ordering::Acquire);
            }
            let Some(equation) = equations.next_if(|equation| equation.outputs.start == value)
            else {
                continue;
            };
            // Each output's node and its entry refer to the operation. Anything else is the node of an
            // output that lies outside the trace, and needs the inputs.
            let mut ops = entries[equation.outputs.clone()]
                .iter()
                .flatten()
                .filter_map(|entry| op_of(&entry.state));
            let is_shared = equation.outputs.len() > 1
                && ops.next().is_some_and(|op| Arc::strong_count(op) > 2 * (1 + ops.count()));
            // Until a view is stored, another thread can reach through it to what lies beneath.
            let is_open = through_views
                && matches!(equation.primitive, Primitive::View)
                && values[value].usage.is_held;
            for input in equation.arrays() {
                references[input] += 1;
                values[input].usage.is_held |= is_shared || is_open;
            }
        }
    }
}

fn op_of(state: &State) -> Option<&Arc<Op>> {
    if let State::Pending { op, .. } = state { Some(op) } else { None }
}
