//! The graph of lazy arrays. A node is either stored, or an operation on views of other nodes.

mod snapshot;

use std::sync::Arc;

use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::dtype::{Constant, DType};
use crate::error::Error;
use crate::expr::{Function, Invocation, Method};
use crate::gpu::{Buffer, Contents};
use crate::layout::{Layout, Shape, count};
use crate::program::{Check, DeferredError, Variable};
pub(crate) use snapshot::{Graph, Vertex};

/// An array whose elements are numbered, and if need be stored, in row-major order.
pub(crate) struct Node {
    pub dtype: DType,
    pub shape: Shape,
    /// Whether its buffer outlives it, as a table of the device's or as the application's own.
    is_constant: bool,
    /// Whether it depends on an argument of a function that is being prepared.
    pub is_symbolic: bool,
    state: Mutex<State>,
}

#[derive(Clone)]
pub(crate) enum State {
    /// The deferred error is that of any check on the way to this array.
    Stored(Arc<Buffer>, Option<DeferredError>),
    /// An array that each run of a prepared function gives anew.
    Argument(Variable),
    /// An operation's own table, which could not be uploaded. Evaluations report why.
    Missing(Arc<Error>),
    Pending {
        op: Arc<Op>,
        backlog: Backlog,
        /// Whether an earlier evaluation has computed it without storing it.
        inlined: bool,
    },
}

pub(crate) struct Op {
    pub kind: Kind,
    pub inputs: SmallVec<[View; 2]>,
}

/// Inputs have the shape of the node, unless a variant says otherwise.
pub(crate) enum Kind {
    /// The input itself.
    View,
    Map(Function),
    /// Elements of the first input, a table, at the `u32` positions in the second. Its bytes are
    /// read as the dtype of this node.
    Gather,
    /// The nth result of a routine. The first inputs are its tables. The nodes of its other results
    /// share the `Arc`.
    Call(Arc<Invocation>, usize),
    /// The first input, a `u32`. Where it is not below the second, the check fails.
    Check(Arc<Check>),
    /// The nth result of a method. The nodes of its other results share the `Arc`.
    Core(Arc<Method>, usize),
    /// Each input goes to the positions of its layout. Together they cover the node once.
    Join(Vec<Layout>),
    /// The first input, a whole node, with the second at the positions of the layout.
    Update(Box<Layout>),
    /// The first input, with the third at those `u32` positions in the second that it has. These
    /// two have a shape of their own. Writes to one position must agree. If the first input is no
    /// node, the positions cover it.
    Scatter,
}

impl Kind {
    /// How many of the first inputs are read at computed positions, and so must be stored. Each is a
    /// whole node, or a window of one.
    pub fn tables(&self) -> usize {
        match self {
            Kind::Gather => 1,
            Kind::Call(call, _) => call.routine.tables.len(),
            _ => 0,
        }
    }

    /// If it is one result of several: what identifies them all, and which it is.
    pub fn family(&self) -> Option<(*const (), usize)> {
        match self {
            Kind::Call(call, n) => Some((Arc::as_ptr(call).cast(), *n)),
            Kind::Core(method, n) => Some((Arc::as_ptr(method).cast(), *n)),
            _ => None,
        }
    }

    /// Whether it is one of several results of a routine or a fold.
    pub fn has_relatives(&self) -> bool {
        match self {
            Kind::Call(call, _) => call.routine.results.len() > 1,
            Kind::Core(method, _) => {
                method.operator().is_some_and(|fold| fold.combine.results.len() > 1)
            }
            _ => false,
        }
    }

    /// Whether kernels write it in parts, so that it is always stored.
    pub fn is_pieced(&self) -> bool {
        matches!(self, Kind::Join(_) | Kind::Update(_) | Kind::Scatter)
    }
}

#[derive(Clone)]
pub(crate) struct View {
    pub source: Source,
    pub layout: Layout,
}

#[derive(Clone)]
pub(crate) enum Source {
    Node(Arc<Node>),
    /// The same value at every position.
    Constant(Constant),
    /// The same, with a value that each run of a prepared function gives anew.
    Variable(Variable, DType),
    /// Each position, as a `u32`.
    Positions,
}

/// The unevaluated work behind a node. A shared ancestor is counted once for each path to it, and
/// ancestors may have been stored since, so these are upper bounds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Backlog {
    pub depth: u32,
    pub nodes: u32,
    /// In the stored arrays that it reads.
    pub bytes: u64,
}

impl View {
    pub fn whole(node: &Arc<Node>) -> View {
        View { source: Source::Node(node.clone()), layout: Layout::dense(&node.shape) }
    }

    pub fn constant(constant: Constant, shape: &[usize]) -> View {
        View { source: Source::Constant(constant), layout: Layout::uniform(shape) }
    }

    pub fn dtype(&self) -> DType {
        match &self.source {
            Source::Node(node) => node.dtype,
            Source::Constant(constant) => constant.dtype,
            Source::Variable(_, dtype) => *dtype,
            Source::Positions => DType::U32,
        }
    }

    fn is_symbolic(&self) -> bool {
        self.node().map_or(matches!(self.source, Source::Variable(..)), |node| node.is_symbolic)
    }

