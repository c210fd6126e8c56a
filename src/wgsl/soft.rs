//! Emulates 64-bit types: a library item in, and the same item for a device that lacks them out.
//! The linker calls this for each item that it adds to a shader.
//!
//! The library is written once, with `i64`, `u64` and `f64` and their operators. Where those are
//! emulated, `a * 0.5` must become `soft_multiply_f64(a, Pair(0x0u, 0x3fe00000u))`. That takes the
//! type of each expression, which is followed through the part of WGSL that the library uses:
//! `let`, `var`, `const`, `if`, `for` and `return`, with no type annotations in a body.

use std::borrow::Cow;

use foldhash::HashMap;

use super::library::definition;
use super::syntax::{Cursor, Header, Number, items, tokens};
use crate::program::Dialect;

/// The binary operators from the loosest to the tightest, each with the name of its function.
const BINARY: [&[(&str, &str)]; 9] = [
    &[("||", "")],
    &[("&&", "")],
    &[("|", "or")],
    &[("^", "xor")],
    &[("&", "and")],
    &[
        ("==", "equal"),
        ("!=", "not_equal"),
        ("<", "less"),
        ("<=", "less_equal"),
        (">", "greater"),
        (">=", "greater_equal"),
    ],
    &[("<<", "left_shift"), (">>", "right_shift")],
    &[("+", "add"), ("-", "subtract")],
    &[("*", "multiply"), ("/", "divide"), ("%", "remainder")],
];
/// The level of the comparisons in [`BINARY`].
const COMPARISONS: usize = 5;
/// The level of the shifts in [`BINARY`].
const SHIFTS: usize = 6;

const SCALARS: [&str; 7] = ["bool", "i32", "u32", "f32", "i64", "u64", "f64"];
/// Built-in functions whose result and arguments have one type, a condition aside.
const UNIFORM: [&str; 6] = ["abs", "clamp", "max", "min", "select", "sqrt"];

/// The text of one item, with calls in place of the operators of the types that `dialect` emulates.
pub(super) fn lower(text: &str, dialect: Dialect) -> Cow<'_, str> {
    // Even a call that returns such a type has the type in its name.
    let is_wide = |name: &str| ["f64", "i64", "u64", "c128"].iter().any(|ty| name.contains(ty));
    if !dialect.soft_floats || !tokens(text).any(|token| is_wide(token.text)) {
        return text.into();
    }
    let item = items(text).next().expect("the library holds items");
    match (item.keyword.text, item.header()) {
        ("const", _) => Lowering::new(item.text, dialect).statements("").into(),
        ("fn", Some(header)) => {
            let body = item.body();
            let mut lowering = Lowering::new(body, dialect);
            lowering.scope.extend(header.members);
            let head = &item.text[..item.text.len() - body.len()];
            (head.to_string() + &lowering.statements(&header.result)).into()
        }
        _ => text.into(),
    }
}

/// An expression that has been rewritten.
#[derive(Clone)]
struct Operand {
    text: String,
    /// The expression's type. Empty where the type is abstract or does not matter.
    ty: String,
    /// The expression's value, if the expression is an abstract number.
    number: Option<Number>,
}

impl Operand {
    fn new(text: String, ty: &str) -> Operand {
        Operand { text, ty: ty.into(), number: None }
    }
}

/// A parser that rewrites statements and expressions as it reads them.
struct Lowering<'a> {
    cursor: Cursor<'a>,
    dialect: Dialect,
    /// The type of each variable.
    scope: HashMap<String, String>,
}

