//! The part of the graph that some arrays depend on, at one moment.

use std::sync::Arc;
use std::sync::atomic::{Ordering, fence};

use foldhash::HashMap;

use super::node::{Node, Op, State, View};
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
}

struct Entry {
    /// The node's state when it was met. It is first, so that the node drops as the last owner of its
    /// operation.
    state: State,
    node: Arc<Node>,
}

/// The value of each node that has been met, and the first value of each operation with several.
type Known = HashMap<*const (), ValueId>;

impl Snapshot {
    pub fn behind(roots: &[Arc<Node>]) -> Snapshot {
        let expected = roots.first().map_or(0, |root| root.backlog().depth as usize) + 8;
        let (mut snapshot, known) = Snapshot::walk(roots.to_vec(), expected);
        for root in roots {
            snapshot.trace.values[known[&address(root)]].usage.is_root = true;
        }
        snapshot.mark_held(true);
        snapshot
    }

    /// Some lazy nodes in their order, with no roots, to see what their user holds. It is not for running.
    pub fn of_pending(nodes: Vec<Arc<Node>>) -> Snapshot {
        let expected = nodes.len() + 8;
        let mut snapshot = Snapshot::walk(nodes, expected).0;
        snapshot.mark_held(false);
        snapshot
    }

    /// Adds each node after all that it depends on.
    fn walk(nodes: Vec<Arc<Node>>, expected: usize) -> (Snapshot, Known) {
        let trace =
            Trace { values: Vec::with_capacity(expected), equations: Vec::with_capacity(expected) };
        let mut snapshot =
            Snapshot { trace, entries: Vec::with_capacity(expected), checks: Vec::new() };
        let mut known = Known::with_capacity_and_hasher(expected, Default::default());
        // A node is pushed twice: to find its inputs, and then, with its state, to follow them.
        let mut stack: Vec<_> = nodes.into_iter().rev().map(|node| (node, None)).collect();
        while let Some((node, state)) = stack.pop() {
            if let Some(state) = state {
                snapshot.add(Entry { state, node }, &mut known);
            } else if !known.contains_key(&address(&node)) {
                let (state, first) = (node.state.lock().clone(), stack.len() + 1);
                stack.push((node, None));
                let inputs =
                    op_of(&state).into_iter().flat_map(|op| &op.inputs).filter_map(View::array);
                let unseen = inputs.filter(|input| !known.contains_key(&address(input)));
                stack.extend(unseen.map(|input| (input.clone(), None)));
                stack[first - 1].1 = Some(state);
                // Deepest first: an accumulation then meets its terms one at a time.
                if stack.len() > first + 1 {
                    let depth = |&n: &usize| stack[n].0.backlog().depth;
                    let deepest = (first..stack.len()).max_by_key(depth).unwrap_or(first);
                    stack[deepest..].rotate_left(1);
                }
            }
        }
        (snapshot, known)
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
    fn add(&mut self, entry: Entry, known: &mut Known) {
        let value = match &entry.state {
            State::Pending { op, output, was_inlined, .. } => {
                let value = output + self.first_output(op, known);
                self.trace.values[value].usage.was_inlined = *was_inlined;
                value
            }
            state => {
                let value = self.trace.input(Type::new(entry.node.dtype, &entry.node.shape));
                self.trace.values[value].usage.is_argument = matches!(state, State::Argument(_));
                value
            }
        };
        known.insert(address(&entry.node), value);
        self.entries.resize_with(self.trace.values.len(), || None);
        self.entries[value] = Some(entry);
    }

    /// The first value of an operation's equation, which is added unless another output has added it.
    fn first_output(&mut self, op: &Arc<Op>, known: &mut Known) -> ValueId {
        let has_several = op.outputs.len() > 1;
        if let Some(&first) = has_several.then(|| known.get(&address(op))).flatten() {
            return first;
        }
        let inputs = renamed(&op.inputs, |node| known[&address(node)]);
        let first = self.trace.apply(op.primitive.clone(), inputs, &op.outputs);
        self.checks.extend(op.check.clone());
        if has_several {
            known.insert(address(op), first);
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

fn address<T>(shared: &Arc<T>) -> *const () {
    Arc::as_ptr(shared).cast()
}
