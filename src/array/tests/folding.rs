//! Searches kernels for what a compiler folds if it assumes no NaN, infinity or zero divisor, as
//! FXC does: `x / x`, `x - x`, `x + -x`, `x * 0` and comparisons of `x` with itself.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{BinaryOperator as Op, Block, Expression, Function, Handle, Literal, Module, Statement};

use crate::device::DeviceOptions;
use crate::dtype::DType;
use crate::error::Result;
use crate::expr::ELEMENTWISE;
use crate::ops::DynArray;
use crate::program::Tuning;

/// A value as an optimiser sees it. Casts of bits leave a value as it is.
#[derive(Clone, PartialEq)]
enum Term {
    FloatZero,
    Binary(Op, usize, usize),
    Struct(Vec<usize>),
    /// Any other pure operation on earlier terms.
    Other(String, Vec<usize>),
}

/// Inlines every call, and gives equal values equal numbers.
struct Optimiser<'a> {
    module: &'a Module,
    info: ModuleInfo,
    terms: Vec<Term>,
    /// The functions that have something to fold.
    folds: Vec<String>,
    /// The first product of floats, and the functions with a sum that it can be fused into.
    product: Option<usize>,
    fusions: Vec<String>,
}

impl Optimiser<'_> {
    fn number(&mut self, term: Term) -> usize {
        self.terms.iter().position(|known| *known == term).unwrap_or_else(|| {
            self.terms.push(term);
            self.terms.len() - 1
        })
    }

    fn unknown(&mut self) -> usize {
        self.number(Term::Other(self.terms.len().to_string(), vec![]))
    }

    fn call(&mut self, handle: Handle<Function>, arguments: &[usize]) -> usize {
        let function = &self.module.functions[handle];
        let mut values = vec![0; function.expressions.len()];
        for (id, expression) in function.expressions.iter() {
            values[id.index()] = match *expression {
                Expression::FunctionArgument(n) => arguments[n as usize],
                Expression::Literal(Literal::F32(0.0) | Literal::F64(0.0))
                | Expression::ZeroValue(_) => self.number(Term::FloatZero),
                Expression::Literal(_)
                | Expression::Constant(_)
                | Expression::GlobalVariable(_) => {
                    self.number(Term::Other(format!("{expression:?}"), vec![]))
                }
                _ => self.unknown(),
            };
        }
        match self.run(handle, &function.body, &mut values)[..] {
            [only] => only,
            _ => self.unknown(),
        }
    }

    /// Numbers the values of a block, and gives those that it returns.
    fn run(&mut self, handle: Handle<Function>, block: &Block, values: &mut [usize]) -> Vec<usize> {
        let mut returned = Vec::new();
        for statement in block {
            match statement {
                Statement::Emit(range) => {
                    range
                        .clone()
                        .for_each(|id| values[id.index()] = self.value(handle, id, values));
                }
                Statement::Call { function, arguments, result: Some(result) } => {
                    let arguments: Vec<_> = arguments.iter().map(|x| values[x.index()]).collect();
                    values[result.index()] = self.call(*function, &arguments);
                }
                Statement::If { accept: a, reject: b, .. }
                | Statement::Loop { body: a, continuing: b, .. } => {
                    returned.extend([a, b].into_iter().flat_map(|x| self.run(handle, x, values)));
                }
                Statement::Block(block) => returned.extend(self.run(handle, block, values)),
                Statement::Return { value } => returned.extend(value.map(|x| values[x.index()])),
                _ => {}
            }
        }
        returned
    }

    fn value(
        &mut self,
        handle: Handle<Function>,
        id: Handle<Expression>,
        values: &[usize],
    ) -> usize {
        let (function, of) = (&self.module.functions[handle], |x: Handle<_>| values[x.index()]);
        let other = |name: String, all: &[Handle<_>]| {
            Term::Other(name, all.iter().copied().map(of).collect())
        };
        let term = match function.expressions[id] {
            Expression::Bitcast { expr, .. } => return of(expr),
            Expression::As { expr, target } => other(format!("{target:?}"), &[expr]),
            Expression::Compose { ty, ref components }
                if matches!(self.module.types[ty].inner, naga::TypeInner::Struct { .. }) =>
            {
                Term::Struct(components.iter().copied().map(of).collect())
            }
            Expression::AccessIndex { base, index } => match &self.terms[of(base)] {
                Term::Struct(fields) => return fields[index as usize],
                _ => other(format!("field {index}"), &[base]),
            },
            Expression::Load { pointer } => other("load".into(), &[pointer]),
            Expression::Unary { op, expr } => other(format!("{op:?}"), &[expr]),
            Expression::Select { condition, accept, reject } => {
                other("select".into(), &[condition, accept, reject])
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                other(format!("{fun:?}"), &[arg, arg1.unwrap_or(arg), arg2.unwrap_or(arg)])
            }
            Expression::Binary { op, left, right } => {
                let (a, b) = (of(left), of(right));
                let kind = self.info[handle][left].ty.inner_with(&self.module.types).scalar_kind();
                if kind == Some(naga::ScalarKind::Float) && self.is_foldable(op, a, b) {
                    self.folds.extend(function.name.clone());
                }
                if kind == Some(naga::ScalarKind::Float) {
                    if op == Op::Multiply && self.product.is_none() {
                        self.product = Some(self.number(Term::Binary(op, a, b)));
                    }
                    if matches!(op, Op::Add | Op::Subtract)
                        && (self.is_product(a) || self.is_product(b))
                    {
                        self.fusions.extend(function.name.clone());
                    }
                }
                match self.terms[a] {
                    Term::Binary(Op::InclusiveOr, _, c) if (op, c) == (Op::InclusiveOr, b) => {
                        return a;
                    }
                    _ => Term::Binary(op, a, b),
                }
            }
            _ => return self.unknown(),
        };
        self.number(term)
    }

    /// Whether a term is the first product, but for its sign.
    fn is_product(&self, term: usize) -> bool {
        match &self.terms[term] {
            Term::Other(name, of) if name == "Abs" || name == "Negate" => self.is_product(of[0]),
            _ => self.product == Some(term),
        }
    }

    fn is_foldable(&self, op: Op, a: usize, b: usize) -> bool {
        let flips =
            |x, y: usize| matches!(self.terms[y], Term::Binary(Op::ExclusiveOr, z, _) if z == x);
        match op {
            Op::Add => flips(a, b) || flips(b, a),
            Op::Multiply => [a, b].iter().any(|&x| self.terms[x] == Term::FloatZero),
            _ => a == b,
        }
    }
}

