//! A piece of a user's WGSL, and its tokens.

use crate::error::Error;

#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    /// What an error calls it.
    pub part: &'static str,
    pub code: &'a str,
}

/// A word or a number, or any other character that is not blank.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub at: usize,
}

pub(crate) struct Mistake {
    part: &'static str,
    line: usize,
    column: usize,
    message: String,
}

impl Mistake {
    pub fn of(self, kernel: &str) -> Error {
        let Mistake { part, line, column, message } = self;
        Error::Kernel { kernel: kernel.into(), part, line, column, message }
    }
}

/// WGSL allows letters beyond ASCII in names. Its compiler refuses any other such character.
fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        self.text.bytes().next().is_some_and(|first| is_word(first) && !first.is_ascii_digit())
    }
}

impl<'a> Text<'a> {
    pub fn mistake(&self, at: usize, message: impl Into<String>) -> Mistake {
        let before = &self.code[..at];
        let (line, start) = (before.split('\n').count(), before.rfind('\n').map_or(0, |n| n + 1));
        let column = before[start..].chars().count() + 1;
        Mistake { part: self.part, line, column, message: message.into() }
    }

    /// Brackets must pair up, so that no text can reach outside the place that it is put in.
    pub fn tokens(&self) -> Result<Vec<Token<'a>>, Mistake> {
        let (bytes, mut at) = (self.code.as_bytes(), 0);
        let (mut tokens, mut open) = (Vec::new(), Vec::new());
        while let Some(&byte) = bytes.get(at) {
            let (start, rest) = (at, &bytes[at..]);
            let run = |within: fn(u8) -> bool| rest.iter().take_while(|&&b| within(b)).count();
            at += match rest {
                [b'/', b'/', ..] => run(|byte| byte != b'\n'),
                [b'/', b'*', ..] => block_comment(rest)
                    .ok_or_else(|| self.mistake(at, "this comment never ends"))?,
                _ => run(is_word).max(1),
            };
            match byte {
                b'(' | b'[' | b'{' => open.push(start),
                b')' | b']' | b'}' => {
                    let pair = open.pop().map(|opener| [bytes[opener], byte]);
                    if !matches!(pair.as_ref(), Some(b"()" | b"[]" | b"{}")) {
                        return Err(self.mistake(start, "this bracket closes nothing"));
                    }
                }
                _ => {}
            }
            if !byte.is_ascii_whitespace() && (byte != b'/' || at == start + 1) {
                tokens.push(Token { text: &self.code[start..at], at: start });
            }
        }
        open.pop().map_or(Ok(tokens), |at| Err(self.mistake(at, "this bracket is never closed")))
    }
}

/// The length of the comment at the start of `bytes`. Such comments nest.
fn block_comment(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match bytes.get(at..at + 2)? {
            b"/*" => (at + 2, depth + 1),
            b"*/" => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}
