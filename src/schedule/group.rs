//! A group: the vertices that one kernel computes, as terms over its index space.

use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;

use super::cut::Cut;
use crate::dtype::{Constant, DType};
use crate::expr::{Function, Invocation, Routine};
use crate::ir::{Graph, Kernel, Kind, Vertex, VertexId};
use crate::kernels::{Algorithm, Rowwise};
use crate::layout::{AxisPermutation, Layout, Shape};
use crate::program::{CheckId, Side, TuningProfile, Variable};

/// The most words in a fold's item, so that an item for each of 256 threads fits in workgroup
/// memory.
const MAX_ITEM_WORDS: usize = 12;

/// The position of a term in its group.
pub(crate) type TermId = usize;

/// A value for each index of a group.
pub(crate) enum Term {
    Load(VertexId, Layout),
    Constant(Constant),
    Variable(Variable, DType),
    Iota(Layout),
    /// The value of another term.
    Same(TermId),
    Apply(Function, DType, SmallVec<[TermId; 3]>),
    Gather(Table, DType, TermId),
    /// All the results of a routine.
    Call(Arc<Invocation>, Vec<Table>, SmallVec<[TermId; 3]>),
    Check(CheckId, [TermId; 2]),
    /// All the results of an algorithm. The terms beneath have the shapes of the algorithm's inputs.
    Kernel(Rc<Kernel>, SmallVec<[TermId; 3]>),
    /// All the results of a reduction of the group's own rows, in a phase before the group's store.
    Phase(usize, Rc<Kernel>, SmallVec<[TermId; 3]>),
    /// The nth result of a routine or an algorithm.
    Field(TermId, usize, DType),
}

/// A run of a stored vertex's elements, to be indexed at computed positions.
#[derive(Clone, Copy)]
pub(crate) struct Table {
    pub vertex: VertexId,
    pub start: u64,
    pub len: u64,
}

impl Table {
    pub fn of(vertex: VertexId, run: &Layout) -> Table {
        Table { vertex, start: run.offset as u64, len: run.count() }
    }
}

/// A term that a group stores.
pub(crate) struct Output {
    pub vertex: VertexId,
    pub layout: Layout,
    /// In a scatter, the term whose positions take the place of the layout.
    pub positions: Option<TermId>,
    pub term: TermId,
    pub cut: Cut,
}

/// The algorithm of a group, into whose loads and store the group's maps fuse.
pub(crate) struct FusionRoot {
    pub kernel: Rc<Kernel>,
    /// The axes that a reduction or a product folds away. For other algorithms, the inputs' axes.
    pub shape: Shape,
    /// How the algorithm's results lie in the group's index space, unless they lie as they are.
    pub permutation: Option<AxisPermutation>,
    /// Whether a fold runs along memory. Folds that differ in this want different kernels.
    pub(super) along_memory: bool,
    /// The 32-bit words in one item of all the group's folds.
    pub(super) item_words: usize,
}

impl FusionRoot {
    /// The fusion root that a vertex needs, if the vertex is the result of an algorithm.
    pub(super) fn of(graph: &Graph, vertex: &Vertex) -> Option<FusionRoot> {
        let (kernel, inputs) = (vertex.kind.kernel()?, &vertex.inputs);
        let mut fields = inputs
            .iter()
            .enumerate()
            .filter(|(n, _)| kernel.traits.hook_of(*n) == 0)
            .map(|field| field.1);
        let lead = fields.find(|input| input.array().is_some()).or(inputs.first());
        let lead = lead.map_or_else(|| Layout::dense(&[]), |lead| lead.layout.clone());
        let kept = if kernel.traits.pattern.contracts() { vertex.shape.len() } else { 0 };
        Some(FusionRoot {
            kernel: kernel.clone(),
            shape: lead.shape()[kept..].into(),
            permutation: None,
            along_memory: lead.fastest_axis().is_none_or(|axis| axis >= kept),
            item_words: inputs.iter().map(|input| graph.dtype(input).words()).sum(),
        })
    }

    /// Whether the algorithm is a reduction or a scan.
    fn folds(&self) -> bool {
        self.kernel.operator.is_some()
    }

    /// Whether one kernel can do both folds, side by side.
    fn is_sibling(&self, other: &FusionRoot) -> bool {
        let way = |Kernel { traits, operator, .. }: &Kernel| {
            // Only a reduction's shape depends on whether its operator keeps the order.
            operator.as_ref().map(|operator| {
                (traits.pattern, traits.pattern.contracts() && operator.commutative)
            })
        };
        self.folds()
            && way(&self.kernel) == way(&other.kernel)
            && (&self.shape, self.along_memory) == (&other.shape, other.along_memory)
    }
}

/// What all the phases of a group have in common.
pub(crate) struct Phases {
    /// How many of the group's axes number its rows.
    pub kept: usize,
    /// The 32-bit words in the items of all the phases.
    pub(super) item_words: usize,
}

#[derive(Default)]
pub(crate) struct Group {
    /// A group depends only on groups of higher levels.
    pub(super) level: u32,
    /// The tile that the group's outputs belong to.
    pub(super) tile: Option<usize>,
    pub shape: Shape,
    /// A group with no fusion root is a map.
    pub root: Option<FusionRoot>,
    /// The reductions of its own rows that a map computes.
    pub phases: Option<Phases>,
    pub terms: Vec<Term>,
    pub outputs: Vec<Output>,
    /// The vertices that the group loads or stores. A vertex larger than a binding is listed once
    /// for each view of it.
    pub buffers: SmallVec<[VertexId; 8]>,
    /// The size of the kernel, in which a costly operation counts as several.
    pub(super) operations: usize,
    has_checks: bool,
    /// Whether the group calls a routine of unbounded cost.
    loops: bool,
    /// For each routine and algorithm in the group: its family, where it is read, and its term.
    families: Vec<(VertexId, Side, Layout, TermId)>,
}

