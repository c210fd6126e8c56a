//! Which values of a program are alive at each point, and so where it is cheap to cut it into stages.
//!
//! A point is a [`ValueId`]: the values before it are defined there, and the others are not.

use std::ops::Range;
use std::sync::Arc;

use crate::program::{Capabilities, TuningProfile};
use crate::trace::{Equation, Primitive, Source, Trace, Value, ValueId};

/// A cap on the bytes that a value counts as, so that sums do not overflow. No array that fits in
/// memory has more.
const MAX_BYTES: u64 = 1 << 40;

/// A lazy program, with the roots that are asked for and the point at which each value dies.
pub(crate) struct Liveness {
    /// A program in the order in which its user wrote it. Only the user's handles make a value held.
    pub trace: Trace,
    pub(super) profile: Arc<TuningProfile>,
    /// For each value, the longest chain of equations that ends in the value. An input has 0.
    depths: Vec<u32>,
    /// For each value, whether it is far larger than what it is made from, as all pairs of many points are.
    is_blown_up: Vec<bool>,
    max_buffer_bytes: u64,
    /// A value of at most this many bytes is never virtual.
    stored_bytes: u64,
    /// For each value that a root needs, the point of its last reader, which for a root is the end.
    last_reads: Vec<Option<ValueId>>,
}

impl Liveness {
    pub fn new(trace: Trace, device: &Capabilities) -> Liveness {
        let (profile, depths) = (device.profile.clone(), depths(&trace, |_| false));
        let is_blown_up = |(Value { ty, .. }, source): (&Value, u64)| {
            source > 0 && ty.count() / profile.virtual_ratio >= source
        };
        Liveness {
            is_blown_up: trace.values.iter().zip(sources(&trace)).map(is_blown_up).collect(),
            max_buffer_bytes: device.max_buffer_bytes,
            stored_bytes: profile.slack_bytes,
            last_reads: vec![None; trace.values.len()],
            trace,
            profile,
            depths,
        }
    }

    /// Whether no cut should store a value, because its readers are likely to reduce it. A deep
    /// formula is less likely to be reduced: it may be the state of a loop that began with a few
    /// coordinates.
    pub(super) fn is_virtual(&self, v: ValueId) -> bool {
        let (bytes, profile) = (self.trace.values[v].ty.bytes(), &self.profile);
        let deep = if bytes > profile.untiled_bytes {
            profile.auto_eval_depth / 2
        } else {
            profile.short_depth
        };
        bytes > self.max_buffer_bytes
            || self.is_blown_up[v] && bytes > self.stored_bytes && self.depths[v] < deep
    }

    /// Lets cuts store values of up to `bytes`, since a plan has shown that such values are stored
    /// anyway.
    pub fn allow(&mut self, bytes: u64) {
        self.stored_bytes = self.stored_bytes.max(bytes);
    }

    /// The point after the last equation.
    pub fn end(&self) -> ValueId {
        self.trace.values.len()
    }

    /// Makes these values the roots, in place of any others.
    pub fn ask_for(&mut self, roots: impl IntoIterator<Item = ValueId>) {
        let end = self.end();
        self.last_reads.fill(None);
        self.trace.values.iter_mut().for_each(|value| value.usage.is_root = false);
        for root in roots {
            (self.trace.values[root].usage.is_root, self.last_reads[root]) = (true, Some(end));
        }
        for equation in self.trace.equations.iter().rev() {
            if self.last_reads[equation.outputs.clone()].iter().any(Option::is_some) {
                let point = equation.outputs.start;
                equation.arrays().for_each(|v| _ = self.last_reads[v].get_or_insert(point));
            }
        }
    }

    /// Stops asking for some values and for all that depends on them. Returns how many equations fewer
    /// the roots need.
    pub fn give_up(&mut self, values: &[ValueId]) -> usize {
        let (before, mut is_lost) = (self.needed().count(), vec![false; self.end()]);
        values.iter().for_each(|&v| is_lost[v] = true);
        for equation in &self.trace.equations {
            if equation.arrays().any(|input| is_lost[input]) {
                is_lost[equation.outputs.clone()].fill(true);
            }
        }
        let is_left = |&v: &ValueId| self.trace.values[v].usage.is_root && !is_lost[v];
        self.ask_for((0..self.end()).filter(is_left).collect::<Vec<_>>());
        before - self.needed().count()
    }