    pub fn node(&self) -> Option<&Arc<Node>> {
        match &self.source {
            Source::Node(node) => Some(node),
            _ => None,
        }
    }
}

impl Node {
    pub fn stored(dtype: DType, shape: Shape, contents: Contents, is_constant: bool) -> Arc<Node> {
        let state = Mutex::new(State::Stored(contents.0, contents.1));
        Arc::new(Node { dtype, shape, is_constant, is_symbolic: false, state })
    }

    pub fn argument(dtype: DType, shape: Shape, variable: Variable) -> Arc<Node> {
        let state = Mutex::new(State::Argument(variable));
        Arc::new(Node { dtype, shape, is_constant: true, is_symbolic: true, state })
    }

    pub fn missing(dtype: DType, shape: Shape, cause: Error) -> Arc<Node> {
        let state = Mutex::new(State::Missing(cause.into()));
        Arc::new(Node { dtype, shape, is_constant: true, is_symbolic: false, state })
    }

    pub fn pending(dtype: DType, shape: Shape, mut op: Op) -> Arc<Node> {
        if count(&shape) == 0 {
            // So that no kernel, and no layout in one, is ever empty.
            let nothing = View::constant(Constant::nearest(0.0, dtype), &shape);
            op = Op { kind: Kind::View, inputs: [nothing].into_iter().collect() };
        }
        let mut backlog = Backlog { depth: 1, nodes: 1, bytes: 0 };
        for input in op.inputs.iter().filter_map(View::node).map(|node| node.backlog()) {
            backlog.depth = backlog.depth.max(input.depth.saturating_add(1));
            backlog.nodes = backlog.nodes.saturating_add(input.nodes);
            backlog.bytes = backlog.bytes.saturating_add(input.bytes);
        }
        let is_symbolic = op.inputs.iter().any(View::is_symbolic);
        let state = Mutex::new(State::Pending { op: Arc::new(op), backlog, inlined: false });
        Arc::new(Node { dtype, shape, is_constant: false, is_symbolic, state })
    }

    pub fn count(&self) -> u64 {
        count(&self.shape)
    }

    pub fn bytes(&self) -> u64 {
        self.count() * self.dtype.size() as u64
    }

    /// This array as an input. A view of a view refers straight to what lies beneath.
    pub fn view(self: &Arc<Self>) -> View {
        match &*self.state.lock() {
            State::Pending { op, .. } if matches!(op.kind, Kind::View) => op.inputs[0].clone(),
            _ => View::whole(self),
        }
    }

    /// The node whose buffer would hold this array: another, if this only reshapes that one.
    pub fn owner(self: &Arc<Self>) -> Arc<Node> {
        let view = self.view();
        view.node().filter(|node| view.layout.covers(node.count())).unwrap_or(self).clone()
    }

    /// Whether it is yet to be computed from a node that is far larger.
    pub fn shrinks(&self) -> bool {
        let State::Pending { op, .. } = &*self.state.lock() else { return false };
        op.inputs
            .iter()
            .filter_map(View::node)
            .any(|input| input.bytes() / 16 >= self.bytes().max(256))
    }

    pub fn buffer(&self) -> Option<Arc<Buffer>> {
        match &*self.state.lock() {
            State::Stored(buffer, _) => Some(buffer.clone()),
            _ => None,
        }
    }

    pub fn op(&self) -> Option<Arc<Op>> {
        match &*self.state.lock() {
            State::Pending { op, .. } => Some(op.clone()),
            _ => None,
        }
    }

    pub fn deferred_error(&self) -> Option<DeferredError> {
        match &*self.state.lock() {
            State::Stored(_, error) => error.clone(),
            _ => None,
        }
    }

    pub fn backlog(&self) -> Backlog {
        match &*self.state.lock() {
            State::Pending { backlog, .. } => *backlog,
            _ => Backlog { bytes: self.bytes(), ..Backlog::default() },
        }
    }

    pub fn set_backlog(&self, measured: Backlog) {
        if let State::Pending { backlog, .. } = &mut *self.state.lock() {
            *backlog = measured;
        }
    }

    pub fn mark_inlined(&self) {
        if let State::Pending { inlined, .. } = &mut *self.state.lock() {
            *inlined = true;
        }
    }

    /// Gives the node its result, which lets go of its inputs.
    pub fn store(&self, buffer: Arc<Buffer>, error: Option<DeferredError>) {
        let _old = std::mem::replace(&mut *self.state.lock(), State::Stored(buffer, error));
    }

    /// Moves the inputs onto `orphans`, unless a snapshot still shares them.
    fn take_inputs(&mut self, orphans: &mut Vec<Arc<Node>>) {
        let State::Pending { op, .. } = self.state.get_mut() else { return };
        for view in Arc::get_mut(op).into_iter().flat_map(|op| op.inputs.drain(..)) {
            if let Source::Node(node) = view.source {
                orphans.push(node);
            }
        }
    }
}

/// A loop in place of the recursion that would overflow the stack on a long chain.
impl Drop for Node {
    fn drop(&mut self) {
        let mut orphans = Vec::new();
        self.take_inputs(&mut orphans);
        while let Some(node) = orphans.pop() {
            if let Some(mut node) = Arc::into_inner(node) {
                node.take_inputs(&mut orphans);
            }
        }
    }
}
