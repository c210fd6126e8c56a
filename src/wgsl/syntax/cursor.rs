//! Tokens with one token of lookahead, for the parsers of headers, expressions and kernels'
//! signatures.

use super::token::{Token, Tokens, tokens};

/// A parser's place in some code. Past the last token, every token is empty.
pub(crate) struct Cursor<'a> {
    code: &'a str,
    /// The offset just past the last token that was taken.
    taken: usize,
    next: Token<'a>,
    after_next: Tokens<'a>,
}

impl<'a> Cursor<'a> {
    pub fn new(code: &'a str) -> Cursor<'a> {
        let next = Token { text: "", at: 0 };
        let mut cursor = Cursor { code, taken: 0, next, after_next: tokens(code) };
        cursor.next();
        cursor
    }

    /// The next token, which stays to be taken.
    pub fn peek(&self) -> Token<'a> {
        self.next
    }

    /// Takes the next token.
    pub fn next(&mut self) -> &'a str {
        let following = self.after_next.next().unwrap_or(Token { text: "", at: self.code.len() });
        self.taken = self.next.end();
        std::mem::replace(&mut self.next, following).text
    }

    /// Takes the next token if its text is `text`.
    pub fn accept(&mut self, text: &str) -> bool {
        self.next.text == text && self.next() == text
    }

    /// The spaces and comments before the next token.
    pub fn blanks(&self) -> &'a str {
        &self.code[self.taken..self.next.at]
    }

    /// As [`Cursor::peek`], but gives the whole of an operator such as `<<=`.
    pub fn peek_operator(&self) -> &'a str {
        let rest = &self.code[self.next.at..];
        match rest.as_bytes() {
            [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => &rest[..3],
            [a @ (b'<' | b'>' | b'&' | b'|' | b'+' | b'-'), b, ..] if a == b => &rest[..2],
            [a, b'=', ..] if b"<>=!+-*/%&|^".contains(a) => &rest[..2],
            [b'-', b'>', ..] => &rest[..2],
            _ => self.next.text,
        }
    }

    /// As [`Cursor::next`], but takes the whole of an operator.
    pub fn next_operator(&mut self) -> &'a str {
        let (start, operator) = (self.next.at, self.peek_operator());
        while self.next.at < start + operator.len() {
            self.next();
        }
        operator
    }

    /// Takes a name with its template list, if it has one, and spells them as in `array<f64, 4>`.
    pub fn next_type(&mut self) -> String {
        let (mut spelled, mut depth) = (self.next().to_string(), 0);
        while self.next.text == "<" || depth > 0 && !self.next.text.is_empty() {
            let text = self.next();
            depth += i32::from(text == "<") - i32::from(text == ">");
            spelled += if text == "," { ", " } else { text };
        }
        spelled
    }
}
