//! A group: the nodes that one kernel computes, as terms over its index space.

use smallvec::SmallVec;

use super::Cut;
use crate::dtype::{Constant, DType};
use crate::expr::{Function, Reducer, Sweep};
use crate::graph::{Graph, Kind, View};
use crate::layout::{Layout, Shape};

/// Larger kernels take long to compile and run out of registers. A costly operation counts as several.
pub(super) const MAX_OPERATIONS: usize = 128;
/// An item of this many words for each of 256 threads fits in workgroup memory.
const MAX_ITEM_WORDS: usize = 12;

pub(crate) type TermId = usize;

/// A value for each index. Nodes are named by their vertex.
pub(crate) enum Term {
    Load(usize, Layout),
    Constant(Constant),
    Positions(Layout),
    Same(TermId),
    Apply(Function, DType, SmallVec<[TermId; 3]>),
    /// An element of a stored node.
    Gather(usize, DType, TermId),
    /// A reduction or a scan. Beneath a reduction, terms have the reduced axes too.
    Reduce(Reducer, SmallVec<[TermId; 3]>),
}

pub(crate) struct Output {
    pub vertex: usize,
    pub layout: Layout,
    pub term: TermId,
    pub cut: Cut,
}

impl Output {
    /// The node that an assignment starts from.
    pub fn base(&self, graph: &Graph) -> Option<usize> {
        let vertex = &graph.vertices[self.vertex];
        vertex.op().filter(|op| matches!(op.kind, Kind::Update(_))).and(vertex.inputs[0])
    }
}

pub(crate) struct Reduction {
    pub shape: Shape,
    /// If there is one, this is a scan, and no axis is reduced.
    pub sweep: Option<Sweep>,
    /// Whether it runs along memory. Siblings that differ in this want different kernels.
    along_memory: bool,
    /// In its item.
    words: usize,
}

impl Reduction {
    /// The reduction of `inputs` over all but their first `kept` axes.
    pub(super) fn of(inputs: &[View], kept: usize, sweep: Option<Sweep>) -> Reduction {
        let lead = &inputs.iter().find(|input| input.node().is_some()).unwrap_or(&inputs[0]).layout;
        Reduction {
            shape: lead.shape()[kept..].into(),
            sweep,
            along_memory: sweep.is_some() || lead.fastest_axis().is_none_or(|axis| axis >= kept),
            words: inputs.iter().map(|input| input.dtype().words()).sum(),
        }
    }
}

pub(crate) struct Group {
    /// A group depends only on those of higher levels.
    pub(super) level: u32,
    pub shape: Shape,
    pub reduction: Option<Reduction>,
    pub terms: Vec<Term>,
    pub outputs: Vec<Output>,
    /// The vertices that it loads or stores.
    pub buffers: SmallVec<[usize; 8]>,
    pub(super) operations: usize,
}

impl Group {
    pub(super) fn new(level: u32, shape: Shape) -> Group {
        let (terms, outputs, buffers) = Default::default();
        Group { level, shape, reduction: None, terms, outputs, buffers, operations: 0 }
    }

    pub(super) fn push(&mut self, term: Term) -> TermId {
        self.terms.push(term);
        self.terms.len() - 1
    }

    /// Replaces a term by an operation, which may be a sibling for the group's reduction.
    pub(super) fn define(&mut self, id: TermId, term: Term, reduction: Option<Reduction>) {
        self.operations += match term {
            Term::Apply(function, dtype, _) => 1 + function.cost(dtype) as usize / 32,
            _ => 1,
        };
        self.terms[id] = term;
        if let Some(mut reduction) = reduction {
            reduction.words += self.reduction.as_ref().map_or(0, |own| own.words);
            self.reduction = Some(reduction);
        }
    }

    pub(super) fn write(&mut self, vertex: usize, layout: Layout, term: TermId, cut: Cut) {
        self.bind(vertex);
        self.operations += 1;
        self.outputs.push(Output { vertex, layout, term, cut });
    }

    pub(super) fn bind(&mut self, vertex: usize) {
        if !self.buffers.contains(&vertex) {
            self.buffers.push(vertex);
        }
    }

    /// The vertices whose buffers it needs.
    pub fn needs<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = usize> + 'a {
        let bases = self.outputs.iter().filter_map(|output| output.base(graph));
        self.buffers.iter().copied().chain(bases)
    }

    pub(super) fn accepts(&self, reduction: &Option<Reduction>) -> bool {
        let (Some(own), Some(new)) = (&self.reduction, reduction) else { return true };
        (&own.shape, own.sweep, own.along_memory) == (&new.shape, new.sweep, new.along_memory)
            && own.words + new.words <= MAX_ITEM_WORDS
    }

    pub(super) fn bindings(&self) -> usize {
        self.bindings_with([], false)
    }

    /// The bindings needed after adding `vertices`. A reduction may need one for its parts.
    pub(super) fn bindings_with(
        &self,
        vertices: impl IntoIterator<Item = usize>,
        reduces: bool,
    ) -> usize {
        let mut added: SmallVec<[usize; 4]> = SmallVec::new();
        for vertex in vertices {
            if !self.buffers.contains(&vertex) && !added.contains(&vertex) {
                added.push(vertex);
            }
        }
        self.buffers.len() + added.len() + usize::from(reduces || self.reduction.is_some())
    }

    /// Whether each thread reads `vertex` only at the positions that it writes through `target`,
    /// so that the two can share a buffer.
    pub fn reads_in_step(&self, vertex: usize, target: &Layout) -> bool {
        self.terms.iter().all(|term| match term {
            Term::Load(v, layout) if *v == vertex => layout == target && self.reduction.is_none(),
            Term::Gather(v, ..) => *v != vertex,
            _ => true,
        })
    }
}