impl Group {
    pub(super) fn new(level: u32, tile: Option<usize>, shape: Shape) -> Group {
        Group { level, tile, shape, ..Group::default() }
    }

    #[inline]
    pub(super) fn push(&mut self, term: Term) -> TermId {
        self.terms.push(term);
        self.terms.len() - 1
    }

    /// Replaces a term by an operation, whose algorithm may be a sibling of the group's.
    pub(super) fn define(
        &mut self,
        id: TermId,
        term: Term,
        root: Option<FusionRoot>,
        profile: &TuningProfile,
    ) {
        let weight = |cost: u32| (cost / profile.operation_cost) as usize;
        self.operations += match &term {
            Term::Apply(function, dtype, _) => 1 + weight(function.cost(*dtype)),
            Term::Call(call, ..) => 1 + weight(call.routine.cost).min(profile.bulky_operations),
            Term::Check(..) => profile.bulky_operations,
            Term::Field(..) => 0,
            _ => 1,
        };
        self.has_checks |= matches!(term, Term::Check(..));
        self.loops |=
            matches!(&term, Term::Call(call, ..) if call.routine.cost >= Routine::UNBOUNDED);
        self.terms[id] = term;
        if let Some(mut root) = root {
            root.item_words += self.root.as_ref().map_or(0, |own| own.item_words);
            self.root = Some(root);
        }
    }

    /// The term that already has all the results of a family, under this layout.
    pub(super) fn family_term(
        &self,
        family: VertexId,
        side: Side,
        layout: &Layout,
    ) -> Option<TermId> {
        let matches =
            |known: &&(_, _, _, _)| (known.0, known.1, &known.2) == (family, side, layout);
        self.families.iter().find(matches).map(|known| known.3)
    }

    /// Reserves the term that is to have all the results of a family. Until it is defined, the term
    /// is a placeholder.
    pub(super) fn add_family(&mut self, family: VertexId, side: Side, layout: &Layout) -> TermId {
        let term = self.push(Term::Iota(layout.clone()));
        self.families.push((family, side, layout.clone(), term));
        term
    }

    pub(super) fn write(&mut self, output: Output, is_large: bool) {
        self.bind(output.vertex, is_large);
        self.operations += 1;
        self.outputs.push(output);
    }

    pub(super) fn bind(&mut self, vertex: VertexId, is_large: bool) {
        if is_large || !self.buffers.contains(&vertex) {
            self.buffers.push(vertex);
        }
    }

    /// The vertices whose buffers the group needs.
    pub fn needs<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = VertexId> + 'a {
        let bases = self.outputs.iter().filter_map(|output| graph.vertices[output.vertex].base());
        self.buffers.iter().copied().chain(bases)
    }

    /// Whether the group can take in an algorithm.
    pub(super) fn accepts(&self, new: &FusionRoot) -> bool {
        let Some(own) = &self.root else { return self.phases.is_none() };
        own.is_sibling(new) && own.item_words + new.item_words <= MAX_ITEM_WORDS
    }

    /// Whether a thread could still keep to its budget of loop iterations with this operation too.
    /// Only maps and folds can give each thread few elements.
    pub(super) fn can_budget(&self, kind: &Kind) -> bool {
        match kind {
            Kind::Call(call, _) if call.routine.cost >= Routine::UNBOUNDED => {
                !self.loops && self.root.as_ref().is_none_or(FusionRoot::folds)
            }
            Kind::Kernel(kernel, _) => !self.loops || kernel.operator.is_some(),
            _ => true,
        }
    }

    /// Whether unrelated work, a map or an algorithm, should share the group's kernel.
    pub(super) fn should_merge(&self, root: &Option<FusionRoot>) -> bool {
        root.iter().all(|root| self.accepts(root))
            && self.root.iter().chain(root).all(FusionRoot::folds)
    }

    pub(super) fn bindings(&self) -> usize {
        self.bindings_with([], None)
    }

    /// The bindings needed after adding `vertices`, and an operation of this kind.
    pub(super) fn bindings_with(
        &self,
        vertices: impl IntoIterator<Item = VertexId>,
        kind: Option<&Kind>,
    ) -> usize {
        let mut added: SmallVec<[VertexId; 4]> = SmallVec::new();
        for vertex in vertices {
            if !self.buffers.contains(&vertex) && !added.contains(&vertex) {
                added.push(vertex);
            }
        }
        let kernel = kind.and_then(Kind::kernel).or(self.root.as_ref().map(|root| &root.kernel));
        let rowwise = || self.phases.as_ref().map(|phases| Rowwise(phases.kept).traits());
        let scratch = kernel
            .map(|kernel| kernel.traits)
            .or_else(rowwise)
            .map_or(0, |traits| traits.scratch_bindings);
        let has_checks = self.has_checks || matches!(kind, Some(Kind::Check(_)));
        self.buffers.len() + added.len() + scratch + usize::from(has_checks)
    }

    /// Whether each thread reads `vertex` only at the positions that it writes for `output`, so
    /// that the two can share a buffer. A kernel that scatters may run more than once.
    pub fn reads_in_step(&self, vertex: VertexId, output: &Output) -> bool {
        self.terms.iter().all(|term| match term {
            Term::Load(v, layout) if *v == vertex => {
                let scatters = self.outputs.iter().any(|output| output.positions.is_some());
                *layout == output.layout && !scatters && self.root.is_none()
            }
            Term::Gather(table, ..) => table.vertex != vertex,
            Term::Call(_, tables, _) => tables.iter().all(|table| table.vertex != vertex),
            _ => true,
        })
    }
}
