//! Parses lists of names and types: text such as `x: T, table[n]: f32 -> y: T` in, parameters out.
//! A custom kernel's constructor parses its signature here, and a fold its accumulator's fields.

use super::text::{Mistake, Text};
use crate::dtype::DType;
use crate::wgsl::suffix;
use crate::wgsl::syntax::Cursor;

/// The most inputs and outputs of a kernel. Each is a binding, or a parameter of one function.
const MAX_PARAMETERS: usize = 64;

/// The dtype that each placeholder stands for.
pub(crate) type Types = [(char, DType)];

/// The inputs and outputs of a custom kernel.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
}

/// An input, an output, or a field of an accumulator.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: String,
    /// The names of the parameter's axes, if the parameter is indexed.
    pub axes: Vec<String>,
    pub ty: Type,
    /// The byte offsets of the parameter's name and of its type in the text.
    pub at: [usize; 2],
}

/// The type of a parameter, as the user wrote it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Fixed(DType),
    /// A capital letter, which stands for a dtype that each call chooses.
    Placeholder(char),
    /// Any other WGSL type.
    Other(String),
}

impl Type {
    pub(super) fn named(name: &str) -> Type {
        match (name.as_bytes(), DType::all().iter().find(|&&dtype| suffix(dtype) == name)) {
            (_, Some(&dtype)) => Type::Fixed(dtype),
            (&[letter @ b'A'..=b'Z'], _) => Type::Placeholder(letter.into()),
            _ => Type::Other(name.into()),
        }
    }
}

impl Parameter {
    /// The parameter's dtype. `None` unless its type is a dtype, or a placeholder in `types`.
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

    /// The inputs, and then the outputs.
    pub fn all(&self) -> impl Iterator<Item = &Parameter> {
        self.inputs.iter().chain(&self.outputs)
    }

    /// The distinct names of axes. The last block of a raw routine holds the axes' lengths.
    pub fn axes(&self) -> Vec<&str> {
        let mut axes = Vec::new();
        for axis in self.all().flat_map(|parameter| &parameter.axes) {
            if !axes.contains(&&axis[..]) {
                axes.push(&axis[..]);
            }
        }
        axes
    }
}

/// The fields of an accumulator, or its one type as a field with no name.
pub(super) fn fields(text: Text<'_>) -> Result<Vec<Parameter>, Mistake> {
    let mut parser = Parser::new(text)?;
    let fields = match text.tokens()?.iter().any(|token| token.text == ":") {
        true => parser.parameters()?,
        false => vec![parser.typed(String::new(), Vec::new(), 0)?],
    };
    parser.finish().map(|()| fields)
}

struct Parser<'a> {
    text: Text<'a>,
    cursor: Cursor<'a>,
    /// The names of the parameters so far.
    names: Vec<String>,
}

impl<'a> Parser<'a> {
    fn new(text: Text<'a>) -> Result<Parser<'a>, Mistake> {
        text.tokens().map(|_| Parser { text, cursor: Cursor::new(text.code), names: Vec::new() })
    }

    fn parameters(&mut self) -> Result<Vec<Parameter>, Mistake> {
        let mut list = Vec::new();
        while self.cursor.peek().is_name() {
            let (at, name, mut axes) = (self.cursor.peek().at, self.name("a name")?, Vec::new());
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
            if self.cursor.accept("[") {
                while axes.is_empty() || self.cursor.accept(",") {
                    axes.push(self.name("a name for the length of an axis")?);
                }
                self.expect("]", "`,` or `]`")?;
            }
            self.expect(":", "`:` and a type")?;
            list.push(self.typed(name, axes, at)?);
            if !self.cursor.accept(",") {
                break;
            }
        }
        Ok(list)
    }

    /// Reads the type of the parameter whose name is at the offset `at`.
    fn typed(&mut self, name: String, axes: Vec<String>, at: usize) -> Result<Parameter, Mistake> {
        let (at, mut ty) = ([at, self.cursor.peek().at], self.name("a type")?);
        if self.cursor.accept("<") {
            ty = format!("{ty}<{}>", self.name("a type")?);
            self.expect(">", "`>`")?;
        }
        Ok(Parameter { name, axes, ty: Type::named(&ty), at })
    }

    fn name(&mut self, what: &str) -> Result<String, Mistake> {
        match self.cursor.peek().is_name() {
            true => Ok(self.cursor.next().into()),
            false => Err(self.expected(what)),
        }
    }

    fn expect(&mut self, text: &str, what: &str) -> Result<(), Mistake> {
        if self.cursor.accept(text) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn finish(&mut self) -> Result<(), Mistake> {
        self.expect("", "`,` or the end")
    }

    fn expected(&self, what: &str) -> Mistake {
        self.text.mistake(self.cursor.peek().at, format!("expected {what}"))
    }
}
