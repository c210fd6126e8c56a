//! A program that is planned and compiled once, and then run on new arguments.

use std::sync::Arc;

use super::{Evaluator, Plan, run, unevaluated};
use crate::dtype::{Constant, DType};
use crate::error::{Error, Result};
use crate::gpu::{Buffer, Compiled, SubmitPolicy};
use crate::graph::{Graph, Kind, Node, Source, State, Vertex};
use crate::layout::Shape;
use crate::program::{Check, Command, DeferredError, Program, Slot, Variable};

/// The value of a variable in one run.
pub(crate) enum Given {
    /// It is stored, or empty.
    Array(Arc<Node>),
    Number(Constant),
}

pub(crate) struct Recording {
    program: Program,
    compiled: Compiled,
    /// That of the first argument. The others follow it.
    first: Variable,
    slots: Vec<Filling>,
    outputs: Vec<Output>,
    /// Those of the latest run.
    checks: Vec<Arc<Check>>,
    /// The arrays that the function captured. Held here, no evaluation overwrites them.
    _captured: Vec<Arc<Node>>,
}

/// What a slot holds in a run.
enum Filling {
    /// Scratch, or a captured array.
    Kept(Arc<Buffer>),
    Argument(usize),
    Output,
}

struct Output {
    slot: Slot,
    dtype: DType,
    shape: Shape,
    causes: Vec<Cause>,
}

/// Something that may spoil an output.
enum Cause {
    Captured(DeferredError),
    Argument(usize),
    Check(usize),
}

impl Recording {
    /// `outputs` are different nodes, each symbolic and the owner of its buffer, but no argument.
    pub fn new(evaluator: &Evaluator, first: Variable, outputs: &[Arc<Node>]) -> Result<Recording> {
        let _still = evaluator.lock_graph();
        // What would be stored in every run, with the same elements, is stored once.
        let (graph, plan) = planned(evaluator, first, outputs)?;
        let stored = graph.vertices.iter().zip(&plan.slots).filter(|(_, slot)| slot.is_some());
        let fixed = unevaluated(stored.map(|(v, _)| &v.node).filter(|node| !node.is_symbolic));
        run(evaluator, &Graph::behind(&fixed))?;
        let (graph, Plan { program, slots: places, .. }) = planned(evaluator, first, outputs)?;

        let mut slots: Vec<_> = program.slots.iter().map(|_| None).collect();
        let (mut captured, mut checks) = (Vec::new(), Vec::new());
        for (vertex, &place) in graph.vertices.iter().zip(&places) {
            if let Some(Kind::Check(check)) = vertex.op().map(|op| &op.kind) {
                checks.push(check.clone());
            }
            let Some(slot) = place else { continue };
            match &vertex.state {
                State::Stored(buffer, _) => {
                    captured.push(vertex.node.clone());
                    slots[slot] = Some(Filling::Kept(buffer.clone()));
                }
                State::Argument(n) => slots[slot] = Some(Filling::Argument((n - first) as usize)),
                State::Pending { .. } if vertex.root => slots[slot] = Some(Filling::Output),
                _ => {}
            }
        }
        let fill = |(filling, &bytes): (Option<_>, _)| {
            filling.map_or_else(|| evaluator.gpu.allocate(bytes).map(Filling::Kept), Ok)
        };
        let slots = slots.into_iter().zip(&program.slots).map(fill).collect::<Result<_>>()?;
        let output = |node: &Arc<Node>| {
            let v = graph.vertices.iter().position(|vertex| Arc::ptr_eq(&vertex.node, node));
            let v = v.expect("a root is in its graph");
            let (slot, causes) = (places[v].expect("a root is stored"), causes(&graph, v, first));
            Output { slot, dtype: node.dtype, shape: node.shape.clone(), causes }
        };
        let (outputs, compiled) =
            (outputs.iter().map(output).collect(), evaluator.gpu.compile(&program)?);
        Ok(Recording { program, compiled, first, slots, outputs, checks, _captured: captured })
    }

