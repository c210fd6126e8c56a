//! From a group's terms to the job of a kernel.
//!
//! Steps are numbered in the order in which the outputs reach them, so equal formulas give equal
//! expressions whichever arrays they were applied to.

use smallvec::SmallVec;

use crate::dtype::{Constant, DType};
use crate::expr::{Id, Operator, Value};
use crate::ir::{Graph, Kernel, VertexId};
use crate::kernels::{Job, Operand, Stage};
use crate::layout::{Layout, Shape};
use crate::program::{Side, Slot};
use crate::schedule::{Group, Table, Term, TermId};

pub(super) struct JobWriter<'a> {
    graph: &'a Graph,
    group: &'a Group,
    slots: &'a [Option<Slot>],
    /// The stages before the group's algorithm, if the group has one.
    loads: Vec<Stage>,
    store: Stage,
    /// For each load that is folded, the operator of all its sibling folds together.
    operators: Vec<Operator>,
    /// The step of each term so far. A call has its first result here, and an algorithm the index of
    /// its first field.
    steps: Vec<Option<Id>>,
}

impl<'a> JobWriter<'a> {
    pub fn new(graph: &'a Graph, group: &'a Group, slots: &'a [Option<Slot>]) -> JobWriter<'a> {
        let (loads, mut store, operators): (_, Stage, _) = Default::default();
        store.expr.steps.reserve(group.terms.len());
        JobWriter {
            graph,
            group,
            slots,
            loads,
            store,
            operators,
            steps: vec![None; group.terms.len()],
        }
    }

    pub fn job(mut self) -> Job {
        for output in &self.group.outputs {
            let mut result = self.step(Side::Store, output.term);
            let (dtype, mut write) = self.operand(output.vertex, output.layout.clone());
            if let Some(positions) = output.positions {
                let position = self.step(Side::Store, positions);
                let whole = Table {
                    vertex: output.vertex,
                    start: 0,
                    len: self.graph.vertices[output.vertex].count(),
                };
                let table = self.table(Side::Store, whole, dtype);
                result = self.store.expr.push(dtype, Value::Scatter(table, [position, result]));
                write = Operand::unbound(write.layout);
            }
            self.store.expr.results.push(result);
            self.store.writes.push(write);
        }
        let JobWriter { group, loads, mut store, operators, .. } = self;
        if let Some(permutation) = group.root.as_ref().and_then(|root| root.permutation.as_ref()) {
            store.layouts().for_each(|layout| *layout = permutation.back(layout));
        }
        let shape: Shape = match &group.root {
            Some(root) if root.kernel.traits.pattern.contracts() => {
                group.shape.iter().chain(&root.shape).copied().collect()
            }
            Some(root) => Shape::from_slice(&root.shape),
            None => Shape::from_slice(&group.shape),
        };
        Job { shape, loads, operators, store }
    }

    /// The step of a term in one stage. Recursion is as deep as the group's operations, which are few.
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
            Term::Iota(layout) => {
                let read = Operand::unbound(layout.clone());
                (DType::U32, Value::Read(append(&mut self.stage(side).reads, read)))
            }
            Term::Constant(constant) => {
                let id = self.stage(side).scalar(*constant);
                return *self.steps[term].insert(id);
            }
            &Term::Variable(variable, dtype) => {
                let stage = self.stage(side);
                let n = append(&mut stage.scalars, Constant::whole(0, dtype));
                stage.variables.push((n, variable));
                (dtype, Value::Scalar(n))
            }
            Term::Apply(function, dtype, args) => {
                (*dtype, Value::Apply(*function, self.steps(side, args)))
            }
            &Term::Gather(table, dtype, position) => {
                let position = self.step(side, position);
                (dtype, Value::Gather(self.table(side, table, dtype), position))
            }
            Term::Call(invocation, tables, args) => {
                let args = self.steps(side, args);
                let call = self.stage(side).call(invocation, &args);
                for (&table, &dtype) in tables.iter().zip(&invocation.routine.tables) {
                    self.table(side, table, dtype);
                }
                let first = self.stage(side).expr.call(call)[0];
                return *self.steps[term].insert(first);
            }
            &Term::Field(all, n, dtype) => {
                let field = self.step(side, all) + n as Id;
                match self.group.terms[all] {
                    Term::Call(..) => return field,
                    Term::Phase(phase, ..) => (dtype, Value::Total(phase, field.into())),
                    _ => (dtype, Value::Item(field.into())),
                }
            }
            Term::Check(check, args) => {
                let args = args.map(|a| self.step(side, a));
                let stage = self.stage(side);
                let n = append(&mut stage.checks, *check);
                (stage.expr.step(args[0]).dtype, Value::Check(n, args))
            }
            Term::Kernel(kernel, inputs) => return self.load_inputs(term, 0, kernel, inputs),
            Term::Phase(phase, kernel, inputs) => {
                return self.load_inputs(term, *phase, kernel, inputs);
            }
        };
        let id = self.stage(side).expr.push(dtype, value);
        *self.steps[term].insert(id)
    }

    fn steps(&mut self, side: Side, terms: &[TermId]) -> SmallVec<[Id; 4]> {
        let mut steps = SmallVec::new();
        terms.iter().for_each(|&term| steps.push(self.step(side, term)));
        steps
    }

    /// Gives an algorithm its inputs, in the loads from `first` on, and returns its first field.
    fn load_inputs(
        &mut self,
        term: TermId,
        first: usize,
        kernel: &Kernel,
        inputs: &[TermId],
    ) -> Id {
        for (n, &input) in inputs.iter().enumerate() {
            let side = Side::Load(first + kernel.traits.hook_of(n));
            let field = self.step(side, input);
            self.stage(side).expr.results.push(field);
        }
        let field = kernel.operator.as_ref().map_or(0, |sibling| {
            let nothing = || Operator { commutative: true, exact: true, ..Operator::default() };
            self.operators.resize_with(self.operators.len().max(first + 1), nothing);
            let known = self.operators[first].combine.results.len();
            self.operators[first].absorb(sibling);
            known
        });
        *self.steps[term].insert(field as Id)
    }

    /// Adds the bytes of a table as elements of `dtype`.
    fn table(&mut self, side: Side, Table { vertex, start, len }: Table, dtype: DType) -> usize {
        let own = self.graph.vertices[vertex].dtype.size() as u64;
        let [start, len] = [start, len].map(|count| count * own / dtype.size() as u64);
        let (_, run) =
            self.operand(vertex, Layout { offset: start as i64, ..Layout::dense(&[len as usize]) });
        append(&mut self.stage(side).tables, Operand { element_bytes: dtype.size(), ..run })
    }

    fn stage(&mut self, side: Side) -> &mut Stage {
        let Side::Load(n) = side else { return &mut self.store };
        if self.loads.len() <= n {
            self.loads.resize_with(n + 1, Stage::default);
        }
        &mut self.loads[n]
    }

    fn operand(&self, v: VertexId, layout: Layout) -> (DType, Operand) {
        let dtype = self.graph.vertices[v].dtype;
        (dtype, Operand::new(self.slots[v].expect("the schedule stores it"), dtype, layout))
    }
}

fn append<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}
