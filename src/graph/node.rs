//! Lazy arrays. Each is stored, or an output of a primitive on views of other arrays.

use std::any::Any;
use std::panic::Location;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use smallvec::{SmallVec, smallvec};

use super::unused::{Mark, Unused};
use crate::dtype::{Constant, DType};
use crate::error::Error;
use crate::gpu::{Buffer, Contents};
use crate::layout::{Shape, count};
use crate::program::{Check, DeferredError, Variable};
use crate::trace::{self, Primitive, Source, Type, Views};

pub(crate) type View = trace::View<Arc<Node>>;

/// An array whose elements are numbered, and if need be stored, in row-major order.
pub(crate) struct Node {
    pub dtype: DType,
    pub shape: Shape,
    /// Whether the node's buffer is the application's own, which no kernel may overwrite.
    pub(super) is_borrowed: bool,
    /// Whether the node depends on an argument of a function that is being traced.
    pub is_symbolic: bool,
    /// The node's place in the order of creation, if it depends on an argument of a function that
    /// is being transformed. Otherwise 0.
    pub serial: u64,
    /// The longest chain of algorithms that led to the node, stored or not.
    pub generation: u32,
    /// Whether the node was stored before its user asked for anything.
    ran_unasked: AtomicBool,
    /// Whether a write into the node has been recorded. Such a write can reuse the node's buffer if
    /// nothing else reads it.
    is_written: AtomicBool,
    pub unused: Unused<Node>,
    /// Whether the node is or was a lazy view. Other nodes spare their readers the lock on the state.
    is_view: AtomicBool,
    /// The fields of the node's [`Backlog`].
    backlog: [AtomicU32; 2],
    /// The node's value in the latest snapshot, which spares the snapshot a hash table.
    pub(super) position: AtomicUsize,
    /// The user's call that made the node, for errors.
    line: OnceLock<&'static Location<'static>>,
    pub(super) state: Mutex<State>,
}

#[derive(Clone)]
pub(crate) enum State {
    /// A buffer, and the error of any check on the way to the buffer's elements.
    Stored(Arc<Buffer>, Option<DeferredError>),
    /// An argument of a traced function, which has no elements.
    Argument(Variable),
    /// A table that an operation made on the host and could not upload. Evaluations report why.
    Missing(Arc<Error>),
    Pending {
        op: Arc<Op>,
        /// Which of the operation's outputs the node is.
        output: usize,
        /// Whether an earlier evaluation has computed the node without storing it.
        was_inlined: bool,
    },
}

/// One use of a primitive, which the nodes of all its outputs share.
pub(crate) struct Op {
    pub primitive: Primitive,
    pub inputs: Views<Arc<Node>>,
    pub outputs: SmallVec<[Type; 1]>,
    /// What a [`Primitive::Check`] reports when it fails.
    pub check: Option<Arc<Check>>,
    /// What a [`Primitive::Subroutine`] calls, which only `transform` can read.
    pub subroutine: Option<Arc<dyn Any + Send + Sync>>,
    /// The nodes of all the outputs, if the operation is too costly to run once for each.
    pub(super) siblings: OnceLock<Box<[Weak<Node>]>>,
}

/// The unevaluated work behind a node. A shared ancestor is counted once for each path to it, and
/// ancestors may have been stored since, so these are upper bounds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Backlog {
    /// The longest chain of operations.
    pub depth: u32,
    pub operations: u32,
}

impl View {
    /// All of a node, under its own shape.
    pub fn of(node: &Arc<Node>) -> View {
        node.unused.clear();
        View::whole(node.clone(), &node.shape)
    }

    pub fn dtype(&self) -> DType {
        self.dtype_by(|node| node.dtype)
    }
}

impl Op {
    /// An operation with one output.
    pub fn new(primitive: Primitive, inputs: Views<Arc<Node>>, dtype: DType, shape: Shape) -> Op {
        Op::with_outputs(primitive, inputs, smallvec![Type { dtype, shape }])
    }

    pub fn with_outputs(
        primitive: Primitive,
        inputs: Views<Arc<Node>>,
        outputs: SmallVec<[Type; 1]>,
    ) -> Op {
        Op { primitive, inputs, outputs, check: None, subroutine: None, siblings: OnceLock::new() }
    }

    /// Makes an evaluation of any of these outputs store all of them that are still alive.
    pub fn keep_together<'a>(&self, outputs: impl Iterator<Item = &'a Arc<Node>>) {
        self.siblings.get_or_init(|| outputs.map(Arc::downgrade).collect());
    }

    pub fn is_kept_together(&self) -> bool {
        self.siblings.get().is_some()
    }
}

