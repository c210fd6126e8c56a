//! Everything that decides a kernel's source, and so the key of the pipeline cache. `kernels` makes
//! a key for each launch, `wgsl` writes a shader from it, and `gpu` finds a pipeline by it.
//!
//! Scalar values, sizes, strides and offsets are not here: they are [`Parameter`]s.

use super::template::Template;
use crate::dtype::DType;
use crate::expr::{Call, Expr, Routine, Value};

/// A kernel, without the values that may differ between its launches.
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
    /// The number of outer axes of the index space, which stay fixed while a thread loops.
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
    /// A raw kernel. Among the parameters, its blocks come after the store hook's blocks.
    Raw(Call),
}

/// Which variants of the functions a device gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Dialect {
    /// Whether `f64` is emulated.
    pub soft_floats: bool,
    /// Whether `i64` and `u64` are emulated. Never without `soft_floats`, since the functions of
    /// `f64` work on its bits.
    pub soft_integers: bool,
    /// Whether the driver's quotients and square roots are corrected: those of `f64`, and unless
    /// in `fast_math` those of `f32`.
    pub refined: bool,
    /// Whether the driver's own `f32` functions stand in for the library's.
    pub fast_math: bool,
    /// Whether sums and products of `f16` use the device's own arithmetic, which gives the same
    /// results.
    pub native_f16: bool,
    /// Whether the compiler has `f64` with no directive, and refuses one.
    pub implicit_f64: bool,
    /// Whether the compiler takes the attribute `@coherent`.
    pub coherent: bool,
    /// Whether computations on scalars alone are hidden from the driver's compiler.
    pub hides_scalars: bool,
    /// Whether a kernel with a user's loop reports it if the driver ends that loop early.
    pub watches_loops: bool,
}

impl Dialect {
    /// Whether arithmetic in `dtype` is built from 32-bit integer operations.
    pub fn emulates(self, dtype: DType) -> bool {
        match dtype.real() {
            DType::I64 | DType::U64 => self.soft_integers,
            DType::F64 => self.soft_floats,
            _ => false,
        }
    }
}

/// How a kernel declares one storage buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Binding {
    pub width: BindingWidth,
    pub writable: bool,
    /// The template's name for the buffer, if the template itself reads or writes the buffer.
    pub name: Option<&'static str>,
}

/// The element type with which a buffer is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum BindingWidth {
    /// A word that several threads may each write a part of.
    Atomic,
    /// One word, a `u32`.
    Word,
    /// Two words, a `vec2u`.
    Pair,
    /// Four words, a `vec4u`.
    Vector,
}

impl BindingWidth {
    /// The width of this many bytes, or the nearest width.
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
    /// How many leading axes of the index space the hook's operands have.
    pub rank: usize,
    /// The axis along which the pack lies. Without one, the hook handles a single element.
    pub lane_axis: Option<usize>,
    /// The operands that are read at the index of the pack.
    pub reads: Vec<Access>,
    /// The operands that are indexed at computed positions. Their class means nothing.
    pub tables: Vec<Access>,
    /// The operands that a store hook writes, one for each of its results.
    pub writes: Vec<Access>,
    /// The number of [`Value::Check`]s in the hook's expression.
    pub checks: usize,
    /// The number of words in the blocks of all the routines that the hook calls.
    pub words: usize,
}

/// How a hook reaches one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    /// The operand's place in [`Key::bindings`]. Without a binding, the value read is the position
    /// itself, and nothing is written.
    pub binding: Option<usize>,
    pub element_bytes: usize,
    pub class: Class,
}

/// Where the four elements of a pack lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    /// The pack exactly fills one or two elements of its binding's array.
    Aligned,
    /// The elements lie side by side, across several elements of their binding's array.
    Shifted,
    /// As `Aligned` or `Shifted`, but the elements run backward.
    Reversed { is_aligned: bool },
    /// The elements are all at one position.
    Splat,
    /// The elements are any stride apart, and each moves by itself.
    Strided,
    /// In a hook without lanes: the element has this place in a vector that it shares with other reads,
    /// or other writes, of which `first` is the earliest.
    Member { first: usize, place: usize },
}

/// Names one hook of a key: the nth load hook, or the store hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Load(usize),
    Store,
}

/// One word of a launch's uniform buffer. An operand is numbered within its hook: reads first,
/// then writes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Parameter {
    /// The value of the nth of [`Key::settings`].
    Setting(usize),
    /// The length of an axis of the index space.
    Extent(usize),
    /// How far `advance` moves along an inner axis, before carries.
    LoopStep(usize),
    /// A word that is always zero, which a shader's compiler cannot know.
    Zero,
    /// A word of the operator's coefficients.
    Coefficient(usize),
    /// A word of a hook's blocks. Such words come before all other parameters.
    Word(Side, usize),
    /// A word of a scalar: the hook, the scalar's number in the hook, and the word's number.
    Scalar(Side, usize, usize),
    /// The last position in the nth table of a hook.
    TableEnd(Side, usize),
    /// The position of the first element of a hook's nth operand.
    Offset(Side, usize),
    /// The stride of a hook's nth operand along an axis.
    Stride(Side, usize, usize),
}

impl Key {
    pub fn hook(&self, side: Side) -> &Hook {
        match side {
            Side::Load(n) => &self.loads[n],
            Side::Store => &self.store,
        }
    }

    /// The load hooks in order, and then the store hook.
    pub fn hooks(&self) -> impl Iterator<Item = (Side, &Hook)> {
        let sides = (0..self.loads.len()).map(Side::Load).chain([Side::Store]);
        sides.map(|side| (side, self.hook(side)))
    }

    /// Whether the kernel has checks, and so one more binding, for their error flags.
    pub fn has_checks(&self) -> bool {
        self.hooks().any(|(_, hook)| hook.checks > 0) || self.watches_loops()
    }

    /// Whether any of the kernel's WGSL is a user's, whose loops may never end.
    pub fn has_user_code(&self) -> bool {
        self.has_routine(|routine| !routine.is_built_in)
    }

    /// Whether the kernel has a last check, which fails if the driver has ended a user's loop early.
    pub fn watches_loops(&self) -> bool {
        self.dialect.watches_loops && self.has_routine(|routine| routine.has_user_loop)
    }

    fn has_routine(&self, test: fn(&Routine) -> bool) -> bool {
        self.hooks().any(|(_, hook)| hook.expr.calls(test))
            || match &self.injected {
                InjectedCode::Operator { combine, neutral, .. } => {
                    combine.calls(test) || neutral.calls(test)
                }
                InjectedCode::Raw(call) => test(&call.routine),
                InjectedCode::None => false,
            }
    }

    /// The fields of the uniform buffer, in order. Both its WGSL struct and its contents come
    /// from this list.
    pub fn parameters(&self) -> Vec<Parameter> {
        let mut all = Vec::new();
        for (side, hook) in self.hooks() {
            all.extend((0..hook.words).map(|word| Parameter::Word(side, word)));
        }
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
        // Mesa 22 may compile the first word's value into a shader, which would remove every fence.
        all.push(Parameter::Zero);
        all
    }

    /// A short description of the kernel, for `explain` and for graphics debuggers.
    pub fn label(&self) -> String {
        let template = self.template.label();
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
