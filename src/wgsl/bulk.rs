//! Measures code as a driver meets it, with every call inlined: WGSL in, its [`Bulk`] out. What is
//! worth a loop is decided by this measure.

use std::iter::Sum;

use foldhash::HashMap;

use super::library::definition;
use super::soft;
use super::syntax::{items, tokens};
use crate::program::Dialect;

/// How much code there is once every call of a library function is inlined.
#[derive(Clone, Copy, Default)]
pub(super) struct Bulk {
    pub tokens: u64,
    pub loops: u64,
}

impl Sum for Bulk {
    fn sum<I: Iterator<Item = Bulk>>(all: I) -> Bulk {
        let add = |a: Bulk, b: Bulk| Bulk { tokens: a.tokens + b.tokens, loops: a.loops + b.loops };
        all.fold(Bulk::default(), add)
    }
}

/// Measures code in one dialect, and each library function only once.
pub(super) struct Gauge {
    dialect: Dialect,
    known: HashMap<String, Bulk>,
}

impl Gauge {
    pub fn new(dialect: Dialect) -> Gauge {
        Gauge { dialect, known: HashMap::default() }
    }

    pub fn measure(&mut self, code: &str) -> Bulk {
        let bulks = tokens(code).map(|token| match token.text {
            "for" => Bulk { tokens: 1, loops: 1 },
            name if token.is_name() => self.named(name),
            _ => Bulk { tokens: 1, loops: 0 },
        });
        bulks.sum()
    }

    /// The size of the body of the library function of this name. Any other name is one token.
    fn named(&mut self, name: &str) -> Bulk {
        if let Some(&bulk) = self.known.get(name) {
            return bulk;
        }
        let text = definition(name, self.dialect).unwrap_or_default();
        let text = soft::lower(&text, self.dialect);
        let function = items(&text).find(|item| item.keyword.text == "fn");
        let bulk = function.map_or(Bulk { tokens: 1, loops: 0 }, |item| self.measure(item.body()));
        self.known.insert(name.into(), bulk);
        bulk
    }
}
