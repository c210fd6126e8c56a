//! Everything that decides a kernel's source, and so the key of the pipeline cache.
//!
//! Scalar values, sizes, strides and offsets are not here: they are [`Parameter`]s.

use crate::expr::{Call, Expr, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub template: Template,
    pub dialect: Dialect,
    /// The template's compile-time constants.
    pub constants: Vec<(&'static str, u32)>,
    /// The names of the template's run-time parameters.
    pub settings: Vec<&'static str>,
    /// The number of axes in the index space, after collapsing.
    pub rank: usize,
    /// How many of them are outer axes, which stay fixed while a thread loops.
    pub outer: usize,
    pub bindings: Vec<Binding>,
    pub loads: Vec<Hook>,
    pub injected: InjectedCode,
    pub store: Hook,
}

/// The code that a kernel has beside its template and its hooks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum InjectedCode {
    None,
    /// The parts of an [`Operator`](crate::expr::Operator).
    Operator {
        combine: Expr,
        neutral: Expr,
        coefficients: usize,
    },
    /// A raw kernel. Its blocks come after those of the store hook.
    Raw(Call),
}

/// Which variants of the functions a device gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Dialect {
    pub soft_floats: bool,
    /// Never without `soft_floats`, since the functions of `f64` work on its bits.
    pub soft_integers: bool,
    /// Whether the driver's `f32` quotients and square roots are corrected.
    pub refined: bool,
    pub fast_math: bool,
}

/// A hand-written algorithm in `shaders/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Template {
    Map,
    Reduce(ReduceStrategy),
    Rowwise(ReduceStrategy),
    Scan,
    Bitonic,
    RadixSerial,
    RadixShared,
    AtomicScatter,
    ProductRegisters,
    ProductShared,
    Fourier,
    FourierCompact,
    /// None at all: the guest is the algorithm.
    Raw,
    TransposeTile,
    TransposeRegisters,
}

/// How the threads that share a reduction combine their results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ReduceStrategy {
    Tree,
    Subgroups,
    /// The team, the workgroup and the subgroup are one.
    Lanes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Binding {
    pub width: BindingWidth,
    pub writable: bool,
    /// If the template itself reads or writes the buffer, what it calls it.
    pub name: Option<&'static str>,
}

/// The element type with which a buffer is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum BindingWidth {
    /// A word that several threads may each write a part of.
    Atomic,
    Word,
    Pair,
    /// Four words.
    Vector,
}

impl BindingWidth {
    /// The one of this size, or the nearest.
    pub fn of(bytes: usize) -> BindingWidth {
        match bytes {
            ..4 => BindingWidth::Atomic,
            4 => BindingWidth::Word,
            8 => BindingWidth::Pair,
            _ => BindingWidth::Vector,
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            BindingWidth::Atomic | BindingWidth::Word => 4,
            BindingWidth::Pair => 8,
            BindingWidth::Vector => 16,
        }
    }
}

/// Generated code that a template calls for a pack of four neighbouring elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hook {
    pub expr: Expr,
    /// How many leading axes its operands have.
    pub rank: usize,
    /// The axis along which the pack lies. Without one, the hook handles a single element.
    pub lane_axis: Option<usize>,
    pub reads: Vec<Access>,
    /// The operands that are indexed at computed positions. Their class means nothing.
    pub tables: Vec<Access>,
    /// One for each result of a store hook.
    pub writes: Vec<Access>,
    /// How many [`Value::Check`]s it has.
    pub checks: usize,
    /// In the blocks of all its calls.
    pub words: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    /// Without a binding, the value read is the position itself, and nothing is written.
    pub binding: Option<usize>,
    pub element_bytes: usize,
    pub class: Class,
}

/// Where the four elements of a pack lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    /// In one granule, or two whole ones.
    Aligned,
    /// Side by side, across up to two granules.
    Shifted,
    /// All at one position.
    Splat,
    Strided,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Load(usize),
    Store,
}

