//! Writes steps as a loop with one call site for each function: steps of an expression in, and the
//! WGSL of a small interpreter out, with the steps as its instructions.
//!
//! Values are in an array of registers for each type. An instruction is a word of up to five
//! fields: the operation, the register of its result, and the registers of its arguments.

use super::call::{apply, type_name};
use super::emit::{emit, list};
use super::size::CodeSize;
use crate::dtype::DType;
use crate::expr::{Expr, Function, Id, Value};

const FIELD_BITS: usize = 6;
/// The largest value of a field. As an instruction, it ends the loop.
const END: usize = (1 << FIELD_BITS) - 1;

/// A function on certain dtypes: what one call site can compute.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Operation {
    function: Function,
    operands: DType,
    result: DType,
}

impl Operation {
    /// The operation of a step, if it applies a function whose arguments fit an instruction.
    pub fn of(expr: &Expr, id: Id) -> Option<Operation> {
        let step = expr.step(id);
        let Value::Apply(function, ref args) = step.value else { return None };
        let operands = expr.step(args[args.len() - 1]).dtype;
        (args.len() <= 3).then_some(Operation { function, operands, result: step.dtype })
    }

    pub fn is_on_f64(self) -> bool {
        [self.operands, self.result].iter().any(|dtype| dtype.real() == DType::F64)
    }

    pub fn call(self, arguments: &str) -> String {
        apply(self.function, self.operands, self.result, arguments)
    }
}

/// The one call site of an operation.
struct Site {
    operation: Operation,
    /// The dtype of the result, and then that of each argument.
    dtypes: Vec<DType>,
    /// The loops in the operation's code. An operation with none is light.
    loops: u64,
}

pub(super) struct Interpreter {
    /// The call sites, with the light ones first.
    sites: Vec<Site>,
    /// The fields of each instruction.
    code: Vec<Vec<usize>>,
    registers: Registers,
    /// The earlier steps that the loop uses, and the loop's own steps that are used after the loop,
    /// with their registers.
    inputs: Vec<(Id, String)>,
    outputs: Vec<(Id, String)>,
}

impl Interpreter {
    /// `None` if these steps cannot share a loop. `sizes` has the code size of each step of `expr`.
    pub fn new(expr: &Expr, steps: &[Id], sizes: &[CodeSize]) -> Option<Interpreter> {
        let operands = |id: Id| expr.step(id).value.operands();
        let values = |id: Id| [id].into_iter().chain(operands(id).iter().copied());
        let mut sites: Vec<Site> = Vec::new();
        for &id in steps {
            let operation = Operation::of(expr, id)?;
            if sites.iter().all(|site| site.operation != operation) {
                let dtypes = values(id).map(|value| expr.step(value).dtype).collect();
                sites.push(Site { operation, dtypes, loops: sizes[id as usize].loops });
            }
        }
        let (mut sites, looping): (Vec<_>, _) = sites.into_iter().partition(|site| site.loops == 0);
        sites.extend(looping);

        let is_used = |id: Id, by: &[Id]| by.iter().any(|&user| operands(user).contains(&id));
        let others: Vec<_> = (0..expr.steps.len() as Id).filter(|id| !steps.contains(id)).collect();
        let is_output = |id: Id| expr.results.contains(&id) || is_used(id, &others);
        let mut registers = Registers { first_step: steps[0], arrays: Vec::new() };
        let mut places = vec![0; expr.steps.len()];
        let mut inputs = Vec::new();
        for &id in others.iter().filter(|&&id| is_used(id, steps)) {
            let dtype = expr.step(id).dtype;
            places[id as usize] = registers.take(dtype, id, |_| false);
            inputs.push((id, registers.name(dtype, places[id as usize])));
        }
        let (mut code, mut outputs) = (Vec::new(), Vec::new());
        for (n, &id) in steps.iter().enumerate() {
            let is_dead = |x| !(is_used(x, &steps[n + 1..]) || steps.contains(&x) && is_output(x));
            let dtype = expr.step(id).dtype;
            places[id as usize] = registers.take(dtype, id, is_dead);
            outputs.extend(is_output(id).then(|| (id, registers.name(dtype, places[id as usize]))));
            let site = sites.iter().position(|x| Some(x.operation) == Operation::of(expr, id));
            code.push(site.into_iter().chain(values(id).map(|x| places[x as usize])).collect());
        }
        Some(Interpreter { sites, code, registers, inputs, outputs }).filter(Interpreter::fits)
    }

