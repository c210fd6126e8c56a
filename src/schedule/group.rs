//! A group: the nodes that one kernel computes, as terms over its index space.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Cut;
use super::phases::Phases;
use crate::dtype::{Constant, DType};
use crate::expr::{Function, Invocation, Method, Routine};
use crate::graph::{Graph, Kind, Op};
use crate::layout::{AxisPermutation, Layout, Shape};
use crate::program::{Check, Side, Variable};

/// Larger kernels take long to compile and run out of registers. A costly operation counts as several.
pub(super) const MAX_OPERATIONS: usize = 128;
/// An item of this many words for each of 256 threads fits in workgroup memory.
const MAX_ITEM_WORDS: usize = 12;

pub(crate) type TermId = usize;

/// A value for each index. Nodes are named by their vertex.
pub(crate) enum Term {
    Load(usize, Layout),
    Constant(Constant),
    Variable(Variable, DType),
    Positions(Layout),
    Same(TermId),
    Apply(Function, DType, SmallVec<[TermId; 3]>),
    Gather(Table, DType, TermId),
    /// All the results of a routine.
    Call(Arc<Invocation>, Vec<Table>, SmallVec<[TermId; 3]>),
    Check(Arc<Check>, [TermId; 2]),
    /// All the results of a method. The terms beneath it have the shapes of its inputs.
    Core(Arc<Method>, SmallVec<[TermId; 3]>),
    /// All the results of a reduction of the group's own rows, in a phase before its store.
    Phase(usize, Arc<Method>, SmallVec<[TermId; 3]>),
    /// The nth result of a call or a method.
    Field(TermId, usize, DType),
}

/// A run of a stored node's elements, to be indexed at computed positions.
#[derive(Clone, Copy)]
pub(crate) struct Table {
    pub vertex: usize,
    pub start: u64,
    pub len: u64,
}

impl Table {
    pub fn of(vertex: usize, run: &Layout) -> Table {
        Table { vertex, start: run.offset as u64, len: run.count() }
    }
}

pub(crate) struct Output {
    pub vertex: usize,
    pub layout: Layout,
    /// In a scatter, these take the place of the layout.
    pub positions: Option<TermId>,
    pub term: TermId,
    pub cut: Cut,
}

impl Output {
    /// The node that an assignment starts from.
    pub fn base(&self, graph: &Graph) -> Option<usize> {
        let vertex = &graph.vertices[self.vertex];
        vertex.op().filter(|op| matches!(op.kind, Kind::Update(_) | Kind::Scatter))?;
        vertex.inputs[0]
    }
}

/// What a kernel does between the maps before and after it.
pub(crate) struct Core {
    pub method: Arc<Method>,
    /// For a reduction, the axes that are folded away. Otherwise, those of the inputs.
    pub shape: Shape,
    /// How its results lie in the group's index space, unless they lie as they are.
    pub turn: Option<AxisPermutation>,
    /// Whether it runs along memory. Siblings that differ in this want different kernels.
    pub(super) along_memory: bool,
    /// In its item.
    pub(super) words: usize,
}

impl Core {
    /// That of an operation whose result has `rank` axes, if it needs one.
    pub(super) fn of(op: &Op, rank: usize) -> Option<Core> {
        let (Kind::Core(method, _), inputs) = (&op.kind, &op.inputs) else { return None };
        let fields =
            inputs.iter().enumerate().filter(|(n, _)| method.hook_of(*n) == 0).map(|field| field.1);
        let lead = fields.into_iter().find(|input| input.node().is_some()).or(inputs.first());
        let lead = lead.map_or_else(|| Layout::dense(&[]), |lead| lead.layout.clone());
        let kept = if method.contracts() { rank } else { 0 };
        Some(Core {
            method: method.clone(),
            shape: lead.shape()[kept..].into(),
            turn: None,
            along_memory: lead.fastest_axis().is_none_or(|axis| axis >= kept),
            words: inputs.iter().map(|input| input.dtype().words()).sum(),
        })
    }
}

pub(crate) struct Group {
    /// A group depends only on those of higher levels.
    pub(super) level: u32,
    pub shape: Shape,
    pub core: Option<Core>,
    /// Never beside a core.
    pub phases: Option<Phases>,
    pub terms: Vec<Term>,
    pub outputs: Vec<Output>,
    /// The vertices that it loads or stores. One that passes a binding is here for each view of it.
    pub buffers: SmallVec<[usize; 8]>,
    pub(super) operations: usize,
    has_checks: bool,
    /// Whether it calls a routine of unbounded cost.
    loops: bool,
    /// Each call and method in it: its family, where it is read, and its term.
    families: Vec<(*const (), Side, Layout, TermId)>,
}

impl Group {
    pub(super) fn new(level: u32, shape: Shape) -> Group {
        let (terms, outputs, buffers, families, operations, has_checks) = Default::default();
        Group {
            level,
            shape,
            core: None,
            phases: None,
            terms,
            outputs,
            buffers,
            operations,
            has_checks,
            families,
            loops: false,
        }
    }