impl Node {
    fn new(Type { dtype, shape }: Type, state: State) -> Node {
        Node {
            dtype,
            shape,
            is_borrowed: matches!(&state, State::Stored(buffer, _) if buffer.is_borrowed()),
            is_symbolic: matches!(state, State::Argument(_)),
            serial: 0,
            generation: 0,
            ran_unasked: false.into(),
            is_written: false.into(),
            unused: Unused::of_new_node(),
            is_view: matches!(&state, State::Pending { op, .. } if matches!(op.primitive, Primitive::View)).into(),
            backlog: Default::default(),
            position: 0.into(),
            line: OnceLock::new(),
            state: Mutex::new(state),
        }
    }

    pub fn stored(dtype: DType, shape: Shape, (buffer, error): Contents) -> Arc<Node> {
        Arc::new(Node::new(Type { dtype, shape }, State::Stored(buffer, error)))
    }

    pub(super) fn argument(ty: Type, variable: Variable) -> Arc<Node> {
        Arc::new(Node::new(ty, State::Argument(variable)))
    }

    /// An argument of a function that is being transformed. It belongs to no [`Tracer`](super::Tracer).
    pub fn placeholder(ty: Type) -> Arc<Node> {
        let mut node = Node::new(ty, State::Argument(Variable { tracer: u32::MAX, index: 0 }));
        node.serial = Node::next_serial();
        Arc::new(node)
    }

    /// A number above the [`serial`](Self::serial) of every node so far.
    pub fn next_serial() -> u64 {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        SERIALS.fetch_add(1, Ordering::Relaxed)
    }

    /// Whether the node depends on a [`placeholder`](Self::placeholder).
    pub fn is_transformed(&self) -> bool {
        self.serial > 0
    }

    pub fn missing(dtype: DType, shape: Shape, cause: Error) -> Arc<Node> {
        Arc::new(Node::new(Type { dtype, shape }, State::Missing(cause.into())))
    }

    /// The array of the elements of a view.
    pub fn of_view(mut view: View) -> Arc<Node> {
        let (dtype, shape) = (view.dtype(), view.layout.shape());
        if count(&shape) == 0 {
            view = View::constant(Constant::whole(0, dtype), &shape);
        }
        Node::pending(Arc::new(Op::new(Primitive::View, smallvec![view], dtype, shape)), 0)
    }

    /// The node of an operation's nth output. An empty output is a constant, so that no kernel, and
    /// no layout in a kernel, is ever empty.
    pub fn output(op: Arc<Op>, output: usize) -> Arc<Node> {
        match &op.outputs[output] {
            Type { dtype, shape } if count(shape) == 0 => {
                Node::of_view(View::constant(Constant::whole(0, *dtype), shape))
            }
            _ => Node::pending(op, output),
        }
    }

    fn pending(op: Arc<Op>, output: usize) -> Arc<Node> {
        let ty = op.outputs[output].clone();
        let (mut backlog, mut is_symbolic) = (Backlog { depth: 1, operations: 1 }, false);
        let (mut generation, mut is_transformed) = (0, false);
        for input in &op.inputs {
            is_symbolic |= matches!(input.source, Source::Variable(..));
            let Some(node) = input.array() else { continue };
            let behind = node.backlog();
            backlog.depth = backlog.depth.max(behind.depth.saturating_add(1));
            backlog.operations = backlog.operations.saturating_add(behind.operations);
            generation = generation.max(node.generation);
            is_symbolic |= node.is_symbolic;
            is_transformed |= node.is_transformed();
        }
        if let Primitive::Update(_) | Primitive::Scatter(..) = op.primitive
            && let Some(base) = op.inputs[0].array().filter(|base| base.count() == ty.count())
        {
            base.is_written.store(true, Ordering::Relaxed);
        }
        let generation = generation.wrapping_add(op.primitive.is_algorithm().into());
        let mut node = Node::new(ty, State::Pending { op, output, was_inlined: false });
        (node.is_symbolic, node.generation) = (is_symbolic, generation);
        node.serial = if is_transformed { Node::next_serial() } else { 0 };
        node.set_backlog(backlog);
        Arc::new(node)
    }

    pub fn count(&self) -> u64 {
        count(&self.shape)
    }

    pub fn bytes(&self) -> u64 {
        self.count() * self.dtype.size() as u64
    }

    /// This array as an input. A view refers straight to its base, unless the view is a small part
    /// of a base that has been written to since. That part can then be stored ahead of the write.
    pub fn view(self: &Arc<Self>) -> View {
        self.unused.clear();
        let is_outdated =
            |base: &Arc<Node>| base.is_written.load(Ordering::Relaxed) && self.is_part_of(base);
        if self.is_view.load(Ordering::Acquire)
            && let State::Pending { op, .. } = &*self.state.lock()
            && !op.inputs[0].array().is_some_and(is_outdated)
        {
            return op.inputs[0].clone();
        }
        View::of(self)
    }

