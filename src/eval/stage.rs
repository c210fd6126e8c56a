//! From a group's terms to the stages of a kernel.
//!
//! Steps are numbered in the order in which the outputs reach them, so equal formulas give equal
//! expressions whichever arrays they were applied to.

use smallvec::SmallVec;

use crate::dtype::DType;
use crate::error::Result;
use crate::expr::{Expr, Id, Reducer, Value};
use crate::graph::Graph;
use crate::kernels::{Builder, Fold, Operand, Stage};
use crate::layout::Layout;
use crate::program::{Side, Slot};
use crate::schedule::{Group, Term, TermId};

pub(super) struct Stages<'a> {
    graph: &'a Graph,
    group: &'a Group,
    slots: &'a [Option<Slot>],
    /// Before the reduction, if there is one.
    load: Stage,
    store: Stage,
    /// Each sibling reduction, with the number of its fields.
    reducers: Vec<(Reducer, usize)>,
    steps: Vec<Option<Id>>,
}

impl<'a> Stages<'a> {
    pub fn new(graph: &'a Graph, group: &'a Group, slots: &'a [Option<Slot>]) -> Stages<'a> {
        let (load, store, reducers) = Default::default();
        Stages { graph, group, slots, load, store, reducers, steps: vec![None; group.terms.len()] }
    }

    pub fn emit(mut self, builder: &mut Builder<'_>) -> Result<()> {
        for output in &self.group.outputs {
            let result = self.step(Side::Store, output.term);
            let (_, write) = self.operand(output.vertex, output.layout.clone());
            self.store.expr.results.push(result);
            self.store.writes.push(write);
        }
        let Some(reduction) = &self.group.reduction else { return builder.map(self.store) };

        let (mut combine, mut identity) = (Expr::default(), Vec::new());
        let mut fields = self.load.expr.result_dtypes().enumerate();
        for &(reducer, count) in &self.reducers {
            let (mut a, mut b) = (Vec::new(), Vec::new());
            for (n, dtype) in fields.by_ref().take(count) {
                identity.push(reducer.identity(a.len(), dtype));
                a.push(combine.push(dtype, Value::Item(n)));
                b.push(combine.push(dtype, Value::Other(n)));
            }
            let combined = reducer.combine(&mut combine, &a, &b);
            combine.results.extend(combined);
        }
        drop(fields);
        let shape = self.group.shape.iter().chain(&reduction.shape).copied().collect();
        let (kept, load, store) = (self.group.shape.len(), self.load, self.store);
        let fold = Fold { shape, kept, load, combine, identity, store };
        match reduction.sweep {
            Some(sweep) => builder.scan(fold, sweep),
            None => builder.reduce(fold),
        }
    }

    /// Recursion is as deep as the group's operations, which are few.
    fn step(&mut self, side: Side, term: TermId) -> Id {
        if let Some(id) = self.steps[term] {
            return id;
        }
        let (dtype, value) = match &self.group.terms[term] {
            Term::Same(other) => return self.step(side, *other),
            Term::Load(v, layout) => {
                let (dtype, read) = self.operand(*v, layout.clone());
                (dtype, Value::Read(append(&mut self.stage(side).reads, read)))
            }
            Term::Positions(layout) => {
                let read = Operand { slot: None, element_bytes: 4, layout: layout.clone() };
                (DType::U32, Value::Read(append(&mut self.stage(side).reads, read)))
            }
            Term::Constant(constant) => {
                (constant.dtype, Value::Scalar(append(&mut self.stage(side).scalars, *constant)))
            }
            Term::Apply(function, dtype, args) => (
                *dtype,
                Value::Apply(*function, args.iter().map(|&a| self.step(side, a)).collect()),
            ),
            &Term::Gather(v, dtype, position) => {
                let position = self.step(side, position);
                let len = self.graph.vertices[v].node.bytes() / dtype.size() as u64;
                let layout = Layout::dense(&[len as usize]);
                let table = Operand { element_bytes: dtype.size(), ..self.operand(v, layout).1 };
                (dtype, Value::Gather(append(&mut self.stage(side).tables, table), position))
            }
            Term::Reduce(reducer, fields) => {
                let fields: SmallVec<[Id; 3]> =
                    fields.iter().map(|&f| self.step(Side::Load, f)).collect();
                self.reducers.push((*reducer, fields.len()));
                let item = &mut self.load.expr;
                item.results.extend(fields);
                let last = item.results.len() - 1;
                (item.step(item.results[last]).dtype, Value::Item(last))
            }
        };
        let id = self.stage(side).expr.push(dtype, value);
        *self.steps[term].insert(id)
    }

    fn stage(&mut self, side: Side) -> &mut Stage {
        if side == Side::Load { &mut self.load } else { &mut self.store }
    }

    fn operand(&self, v: usize, layout: Layout) -> (DType, Operand) {
        let dtype = self.graph.vertices[v].node.dtype;
        (dtype, Operand::new(self.slots[v].expect("the schedule stores it"), dtype, layout))
    }
}

fn append<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}
