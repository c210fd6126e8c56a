//! Corrects a user's casts from 32-bit to 64-bit integers: a routine's source and naga's types in,
//! and the source with calls of the library's casts out. Custom kernels call this after validation.
//!
//! On Vulkan, naga extends by the sign of the wider type, so `i64(x)` of a `u32` can be negative.
//! Mesa 22 also orders `i64(x)` of an `i32` wrongly against a constant.

use std::collections::BTreeMap;

use naga::valid::ModuleInfo;
use naga::{Expression, Module, ScalarKind};

use super::emit::{emit, list};
use super::syntax::tokens;

/// The widening casts of a module, by the offset at which each starts.
pub(crate) struct Casts(BTreeMap<usize, Cast>);

struct Cast {
    /// The letters `i` or `u` of the operand's type and of the result's.
    letters: [char; 2],
    /// The number of components, if the operand is a vector.
    components: Option<usize>,
}

impl Casts {
    pub(super) fn of(module: &Module, info: &ModuleInfo) -> Casts {
        let letter = |kind| match kind {
            ScalarKind::Sint => Some('i'),
            ScalarKind::Uint => Some('u'),
            _ => None,
        };
        let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
        let entries = module.entry_points.iter().enumerate();
        let entries = entries.map(|(n, entry)| (&entry.function, info.get_entry_point(n)));
        let mut casts = BTreeMap::new();
        for (function, types) in functions.chain(entries) {
            casts.extend(function.expressions.iter().filter_map(|(handle, expression)| {
                let &Expression::As { expr, .. } = expression else { return None };
                let [operand, result] = [expr, handle]
                    .map(|x| types[x].ty.inner_with(&module.types).vector_size_and_scalar());
                let ((size, from), (same, to)) = (operand?, result?);
                if (from.width, to.width) != (4, 8) || size != same {
                    return None;
                }
                let letters = [letter(from.kind)?, letter(to.kind)?];
                let at = function.expressions.get_span(handle).to_range()?.start;
                Some((at, Cast { letters, components: size.map(|size| size as usize) }))
            }));
        }
        Casts(casts)
    }

    /// A copy of a routine's `source`, which lies from `start` on in the module, with a function in
    /// place of the type of each cast.
    pub fn corrected(&self, source: &str, start: usize) -> String {
        let (mut out, mut functions, mut copied) = (String::new(), String::new(), 0);
        for (n, (at, cast)) in self.0.range(start..start + source.len()).enumerate() {
            let at = at - start;
            let bracket = tokens(&source[at..]).find(|token| token.text == "(");
            out += &format!("{}own_cast{n}", &source[copied..at]);
            copied = at + bracket.expect("a cast has brackets").at;
            emit!(functions, "fn own_cast{n}{}", cast.function());
        }
        out + &source[copied..] + &functions
    }
}

impl Cast {
    /// A function that makes the cast, from after its name on.
    fn function(&self) -> String {
        let [from, to] = self.letters;
        let cast = format!("{to}64_from_{from}32");
        let Some(n) = self.components else {
            return format!("(x: {from}32) -> {to}64 {{ return {cast}(x); }}");
        };
        let components = list((0..n).map(|k| format!("{cast}(x[{k}])")));
        format!("(x: vec{n}<{from}32>) -> vec{n}<{to}64> {{ return vec{n}({components}); }}")
    }
}
