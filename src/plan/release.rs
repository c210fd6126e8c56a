//! Choosing the lazy arrays to store unasked, so that the stored arrays which only they keep alive
//! can be freed.

use super::liveness::Liveness;
use crate::trace::ValueId;

/// Stored arrays that the user has let go of, and only lazy arrays keep alive.
#[derive(Default)]
pub(crate) struct Pinned {
    pub bytes: u64,
    /// The bytes in the largest of the arrays.
    pub largest: u64,
}

impl Liveness {
    pub fn pinned(&self) -> Pinned {
        let values = self.trace.values.iter().enumerate();
        let pinned = values.filter(|(v, value)| self.is_stored(*v) && !value.usage.is_held);
        pinned.map(|(_, value)| value.ty.bytes()).fold(Pinned::default(), |all, bytes| Pinned {
            bytes: all.bytes + bytes,
            largest: all.largest.max(bytes),
        })
    }

    /// Makes roots of all that must be stored to be done with the program before `point`: the
    /// `asked` values, the values that later equations read, and the held values whose storing
    /// frees memory.
    pub fn finish_before(&mut self, point: ValueId, asked: &[ValueId]) {
        self.ask_for(asked.iter().copied());
        let mut wanted = vec![false; self.end()];
        let later = &self.trace.equations[self.before(point).len()..];
        let read = later.iter().flat_map(|equation| equation.arrays());
        read.chain(asked.iter().copied()).for_each(|v| wanted[v] = true);
        let mut roots = self.to_store(point, wanted);
        self.ask_for(roots.iter().copied());
        roots.extend(self.worth_storing(point));
        self.ask_for(roots);
    }

    /// The held values before `point` that are worth their memory. Values which share a dropped
    /// ancestor are judged together, because only all of them can free the ancestor.
    fn worth_storing(&self, point: ValueId) -> Vec<ValueId> {
        let (values, equations) = (&self.trace.values, self.before(point));
        // A virtual value stays lazy, so its holder holds its inputs too.
        let mut is_held: Vec<_> = values.iter().map(|value| value.usage.is_held).collect();
        for equation in equations.iter().rev() {
            if equation.outputs.clone().any(|v| is_held[v] && self.is_virtual(v)) {
                equation.arrays().for_each(|input| is_held[input] = true);
            }
        }

        let (mut sets, mut pins) = (DisjointSets::new(values.len()), vec![false; values.len()]);
        for equation in equations {
            for input in equation.arrays().filter(|&input| !is_held[input]) {
                equation.outputs.clone().for_each(|output| sets.join(input, output));
                pins[equation.outputs.clone()].fill(true);
            }
        }
        let is_candidate = |&v: &ValueId| is_held[v] && pins[v] && !self.is_virtual(v);
        // A dropped value is freed if it is stored, or would be stored or repeated for its readers.
        let mut is_costly: Vec<_> =
            (0..values.len()).map(|v| self.is_stored(v) || self.is_needed(v)).collect();
        for equation in equations.iter().filter(|equation| equation.primitive.is_algorithm()) {
            is_costly[equation.outputs.clone()].fill(true);
        }
        let is_freed = |v: ValueId| !is_held[v] && !self.is_virtual(v) && is_costly[v];
        let mut gains = vec![0i64; values.len()];
        for (v, value) in values.iter().enumerate() {
            if is_freed(v) {
                gains[sets.find(v)] += (value.ty.bytes() * self.profile.release_ratio) as i64;
            } else if is_candidate(&v) && !value.usage.is_root {
                gains[sets.find(v)] -= value.ty.bytes() as i64;
            }
        }
        (0..values.len()).filter(is_candidate).filter(|&v| gains[sets.find(v)] > 0).collect()
    }
}

/// Union-find, with path halving.
struct DisjointSets(Vec<usize>);

impl DisjointSets {
    fn new(len: usize) -> DisjointSets {
        DisjointSets((0..len).collect())
    }

    fn find(&mut self, mut item: usize) -> usize {
        while self.0[item] != item {
            self.0[item] = self.0[self.0[item]];
            item = self.0[item];
        }
        item
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[b] = a;
    }
}
