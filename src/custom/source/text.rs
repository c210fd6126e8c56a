//! One text of a custom kernel: the user's WGSL in, and its tokens or a mistake with a line and a
//! column out. The signature's parser and the writer check each text here before they read it.

use crate::error::Error;
use crate::wgsl::syntax::{Token, tokens};

/// A piece of a user's WGSL.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    /// What an error calls this piece, such as "preamble".
    pub part: &'static str,
    pub code: &'a str,
}

/// An error at a place in a [`Text`], which lacks only the name of its kernel.
pub(crate) struct Mistake {
    part: &'static str,
    line: usize,
    column: usize,
    message: String,
}

impl Mistake {
    /// The public error for this mistake in the named kernel.
    pub fn of(self, kernel: &str) -> Error {
        let Mistake { part, line, column, message } = self;
        Error::Kernel { kernel: kernel.into(), part, line, column, message }
    }
}

impl<'a> Text<'a> {
    /// A mistake at the byte offset `at` in the text.
    pub fn mistake(&self, at: usize, message: impl Into<String>) -> Mistake {
        let before = &self.code[..at];
        let (line, start) = (before.split('\n').count(), before.rfind('\n').map_or(0, |n| n + 1));
        let column = before[start..].chars().count() + 1;
        Mistake { part: self.part, line, column, message: message.into() }
    }

    /// The text's tokens. Brackets must pair up and comments must end, so that no text can reach
    /// outside the place that it is put in.
    pub fn tokens(&self) -> Result<Vec<Token<'a>>, Mistake> {
        let (tokens, mut open) = (Vec::from_iter(tokens(self.code)), Vec::new());
        for token in &tokens {
            match token.text {
                "(" | "[" | "{" => open.push(token),
                ")" | "]" | "}" => {
                    let pair = open.pop().map(|opener| [opener.text, token.text]);
                    if !matches!(pair, Some(["(", ")"] | ["[", "]"] | ["{", "}"])) {
                        return Err(self.mistake(token.at, "this bracket closes nothing"));
                    }
                }
                text if text.starts_with("/*") => {
                    return Err(self.mistake(token.at, "this comment never ends"));
                }
                _ => {}
            }
        }
        match open.last() {
            Some(opener) => Err(self.mistake(opener.at, "this bracket is never closed")),
            None => Ok(tokens),
        }
    }
}