    /// Whether a write into this node may be meant for another: nothing has used the node,
    /// one handle holds it, and it is a write into a view, or a view of an array that something else holds.
    pub fn is_unused_view(self: &Arc<Self>) -> bool {
        let is_held = |base: &Weak<Node>| {
            let is_base = |input: &&Arc<Node>| Arc::as_ptr(input) == base.as_ptr();
            let own =
                |op: Arc<Op>| op.inputs.iter().filter_map(View::array).filter(is_base).count();
            base.strong_count() > self.op().map_or(0, own)
        };
        Arc::strong_count(self) == 1
            && self.unused.mark().is_some_and(|mark| match mark {
                Mark::ViewOf(base) => is_held(base),
                Mark::Write { .. } => true,
            })
    }

    /// Whether this view of `base` would save memory if it were stored and `base` dropped.
    pub fn is_part_of(&self, base: &Node) -> bool {
        self.count() <= base.count() / 2
    }

    /// The node that this one only reshapes, if there is one.
    pub fn reshapes(self: &Arc<Self>) -> Option<Arc<Node>> {
        let View { source: Source::Array(base), layout } = self.view() else { return None };
        (!Arc::ptr_eq(&base, self) && layout.covers(base.count())).then_some(base)
    }

    /// The node whose buffer would hold this array: another node, if this one only reshapes it.
    pub fn owner(self: &Arc<Self>) -> Arc<Node> {
        self.reshapes().map_or_else(|| self.clone(), |base| base.owner())
    }

    pub fn contents(&self) -> Option<Contents> {
        match &*self.state.lock() {
            State::Stored(buffer, error) => Some((buffer.clone(), error.clone())),
            _ => None,
        }
    }

    pub fn is_stored(&self) -> bool {
        matches!(*self.state.lock(), State::Stored(..))
    }

    pub fn op(&self) -> Option<Arc<Op>> {
        self.producer().map(|(op, _)| op)
    }

    /// The operation of a lazy node, and which of its outputs the node is.
    pub fn producer(&self) -> Option<(Arc<Op>, usize)> {
        match &*self.state.lock() {
            State::Pending { op, output, .. } => Some((op.clone(), *output)),
            _ => None,
        }
    }

    pub fn backlog(&self) -> Backlog {
        let [depth, operations] = self.backlog.each_ref().map(|n| n.load(Ordering::Relaxed));
        Backlog { depth, operations }
    }

    pub fn set_backlog(&self, Backlog { depth, operations }: Backlog) {
        self.backlog[0].store(depth, Ordering::Relaxed);
        self.backlog[1].store(operations, Ordering::Relaxed);
    }

    pub(super) fn position(&self) -> usize {
        self.position.load(Ordering::Relaxed)
    }

    pub fn line(&self) -> Option<&'static Location<'static>> {
        self.line.get().copied()
    }

    pub fn set_line(&self, line: &'static Location<'static>) {
        _ = self.line.set(line);
    }

    pub fn ran_unasked(&self) -> bool {
        self.ran_unasked.load(Ordering::Relaxed)
    }

    pub fn set_ran_unasked(&self, is_so: bool) {
        self.ran_unasked.store(is_so, Ordering::Relaxed);
    }

    pub fn mark_inlined(&self) {
        if let State::Pending { was_inlined, .. } = &mut *self.state.lock() {
            *was_inlined = true;
        }
    }

    /// Gives the node its elements, which lets go of its inputs.
    pub fn store(&self, (buffer, error): Contents) {
        self.set_backlog(Backlog::default());
        let _old = std::mem::replace(&mut *self.state.lock(), State::Stored(buffer, error));
    }

    /// Makes the node a view of all of `other`, which has the same dtype and as many elements. Call
    /// this under the graph's lock.
    pub fn redirect(&self, other: &Arc<Node>) {
        let inputs = smallvec![View::whole(other.clone(), &self.shape)];
        let op = Arc::new(Op::new(Primitive::View, inputs, self.dtype, self.shape.clone()));
        let state = State::Pending { op, output: 0, was_inlined: false };
        let _old = std::mem::replace(&mut *self.state.lock(), state);
        self.is_view.store(true, Ordering::Release);
    }

    /// Moves the node's inputs onto `orphans`, unless something else shares its operation.
    fn take_inputs(&mut self, orphans: &mut SmallVec<[Arc<Node>; 4]>) {
        let State::Pending { op, .. } = self.state.get_mut() else { return };
        for view in Arc::get_mut(op).into_iter().flat_map(|op| &mut op.inputs) {
            if let Source::Array(node) = std::mem::replace(&mut view.source, Source::Iota) {
                orphans.push(node);
            }
        }
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // A loop in place of the recursion that would overflow the stack on a long chain.
        let mut orphans = SmallVec::new();
        self.take_inputs(&mut orphans);
        while let Some(node) = orphans.pop() {
            if let Some(mut node) = Arc::into_inner(node) {
                node.take_inputs(&mut orphans);
            }
        }
    }
}
