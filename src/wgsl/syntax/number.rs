//! Numeric literals: a token in, its value and type out. Emulation turns the values into bits.

/// The value of a literal.
#[derive(Clone, Copy)]
pub(crate) enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    /// The value of a literal token and its type. The type of an abstract number is empty.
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