impl<'a> Lowering<'a> {
    fn new(text: &'a str, dialect: Dialect) -> Lowering<'a> {
        Lowering { cursor: Cursor::new(text), dialect, scope: HashMap::default() }
    }

    fn is_soft(&self, ty: &str) -> bool {
        ty == "f64" || (self.dialect.soft_integers && matches!(ty, "i64" | "u64"))
    }

    /// Rewrites all that is left, in a function that returns the type `result`.
    fn statements(&mut self, result: &str) -> String {
        let mut out = String::new();
        loop {
            out += self.cursor.blanks();
            out += &match self.cursor.peek_operator() {
                "" => return out,
                "{" | "}" | ";" | ")" | "else" | "break" | "++" | "--" => {
                    self.cursor.next_operator().into()
                }
                "if" => format!("{} {}", self.cursor.next(), self.binary(0).text),
                "for" => format!("{} {}", self.cursor.next(), self.cursor.next()),
                "return" => format!("{} {}", self.cursor.next(), self.expression_as(result)),
                "let" | "var" | "const" => {
                    let [keyword, name, _equals] = [(); 3].map(|()| self.cursor.next());
                    let value = self.binary(0);
                    self.scope.insert(name.into(), value.ty);
                    format!("{keyword} {name} = {}", value.text)
                }
                _ => self.assignment(),
            };
        }
    }

    /// An assignment, or an expression alone.
    fn assignment(&mut self) -> String {
        let target = self.binary(0);
        let Some(symbol) = self.cursor.peek_operator().strip_suffix('=') else {
            return target.text;
        };
        self.cursor.next_operator();
        let value = self.binary(0);
        let value = match symbol {
            "" => self.coerced(value, &target.ty),
            _ if !self.is_soft(&target.ty) => {
                return format!("{} {symbol}= {}", target.text, value.text);
            }
            _ => self.operation(target.clone(), symbol, value).text,
        };
        format!("{} = {value}", target.text)
    }

    fn expression_as(&mut self, ty: &str) -> String {
        let value = self.binary(0);
        self.coerced(value, ty)
    }

    /// An expression whose operators are of this level in [`BINARY`], or tighter.
    fn binary(&mut self, level: usize) -> Operand {
        let Some(operators) = BINARY.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1);
        while operators.iter().any(|(symbol, _)| *symbol == self.cursor.peek_operator()) {
            let symbol = self.cursor.next_operator();
            let right = self.binary(level + 1);
            left = self.operation(left, symbol, right);
        }
        left
    }

    fn operation(&self, left: Operand, symbol: &str, right: Operand) -> Operand {
        let find = |level: usize| {
            BINARY[level].iter().find(|row| row.0 == symbol).map(|row| (level, row.1))
        };
        let (level, name) = (0..BINARY.len()).find_map(find).expect("a binary operator");
        let ty = if left.ty.is_empty() && level != SHIFTS { &right.ty } else { &left.ty }.clone();
        let text = if self.is_soft(&ty) {
            let right = self.coerced(right, if level == SHIFTS { "u32" } else { &ty });
            format!("soft_{name}_{ty}({}, {right})", self.coerced(left, &ty))
        } else {
            format!("{} {symbol} {}", left.text, right.text)
        };
        Operand::new(text, if level == COMPARISONS { "bool" } else { &ty })
    }

    fn unary(&mut self) -> Operand {
        let name = match self.cursor.peek().text {
            "-" => "negative",
            "~" | "!" => "invert",
            _ => return self.postfix(),
        };
        let (symbol, Operand { text, ty, number }) = (self.cursor.next(), self.unary());
        let text = if self.is_soft(&ty) {
            format!("soft_{name}_{ty}({text})")
        } else {
            format!("{symbol}{text}")
        };
        Operand { text, ty, number: number.filter(|_| symbol == "-").map(Number::negated) }
    }

    fn postfix(&mut self) -> Operand {
        let mut value = self.primary();
        loop {
            value = if self.cursor.accept(".") {
                let name = self.cursor.next();
                // What is not a struct is a vector, and the library has only those of `u32`.
                let members = self.header(&value.ty).map_or(Vec::new(), |header| header.members);
                let ty = members
                    .iter()
                    .find(|member| member.0 == name)
                    .map_or("u32", |member| &member.1);
                Operand::new(format!("{}.{name}", value.text), ty)
            } else if self.cursor.accept("[") {
                let index = self.binary(0).text;
                self.cursor.next();
                Operand::new(format!("{}[{index}]", value.text), first_argument(&value.ty))
            } else {
                return value;
            };
        }
    }