    /// Whether each field fits its bits, and the thread stays within the iterations that are
    /// budgeted by [`Function::cost`]. The functions themselves leave a third of that budget
    /// unused.
    fn fits(&self) -> bool {
        let cost = |fields: &Vec<usize>| {
            let Operation { function, result, .. } = self.sites[fields[0]].operation;
            u64::from(function.cost(result))
        };
        // Mesa 22 counts an iteration for each loop of each pass, even in a branch that is not taken.
        let starts_pass = |pair: &&[Vec<usize>]| pair[0][0] >= pair[1][0].max(self.light_sites());
        let passes = 2 + self.code.windows(2).filter(starts_pass).count() as u64;
        let loops = 2 + self.sites.iter().map(|site| site.loops).sum::<u64>();
        self.code.iter().flatten().all(|&field| field < END)
            && passes * loops <= self.code.iter().map(cost).sum::<u64>() / 3
    }

    fn light_sites(&self) -> usize {
        self.sites.partition_point(|site| site.loops == 0)
    }

    /// Writes the loop, and then a `let` for each of its steps that is used after it.
    ///
    /// Software drivers may run the branches that no thread takes. So a pass goes through the sites in
    /// the order of the formula and runs all that it can, and light sites have an inner loop.
    pub fn write(&self, out: &mut String) {
        self.registers.declare(out);
        for (id, register) in &self.inputs {
            emit!(out, "    {register} = v{id};");
        }
        let word = |fields: &Vec<_>| fields.iter().rev().fold(0, |all, x| all << FIELD_BITS | x);
        let words = self.code.iter().map(word).chain([END]).map(|word| format!("{word:#x}u"));
        emit!(out, "    {{\n        var code = array({});", list(words));
        emit!(out, "        var next = 1u;\n        var word = code[0];");
        emit!(out, "        while word != {END}u {{");
        let light = self.light_sites();
        if light > 0 {
            emit!(out, "            while {} < {light}u {{", field(0));
            (0..light).for_each(|n| emit!(out, "                {}", self.branch(n)));
            emit!(out, "            }}");
        }
        (light..self.sites.len()).for_each(|n| emit!(out, "            {}", self.branch(n)));
        emit!(out, "        }}\n    }}");
        for (id, register) in &self.outputs {
            emit!(out, "    let v{id} = {register};");
        }
    }

    /// The statement that runs the current instruction if it is for the nth site.
    fn branch(&self, n: usize) -> String {
        let Site { operation, dtypes, .. } = &self.sites[n];
        let register = |k: usize| self.registers.name(dtypes[k], field(1 + k));
        let (result, value) = (register(0), operation.call(&list((1..dtypes.len()).map(register))));
        format!("if {} == {n}u {{ {result} = {value}; word = code[next]; next++; }}", field(0))
    }
}

/// The expression for the nth field of the current instruction.
fn field(n: usize) -> String {
    format!("((word >> {}u) & {END}u)", n * FIELD_BITS)
}

struct Registers {
    /// The loop's first step, which tells the loops of one function apart.
    first_step: Id,
    /// Each WGSL type, and the step whose value was put last in each of its registers.
    arrays: Vec<(String, Vec<Id>)>,
}

impl Registers {
    /// A register for the value of a step: one that holds a dead value, or else a new one.
    fn take(&mut self, dtype: DType, id: Id, is_dead: impl Fn(Id) -> bool) -> usize {
        let ty = type_name(dtype);
        let known = self.arrays.iter().position(|array| array.0 == ty);
        let at = known.unwrap_or(self.arrays.len());
        self.arrays.extend(known.is_none().then_some((ty, Vec::new())));
        let held = &mut self.arrays[at].1;
        let place = held.iter().position(|&value| is_dead(value)).unwrap_or(held.len());
        held.resize(held.len().max(place + 1), id);
        held[place] = id;
        place
    }

    fn name(&self, dtype: DType, place: impl std::fmt::Display) -> String {
        format!("{}s{}[{place}]", type_name(dtype), self.first_step)
    }

    fn declare(&self, out: &mut String) {
        for (ty, held) in &self.arrays {
            emit!(out, "    var {ty}s{}: array<{ty}, {}>;", self.first_step, held.len());
        }
    }
}
