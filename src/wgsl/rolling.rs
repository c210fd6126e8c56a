//! Rolls the repeated steps of an expression into loops: an expression in, and its parts out, in the
//! order in which a hook computes them.
//!
//! Drivers inline every call, and one operation on emulated floats is a hundred instructions or more.
//! In a loop, each function has one call site however many steps use it.

use super::interpreter::{Interpreter, Operation};
use super::size::{CodeSize, Measurer};
use crate::expr::{Expr, Id};
use crate::program::Dialect;

/// An expression of at most so many tokens has no loops. That is about 50 emulated products.
const SHORT_TOKENS: u64 = 64_000;
/// A loop must save so many tokens, since its registers and its instructions are code too.
const LOOP_TOKENS: u64 = 8_000;
/// A loop must save so many more for each of its steps, since it runs a light step more slowly.
const STEP_TOKENS: u64 = 500;

pub(super) enum Part {
    Step(Id),
    Loop(Interpreter),
}

/// Every step of `expr`, alone or in a loop, after those that it uses.
pub(super) fn parts(expr: &Expr, dialect: Dialect) -> Vec<Part> {
    let all: Vec<_> = (0..expr.steps.len() as Id).collect();
    let operations = || all.iter().map(|&id| Operation::of(expr, id));
    if dialect.soft_floats && operations().flatten().any(Operation::is_on_f64) {
        let mut measurer = Measurer::new(dialect);
        let mut measure = |operation: Operation| measurer.measure(&operation.call(""));
        let sizes: Vec<_> = operations().map(|x| x.map(&mut measure).unwrap_or_default()).collect();
        if sizes.iter().copied().sum::<CodeSize>().tokens > SHORT_TOKENS {
            return Roller { expr, sizes }.parts(&all);
        }
    }
    all.into_iter().map(Part::Step).collect()
}

struct Roller<'a> {
    expr: &'a Expr,
    /// The code size of each step.
    sizes: Vec<CodeSize>,
}

impl Roller<'_> {
    /// Loops over the operation whose copies are the most code, and over what lies between its
    /// uses. The earlier and the later steps get loops of their own.
    fn parts(&self, steps: &[Id]) -> Vec<Part> {
        let uses = self.most_repeated(steps);
        let (follows, feeds) = (self.downstream(steps, &uses), self.upstream(steps, &uses));
        let (rest, before): (Vec<Id>, Vec<Id>) =
            steps.iter().partition(|&&id| follows[id as usize]);
        let (between, after): (Vec<Id>, Vec<Id>) = rest.iter().partition(|&&id| feeds[id as usize]);
        if self.repeated_tokens(&between) < LOOP_TOKENS + STEP_TOKENS * between.len() as u64 {
            return steps.iter().copied().map(Part::Step).collect();
        }
        let (before, middle, after) = match Interpreter::new(self.expr, &between, &self.sizes) {
            Some(interpreter) => (&before[..], Some(Part::Loop(interpreter)), &after[..]),
            None => (&steps[..steps.len() / 2], None, &steps[steps.len() / 2..]),
        };
        self.parts(before).into_iter().chain(middle).chain(self.parts(after)).collect()
    }

    /// The uses among `steps` of the emulated operation whose further copies are the most code.
    fn most_repeated(&self, steps: &[Id]) -> Vec<Id> {
        let operation = |id| Operation::of(self.expr, id);
        let uses = |x| steps.iter().copied().filter(|&id| operation(id) == Some(x)).collect();
        let emulated = steps.iter().filter_map(|&id| operation(id)).filter(|x| x.is_on_f64());
        let copies = |uses: &Vec<Id>| (uses.len() as u64 - 1) * self.sizes[uses[0] as usize].tokens;
        emulated.map(uses).max_by_key(copies).unwrap_or_default()
    }

    /// The tokens in those `steps` that repeat the operation of an earlier step.
    fn repeated_tokens(&self, steps: &[Id]) -> u64 {
        let operations: Vec<_> = steps.iter().map(|&id| Operation::of(self.expr, id)).collect();
        let repeats = (0..steps.len()).filter(|&n| operations[..n].contains(&operations[n]));
        repeats.map(|n| self.sizes[steps[n] as usize].tokens).sum()
    }

    /// For each of `steps`, whether it is one of `marked` or depends on one.
    fn downstream(&self, steps: &[Id], marked: &[Id]) -> Vec<bool> {
        let mut marks = self.marks(marked);
        for &id in steps {
            marks[id as usize] |=
                self.expr.step(id).value.operands().iter().any(|&x| marks[x as usize]);
        }
        marks
    }

    /// For each of `steps`, whether it is one of `marked` or a marked step depends on it.
    fn upstream(&self, steps: &[Id], marked: &[Id]) -> Vec<bool> {
        let mut marks = self.marks(marked);
        for &id in steps.iter().rev() {
            for &operand in self.expr.step(id).value.operands() {
                marks[operand as usize] |= marks[id as usize];
            }
        }
        marks
    }

    fn marks(&self, marked: &[Id]) -> Vec<bool> {
        (0..self.expr.steps.len() as Id).map(|id| marked.contains(&id)).collect()
    }
}
