//! The order in which `einsum` multiplies its operands.

use crate::program::TuningProfile;

/// A set of labels, with a bit for each.
type Labels = u128;

/// Some terms to multiply, by their labels alone.
pub(super) struct Network<'a> {
    pub terms: Vec<Labels>,
    pub output: Labels,
    /// The length along each label.
    pub lengths: &'a [usize; 128],
    pub profile: &'a TuningProfile,
}

impl Network<'_> {
    /// The two terms to multiply first, in rising order. There are at least two.
    pub fn first_pair(&self) -> [usize; 2] {
        match self.terms.len() {
            2 => [0, 1],
            n if n <= self.profile.einsum_searched_operands => self.start_of_best_order(),
            _ => self.cheapest_pair(),
        }
    }

    /// Finds the cheapest way to each subset of the terms, from those to its own subsets.
    fn start_of_best_order(&self) -> [usize; 2] {
        let subsets = 0..1u64 << self.terms.len();
        let labels = Vec::from_iter(subsets.clone().map(|subset| self.labels_left(subset)));
        // The cost of each subset, and the first pair on the way to it.
        let mut best: Vec<(f64, usize)> = Vec::with_capacity(labels.len());
        for all in 0..labels.len() {
            let way = |left: usize| {
                let (right, cost) = (all - left, best[left].0 + best[all - left].0);
                let first = [best[left].1, best[right].1, all].into_iter().find(|&pair| pair != 0);
                let last = self.cost(labels[left] | labels[right], labels[all]);
                (cost + last, first.expect("a subset with two parts is not empty"))
            };
            let ways = (1..=all / 2).filter(|left| left & all == *left).map(way);
            best.push(ways.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, 0)));
        }
        let pair = best[best.len() - 1].1;
        [pair.trailing_zeros() as usize, pair.ilog2() as usize]
    }

    /// Terms with no label in common go last, since their product only grows.
    fn cheapest_pair(&self) -> [usize; 2] {
        let pairs = (0..self.terms.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let ranked = pairs.map(|[a, b]| {
            let cost = self.cost(self.terms[a] | self.terms[b], self.labels_left(1 << a | 1 << b));
            (self.terms[a] & self.terms[b] == 0, cost, [a, b])
        });
        ranked.min_by(|p, q| p.0.cmp(&q.0).then(p.1.total_cmp(&q.1))).expect("there is a pair").2
    }

    /// The labels of a subset of the terms that the output or another term has.
    fn labels_left(&self, subset: u64) -> Labels {
        let mut sides = [self.output, 0];
        for (n, labels) in self.terms.iter().enumerate() {
            sides[(subset >> n & 1) as usize] |= labels;
        }
        sides[0] & sides[1]
    }

    /// The work of one product: its multiplications, and storing its result.
    fn cost(&self, all: Labels, result: Labels) -> f64 {
        self.size(all) + self.profile.einsum_result_cost * self.size(result)
    }

    fn size(&self, mut labels: Labels) -> f64 {
        let mut size = 1.0;
        while labels != 0 {
            size *= self.lengths[labels.trailing_zeros() as usize] as f64;
            labels &= labels - 1;
        }
        size
    }
}