    pub(super) fn push(&mut self, term: Term) -> TermId {
        self.terms.push(term);
        self.terms.len() - 1
    }

    /// Replaces a term by an operation, which may be a sibling for the group's core.
    pub(super) fn define(&mut self, id: TermId, term: Term, core: Option<Core>) {
        self.operations += match &term {
            Term::Apply(function, dtype, _) => 1 + function.cost(*dtype) as usize / 32,
            Term::Call(call, ..) => 1 + (call.routine.cost as usize / 32).min(8),
            Term::Check(..) => 8,
            Term::Field(..) => 0,
            _ => 1,
        };
        self.has_checks |= matches!(term, Term::Check(..));
        self.loops |=
            matches!(&term, Term::Call(call, ..) if call.routine.cost >= Routine::UNBOUNDED);
        self.terms[id] = term;
        if let Some(mut core) = core {
            core.words += self.core.as_ref().map_or(0, |own| own.words);
            self.core = Some(core);
        }
    }

    /// The term that already has all the results of a family, under this layout.
    pub(super) fn relatives(
        &self,
        family: *const (),
        side: Side,
        layout: &Layout,
    ) -> Option<TermId> {
        let is_it = |known: &&(_, _, _, _)| (known.0, known.1, &known.2) == (family, side, layout);
        self.families.iter().find(is_it).map(|known| known.3)
    }

    /// Returns the term that is to have all its results.
    pub(super) fn adopt(&mut self, family: *const (), side: Side, layout: &Layout) -> TermId {
        let term = self.push(Term::Positions(layout.clone()));
        self.families.push((family, side, layout.clone(), term));
        term
    }

    pub(super) fn write(&mut self, output: Output, is_large: bool) {
        self.bind(output.vertex, is_large);
        self.operations += 1;
        self.outputs.push(output);
    }

    pub(super) fn bind(&mut self, vertex: usize, is_large: bool) {
        if is_large || !self.buffers.contains(&vertex) {
            self.buffers.push(vertex);
        }
    }

    /// The vertices whose buffers it needs.
    pub fn needs<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = usize> + 'a {
        let bases = self.outputs.iter().filter_map(|output| output.base(graph));
        self.buffers.iter().copied().chain(bases)
    }

    /// Whether it can take in an operation with this core.
    pub(super) fn accepts(&self, core: &Option<Core>) -> bool {
        let Some(new) = core else { return true };
        let Some(own) = &self.core else { return self.phases.is_none() };
        own.method.is_sibling(&new.method)
            && (&own.shape, own.along_memory) == (&new.shape, new.along_memory)
            && own.words + new.words <= MAX_ITEM_WORDS
    }

    /// Whether a thread would still know its budget of iterations with this operation too. Only maps
    /// and folds can give each thread few elements.
    pub(super) fn can_budget(&self, kind: &Kind) -> bool {
        let is_fixed = |method: &Method| method.operator().is_none();
        match kind {
            Kind::Call(call, _) if call.routine.cost >= Routine::UNBOUNDED => {
                !self.loops && !self.core.as_ref().is_some_and(|core| is_fixed(&core.method))
            }
            Kind::Core(method, _) => !(self.loops && is_fixed(method)),
            _ => true,
        }
    }

    /// Whether work that has nothing to do with it should share its kernel.
    pub(super) fn welcomes(&self, core: &Option<Core>) -> bool {
        let folds = |core: &Core| core.method.operator().is_some();
        self.accepts(core) && self.core.iter().chain(core).all(folds)
    }

    pub(super) fn bindings(&self) -> usize {
        self.bindings_with([], None)
    }

    /// The bindings needed after adding `vertices`, and an operation of this kind.
    pub(super) fn bindings_with(
        &self,
        vertices: impl IntoIterator<Item = usize>,
        kind: Option<&Kind>,
    ) -> usize {
        let mut added: SmallVec<[usize; 4]> = SmallVec::new();
        for vertex in vertices {
            if !self.buffers.contains(&vertex) && !added.contains(&vertex) {
                added.push(vertex);
            }
        }
        let method = match kind {
            Some(Kind::Core(method, _)) => Some(&**method),
            _ => self.core.as_ref().map(|core| &*core.method),
        };
        let has_checks = self.has_checks || matches!(kind, Some(Kind::Check(_)));
        let scratch = method.map_or(self.phases.is_some().into(), Method::scratch_bindings);
        let own = scratch + usize::from(has_checks);
        self.buffers.len() + added.len() + own
    }

    /// Whether each thread reads `vertex` only at the positions that it writes for `output`, so
    /// that the two can share a buffer. A kernel that scatters may run more than once.
    pub fn reads_in_step(&self, vertex: usize, output: &Output) -> bool {
        self.terms.iter().all(|term| match term {
            Term::Load(v, layout) if *v == vertex => {
                let scatters = self.outputs.iter().any(|output| output.positions.is_some());
                *layout == output.layout && !scatters && self.core.is_none()
            }
            Term::Gather(table, ..) => table.vertex != vertex,
            Term::Call(_, tables, _) => tables.iter().all(|table| table.vertex != vertex),
            _ => true,
        })
    }
}
