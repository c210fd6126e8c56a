//! The tokenizer: WGSL text in, tokens out. Everything that reads WGSL starts here.

/// A name, a number, or one character of punctuation.
///
/// Only a parser can tell whether `>>` is a shift or the end of two template lists, so operators
/// are put together by [`Cursor`](super::Cursor). A block comment that never ends is one last token.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    /// The offset of the token's first byte in the code.
    pub at: usize,
}

impl Token<'_> {
    /// The offset just past the token's last byte.
    pub fn end(&self) -> usize {
        self.at + self.text.len()
    }

    /// Whether the token is an identifier or a keyword.
    pub fn is_name(&self) -> bool {
        self.text.bytes().next().is_some_and(|first| is_word(first) && !first.is_ascii_digit())
    }
}

/// The tokens of some code that are still to be read. A clone looks ahead.
#[derive(Clone)]
pub(crate) struct Tokens<'a> {
    code: &'a str,
    at: usize,
}

/// The tokens of `code`, without its spaces and comments.
pub(crate) fn tokens(code: &str) -> Tokens<'_> {
    Tokens { code, at: 0 }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let len = loop {
            let rest = &self.code.as_bytes()[self.at..];
            self.at += match rest {
                [] => return None,
                [b' ' | b'\t'..=b'\r', ..] => 1,
                [b'/', b'/' | b'*', ..] => match comment_len(rest) {
                    Some(len) => len,
                    None => break rest.len(),
                },
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => break number_len(rest),
                _ => break rest.iter().take_while(|&&byte| is_word(byte)).count().max(1),
            };
        };
        let at = self.at;
        self.at += len;
        Some(Token { text: &self.code[at..self.at], at })
    }
}

impl Tokens<'_> {
    /// The offset just past the last token that was read or skipped.
    pub fn offset(&self) -> usize {
        self.at
    }

    /// After a `{`, moves past the `}` that closes it. Making no tokens on the way keeps the
    /// library cheap to index.
    pub fn skip_block(&mut self) {
        let (mut rest, mut depth) = (&self.code.as_bytes()[self.at..], 1);
        while depth > 0 {
            let next = rest.iter().position(|byte| matches!(byte, b'{' | b'}' | b'/'));
            rest = &rest[next.unwrap_or(rest.len())..];
            let len;
            (len, depth) = match rest {
                [] => break,
                [b'{', ..] => (1, depth + 1),
                [b'}', ..] => (1, depth - 1),
                _ => (comment_len(rest).unwrap_or(rest.len()).max(1), depth),
            };
            rest = &rest[len..];
        }
        self.at = self.code.len() - rest.len();
    }
}

/// A copy of `code` in which each token that `new_name` has a name for is replaced by that name.
pub(crate) fn rename(code: &str, new_name: impl Fn(&str) -> Option<String>) -> String {
    let (mut out, mut copied) = (String::with_capacity(code.len()), 0);
    for token in tokens(code) {
        if let Some(name) = new_name(token.text) {
            out += &code[copied..token.at];
            out += &name;
            copied = token.end();
        }
    }
    out + &code[copied..]
}

/// WGSL allows letters beyond ASCII in names. Its compiler refuses any other such character.
fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The length of the number at the start of `bytes`, with its exponent and its suffix.
fn number_len(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let continues = |at: usize| match bytes[at..] {
        [b'+' | b'-', b'0'..=b'9', ..] => bytes[at - 1].to_ascii_lowercase() == exponent,
        _ => bytes[at] == b'.' || is_word(bytes[at]),
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

/// The length of the comment at the start of `bytes`: 0 if there is none, and `None` if the comment
/// never ends. A line comment stops before its line break, and block comments nest.
pub(crate) const fn comment_len(bytes: &[u8]) -> Option<usize> {
    let mut at = 2;
    match bytes {
        [b'/', b'/', ..] => {
            while at < bytes.len() && !matches!(bytes[at], b'\n'..=b'\r') {
                at += 1;
            }
        }
        [b'/', b'*', ..] => {
            let mut depth = 1;
            while depth > 0 {
                (at, depth) = match bytes.split_at(at).1 {
                    [] => return None,
                    [b'/', b'*', ..] => (at + 2, depth + 1),
                    [b'*', b'/', ..] => (at + 2, depth - 1),
                    _ => (at + 1, depth),
                };
            }
        }
        _ => at = 0,
    }
    Some(at)
}