    /// The equations that the roots need.
    pub fn needed(&self) -> impl Iterator<Item = &Equation> + Clone {
        self.trace.equations.iter().filter(|e| e.outputs.clone().any(|v| self.is_needed(v)))
    }

    pub(super) fn is_needed(&self, v: ValueId) -> bool {
        self.last_reads[v].is_some()
    }

    pub(super) fn is_stored(&self, v: ValueId) -> bool {
        self.depths[v] == 0
    }

    /// The depth of a value's formula, as automatic evaluation counts it. A large blown-up value
    /// counts as shallower, since it is costly to store.
    pub fn counted_depth(&self, v: ValueId) -> u32 {
        self.counted(v, self.depths[v])
    }

    /// The [`counted_depth`](Self::counted_depth) of each value once the roots are stored.
    pub fn remaining_depths(&self) -> impl Iterator<Item = u32> {
        let depths = depths(&self.trace, |v| self.trace.values[v].usage.is_root);
        depths.into_iter().enumerate().map(|(v, depth)| self.counted(v, depth))
    }

    fn counted(&self, v: ValueId, depth: u32) -> u32 {
        let discount = self.profile.auto_eval_depth * (self.profile.auto_eval_patience - 1);
        let is_costly_to_store =
            self.is_blown_up[v] && self.trace.values[v].ty.bytes() > self.profile.untiled_bytes;
        if is_costly_to_store { depth.saturating_sub(discount) } else { depth }
    }

    /// The values that a stage stores: its roots, and what the later stages read.
    pub fn results_of(&self, stage: Range<ValueId>) -> Vec<ValueId> {
        let is_read_later = |v: ValueId| self.last_reads[v] >= Some(stage.end);
        let mut results = self.to_store(stage.end, (0..stage.end).map(is_read_later).collect());
        results.retain(|&v| v >= stage.start);
        results
    }

    /// The values before `point` to store, in order, so that no `wanted` value needs an earlier
    /// equation again.
    pub(super) fn to_store(&self, point: ValueId, mut wanted: Vec<bool>) -> Vec<ValueId> {
        let mut stored = Vec::new();
        for equation in self.before(point).iter().rev() {
            for v in equation.outputs.clone().rev().filter(|&v| v < point) {
                let usage = self.trace.values[v].usage;
                // A short formula that the user keeps may be large, and read only in parts.
                let is_kept_lazy = usage.is_held && self.depths[v] < self.profile.short_depth;
                if wanted[v] && !usage.is_root && self.is_virtual(v) {
                    equation.arrays().for_each(|input| wanted[input] = true);
                } else if wanted[v] && (usage.is_root || !is_kept_lazy) {
                    stored.push(v);
                }
            }
        }
        stored.reverse();
        stored
    }

    /// The equations before a point.
    pub(super) fn before(&self, point: ValueId) -> &[Equation] {
        let equations = &self.trace.equations;
        &equations[..equations.partition_point(|equation| equation.outputs.start < point)]
    }

    /// About the most bytes in intermediate arrays at any one time, if the program ran in its own order.
    /// A map with one reader is taken to fuse, and no value counts as more than `largest`.
    pub fn peak(&self, largest: u64) -> u64 {
        let mut readers = vec![0; self.end()];
        for equation in self.needed() {
            readers[equation.outputs.clone()].fill(usize::from(equation.primitive.is_algorithm()));
            equation.arrays().for_each(|input| readers[input] += 1);
        }
        let lifetime = |v: ValueId, last| match self.trace.values[v].usage.is_held {
            true => Some(self.end()),
            false => (readers[v] > 1).then_some(last),
        };
        self.live_bytes(largest, lifetime).into_iter().max().unwrap_or(0)
    }

    /// The point near the middle of a stage, and within it, at which the fewest bytes are alive.
    pub fn middle_cut(&self, stage: Range<ValueId>) -> Option<ValueId> {
        let inner = self.inside(stage);
        self.narrowest(&inner[inner.len() / 4..inner.len() - inner.len() / 4])
    }

