//! A [`Trace`]: the values of a program, and the equations that define them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use foldhash::HashMap;

use super::primitive::Primitive;
use super::view::{Source, View, Views};
use crate::dtype::{Constant, DType};
use crate::layout::{Shape, count};
use crate::program::Variable;

/// The position of a value in [`Trace::values`].
pub(crate) type ValueId = usize;

/// Equations, each after those that define its inputs. A value that no equation defines is an input
/// of the trace: a stored array, or an argument of a traced function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Trace {
    pub values: Vec<Value>,
    pub equations: Vec<Equation>,
}

/// Leaves out the strides. Hashing them would cost a tenth of a frame, and traces rarely differ in
/// strides alone.
impl Hash for Trace {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for Equation { primitive, inputs, outputs } in &self.equations {
            primitive.hash(state);
            let offsets =
                inputs.iter().fold(0, |sum: i64, x| sum.rotate_left(21) ^ x.layout.offset);
            (offsets, self.values[outputs.start].ty.count()).hash(state);
        }
    }
}

/// The dtype and the shape of an array.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    pub dtype: DType,
    pub shape: Shape,
}

impl Type {
    pub fn new(dtype: DType, shape: &[usize]) -> Type {
        Type { dtype, shape: Shape::from_slice(shape) }
    }

    pub fn count(&self) -> u64 {
        count(&self.shape)
    }

    pub fn bytes(&self) -> u64 {
        self.count() * self.dtype.size() as u64
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.dtype, self.shape)
    }
}

/// Copies the shape in one go, where a `SmallVec` would go item by item.
impl Clone for Type {
    fn clone(&self) -> Type {
        Type::new(self.dtype, &self.shape)
    }
}

/// An array of a trace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Value {
    pub ty: Type,
    pub usage: Usage,
}

/// How the program outside a trace uses one of its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Usage {
    /// Whether the value was asked for, and so must be stored.
    pub is_root: bool,
    /// Whether something outside the trace refers to the value, and may read it later.
    pub is_held: bool,
    /// Whether an earlier evaluation has computed the value without storing it.
    pub was_inlined: bool,
    /// Whether the value is an argument of a traced function, and so differs from run to run.
    pub is_argument: bool,
}

/// One use of a primitive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Equation {
    pub primitive: Primitive,
    pub inputs: Views<ValueId>,
    /// The values that the equation defines, each with a dtype and a shape of its own.
    pub outputs: Range<ValueId>,
}

impl Equation {
    /// The value behind each input that has one.
    pub fn arrays(&self) -> impl Iterator<Item = ValueId> {
        self.inputs.iter().filter_map(View::array).copied()
    }
}

impl Trace {
    /// Turns the plain numbers of maps and assignments into variables, and returns the value of each.
    /// The steps of a loop then have one trace. Equal numbers become one variable.
    pub fn take_numbers(&mut self) -> Vec<Constant> {
        let (mut numbers, mut known) = (Vec::new(), HashMap::default());
        for Equation { primitive, inputs, .. } in &mut self.equations {
            let operands = match primitive {
                Primitive::Elementwise(_) => &mut inputs[..],
                Primitive::Update(_) => &mut inputs[1..],
                _ => continue,
            };
            for View { source, .. } in operands {
                let Source::Constant(number) = *source else { continue };
                let index = *known.entry(number).or_insert_with(|| {
                    numbers.push(number);
                    numbers.len() as u32 - 1
                });
                *source = Source::Variable(Variable { tracer: u32::MAX, index }, number.dtype);
            }
        }
        numbers
    }

    /// Adds a value that no equation defines.
    pub fn input(&mut self, ty: Type) -> ValueId {
        self.values.push(Value { ty, usage: Usage::default() });
        self.values.len() - 1
    }

    /// Adds an equation, and returns its first output.
    #[inline]
    pub fn apply(
        &mut self,
        primitive: Primitive,
        inputs: Views<ValueId>,
        outputs: &[Type],
    ) -> ValueId {
        let first = self.values.len();
        outputs.iter().for_each(|ty| _ = self.input(ty.clone()));
        self.equations.push(Equation { primitive, inputs, outputs: first..self.values.len() });
        first
    }
}
