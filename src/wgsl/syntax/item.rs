//! The item parser: WGSL text in, its module-scope declarations out. The library is indexed by it,
//! emulation reads headers through it, and custom kernels learn from it what a user has declared.

use super::cursor::Cursor;
use super::token::{Token, Tokens, tokens};

/// A declaration or a directive outside any function.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    /// The word that gives the item's kind, such as `fn` or `const`.
    pub keyword: Token<'a>,
    /// The name that the item declares. Empty if the name is missing.
    pub name: &'a str,
    /// The whole item, from its attributes to its last `;` or `}`.
    pub text: &'a str,
    /// The offset just past the item's last byte.
    pub end: usize,
    /// The part of `text` that follows the name.
    after_name: &'a str,
}

/// The items of `code`, in order. Mistakes are left for a compiler to find: what belongs to no item
/// is passed over, and an item that lacks its end stops where the next one starts.
pub(crate) fn items(code: &str) -> impl Iterator<Item = Item<'_>> {
    let mut tokens = tokens(code);
    std::iter::from_fn(move || {
        let mut first_attribute = None;
        let keyword = loop {
            let token = next_outer(&mut tokens)?;
            if is_keyword(token.text) {
                break token;
            }
            first_attribute = first_attribute.or((token.text == "@").then_some(token.at));
        };

        let mut ahead = tokens.clone();
        while let Some(token) = next_outer(&mut ahead).filter(|token| !is_keyword(token.text)) {
            tokens = ahead.clone();
            if matches!(token.text, ";" | "{") {
                break;
            }
        }
        let end = tokens.offset();
        let (name, after_name) = split_name(&code[keyword.end()..end]).unwrap_or_default();
        let text = &code[first_attribute.unwrap_or(keyword.at)..end];
        Some(Item { keyword, name, text, end, after_name })
    })
}

/// Splits the text that follows an item's keyword into the item's name and what follows the name.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let mut tokens = tokens(text);
    let name = match tokens.next()? {
        // The address space of a variable comes before its name.
        Token { text: "<", .. } => tokens.skip_while(|token| token.text != ">").nth(1)?,
        name => name,
    };
    name.is_name().then(|| (name.text, &text[name.end()..]))
}

fn is_keyword(text: &str) -> bool {
    matches!(text, "fn" | "struct" | "const" | "alias" | "var" | "override")
        || matches!(text, "enable" | "requires" | "diagnostic")
}

/// The next token outside braces. A `{` stands for its whole block, and an `@` for the attribute's
/// name too, which may be spelled as a keyword.
fn next_outer<'a>(tokens: &mut Tokens<'a>) -> Option<Token<'a>> {
    let token = tokens.next()?;
    match token.text {
        "{" => tokens.skip_block(),
        "@" if tokens.clone().next().is_some_and(|name| name.is_name()) => _ = tokens.next(),
        _ => {}
    }
    Some(token)
}

/// What a call needs to know of a function or of a struct's constructor.
#[derive(Debug, PartialEq)]
pub(crate) struct Header {
    /// The name and the type of each parameter or field.
    pub members: Vec<(String, String)>,
    /// The type that a call gives. Empty for a function that returns nothing.
    pub result: String,
}

impl<'a> Item<'a> {
    /// The header of a function or a struct. No member may have an attribute, as in the library.
    pub fn header(&self) -> Option<Header> {
        if !matches!(self.keyword.text, "fn" | "struct") {
            return None;
        }
        let (mut cursor, mut members) = (Cursor::new(self.after_name), Vec::new());
        let bracket = cursor.next();
        while cursor.peek().is_name() {
            let [member, _colon] = [(); 2].map(|()| cursor.next());
            members.push((member.into(), cursor.next_type()));
            cursor.accept(",");
        }
        let result = match (bracket, cursor.next(), cursor.next_operator()) {
            ("{", ..) => self.name.into(),
            (.., "->") => cursor.next_type(),
            _ => String::new(),
        };
        Some(Header { members, result })
    }

    /// The end of the item's text, from the `{` of a function's body or the `=` of a constant on.
    pub fn body(&self) -> &'a str {
        let start = tokens(self.after_name).find(|token| matches!(token.text, "{" | "="));
        start.map_or("", |token| &self.after_name[token.at..])
    }
}
