//! Lists of names and types, such as `x: T, table[n]: f32 -> y: T`.

use super::Types;
use super::text::{Mistake, Text, Token};
use crate::dtype::DType;
use crate::wgsl::suffix;

/// Every input and output is a binding or a parameter of one function.
const MAX_PARAMETERS: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: String,
    /// The names of its axes, if it is indexed.
    pub axes: Vec<String>,
    pub ty: Type,
    /// Where its name and its type are in the text.
    pub at: [usize; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Fixed(DType),
    Placeholder(char),
    /// Any other WGSL type.
    Other(String),
}

impl Type {
    pub(super) fn named(name: &str) -> Type {
        match (name.as_bytes(), DType::ALL.iter().find(|&&dtype| suffix(dtype) == name)) {
            (_, Some(&dtype)) => Type::Fixed(dtype),
            (&[letter @ b'A'..=b'Z'], _) => Type::Placeholder(letter.into()),
            _ => Type::Other(name.into()),
        }
    }
}

impl Parameter {
    /// `None` unless its type is a dtype, or one of these placeholders.
    pub fn dtype(&self, types: &Types) -> Option<DType> {
        match self.ty {
            Type::Fixed(dtype) => Some(dtype),
            Type::Placeholder(letter) => types.iter().find(|ty| ty.0 == letter).map(|ty| ty.1),
            Type::Other(_) => None,
        }
    }
}

impl Signature {
    pub fn parse(code: &str) -> Result<Signature, Mistake> {
        let mut parser = Parser::new(Text { part: "signature", code })?;
        let inputs = parser.parameters()?;
        parser.expect("-", "`,` or `->`")?;
        parser.expect(">", "`->`")?;
        let outputs = parser.parameters()?;
        if outputs.is_empty() {
            return Err(parser.expected("an output"));
        }
        if let Some(output) = outputs.iter().find(|output| matches!(output.ty, Type::Other(_))) {
            let reason = "an output needs a dtype such as f32, or a capital letter for one";
            return Err(parser.text.mistake(output.at[1], reason));
        }
        parser.finish().map(|()| Signature { inputs, outputs })
    }

    pub fn all(&self) -> impl Iterator<Item = &Parameter> {
        self.inputs.iter().chain(&self.outputs)
    }
}

/// The fields of an accumulator, or its one type as a field with no name.
pub(super) fn fields(text: Text<'_>) -> Result<Vec<Parameter>, Mistake> {
    let mut parser = Parser::new(text)?;
    let fields = match parser.tokens.iter().any(|token| token.text == ":") {
        true => parser.parameters()?,
        false => vec![parser.typed(String::new(), Vec::new(), 0)?],
    };
    parser.finish().map(|()| fields)
}

struct Parser<'a> {
    text: Text<'a>,
    tokens: Vec<Token<'a>>,
    next: usize,
    names: Vec<String>,
}

impl<'a> Parser<'a> {
    fn new(text: Text<'a>) -> Result<Parser<'a>, Mistake> {
        Ok(Parser { text, tokens: text.tokens()?, next: 0, names: Vec::new() })
    }

    fn parameters(&mut self) -> Result<Vec<Parameter>, Mistake> {
        let mut list = Vec::new();
        while self.peek().is_name() {
            let (at, name, mut axes) = (self.peek().at, self.name("a name")?, Vec::new());
            let problem = match &name[..] {
                "index" | "acc" => Some("has a meaning of its own"),
                _ if self.names.contains(&name) => Some("appears twice"),
                _ if self.names.len() == MAX_PARAMETERS => Some("is one more than the 64 allowed"),
                _ => None,
            };
            if let Some(problem) = problem {
                return Err(self.text.mistake(at, format!("the name `{name}` {problem}")));
            }
            self.names.push(name.clone());
            if self.accept("[") {
                while axes.is_empty() || self.accept(",") {
                    axes.push(self.name("a name for the length of an axis")?);
                }
                self.expect("]", "`,` or `]`")?;
            }
            self.expect(":", "`:` and a type")?;
            list.push(self.typed(name, axes, at)?);
            if !self.accept(",") {
                break;
            }
        }
        Ok(list)
    }

    fn typed(&mut self, name: String, axes: Vec<String>, at: usize) -> Result<Parameter, Mistake> {
        let (at, mut ty) = ([at, self.peek().at], self.name("a type")?);
        if self.accept("<") {
            ty = format!("{ty}<{}>", self.name("a type")?);
            self.expect(">", "`>`")?;
        }
        Ok(Parameter { name, axes, ty: Type::named(&ty), at })
    }

    fn peek(&self) -> Token<'a> {
        self.tokens.get(self.next).copied().unwrap_or(Token { text: "", at: self.text.code.len() })
    }

    fn accept(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        self.next += usize::from(is_next);
        is_next
    }

    fn name(&mut self, what: &str) -> Result<String, Mistake> {
        let token = Some(self.peek()).filter(Token::is_name).ok_or_else(|| self.expected(what))?;
        self.next += 1;
        Ok(token.text.into())
    }

    fn expect(&mut self, text: &str, what: &str) -> Result<(), Mistake> {
        if self.accept(text) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn finish(&mut self) -> Result<(), Mistake> {
        self.expect("", "`,` or the end")
    }

    fn expected(&self, what: &str) -> Mistake {
        self.text.mistake(self.peek().at, format!("expected {what}"))
    }
}
