//! Scalar expressions in SSA form: what a kernel computes for one element.

use std::sync::Arc;

use smallvec::SmallVec;

use super::routine::Routine;
use super::table::Function;
use crate::dtype::{Constant, DType};

/// The position of a step in its expression.
pub(crate) type Id = u16;

/// What one step of an expression computes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    /// This element of the nth strided operand.
    Read(usize),
    /// The nth scalar. Its value is a parameter of the launch.
    Scalar(usize),
    /// A scalar of a fold's operator, by its first word. Its value is a parameter too.
    Coefficient(usize),
    /// A finite constant that belongs to the algorithm.
    Literal(Constant),
    /// The nth field of the item that the template hands to the hook.
    Item(usize),
    /// The nth field of the second item, when two are combined.
    Other(usize),
    /// A field of the fold of this element's row: the phase that folds it, and the field's index.
    Total(usize, usize),
    /// The element of the nth table at a computed position.
    Gather(usize, Id),
    /// For the steps `[position, value]`: stores the value in the nth table if the position lies
    /// within the table, and gives the value.
    Scatter(usize, [Id; 2]),
    /// For the steps `[value, bound]`: reports the value to the nth check unless it is below the
    /// bound, and gives the value.
    Check(usize, [Id; 2]),
    Apply(Function, SmallVec<[Id; 4]>),
    /// All the results of a routine.
    Call(Box<Call>),
    /// The nth result of a call.
    Field(usize, Id),
}

/// A routine within a hook.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub routine: Arc<Routine>,
    pub args: SmallVec<[Id; 4]>,
    /// Where the routine's tables start among the hook's tables.
    pub first_table: usize,
    /// The words in each of the routine's blocks.
    pub blocks: Vec<usize>,
}

impl Call {
    /// The call of a routine with neither tables nor blocks.
    pub fn plain(routine: &Arc<Routine>, args: &[Id]) -> Call {
        Call { routine: routine.clone(), args: args.into(), first_table: 0, blocks: Vec::new() }
    }
}

impl Value {
    /// The steps that this one uses.
    pub fn operands(&self) -> &[Id] {
        match self {
            Value::Gather(_, id) | Value::Field(_, id) => std::slice::from_ref(id),
            Value::Scatter(_, ids) | Value::Check(_, ids) => ids,
            Value::Apply(_, ids) => ids,
            Value::Call(call) => &call.args,
            _ => &[],
        }
    }

    fn operands_mut(&mut self) -> &mut [Id] {
        match self {
            Value::Gather(_, id) | Value::Field(_, id) => std::slice::from_mut(id),
            Value::Scatter(_, ids) | Value::Check(_, ids) => ids,
            Value::Apply(_, ids) => ids,
            Value::Call(call) => &mut call.args,
            _ => &mut [],
        }
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub dtype: DType,
    pub value: Value,
}

impl Step {
    pub fn is_user_code(&self) -> bool {
        matches!(&self.value, Value::Call(call) if !call.routine.is_built_in)
    }
}

/// Copies the arguments in one go. Every launch clones its steps, and a `SmallVec` would go item by item.
impl Clone for Step {
    fn clone(&self) -> Step {
        let value = match &self.value {
            Value::Apply(function, args) => Value::Apply(*function, SmallVec::from_slice(args)),
            other => other.clone(),
        };
        Step { dtype: self.dtype, value }
    }
}

/// A list of steps, each of which uses only earlier ones, and the steps that are its results.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Expr {
    pub steps: Vec<Step>,
    pub results: Vec<Id>,
}

