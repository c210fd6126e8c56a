//! Just enough of WGSL's syntax to follow the library's own items.

use super::library::is_word;

/// The text that is still to be read.
pub(super) struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(len);
        self.0 = rest;
        taken
    }

    /// Moves past spaces and comments, and returns them.
    pub fn blanks(&mut self) -> &'a str {
        let mut rest = self.0.trim_start();
        while rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start();
        }
        self.take(self.0.len() - rest.len())
    }

    /// The next token, which at the end is empty.
    pub fn next(&mut self) -> &'a str {
        self.blanks();
        let text = self.0;
        let is_number = text.starts_with(|c: char| c.is_ascii_digit());
        let exponent = if text.starts_with("0x") { 'p' } else { 'e' };
        let in_number =
            |at: usize, c| c == '.' || (matches!(c, '+' | '-') && text[..at].ends_with(exponent));
        let ends = |&(at, c): &(usize, char)| !(is_word(c) || (is_number && in_number(at, c)));
        let word = text.char_indices().find(ends).map_or(text.len(), |(at, _)| at);
        if word > 0 {
            return self.take(word);
        }
        let doubled =
            ["<<", ">>", "&&", "||", "++", "--", "->"].iter().any(|pair| text.starts_with(pair));
        let len = text.len().min(1 + usize::from(doubled));
        let assigns =
            text.starts_with(|c| "<>=!+-*/%&|^".contains(c)) && text[len..].starts_with('=');
        self.take(len + usize::from(assigns))
    }

    pub fn peek(&self) -> &'a str {
        Cursor(self.0).next()
    }

    pub fn accept(&mut self, token: &str) -> bool {
        self.peek() == token && self.next() == token
    }

    /// The next token, with its list if it is a template such as `array<f64, 4>`.
    pub fn name(&mut self) -> &'a str {
        if !matches!(self.peek(), "array" | "bitcast") {
            return self.next();
        }
        self.blanks();
        self.take(self.0.find('>').expect("a template list ends") + 1)
    }
}

/// What a call needs to know of a function or of a struct's constructor.
pub(super) struct Header {
    /// The name and the type of each parameter or field.
    pub members: Vec<(String, String)>,
    pub result: String,
}

impl Header {
    pub fn of(item: &str) -> Option<Header> {
        let mut cursor = Cursor(item);
        let [keyword, name, _bracket] = [(); 3].map(|()| cursor.next());
        if !matches!(keyword, "fn" | "struct") {
            return None;
        }
        let mut members = Vec::new();
        while !cursor.accept(")") && !cursor.accept("}") {
            let [member, _colon, ty] = [(); 3].map(|()| cursor.name());
            members.push((member.into(), ty.into()));
            cursor.accept(",");
        }
        Some(Header {
            members,
            result: if cursor.accept("->") { cursor.name() } else { name }.into(),
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    /// A literal and its type, which is empty if it is abstract.
    pub fn parse(token: &str) -> Option<(Number, &'static str)> {
        if !token.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let hex = token.strip_prefix("0x");
        // Hexadecimal floats are only used for powers of two.
        if let Some(power) = token.strip_prefix("0x1p") {
            let ty = if power.ends_with('f') { "f32" } else { "" };
            return Some((Number::Float(2f64.powi(power.trim_end_matches('f').parse().ok()?)), ty));
        }
        let suffixes = [("lu", "u64"), ("li", "i64"), ("u", "u32"), ("i", "i32"), ("", "")];
        let split = |(suffix, ty)| Some((hex.unwrap_or(token).strip_suffix(suffix)?, ty));
        let (digits, ty) = suffixes.into_iter().find_map(split)?;
        let whole = i128::from_str_radix(digits, if hex.is_some() { 16 } else { 10 });
        Some((whole.map(Number::Int).ok().or_else(|| digits.parse().ok().map(Number::Float))?, ty))
    }

    pub fn negated(self) -> Number {
        match self {
            Number::Int(n) => Number::Int(-n),
            Number::Float(x) => Number::Float(-x),
        }
    }
}