    /// Queues the program, and returns its outputs.
    pub fn run(&mut self, evaluator: &Evaluator, arguments: &[Given]) -> Result<Vec<Arc<Node>>> {
        self.set_parameters(arguments);
        let array = |n: usize| match &arguments[n] {
            Given::Array(node) => node,
            Given::Number(_) => unreachable!("the arguments fit the signature"),
        };
        let given = self.slots.iter().map(|filling| match filling {
            Filling::Kept(buffer) => Some(buffer.clone()),
            Filling::Argument(n) => array(*n).buffer(),
            Filling::Output => None,
        });
        let buffers = evaluator.gpu.run(
            &self.program,
            &self.compiled,
            given.collect(),
            SubmitPolicy::WhenFull,
        )?;
        let error = |cause: &Cause| match cause {
            Cause::Captured(error) => Some(error.clone()),
            Cause::Argument(n) => array(*n).deferred_error(),
            Cause::Check(n) => Some(self.checks[*n].error.clone()),
        };
        let store = |Output { slot, dtype, shape, causes }: &Output| {
            let contents =
                (buffers[*slot].clone(), evaluator.gpu.first_of(causes.iter().filter_map(error)));
            Node::stored(*dtype, shape.clone(), contents, false)
        };
        Ok(self.outputs.iter().map(store).collect())
    }

    /// Puts in the numbers, and gives every check a clean record.
    fn set_parameters(&mut self, arguments: &[Given]) {
        let renewed: Vec<_> = self.checks.iter().map(|check| Arc::new(check.renewed())).collect();
        for command in &mut self.program.commands {
            let Command::Dispatch(dispatch) = command else { continue };
            for &(at, variable, word) in &dispatch.variables {
                if let Given::Number(number) = &arguments[(variable - self.first) as usize] {
                    dispatch.parameters[at] = number.words[word];
                }
            }
            for check in &mut dispatch.checks {
                let n = self.checks.iter().position(|old| Arc::ptr_eq(old, check));
                *check = renewed[n.expect("every check is in the graph")].clone();
            }
        }
        self.checks = renewed;
    }
}

fn planned(evaluator: &Evaluator, first: Variable, outputs: &[Arc<Node>]) -> Result<(Graph, Plan)> {
    let mut graph = Graph::behind(outputs);
    for vertex in &mut graph.vertices {
        let sources = vertex.op().into_iter().flat_map(|op| &op.inputs).map(|view| &view.source);
        let numbers = sources.filter_map(|source| match source {
            Source::Variable(variable, _) => Some(*variable),
            _ => None,
        });
        let array =
            if let State::Argument(variable) = vertex.state { Some(variable) } else { None };
        if numbers.chain(array).any(|variable| variable >> 32 != first >> 32) {
            return Err(Error::invalid("prepare", "it uses an argument of another `prepare`"));
        }
        // Inputs last from run to run, and nothing can ever read an intermediate result.
        vertex.held = vertex.root || vertex.op().is_none();
    }
    let plan = Plan::new(&graph, evaluator.gpu.capabilities())?;
    Ok((graph, plan))
}

/// Everything behind a vertex that can have a deferred error. Checks are numbered in the graph's order.
fn causes(graph: &Graph, root: usize, first: Variable) -> Vec<Cause> {
    let mut is_behind = vec![false; graph.vertices.len()];
    is_behind[root] = true;
    for v in (0..=root).rev() {
        graph.vertices[v]
            .inputs
            .iter()
            .flatten()
            .for_each(|&input| is_behind[input] |= is_behind[v]);
    }
    let mut checks = 0..;
    let cause = |(vertex, is_behind): (&Vertex, bool)| {
        let cause = match (&vertex.state, vertex.op().map(|op| &op.kind)) {
            (State::Stored(_, error), _) => error.clone().map(Cause::Captured),
            (State::Argument(n), _) => Some(Cause::Argument((n - first) as usize)),
            (_, Some(Kind::Check(_))) => checks.next().map(Cause::Check),
            _ => None,
        };
        cause.filter(|_| is_behind)
    };
    graph.vertices.iter().zip(is_behind).filter_map(cause).collect()
}
