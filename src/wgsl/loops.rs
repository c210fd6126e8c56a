//! Unrolls loops with constant bounds: WGSL in, and WGSL whose indices are all constants out.
//!
//! Only such indices keep an array in registers, and drivers leave nested or long loops as they are.

use std::ops::Range;

use super::syntax::{Tokens, rename, tokens};

/// A copy of `code` with a block for each iteration of each `for (var i = a; i < b; i++)` whose
/// bounds are sums of `u32` literals, of `constants` and of the counters of other such loops.
pub(super) fn unrolled(code: &str, constants: &[(&str, u32)]) -> String {
    let (mut out, mut copied, mut tokens) = (String::new(), 0, tokens(code));
    while let Some(token) = tokens.next() {
        let mut ahead = tokens.clone();
        if token.text == "for"
            && let Some((counter, values)) = header(&mut ahead, constants)
        {
            let start = ahead.offset() - 1;
            ahead.skip_block();
            out += &code[copied..token.at];
            for value in values {
                let literal = |name: &str| (name == counter).then(|| format!("{value}u"));
                out += &unrolled(&rename(&code[start..ahead.offset()], literal), constants);
            }
            (copied, tokens) = (ahead.offset(), ahead);
        }
    }
    out + &code[copied..]
}

/// Reads from after a `for` through the `{` of its body, and returns the counter and its values.
fn header<'a>(tokens: &mut Tokens<'a>, constants: &[(&str, u32)]) -> Option<(&'a str, Range<i32>)> {
    let texts = Vec::from_iter(tokens.map(|token| token.text).take_while(|&text| text != "{"));
    let ["(", "var", counter, "=", ref bounds @ .., "+", "+", ")"] = texts[..] else { return None };
    match Vec::from_iter(bounds.split(|&text| text == ";"))[..] {
        [start, [_, "<", end @ ..], _] => {
            Some((counter, sum(start, constants)?..sum(end, constants)?))
        }
        _ => None,
    }
}

fn sum(texts: &[&str], constants: &[(&str, u32)]) -> Option<i32> {
    let sum = |texts: &[&str]| sum(texts, constants);
    match texts {
        [word] => match constants.iter().find(|constant| constant.0 == *word) {
            Some(constant) => Some(constant.1 as i32),
            None => word.strip_suffix('u')?.parse().ok(),
        },
        [rest @ .., "+", last] => Some(sum(rest)? + sum(&[last])?),
        [rest @ .., "-", last] => Some(sum(rest)? - sum(&[last])?),
        _ => None,
    }
}
