//! The names that generated code gives to parameters, hooks and operands. The files that write a
//! shader all take their names from here, so that a declaration and its uses agree.

use crate::program::{Binding, Key, Parameter, Side};

/// The expression that reads a parameter.
pub(super) fn param(key: &Key, parameter: Parameter) -> String {
    format!("params.{}", field(key, parameter))
}

/// The name of a parameter in the struct `Params`.
pub(super) fn field(key: &Key, parameter: Parameter) -> String {
    match parameter {
        Parameter::Setting(n) => key.settings[n].into(),
        Parameter::Extent(axis) => format!("extent{axis}"),
        Parameter::LoopStep(axis) => format!("step{axis}"),
        Parameter::Zero => "zero".into(),
        Parameter::Coefficient(word) => format!("coefficient{word}"),
        Parameter::Word(..) => unreachable!("a block is read whole"),
        Parameter::Scalar(side, n, word) => format!("{}_scalar{n}_{word}", hook_name(side)),
        Parameter::TableEnd(side, n) => format!("{}_table{n}_end", hook_name(side)),
        Parameter::Offset(side, n) => format!("{}_offset", operand_name(side, n)),
        Parameter::Stride(side, n, axis) => format!("{}_stride{axis}", operand_name(side, n)),
    }
}

/// The name of a kernel's nth binding.
pub(super) fn buffer_name(binding: &Binding, n: usize) -> String {
    binding.name.map_or(format!("buffer{n}"), Into::into)
}

/// The name by which a template calls a hook.
pub(super) fn hook_name(side: Side) -> String {
    match side {
        Side::Load(0) => "load".into(),
        Side::Load(hook) => format!("load{hook}"),
        Side::Store => "store".into(),
    }
}

/// The name of the function that computes one element for a hook.
pub(super) fn scalar_name(side: Side) -> String {
    hook_name(side) + "_one"
}

/// The name of the nth operand of a hook, counting reads before writes.
pub(super) fn operand_name(side: Side, n: usize) -> String {
    match side {
        Side::Load(0) => format!("x{n}"),
        Side::Load(hook) => format!("x{hook}_{n}"),
        Side::Store => format!("y{n}"),
    }
}
