//! Copies users' code: a kernel's texts in, a routine's source out, for `routines` and `raw`. The
//! copy gives declared names a prefix, fills in placeholders, and remembers where each token came
//! from.

use super::signature::Types;
use super::text::{Mistake, Text};
use crate::dtype::DType;
use crate::expr::ELEMENTWISE;
use crate::wgsl::syntax::{Item, Token, items};
use crate::wgsl::{suffix, type_name};

/// The prefix of each name that the user declares outside a function.
pub(super) const PREFIX: &str = "own_user_";

/// The source of one routine so far, and what is known of the user's names in it.
#[derive(Clone, Default)]
pub(super) struct Writer<'a> {
    pub code: String,
    /// For each copied token: its offset in `code`, the text that it came from, and its offset there.
    pub origins: Vec<(usize, Text<'a>, usize)>,
    /// The names that take [`PREFIX`].
    pub declared: Vec<String>,
    /// The names that are indexed as tables in the code still to be copied.
    pub tables: Vec<String>,
    /// The variables that hold the results in the code still to be copied.
    pub outputs: Vec<String>,
    /// The text to blame for a mistake that has no place.
    pub subject: Option<Text<'a>>,
    is_raw: bool,
    /// The work of the copied code, in the units of [`Routine::cost`](crate::expr::Routine::cost).
    pub cost: u32,
    /// Whether the copied code has a loop.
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

    /// Records that the code written next stands for the offset `at` in a user's text.
    pub fn mark(&mut self, text: Text<'a>, at: usize) {
        self.origins.push((self.code.len(), text, at));
    }

    /// A user's name as the routine spells it: with any prefix, and its placeholders filled in.
    pub fn name(&self, name: &str) -> String {
        let prefix = if self.declared.iter().any(|own| own == name) { PREFIX } else { "" };
        // A narrow integer has its own highest and lowest values, though it computes in 32 bits.
        let is_end = name.starts_with("highest_") || name.starts_with("lowest_");
        let filled =
            |piece: &str| match self.types.iter().find(|ty| piece.as_bytes() == [ty.0 as u8]) {
                Some(&(_, dtype)) if is_end && dtype.iinfo().is_some() => suffix(dtype),
                Some(&(_, dtype)) => type_name(dtype),
                None => piece.into(),
            };
        format!("{prefix}{}", name.split('_').map(filled).collect::<Vec<_>>().join("_"))
    }

    /// Copies texts of declarations. A raw kernel must have its one entry point in the last text.
    pub fn module(&mut self, texts: &[Text<'a>]) -> Result<(), Mistake> {
        for (n, &text) in texts.iter().enumerate() {
            self.declare(text, self.is_raw && n + 1 == texts.len())?;
        }
        texts
            .iter()
            .try_for_each(|&text| text.tokens().map(|tokens| self.copy(text, &tokens, None)))
    }

    /// Notes the names that a text declares, and refuses what a kernel's code may not declare.
    fn declare(&mut self, text: Text<'a>, mut lacks_entry: bool) -> Result<(), Mistake> {
        let (tokens, mut items) = (self.allowed(text)?, items(text.code).peekable());
        for (n, token) in tokens.iter().enumerate() {
            let refuse = |reason| text.mistake(token.at, reason);
            match (token.text, near(&tokens, n, 1)) {
                ("@", "compute") if std::mem::take(&mut lacks_entry) => {}
                ("@", "compute" | "vertex" | "fragment") => {
                    return Err(refuse("this is one entry point too many"));
                }
                ("@", "group" | "binding") | ("override", _) => {
                    return Err(refuse("inputs are declared in the signature"));
                }
                _ => {}
            }
            if let Some(item) = items.next_if(|item| item.keyword.at == token.at) {
                self.declare_item(item).map_err(refuse)?;
            }
        }
        if lacks_entry { Err(text.mistake(0, "there is no `@compute` function")) } else { Ok(()) }
    }

    /// Notes the name of an item, or gives the reason why the kernel cannot have the item.
    fn declare_item(&mut self, item: Item<'_>) -> Result<(), &'static str> {
        match item.keyword.text {
            "enable" | "requires" | "diagnostic" => Err("a kernel can have no directives"),
            "var" if !self.is_raw => {
                Err("elements share no state, so only a raw kernel can have such a variable")
            }
            // The compiler tells of a missing name.
            _ if item.name.is_empty() => Ok(()),
            _ if self.declared.iter().any(|known| known == item.name) => {
                Err("this name is declared already")
            }
            _ => {
                self.declared.push(item.name.into());
                Ok(())
            }
        }
    }

    /// The tokens of a text, unless the text has a mistake that a compiler would not tell of.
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

    /// Copies the end of a function: statements, or one expression. Each returned value is passed
    /// to the function `wrapper`, and a bare `return` passes the outputs.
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

    /// Copies the tokens of a text, with the spaces and comments between them. In a function's body,
    /// `wrapper` is as for [`Writer::body`].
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
                _ => self.cost = self.cost.saturating_add(cost(&code, near(1) == "(")),
            }
            closers.extend(closer);
            self.push(&text.code[end..token.at]);
            self.mark(text, token.at);
            self.push(&code);
            n += width;
            end = tokens[n - 1].end();
        }
        self.push(if in_return { "\n)" } else { "\n" });
    }
}

/// The text of the token that is `k` after the nth, or nothing.
fn near<'a>(tokens: &[Token<'a>], n: usize, k: isize) -> &'a str {
    tokens.get(n.wrapping_add_signed(k)).map_or("", |token| token.text)
}

/// Whether a text is statements, as against one expression. Either may end with a semicolon or not.
pub(super) fn has_statements(text: Text<'_>) -> bool {
    let tokens = text.tokens().unwrap_or_default();
    (0..tokens.len()).any(|n| match [-1, 0, 1].map(|k| near(&tokens, n, k)) {
        ["=" | "!" | "<" | ">", "=", _] | [_, "=", "="] | [_, ";", ""] => false,
        [_, "=" | ";" | "{" | "return", _] | [_, "+", "+"] => true,
        _ => false,
    })
}

/// The work that a token stands for, if the token is an operator or calls an elementwise function.
fn cost(code: &str, called: bool) -> u32 {
    let (stem, ty) = code.rsplit_once('_').unwrap_or((code, "f32"));
    let function = ELEMENTWISE.iter().find(|row| called && row.name == stem);
    match (function, DType::all().iter().find(|&&dtype| function.is_some() && suffix(dtype) == ty))
    {
        (Some(row), Some(&dtype)) => row.function.cost(dtype),
        _ => matches!(code, "+" | "-" | "*" | "/" | "%" | "(").into(),
    }
}
