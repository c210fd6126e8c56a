//! Measures code as a driver meets it, with every call inlined: WGSL in, its [`CodeSize`] out. What is
//! worth a loop is decided by this measure.

use std::iter::Sum;

use foldhash::HashMap;

use super::library::definition;
use super::soft;
use super::syntax::{items, tokens};
use crate::program::Dialect;

/// How much code there is once every call of a library function is inlined.
#[derive(Clone, Copy, Default)]
pub(super) struct CodeSize {
    pub tokens: u64,
    pub loops: u64,
}

impl Sum for CodeSize {
    fn sum<I: Iterator<Item = CodeSize>>(all: I) -> CodeSize {
        let add = |a: CodeSize, b: CodeSize| CodeSize {
            tokens: a.tokens + b.tokens,
            loops: a.loops + b.loops,
        };
        all.fold(CodeSize::default(), add)
    }
}

/// Measures code in one dialect, and each library function only once.
pub(super) struct Measurer {
    dialect: Dialect,
    known: HashMap<String, CodeSize>,
}

impl Measurer {
    pub fn new(dialect: Dialect) -> Measurer {
        Measurer { dialect, known: HashMap::default() }
    }

    pub fn measure(&mut self, code: &str) -> CodeSize {
        let sizes = tokens(code).map(|token| match token.text {
            "for" => CodeSize { tokens: 1, loops: 1 },
            name if token.is_name() => self.named(name),
            _ => CodeSize { tokens: 1, loops: 0 },
        });
        sizes.sum()
    }

    /// The size of the body of the library function of this name. Any other name is one token.
    fn named(&mut self, name: &str) -> CodeSize {
        if let Some(&size) = self.known.get(name) {
            return size;
        }
        let text = definition(name, self.dialect).unwrap_or_default();
        let text = soft::lower(&text, self.dialect);
        let function = items(&text).find(|item| item.keyword.text == "fn");
        let size =
            function.map_or(CodeSize { tokens: 1, loops: 0 }, |item| self.measure(item.body()));
        self.known.insert(name.into(), size);
        size
    }
}
