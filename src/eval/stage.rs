//! From a group's terms to the stages of a kernel.
//!
//! Steps are numbered in the order in which the outputs reach them, so equal formulas give equal
//! expressions whichever arrays they were applied to.

use smallvec::SmallVec;

use crate::dtype::{Constant, DType};
use crate::error::{Result, within_limit};
use crate::expr::{Function, Id, Method, Operator, Value};
use crate::graph::Graph;
use crate::kernels::{Builder, Fold, Operand, Stage};
use crate::layout::Layout;
use crate::program::{Side, Slot};
use crate::schedule::{Group, Table, Term, TermId};

#[derive(Clone)]
pub(super) struct Stages<'a> {
    graph: &'a Graph,
    group: &'a Group,
    slots: &'a [Option<Slot>],
    /// Before the core, if there is one.
    loads: Vec<Stage>,
    store: Stage,
    /// For each of the loads that is folded, that of all its sibling folds together.
    operators: Vec<Operator>,
    /// For a call, the step of its first result. For a method, the field of its first.
    steps: Vec<Option<Id>>,
}

impl<'a> Stages<'a> {
    pub fn new(graph: &'a Graph, group: &'a Group, slots: &'a [Option<Slot>]) -> Stages<'a> {
        let (loads, store, operators) = Default::default();
        Stages {
            graph,
            group,
            slots,
            loads,
            store,
            operators,
            steps: vec![None; group.terms.len()],
        }
    }

    /// A scatter into an array past one binding is run once for each window of that array.
    pub fn emit(mut self, builder: &mut Builder<'_>) -> Result<()> {
        // Each such table, with the scalar that holds the start of its window, and its windows.
        let mut large = Vec::new();
        for output in &self.group.outputs {
            let mut result = self.step(Side::Store, output.term);
            let (dtype, mut write) = self.operand(output.vertex, output.layout.clone());
            if let Some(positions) = output.positions {
                let mut position = self.step(Side::Store, positions);
                let len = self.graph.vertices[output.vertex].node.count();
                let whole = Table { vertex: output.vertex, start: 0, len };
                let (table, store) = (self.table(Side::Store, whole, dtype), &mut self.store);
                if builder.is_large(&write) {
                    within_limit(
                        "eval",
                        len,
                        "elements in the target of a scatter",
                        u32::MAX.into(),
                    )?;
                    large.push((
                        table,
                        store.scalars.len(),
                        builder.table_windows(&store.tables[table]),
                    ));
                    let start = store.scalar(Constant::whole(0, DType::U32));
                    position = store.expr.apply(Function::Subtract, &[position, start]);
                }
                result = store.expr.push(dtype, Value::Scatter(table, [position, result]));
                write = Operand::unbound(write.layout);
            }
            self.store.expr.results.push(result);
            self.store.writes.push(write);
        }
        let Some(passes) = large.iter().map(|table| table.2.len()).max() else {
            return self.launch(builder);
        };
        (0..passes).try_for_each(|pass| {
            let mut stages = self.clone();
            for &(table, scalar, ref windows) in &large {
                let window = &windows[pass.min(windows.len() - 1)];
                stages.store.tables[table].layout.narrow(0, window.start, window.len());
                stages.store.scalars[scalar] = Constant::whole(window.start as i128, DType::U32);
            }
            stages.launch(builder)
        })
    }

    fn launch(self, builder: &mut Builder<'_>) -> Result<()> {
        let Stages { group, mut loads, mut store, mut operators, .. } = self;
        if let Some(phases) = &group.phases {
            return builder.rowwise(loads, &operators, phases.kept, store);
        }
        let Some(core) = &group.core else { return builder.map(store) };
        if let Some(turn) = &core.turn {
            store.layouts().for_each(|layout| *layout = turn.back(layout));
        }
        let (kept, operator) = (group.shape.len(), operators.pop().unwrap_or_default());
        match &*core.method {
            Method::Reduce(_) => {
                let shape = group.shape.iter().chain(&core.shape).copied().collect();
                builder.reduce(Fold { shape, kept, load: loads.remove(0), operator, store })
            }
            Method::Scan(_, sweep) => {
                let shape = core.shape.clone();
                builder.scan(Fold { shape, kept, load: loads.remove(0), operator, store }, *sweep)
            }
            Method::Sort(order) => builder.sort(loads.remove(0), store, *order),
            Method::Tally(merge) => {
                builder.tally(loads.remove(0), &core.shape, *merge, &store.writes[0])
            }
            Method::Product => builder.product(loads, &core.shape, store),
            Method::Fourier(transform) => builder.fourier(loads, &core.shape, transform, store),
            Method::Raw(invocation, grid) => builder.raw(&loads, invocation, *grid, store),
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
                let id = self.stage(side).scalar(*constant);
                return *self.steps[term].insert(id);
            }
            &Term::Variable(variable, dtype) => {
                let stage = self.stage(side);
                let n = append(&mut stage.scalars, Constant::whole(0, dtype));
                stage.variables.push((n, variable));
                (dtype, Value::Scalar(n))
            }
            Term::Apply(function, dtype, args) => (
                *dtype,
                Value::Apply(*function, args.iter().map(|&a| self.step(side, a)).collect()),
            ),
            &Term::Gather(table, dtype, position) => {
                let position = self.step(side, position);
                (dtype, Value::Gather(self.table(side, table, dtype), position))
            }
            Term::Call(invocation, tables, args) => {
                let args: SmallVec<[Id; 4]> = args.iter().map(|&a| self.step(side, a)).collect();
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
                let n = append(&mut stage.checks, check.clone());
                (stage.expr.step(args[0]).dtype, Value::Check(n, args))
            }
            Term::Core(method, inputs) => return self.feed(term, 0, method, inputs),
            Term::Phase(phase, method, inputs) => return self.feed(term, *phase, method, inputs),
        };
        let id = self.stage(side).expr.push(dtype, value);
        *self.steps[term].insert(id)
    }

    /// Gives a method its inputs, in the loads from `first` on, and returns its first field.
    fn feed(&mut self, term: TermId, first: usize, method: &Method, inputs: &[TermId]) -> Id {
        for (n, &input) in inputs.iter().enumerate() {
            let side = Side::Load(first + method.hook_of(n));
            let field = self.step(side, input);
            self.stage(side).expr.results.push(field);
        }
        let field = method.operator().map_or(0, |sibling| {
            let nothing = || Operator { commutative: true, ..Operator::default() };
            self.operators.resize_with(self.operators.len().max(first + 1), nothing);
            let known = self.operators[first].combine.results.len();
            self.operators[first].absorb(sibling);
            known
        });
        *self.steps[term].insert(field as Id)
    }

    /// Adds the bytes of a table as elements of `dtype`.
    fn table(&mut self, side: Side, Table { vertex, start, len }: Table, dtype: DType) -> usize {
        let own = self.graph.vertices[vertex].node.dtype.size() as u64;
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

    fn operand(&self, v: usize, layout: Layout) -> (DType, Operand) {
        let dtype = self.graph.vertices[v].node.dtype;
        (dtype, Operand::new(self.slots[v].expect("the schedule stores it"), dtype, layout))
    }
}

fn append<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}