/// One word of a launch's uniform buffer. An operand is numbered within its hook: reads first,
/// then writes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Parameter {
    Setting(usize),
    Extent(usize),
    /// How far `advance` moves along an inner axis, before carries.
    LoopStep(usize),
    /// Always zero, which a shader's compiler cannot know.
    Zero,
    Coefficient(usize),
    /// A word of a hook's blocks. These come first of all.
    Word(Side, usize),
    /// A word of a scalar.
    Scalar(Side, usize, usize),
    /// The last position in a table.
    TableEnd(Side, usize),
    Offset(Side, usize),
    Stride(Side, usize, usize),
}

impl Key {
    pub fn hook(&self, side: Side) -> &Hook {
        match side {
            Side::Load(n) => &self.loads[n],
            Side::Store => &self.store,
        }
    }

    pub fn hooks(&self) -> impl Iterator<Item = (Side, &Hook)> {
        let sides = (0..self.loads.len()).map(Side::Load).chain([Side::Store]);
        sides.map(|side| (side, self.hook(side)))
    }

    /// Whether it has a last binding, for what its checks report.
    pub fn has_checks(&self) -> bool {
        self.hooks().any(|(_, hook)| hook.checks > 0)
    }

    /// The fields of the uniform buffer, in order. Both its WGSL struct and its contents come
    /// from this list.
    pub fn parameters(&self) -> Vec<Parameter> {
        let mut all = Vec::new();
        for (side, hook) in self.hooks() {
            all.extend((0..hook.words).map(|word| Parameter::Word(side, word)));
        }
        all.push(Parameter::Zero);
        all.extend((0..self.settings.len()).map(Parameter::Setting));
        all.extend((0..self.rank).map(Parameter::Extent));
        all.extend((self.outer..self.rank).map(Parameter::LoopStep));
        if let InjectedCode::Operator { coefficients, .. } = self.injected {
            all.extend((0..coefficients).map(Parameter::Coefficient));
        }
        for (side, hook) in self.hooks() {
            for step in &hook.expr.steps {
                if let Value::Scalar(n) = step.value {
                    all.extend(
                        (0..step.dtype.words()).map(|word| Parameter::Scalar(side, n, word)),
                    );
                }
            }
            all.extend((0..hook.tables.len()).map(|n| Parameter::TableEnd(side, n)));
            for n in 0..hook.reads.len() + hook.writes.len() {
                all.push(Parameter::Offset(side, n));
                all.extend((0..hook.rank).map(|axis| Parameter::Stride(side, n, axis)));
            }
        }
        all
    }

    /// A short description, for `explain` and for graphics debuggers.
    pub fn label(&self) -> String {
        let template = match self.template {
            Template::Map => "map",
            Template::Reduce(_) => "reduce",
            Template::Rowwise(_) => "rowwise",
            Template::Scan => "scan",
            Template::Bitonic => "sort",
            Template::RadixSerial | Template::RadixShared => "radix",
            Template::AtomicScatter => "atomic_scatter",
            Template::ProductRegisters | Template::ProductShared => "matmul",
            Template::Fourier | Template::FourierCompact => "fft",
            Template::Raw => "raw",
            Template::TransposeTile | Template::TransposeRegisters => "transpose",
        };
        let mut names = Vec::new();
        let mut exprs: Vec<_> = self.hooks().map(|(_, hook)| &hook.expr).collect();
        match &self.injected {
            InjectedCode::Operator { combine, .. } => exprs.insert(self.loads.len(), combine),
            InjectedCode::Raw(call) => names.push(&call.routine.name[..]),
            InjectedCode::None => {}
        }
        for expr in exprs {
            for step in &expr.steps {
                let name = match &step.value {
                    Value::Apply(function, _) => function.name(),
                    Value::Call(call) => &call.routine.name,
                    Value::Gather(..) => "gather",
                    Value::Scatter(..) => "scatter",
                    _ => continue,
                };
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        if names.is_empty() { template.into() } else { format!("{template}({})", names.join(", ")) }
    }
}