    fn primary(&mut self) -> Operand {
        if self.cursor.accept("(") {
            let inner = self.binary(0);
            self.cursor.next();
            return Operand { text: format!("({})", inner.text), ..inner };
        }
        // After any other name, a `<` is a comparison.
        let name: &str = &match self.cursor.peek().text {
            "array" | "bitcast" => Cow::Owned(self.cursor.next_type()),
            _ => Cow::Borrowed(self.cursor.next()),
        };
        if let Some((number, ty)) = Number::parse(name) {
            let value = Operand { text: name.into(), ty: ty.into(), number: Some(number) };
            return if ty.is_empty() { value } else { Operand::new(self.coerced(value, ty), ty) };
        }
        if !self.cursor.accept("(") {
            return self.variable(name);
        }
        let mut arguments = Vec::new();
        while !self.cursor.accept(")") {
            arguments.push(self.binary(0));
            self.cursor.accept(",");
        }
        self.call(name, arguments)
    }

    fn variable(&self, name: &str) -> Operand {
        if let Some(ty) = self.scope.get(name) {
            return Operand::new(name.into(), ty);
        }
        let constant = definition(name, self.dialect).unwrap_or_default();
        let value = items(&constant).next().and_then(|item| item.body().strip_prefix('='));
        let Some(value) = value else {
            return Operand::new(name.into(), "");
        };
        Operand { text: name.into(), ..Lowering::new(value, self.dialect).binary(0) }
    }

    fn call(&self, name: &str, arguments: Vec<Operand>) -> Operand {
        let given = arguments.iter().map(|argument| argument.ty.clone()).find(|ty| !ty.is_empty());
        let (given, mut callee) = (given.unwrap_or_default(), name.to_string());
        let (result, expected): (String, Vec<String>) = if SCALARS.contains(&name) {
            match &arguments[..] {
                [] => {}
                [value] if self.is_soft(name) && (value.number.is_some() || given == name) => {
                    return Operand::new(self.coerced(value.clone(), name), name);
                }
                _ if self.is_soft(name) || self.is_soft(&given) => {
                    callee = format!("soft_{name}_from_{given}")
                }
                _ => {}
            }
            (name.into(), vec![])
        } else if name.starts_with("bitcast<") {
            // Emulated 64-bit types are all one type.
            if self.dialect.soft_integers && self.is_soft(&given) {
                callee.clear();
            }
            (first_argument(name).into(), vec![])
        } else if name.starts_with("array<") {
            (name.into(), vec![first_argument(name).into(); arguments.len()])
        } else if UNIFORM.contains(&name) {
            let given = if given == "bool" { String::new() } else { given };
            if self.is_soft(&given) {
                callee = format!("soft_{name}_{given}");
            }
            (given.clone(), vec![given; 3])
        } else if let Some(header) = self.header(name) {
            (header.result, header.members.into_iter().map(|member| member.1).collect())
        } else {
            (given, vec![])
        };
        let as_expected =
            |(n, argument)| self.coerced(argument, expected.get(n).map_or("", String::as_str));
        let arguments: Vec<_> = arguments.into_iter().enumerate().map(as_expected).collect();
        Operand::new(format!("{callee}({})", arguments.join(", ")), &result)
    }

    fn header(&self, name: &str) -> Option<Header> {
        items(&definition(name, self.dialect)?).next()?.header()
    }

    /// The text of an operand where one of type `ty` is expected.
    fn coerced(&self, operand: Operand, ty: &str) -> String {
        let bits = match operand.number.filter(|_| self.is_soft(ty)) {
            None => return operand.text,
            Some(Number::Float(x)) => x.to_bits(),
            Some(Number::Int(n)) if ty == "f64" => (n as f64).to_bits(),
            Some(Number::Int(n)) => n as u64,
        };
        match self.dialect.soft_integers {
            true => format!("Pair({:#x}u, {:#x}u)", bits as u32, bits >> 32),
            false => format!("{bits:#x}lu"),
        }
    }
}

/// The `f64` of `array<f64, 4>`.
fn first_argument(template: &str) -> &str {
    template.split(['<', ',', '>']).nth(1).unwrap_or("")
}
