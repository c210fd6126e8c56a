//! From a group's terms to the stages of a kernel.
//!
//! Steps are numbered in the order in which the outputs reach them, so equal formulas give equal
//! expressions whichever arrays they were applied to.

use smallvec::SmallVec;

use crate::dtype::DType;
use crate::error::Result;
use crate::expr::{Id, Method, Reducer, Value};
use crate::graph::Graph;
use crate::kernels::{Builder, Fold, Operand, Stage};
use crate::layout::Layout;
use crate::program::{Side, Slot};
use crate::schedule::{Group, Term, TermId};

pub(super) struct Stages<'a> {
    graph: &'a Graph,
    group: &'a Group,
    slots: &'a [Option<Slot>],
    /// Before the core, if there is one.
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
            let mut result = self.step(Side::Store, output.term);
            let (dtype, mut write) = self.operand(output.vertex, output.layout.clone());
            if let Some(positions) = output.positions {
                let position = self.step(Side::Store, positions);
                let table = self.table(Side::Store, output.vertex, dtype);
                result = self.store.expr.push(dtype, Value::Scatter(table, [position, result]));
                write = Operand::unbound(write.layout);
            }
            self.store.expr.results.push(result);
            self.store.writes.push(write);
        }
        let Stages { group, load, store, reducers, .. } = self;
        let Some(core) = &group.core else { return builder.map(store) };
        let kept = group.shape.len();
        match core.method {
            Method::Reduce => {
                let shape = [&group.shape[..], &core.shape].concat();
                builder.reduce(Fold::new(&shape, kept, load, &reducers, store))
            }
            Method::Scan(sweep) => {
                builder.scan(Fold::new(&core.shape, kept, load, &reducers, store), sweep)
            }
            Method::Sort(order) => builder.sort(load, store, order),
            Method::Tally(merge) => builder.tally(load, &core.shape, merge, &store.writes[0]),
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
                let read = Operand::unbound(layout.clone());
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
                (dtype, Value::Gather(self.table(side, v, dtype), position))
            }
            Term::Call(routine, n, tables, args) => {
                let args = args.iter().map(|&a| self.step(side, a)).collect();
                let first = self.stage(side).tables.len();
                for (&v, &dtype) in tables.iter().zip(&routine.tables) {
                    self.table(side, v, dtype);
                }
                let (dtype, call) =
                    (routine.results[*n], Value::Call(routine.clone(), first, args));
                (dtype, Value::Field(*n, self.stage(side).expr.push(dtype, call)))
            }
            Term::Check(check, args) => {
                let args = args.map(|a| self.step(side, a));
                let stage = self.stage(side);
                let n = append(&mut stage.checks, check.clone());
                (stage.expr.step(args[0]).dtype, Value::Check(n, args))
            }
            Term::Core(reducer, fields) => {
                let fields: SmallVec<[Id; 3]> =
                    fields.iter().map(|&f| self.step(Side::Load, f)).collect();
                self.reducers.extend(reducer.map(|reducer| (reducer, fields.len())));
                let item = &mut self.load.expr;
                item.results.extend(fields);
                let last = item.results.len() - 1;
                (item.step(item.results[last]).dtype, Value::Item(last))
            }
        };
        let id = self.stage(side).expr.push(dtype, value);
        *self.steps[term].insert(id)
    }

    /// Adds the bytes of a stored node as a table of `dtype`.
    fn table(&mut self, side: Side, v: usize, dtype: DType) -> usize {
        let len = self.graph.vertices[v].node.bytes() / dtype.size() as u64;
        let (_, whole) = self.operand(v, Layout::dense(&[len as usize]));
        append(&mut self.stage(side).tables, Operand { element_bytes: dtype.size(), ..whole })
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
