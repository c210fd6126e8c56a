//! The vertices of the lowered graph.

use std::rc::Rc;
use std::sync::Arc;

use crate::dtype::DType;
use crate::expr::{Function, Invocation, Operator};
use crate::kernels::{Algorithm, Traits};
use crate::layout::{Layout, Shape, count};
use crate::program::{CheckId, Constants};
use crate::trace::{self, Usage, ValueId, Views};

/// The position of a vertex in its graph.
pub(crate) type VertexId = usize;

pub(crate) type View = trace::View<VertexId>;

/// Vertices, each after its inputs. A vertex that no root needs is never computed.
#[derive(Clone, Default)]
pub(crate) struct Graph {
    pub vertices: Vec<Vertex>,
}

/// An array whose elements are numbered, and if need be stored, in row-major order.
#[derive(Clone)]
pub(crate) struct Vertex {
    pub dtype: DType,
    pub shape: Shape,
    pub kind: Kind,
    pub inputs: Views<VertexId>,
    /// The trace's value that has these elements. Without one, nothing can read the vertex later.
    pub value: Option<ValueId>,
    pub usage: Usage,
    pub expense: Expense,
    /// An earlier vertex with the same elements, which is read in place of this one.
    pub original: Option<VertexId>,
    /// The tile of a larger computation that the vertex belongs to. Tiles never share a kernel.
    pub tile: Option<usize>,
}

/// What it would take to compute a value of the trace again, in a later evaluation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Expense {
    /// A map.
    #[default]
    Slight,
    /// A fold for each element that is read.
    PerElement,
    /// A whole algorithm or a stored step, however few elements are read.
    Whole,
}

/// How a vertex is computed. Inputs have the shape of the vertex, unless a variant says otherwise.
#[derive(Clone)]
pub(crate) enum Kind {
    /// An array that is stored before the plan runs.
    Input(Input),
    /// The input itself.
    View,
    Map(Function),
    /// Elements of the first input, a table, at the `u32` positions in the second. The table's
    /// bytes are read as the dtype of the vertex.
    Gather,
    /// A result of a routine. The first inputs are the routine's tables.
    Call(Arc<Invocation>, Field),
    /// The first input, a `u32`. The check fails wherever that input is not below the second.
    Check(CheckId),
    /// A result of an algorithm, whose pattern says what shapes the inputs have.
    Kernel(Rc<Kernel>, Field),
    /// The input itself, which is always stored.
    Materialize,
    /// Each input goes to the positions of its layout. Together they cover the vertex once.
    Concat(Vec<Layout>),
    /// The first input, a whole vertex, with the second at the positions of the layout.
    Update(Box<Layout>),
    /// The first input, with some writes. Each write is a pair of inputs with a shape of their own:
    /// `u32` positions, and values. A position past the end of the vertex is skipped, and writes to
    /// one position must agree. If the first input is no vertex, the positions cover the result.
    Scatter {
        /// How many of the first pairs have, in place of values, positions to copy from. No pair
        /// writes to a position that is copied from.
        moves: usize,
    },
}

/// Where an array that a plan only reads comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    /// An input of the trace.
    Value(ValueId),
    Constants(Constants),
    /// The nth root of the plan that a prepared function runs once, before all its runs.
    Hoisted(usize),
}

/// One of the results of a routine or an algorithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    /// The same for all the results of one use, so that a kernel computes them together.
    pub family: VertexId,
    pub index: usize,
}

/// An algorithm, with its operator if the algorithm is a reduction or a scan.
pub(crate) struct Kernel {
    pub algorithm: Box<dyn Algorithm>,
    pub traits: Traits,
    pub operator: Option<Operator>,
}

impl Kernel {
    pub fn new(algorithm: impl Algorithm + 'static, operator: Option<Operator>) -> Kernel {
        Kernel { traits: algorithm.traits(), algorithm: Box::new(algorithm), operator }
    }
}

impl Graph {
    pub fn dtype(&self, view: &View) -> DType {
        view.dtype_by(|&v| self.vertices[v].dtype)
    }
}

impl Vertex {
    pub fn count(&self) -> u64 {
        count(&self.shape)
    }

    pub fn bytes(&self) -> u64 {
        self.count() * self.dtype.size() as u64
    }

    /// The vertex behind the nth input, unless that input is a constant or an iota.
    pub fn input(&self, n: usize) -> Option<VertexId> {
        self.inputs[n].array().copied()
    }

    /// The vertex that an update or a scatter starts from.
    pub fn base(&self) -> Option<VertexId> {
        matches!(self.kind, Kind::Update(_) | Kind::Scatter { .. }).then(|| self.input(0))?
    }

    /// The vertex behind each input that has one.
    pub fn sources(&self) -> impl Iterator<Item = VertexId> + Clone {
        self.inputs.iter().filter_map(View::array).copied()
    }
}

impl Kind {
    pub fn is_input(&self) -> bool {
        matches!(self, Kind::Input(_))
    }

    /// How many of the first inputs are read at computed positions, and so must be stored. Each
    /// such table is a whole vertex, or a run of one.
    pub fn tables(&self) -> usize {
        match self {
            Kind::Gather => 1,
            Kind::Call(call, _) => call.routine.tables.len(),
            _ => 0,
        }
    }

    pub fn field(&self) -> Option<Field> {
        if let Kind::Call(_, field) | Kind::Kernel(_, field) = self { Some(*field) } else { None }
    }

    /// The same kind, with its family under a new name if it has one.
    pub fn in_family(&self, rename: impl FnOnce(VertexId) -> VertexId) -> Kind {
        let mut kind = self.clone();
        if let Kind::Call(_, field) | Kind::Kernel(_, field) = &mut kind {
            field.family = rename(field.family);
        }
        kind
    }

    pub fn kernel(&self) -> Option<&Rc<Kernel>> {
        if let Kind::Kernel(kernel, _) = self { Some(kernel) } else { None }
    }

    /// Whether kernels write the vertex from its inputs, so that no reader can inline the vertex.
    pub fn is_always_stored(&self) -> bool {
        matches!(self, Kind::Materialize | Kind::Concat(_) | Kind::Update(_) | Kind::Scatter { .. })
    }
}
