//! Writes a user's WGSL into a routine: gives its names a prefix, fills in its placeholders, and
//! remembers where each token came from.

use super::Types;
use super::text::{Mistake, Text, Token};
use crate::dtype::DType;
use crate::expr::ELEMENTWISE;
use crate::wgsl::{suffix, type_name};

/// Starts each name that the user declares outside a function.
pub(super) const PREFIX: &str = "own_user_";

#[derive(Clone, Default)]
pub(super) struct Writer<'a> {
    pub code: String,
    /// For each token: where it is in the code, and where in which text.
    pub origins: Vec<(usize, Text<'a>, usize)>,
    /// Names that take the prefix.
    pub declared: Vec<String>,
    /// Names that are indexed as tables from here on.
    pub tables: Vec<String>,
    /// Variables that hold the results from here on.
    pub outputs: Vec<String>,
    /// The text to blame for a mistake that has no place.
    pub subject: Option<Text<'a>>,
    is_raw: bool,
    pub cost: u32,
    pub loops: bool,
    types: &'a Types,
}

impl<'a> Writer<'a> {
    pub fn new(types: &'a Types, is_raw: bool) -> Writer<'a> {
        Writer { cost: 1, types, is_raw, ..Writer::default() }
    }

    pub fn push(&mut self, code: &str) {
        self.code += code;
    }

    /// Says that what follows stands for this place in a text.
    pub fn mark(&mut self, text: Text<'a>, at: usize) {
        self.origins.push((self.code.len(), text, at));
    }

    /// What a name of the user's becomes.
    pub fn name(&self, name: &str) -> String {
        let prefix = if self.declared.iter().any(|own| own == name) { PREFIX } else { "" };
        // The ends of a narrow integer are its own, though it computes in 32 bits.
        let is_end = name.starts_with("highest_") || name.starts_with("lowest_");
        let filled =
            |piece: &str| match self.types.iter().find(|ty| piece.as_bytes() == [ty.0 as u8]) {
                Some(&(_, dtype)) if is_end && dtype.iinfo().is_some() => suffix(dtype),
                Some(&(_, dtype)) => type_name(dtype),
                None => piece.into(),
            };
        format!("{prefix}{}", name.split('_').map(filled).collect::<Vec<_>>().join("_"))
    }

    /// Copies declarations. Those of a raw kernel have its one entry point in the last text.
    pub fn module(&mut self, texts: &[Text<'a>]) -> Result<(), Mistake> {
        for (n, &text) in texts.iter().enumerate() {
            self.declare(text, self.is_raw && n + 1 == texts.len())?;
        }
        texts
            .iter()
            .try_for_each(|&text| text.tokens().map(|tokens| self.copy(text, &tokens, None)))
    }

    fn declare(&mut self, text: Text<'a>, mut lacks_entry: bool) -> Result<(), Mistake> {
        let (tokens, mut depth) = (self.allowed(text)?, 0);
        for (n, token) in tokens.iter().enumerate() {
            let near = |k: isize| near(&tokens, n, k);
            let refuse = |reason| Err(text.mistake(token.at, reason));
            let name = match (token.text, near(1)) {
                ("{" | "}", _) => {
                    depth += if token.text == "{" { 1 } else { -1 };
                    continue;
                }
                ("@", "compute") if std::mem::take(&mut lacks_entry) => continue,
                ("@", "compute" | "vertex" | "fragment") => {
                    return refuse("this is one entry point too many");
                }
                ("@", "group" | "binding") | ("override", _) => {
                    return refuse("inputs are declared in the signature");
                }
                _ if depth > 0 || near(-1) == "@" => continue,
                ("enable" | "requires" | "diagnostic", _) => {
                    return refuse("a kernel can have no directives");
                }
                ("var", _) if !self.is_raw => {
                    return refuse(
                        "elements share no state, so only a raw kernel can have such a variable",
                    );
                }
                ("var", "<") => near(4),
                ("fn" | "struct" | "const" | "alias" | "var", name) => name,
                _ => continue,
            };
            if self.declared.iter().any(|known| known == name) {
                return refuse("this name is declared already");
            }
            self.declared.push(name.into());
        }
        if lacks_entry { Err(text.mistake(0, "there is no `@compute` function")) } else { Ok(()) }
    }

    /// The tokens of a text, unless it has a mistake that a compiler would not tell of.
    fn allowed(&self, text: Text<'a>) -> Result<Vec<Token<'a>>, Mistake> {
        let tokens = text.tokens()?;
        for (n, token) in tokens.iter().enumerate() {
            let is_given = self.tables.iter().chain(&self.outputs).any(|name| name == token.text);
            let is_collective = matches!(token.text, "workgroupBarrier" | "storageBarrier")
                || token.text.starts_with("subgroup") && near(&tokens, n, 1) == "(";
            let reason = match (near(&tokens, n, -1), token.text) {
                ("let" | "var" | "const", _) if is_given => {
                    "this would hide the output or the table of that name"
                }
                _ if is_collective && !self.is_raw => {
                    "only in a raw kernel can threads work together"
                }
                _ => continue,
            };
            return Err(text.mistake(token.at, reason));
        }
        Ok(tokens)
    }

    /// Copies the end of a function: statements, or one expression. What it returns goes to the
    /// function `wrapper`, and a bare `return` gives that the outputs.
    pub fn body(&mut self, text: Text<'a>, wrapper: &str) -> Result<(), Mistake> {
        let (mut tokens, statements) = (self.allowed(text)?, has_statements(text));
        tokens.pop_if(|last| last.text == ";" && !statements);
        if tokens.is_empty() {
            return Err(text.mistake(0, "this is empty"));
        }
        self.subject = Some(text);
        self.mark(text, 0);
        self.push(&if statements { "{\n".into() } else { format!("return {wrapper}(") });
        self.copy(text, &tokens, Some(wrapper));
        self.push(if statements { ";}\n" } else { ");\n" });
        Ok(())
    }

    fn copy(&mut self, text: Text<'a>, tokens: &[Token<'_>], wrapper: Option<&str>) {
        // For each open square bracket, what closes it.
        let mut closers = Vec::new();
        let (mut n, mut end, mut in_struct, mut in_return) = (0, 0, false, false);
        while let Some(token) = tokens.get(n) {
            let near = |k: isize| near(tokens, n, k);
            let table = |k| self.tables.iter().position(|table| table == near(k));
            let is_foreign = matches!((near(-2), near(-1)), (_, "." | "@") | ("builtin", "("))
                || in_struct && near(1) == ":";
            let (mut width, mut closer) = (1, None);
            let code = match (token.text, near(1), table(0), table(3)) {
                _ if is_foreign && token.is_name() => token.text.into(),
                (_, "[", Some(k), _) => {
                    (width, closer) = (2, Some("))"));
                    format!("own_table{k}(u32(")
                }
                ("arrayLength", "(", _, Some(k)) if (near(2), near(4)) == ("&", ")") => {
                    width = 5;
                    format!("own_length{k}()")
                }
                ("return", next, ..) if wrapper.is_some() => {
                    let outputs = self
                        .outputs
                        .iter()
                        .filter(|_| next == ";")
                        .map(|name| self.name(name) + ",");
                    format!("return {}({}", wrapper.unwrap_or_default(), String::from_iter(outputs))
                }
                (";", ..) if in_return => ");".into(),
                ("]", ..) => closers.pop().unwrap_or("]").into(),
                _ => self.name(token.text),
            };
            match token.text {
                "[" => closer = Some("]"),
                "struct" | "}" => in_struct = token.text == "struct",
                "return" | ";" => in_return = token.text == "return" && wrapper.is_some(),
                "for" | "while" | "loop" => self.loops = true,
                _ => self.cost = self.cost.saturating_add(cost(&code)),
            }
            closers.extend(closer);
            self.push(&text.code[end..token.at]);
            self.mark(text, token.at);
            self.push(&code);
            n += width;
            end = tokens[n - 1].at + tokens[n - 1].text.len();
        }
        self.push(if in_return { "\n)" } else { "\n" });
    }
}

/// The text of the token that is `k` after the nth, or nothing.
fn near<'a>(tokens: &[Token<'a>], n: usize, k: isize) -> &'a str {
    tokens.get(n.wrapping_add_signed(k)).map_or("", |token| token.text)
}

/// As against one expression. Either may lack its last semicolon, or have it.
pub(super) fn has_statements(text: Text<'_>) -> bool {
    let tokens = text.tokens().unwrap_or_default();
    (0..tokens.len()).any(|n| match [-1, 0, 1].map(|k| near(&tokens, n, k)) {
        ["=" | "!" | "<" | ">", "=", _] | [_, "=", "="] | [_, ";", ""] => false,
        [_, "=" | ";" | "{" | "return", _] | [_, "+", "+"] => true,
        _ => false,
    })
}

/// The work that a token stands for: that of an operator, or of a function of the table.
fn cost(code: &str) -> u32 {
    let (stem, ty) = code.rsplit_once('_').unwrap_or((code, "f32"));
    let function = ELEMENTWISE.iter().find(|row| row.name == stem);
    match (function, DType::ALL.iter().find(|&&dtype| function.is_some() && suffix(dtype) == ty)) {
        (Some(row), Some(&dtype)) => row.function.cost(dtype),
        _ => matches!(code, "+" | "-" | "*" | "/" | "%" | "(").into(),
    }
}