/// The functions with something to fold in a map whose operands are all one array.
fn folds(source: &str) -> Vec<String> {
    optimised(source).0
}

/// The functions with something to fold, and those that can fuse the map's first product.
fn optimised(source: &str) -> (Vec<String>, Vec<String>) {
    let module = &naga::front::wgsl::parse_str(source).unwrap();
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).unwrap();
    let mut optimiser = Optimiser {
        module,
        info,
        terms: Vec::new(),
        folds: Vec::new(),
        product: None,
        fusions: Vec::new(),
    };
    let mut functions = module.functions.iter();
    let (formula, _) = functions.find(|x| x.1.name.as_deref() == Some("load_one")).unwrap();
    let operand = optimiser.unknown();
    optimiser.call(formula, &[operand; 8]);
    (optimiser.folds, optimiser.fusions)
}

/// A function that fuses its argument into one sum sees two values of it. Where `a * b` rounds to 1,
/// `1 - a * b` may then be negative, and its root NaN.
#[test]
fn no_function_fuses_a_product_that_is_its_argument() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).fast_math(false).open()?;
    let x = gpu.array(&[1.0f32; 4], 4)?;
    let (real, mut fusing) = ((&x * &x).as_dyn().clone(), std::collections::BTreeSet::new());
    for product in [real.complex(&real)?, real] {
        let admitted = Some(product.dtype());
        for row in ELEMENTWISE.iter().filter(|row| row.domain.admit(product.dtype()) == admitted) {
            let operands: Vec<_> = (0..row.arity).map(|_| (&product).into()).collect();
            let result = DynArray::apply(row.function, &operands)?;
            fusing.extend(optimised(&result.explain().kernels.remove(0).wgsl.unwrap()).1);
        }
    }
    // In these, the exact product does no harm.
    let harmless = [
        "add_f32",
        "floor_divide_f32",
        "fmod_f32",
        "log1p_c64",
        "near_erf_f32",
        "roots_c64",
        "subtract_f32",
    ];
    assert_eq!(Vec::from_iter(fusing), harmless);

    let line = DynArray::linspace(&gpu, 0.1, 0.7, 9, true, DType::F64)?;
    if !gpu.capabilities().dialect.soft_floats {
        assert_eq!(optimised(&line.explain().kernels.remove(0).wgsl.unwrap()).1, [""; 0]);
    }
    Ok(())
}

#[test]
fn no_formula_of_one_value_can_be_folded() -> Result<()> {
    let formulas: [fn(&DynArray) -> Result<DynArray>; 9] = [
        |x| x.divide(x),
        |x| x.subtract(x),
        |x| x.add(&x.negative()?),
        |x| x.multiply(&x.imag()?),
        |x| x.cast(DType::C64).multiply(x),
        |x| x.equal(x),
        |x| x.less_equal(x),
        |x| x.real()?.remainder(&x.real()?),
        |x| x.real()?.floor_divide(&x.real()?),
    ];
    for tuning in [Tuning::Cpu, Tuning::Gpu] {
        let gpu = DeviceOptions::new().tuning(tuning).fast_math(false).open()?;
        let stored = gpu.array(&[0.0f32, f32::INFINITY, f32::NAN, 2.0], 4)?;
        for dtype in [DType::F32, DType::F64, DType::C64] {
            // A sum ends in a fence, which a second one like it would not change.
            let x = stored.as_dyn().cast(dtype).eval()?;
            for x in [x.add(&x)?, x] {
                for (n, formula) in formulas.iter().enumerate() {
                    let source = formula(&x)?.explain().kernels.remove(0).wgsl.unwrap();
                    assert_eq!(folds(&source), [""; 0], "formula {n} of {dtype}, {tuning:?}");
                }
            }
        }
        let source = (&stored / &stored).as_dyn().explain().kernels.remove(0).wgsl.unwrap();
        let alike = source.replace("= distinct_f32(", "= fenced_f32(");
        assert_eq!(
            folds(&alike.replace("return distinct_f32(", "return fenced_f32(")),
            ["divide_f32"]
        );

        // Mesa folds some of these too.
        let x = &stored + &stored;
        let all = [&x / &x, &x - &x, &x + -&x, &x * x.imag()];
        let texts = all.map(|result| format!("{:?}", result.to_vec().unwrap()));
        assert_eq!(texts[0], "[NaN, NaN, NaN, 1.0]");
        assert_eq!(texts[1..], ["[0.0, NaN, NaN, 0.0]"; 3]);
    }
    Ok(())
}