    /// The point near the end of the needed equations at which the fewest bytes are alive.
    pub fn late_cut(&self) -> Option<ValueId> {
        let inner = self.inside(0..self.end());
        self.narrowest(&inner[inner.len() * 3 / 4..])
    }

    /// The point of a small write within a stage, near its middle, whose base can be overwritten once
    /// the readers before the write have run.
    pub fn cut_before_write(&self, stage: Range<ValueId>) -> Option<ValueId> {
        let frees_base = |equation: &&Equation| {
            let is_write =
                matches!(equation.primitive, Primitive::Update(_) | Primitive::Scatter(..));
            is_write
                && equation.inputs[0].array().is_some_and(|&base| {
                    let value = &self.trace.values[base];
                    !value.usage.is_held
                        && self.last_reads[base] == Some(equation.outputs.start)
                        && self
                            .profile
                            .is_small_write(equation.inputs[1].layout.count(), value.ty.count())
                })
        };
        let writes: Vec<_> = self.inside(stage).into_iter().filter(frees_base).collect();
        Some(writes.get(writes.len() / 2)?.outputs.start)
    }

    /// The needed equations of a stage, but for the first.
    fn inside(&self, stage: Range<ValueId>) -> Vec<&Equation> {
        self.needed().filter(|equation| stage.contains(&equation.outputs.start)).skip(1).collect()
    }

    /// The point, among those of `equations`, at which the fewest bytes are alive. Ties go by the
    /// operation, so that a loop is cut at the same place of its steps each time.
    fn narrowest(&self, equations: &[&Equation]) -> Option<ValueId> {
        let live = self.live_bytes(MAX_BYTES, |_, last| Some(last));
        let rank = |e: &&&Equation| (live[e.outputs.start], e.primitive.signature());
        Some(equations.iter().rev().min_by_key(rank)?.outputs.start)
    }

    /// For each point, the bytes in the intermediate values that are alive there. `lifetime` takes a
    /// value and the point of its last reader, and gives the point at which the value dies, if it counts.
    fn live_bytes(
        &self,
        largest: u64,
        lifetime: impl Fn(ValueId, ValueId) -> Option<ValueId>,
    ) -> Vec<u64> {
        let mut changes = vec![0i64; self.end() + 2];
        for (v, value) in self.trace.values.iter().enumerate() {
            if !value.usage.is_root
                && !self.is_stored(v)
                && let Some(last) = self.last_reads[v].and_then(|last| lifetime(v, last))
            {
                let bytes = value.ty.bytes().min(largest) as i64;
                changes[v + 1] += bytes;
                changes[last + 1] -= bytes;
            }
        }
        let running = changes.into_iter().scan(0, |sum, change| {
            *sum += change;
            Some(*sum as u64)
        });
        running.collect()
    }
}

/// For each value, the longest chain of equations since an input or a value that `is_stored`.
fn depths(trace: &Trace, is_stored: impl Fn(ValueId) -> bool) -> Vec<u32> {
    let mut depths = vec![0; trace.values.len()];
    for equation in &trace.equations {
        let depth = equation.arrays().map(|v| depths[v]).max().unwrap_or(0) + 1;
        equation.outputs.clone().filter(|&v| !is_stored(v)).for_each(|v| depths[v] = depth);
    }
    depths
}

/// For each value, the most elements that its formula reads from any one array or iota.
fn sources(trace: &Trace) -> Vec<u64> {
    let mut sources: Vec<_> = trace.values.iter().map(|value| value.ty.count()).collect();
    for equation in trace.equations.iter().filter(|e| e.primitive.is_computable_in_parts()) {
        let reads = equation.inputs.iter().map(|input| match input.source {
            Source::Array(v) => sources[v].min(input.layout.footprint()),
            Source::Iota => input.layout.footprint(),
            Source::Constant(_) | Source::Variable(..) => 0,
        });
        let most = reads.max().unwrap_or(0);
        sources[equation.outputs.clone()].fill(most);
    }
    sources
}
