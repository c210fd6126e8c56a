//! Writes a user's WGSL into a routine: gives its names a prefix, fills in its placeholders, and
//! remembers where each token came from.

use super::Types;
use super::text::{Mistake, Text, Token};
use crate::dtype::DType;
use crate::expr::ELEMENTWISE;
use crate::wgsl::{suffix, type_name};

/// Starts each name that the user declares outside a function.
pub(super) const PREFIX: &str = "own_user_";

#[derive(Clone)]
pub(super) struct Writer<'a> {
    pub code: String,
    /// For each token: where it is in the code, and where in which text.
    pub origins: Vec<(usize, Text<'a>, usize)>,
    /// Names that take the prefix.
    pub declared: Vec<String>,
    /// Names that are indexed as tables from here on.
    pub tables: Vec<String>,
    pub cost: u32,
    pub loops: bool,
    types: &'a Types,
}

impl<'a> Writer<'a> {
    pub fn new(types: &'a Types) -> Writer<'a> {
        let (code, origins, declared, tables, loops) = Default::default();
        Writer { code, origins, declared, tables, cost: 1, loops, types }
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
        let filled = |piece: &str| {
            let is_it = |ty: &&(char, DType)| piece.as_bytes() == [ty.0 as u8];
            self.types.iter().find(is_it).map_or(piece.into(), |ty| type_name(ty.1))
        };
        format!("{prefix}{}", name.split('_').map(filled).collect::<Vec<_>>().join("_"))
    }

    /// Copies declarations, of which so many in the last text must be entry points.
    pub fn module(&mut self, texts: &[Text<'a>], entry_points: usize) -> Result<(), Mistake> {
        for (n, &text) in texts.iter().enumerate() {
            self.declare(text, if n + 1 == texts.len() { entry_points } else { 0 })?;
        }
        texts
            .iter()
            .try_for_each(|&text| text.tokens().map(|tokens| self.copy(text, &tokens, None)))
    }

    fn declare(&mut self, text: Text<'a>, entry_points: usize) -> Result<(), Mistake> {
        let (tokens, mut depth, mut found) = (text.tokens()?, 0, 0);
        for (n, token) in tokens.iter().enumerate() {
            let after = |k: usize| tokens.get(n + k).map_or("", |token| token.text);
            match (token.text, after(1)) {
                ("{", _) => depth += 1,
                ("}", _) => depth -= 1,
                ("@", "compute") if found < entry_points => found += 1,
                ("@", "compute" | "vertex" | "fragment") => {
                    return Err(text.mistake(token.at, "this is one entry point too many"));
                }
                ("@", "group" | "binding") | ("override", _) => {
                    return Err(text.mistake(token.at, "inputs are declared in the signature"));
                }
                _ if depth > 0 => {}
                ("var", "<") => self.declared.push(after(4).into()),
                ("fn" | "struct" | "const" | "alias" | "var", name) => {
                    self.declared.push(name.into())
                }
                _ => {}
            }
        }
        if found < entry_points {
            return Err(text.mistake(0, "there is no `@compute` function"));
        }
        Ok(())
    }

    /// Copies the end of a function: statements, or one expression. What it returns goes between
    /// `wrapper` and a closing bracket.
    pub fn body(&mut self, text: Text<'a>, wrapper: &str) -> Result<(), Mistake> {
        let (tokens, statements) = (text.tokens()?, has_statements(text));
        self.mark(text, 0);
        self.push(if statements { "{\n" } else { "return " });
        self.push(if statements { "" } else { wrapper });
        self.copy(text, &tokens, Some(wrapper));
        self.push(if statements { "}\n" } else { ");\n" });
        Ok(())
    }

    fn copy(&mut self, text: Text<'a>, tokens: &[Token<'_>], wrapper: Option<&str>) {
        // For each open square bracket, what closes it.
        let mut closers = Vec::new();
        let (mut n, mut end, mut in_struct, mut in_return) = (0, 0, false, false);
        while let Some(token) = tokens.get(n) {
            let near = |k: isize| tokens.get(n.wrapping_add_signed(k)).map_or("", |near| near.text);
            let table = |k| self.tables.iter().position(|table| table == near(k));
            let is_foreign = matches!((near(-2), near(-1)), (_, "." | "@") | ("builtin", "("))
                || in_struct && near(1) == ":";
            let (mut width, mut closer) = (1, None);
            let code = match (token.text, near(1), table(0), table(3)) {
                _ if is_foreign => token.text.into(),
                (_, "[", Some(k), _) => {
                    (width, closer) = (2, Some("))"));
                    format!("own_table{k}(u32(")
                }
                ("arrayLength", "(", _, Some(k)) if (near(2), near(4)) == ("&", ")") => {
                    width = 5;
                    format!("own_length{k}()")
                }
                ("return", ..) if wrapper.is_some() => format!("return {}", wrapper.unwrap_or("")),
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
        self.push("\n");
    }
}

pub(super) fn has_statements(text: Text<'_>) -> bool {
    text.tokens().is_ok_and(|tokens| tokens.iter().any(|token| matches!(token.text, ";" | "{")))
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