impl Expr {
    /// Whether a step calls a routine that passes the test.
    pub fn calls(&self, test: fn(&Routine) -> bool) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(&step.value, Value::Call(call) if test(&call.routine)))
    }

    /// The expression whose nth result is `source(n)`, unchanged.
    pub fn forwarding(dtypes: impl IntoIterator<Item = DType>, source: fn(usize) -> Value) -> Expr {
        let mut expr = Expr::default();
        for (n, dtype) in dtypes.into_iter().enumerate() {
            let id = expr.push(dtype, source(n));
            expr.results.push(id);
        }
        expr
    }

    pub fn push(&mut self, dtype: DType, value: Value) -> Id {
        self.steps.push(Step { dtype, value });
        (self.steps.len() - 1) as Id
    }

    /// Appends a call of a function of the table, whose arguments share a dtype.
    pub fn apply(&mut self, function: Function, args: &[Id]) -> Id {
        let operands = self.step(args[args.len() - 1]).dtype;
        self.push(function.result(operands), Value::Apply(function, args.into()))
    }

    /// Appends a function of one argument whose result has a dtype of its own.
    pub fn convert(&mut self, function: Function, arg: Id, dtype: DType) -> Id {
        let is_already = self.step(arg).dtype == dtype;
        if is_already { arg } else { self.push(dtype, Value::Apply(function, [arg][..].into())) }
    }

    /// Appends a call, and returns each of its results.
    pub fn call(&mut self, call: Call) -> Vec<Id> {
        let dtypes = call.routine.results.clone();
        let all = self.push(dtypes[0], Value::Call(Box::new(call)));
        dtypes.into_iter().enumerate().map(|(n, t)| self.push(t, Value::Field(n, all))).collect()
    }

    /// Appends the steps of `other`, and returns its results. `replace` sees each step with its operands
    /// renumbered, and may give another step in its place.
    pub fn inline(
        &mut self,
        other: &Expr,
        replace: impl Fn(&mut Expr, DType, &Value) -> Option<Id>,
    ) -> Vec<Id> {
        let mut ids: Vec<Id> = Vec::new();
        for Step { dtype, value } in &other.steps {
            let mut moved = value.clone();
            moved.operands_mut().iter_mut().for_each(|id| *id = ids[*id as usize]);
            ids.push(replace(self, *dtype, &moved).unwrap_or_else(|| self.push(*dtype, moved)));
        }
        other.results.iter().map(|&id| ids[id as usize]).collect()
    }

    pub fn step(&self, id: Id) -> &Step {
        &self.steps[id as usize]
    }

    pub fn result_dtypes(&self) -> impl Iterator<Item = DType> {
        self.results.iter().map(|&id| self.step(id).dtype)
    }

    /// The total [`Function::cost`].
    pub fn cost(&self) -> u32 {
        self.steps.iter().map(|step| self.cost_of(step)).sum()
    }

    /// The cost of one of the steps.
    fn cost_of(&self, step: &Step) -> u32 {
        match &step.value {
            // The magnitude of a complex number has a root, whose emulation loops.
            Value::Apply(Function::Abs, args) if self.step(args[0]).dtype != step.dtype => {
                Function::Hypot.cost(step.dtype)
            }
            Value::Apply(function, _) => function.cost(step.dtype),
            Value::Call(call) => call.routine.cost,
            _ => 0,
        }
    }

    /// Makes each float type that is only moved, and never computed with, move as an integer: a
    /// device may change a NaN or a subnormal that passes through a float register.
    pub fn move_floats_as_bits(&mut self) {
        for float in [DType::F16, DType::BF16, DType::F32, DType::F64, DType::C64] {
            let is_float = |step: &Step| step.dtype == float;
            let computes = |step: &Step| match &step.value {
                Value::Apply(Function::Where | Function::Reinterpret, _) => false,
                Value::Call(..) => true,
                Value::Apply(_, args) => {
                    is_float(step) || args.iter().any(|&a| is_float(self.step(a)))
                }
                _ => false,
            };
            if self.steps.iter().any(is_float) && !self.steps.iter().any(computes) {
                let bits = float.unsigned().expect("these have at most 64 bits");
                self.steps
                    .iter_mut()
                    .filter(|step| is_float(step))
                    .for_each(|step| step.dtype = bits);
            }
        }
    }
}
