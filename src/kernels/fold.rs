//! What reductions and scans share: a job as a [`Fold`], its spread over threads, and scratch for
//! its partial results.

use super::algorithm::Job;
use super::builder::Builder;
use super::launch::load_count;
use super::stage::{Operand, Stage};
use crate::dtype::DType;
use crate::expr::Operator;
use crate::layout::{Axis, Layout, Shape};
use crate::program::{ReduceStrategy, TeamShape, TuningProfile};

/// A reduction or a scan, with the maps before and after it.
#[derive(Clone, Debug)]
pub(super) struct Fold {
    /// The kept axes, and then the reduced ones.
    pub shape: Shape,
    /// How many axes are kept.
    pub kept: usize,
    /// Makes an item from each element. The operands have all the axes.
    pub load: Stage,
    pub operator: Operator,
    /// Finishes each folded item. In a reduction the operands have only the kept axes.
    pub store: Stage,
}

/// How a fold is spread over threads.
pub(super) struct LaunchConfig {
    /// Whether packs lie along a folded axis, and not across several folds.
    pub along_rows: bool,
    /// The axis along which packs lie.
    pub lane_axis: usize,
    /// Threads in a workgroup.
    pub threads: u64,
    /// Threads that share a fold.
    pub team: u64,
    /// Teams needed, before cutting into parts.
    pub tasks: u64,
    /// The loads of one whole fold.
    pub loads: u64,
    pub loads_per_part: u64,
}

impl LaunchConfig {
    /// Spreads a fold over threads. `choose` gives the shape for so many tasks of so many loads,
    /// and no thread takes more loads than `budget`. Only a `first` launch is cut into parts for
    /// the sake of parallelism.
    pub fn new(
        fold: &Fold,
        along_rows: bool,
        first: bool,
        budget: u64,
        choose: impl FnOnce(u64, u64) -> TeamShape,
    ) -> LaunchConfig {
        let lane_axis = if along_rows { fold.shape.len() - 1 } else { fold.kept - 1 };
        let tasks = load_count(&fold.shape, 0..fold.kept, Some(lane_axis));
        let loads = load_count(&fold.shape, fold.kept..fold.shape.len(), Some(lane_axis));
        let shape = choose(tasks, loads);
        let (threads, team) = (shape.threads, shape.team_for(loads));
        let parts =
            if first { shape.workgroups.div_ceil(tasks.div_ceil(threads / team)) } else { 1 };
        let loads_per_part =
            team * loads.div_ceil(parts * team).clamp(shape.loads[0], shape.loads[1]).min(budget);
        LaunchConfig { along_rows, lane_axis, threads, team, tasks, loads, loads_per_part }
    }

    pub fn parts(&self) -> usize {
        self.loads.div_ceil(self.loads_per_part) as usize
    }
}

impl From<Job> for Fold {
    fn from(Job { shape, mut loads, mut operators, store }: Job) -> Fold {
        let kept = store.writes[0].layout.rank();
        Fold { shape, kept, load: loads.swap_remove(0), operator: operators.swap_remove(0), store }
    }
}

impl Fold {
    /// Whether packs should lie along the rows. Rows too short to fill packs are better read
    /// across.
    pub(super) fn suits_rows(&self, along_memory: bool, profile: &TuningProfile) -> bool {
        let (row, across) = (self.shape[self.shape.len() - 1], self.shape[self.kept - 1]);
        along_memory && (row >= profile.fold_least_row || across < 4)
    }
}

impl Builder<'_> {
    /// The strategy by which teams combine their items, and the constants of its template. Along
    /// rows, the members of a team are neighbours.
    pub(super) fn teams(
        &self,
        threads: u64,
        team: u64,
        along_rows: bool,
    ) -> (ReduceStrategy, Vec<(&'static str, u32)>) {
        let profile = self.device.profile();
        let are_neighbours = team == threads || along_rows && team > 1;
        let (strategy, own) = match self.device.subgroups.filter(|_| are_neighbours) {
            Some(sizes) if sizes == [team; 2] && team == threads => (ReduceStrategy::Lanes, None),
            Some([least, _]) if threads >= profile.subgroup_least_threads => {
                (ReduceStrategy::Subgroups, Some(("LEAST_LANES", least.max(1))))
            }
            _ => (ReduceStrategy::Tree, Some(("FAN_IN", profile.tree_fan_in))),
        };
        let shared = [("THREADS", threads), ("TEAM", team), ("ALONG_ROWS", along_rows.into())];
        (strategy, shared.into_iter().chain(own).map(|(name, n)| (name, n as u32)).collect())
    }

    /// Scratch for an item from each part of each fold: an operand for each field, with the kept axes
    /// and then the part.
    pub fn partials(
        &mut self,
        kept: &[usize],
        operator: &Operator,
        parts: usize,
        along_rows: bool,
    ) -> Vec<Operand> {
        let shape: Shape = kept.iter().copied().chain([parts]).collect();
        let mut layout = Layout::dense(&shape);
        if !along_rows {
            layout = Layout::dense(kept);
            layout.axes.push(Axis::new(parts, layout.count() as i64));
        }
        self.fields(&Vec::from_iter(operator.combine.result_dtypes()), &layout)
    }

    /// An operand with this `layout` for each dtype, one after another in one scratch buffer.
    pub(super) fn fields(&mut self, dtypes: &[DType], layout: &Layout) -> Vec<Operand> {
        // Each run starts where a pack of any dtype can.
        let bytes = |dtype: &DType| layout.count().next_multiple_of(16) * dtype.size() as u64;
        let (slot, mut start) = (self.slot(dtypes.iter().map(bytes).sum()), 0);
        let place = |dtype: &DType| {
            let offset = (start / dtype.size() as u64) as i64;
            start += bytes(dtype);
            Operand::new(slot, *dtype, Layout { offset, ..layout.clone() })
        };
        dtypes.iter().map(place).collect()
    }
}
