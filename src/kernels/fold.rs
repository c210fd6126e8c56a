//! What reductions and scans share.

use super::{Builder, Operand, Stage};
use crate::dtype::DType;
use crate::expr::Operator;
use crate::layout::{Axis, Layout, Shape};
use crate::program::{ReduceStrategy, Slot};

/// A reduction or a scan, with the maps before and after it.
#[derive(Clone, Debug)]
pub(crate) struct Fold {
    /// The kept axes, and then the reduced ones.
    pub shape: Shape,
    pub kept: usize,
    /// Makes an item from each element. Its operands have all the axes.
    pub load: Stage,
    pub operator: Operator,
    /// Finishes each folded item. In a reduction its operands have only the kept axes.
    pub store: Stage,
}

/// How a fold is spread over threads.
pub(super) struct LaunchConfig {
    pub along_rows: bool,
    pub lane_axis: usize,
    pub threads: u64,
    pub team: u64,
    /// Teams needed, before cutting into parts.
    pub tasks: u64,
    pub loads: u64,
    pub loads_per_part: u64,
}

impl LaunchConfig {
    pub fn parts(&self) -> usize {
        self.loads.div_ceil(self.loads_per_part) as usize
    }
}

impl Fold {
    /// Rows too short to fill packs are better read across.
    pub(super) fn suits_rows(&self, along_memory: bool) -> bool {
        let (row, across) = (self.shape[self.shape.len() - 1], self.shape[self.kept - 1]);
        along_memory && (row >= 8 || across < 4)
    }
}

/// The largest power of four, up to `most`, that leaves each member of a team four loads.
pub(super) fn team_for(loads: u64, most: u64) -> u64 {
    (1 << ((loads / 4).max(1).ilog2() & !1)).min(most)
}

impl Builder<'_> {
    pub(super) fn teamwork(&self, threads: u64, team: u64) -> ReduceStrategy {
        match self.device.subgroups.filter(|_| team == threads) {
            Some([least, most]) if least == threads && most == threads => ReduceStrategy::Lanes,
            Some(_) if threads >= 128 => ReduceStrategy::Subgroups,
            _ => ReduceStrategy::Tree,
        }
    }

    /// A scratch buffer for an item from each part of each fold: a plane for each field, with the
    /// kept axes and then the part.
    pub(super) fn planes(
        &mut self,
        kept: &[usize],
        operator: &Operator,
        parts: usize,
        along_rows: bool,
    ) -> (Slot, Vec<Operand>) {
        let shape: Shape = kept.iter().copied().chain([parts]).collect();
        let mut layout = Layout::dense(&shape);
        if !along_rows {
            layout = Layout::dense(kept);
            layout.axes.push(Axis::new(parts, layout.count() as i64));
        }
        self.fields(&Vec::from_iter(operator.combine.result_dtypes()), &layout)
    }

    /// One scratch buffer with a plane for each field, which `layout` covers.
    pub(super) fn fields(&mut self, dtypes: &[DType], layout: &Layout) -> (Slot, Vec<Operand>) {
        // Each plane starts where a pack of any dtype can.
        let bytes = |dtype: &DType| layout.count().next_multiple_of(16) * dtype.size() as u64;
        let (slot, mut start) = (self.slot(dtypes.iter().map(bytes).sum()), 0);
        let place = |dtype: &DType| {
            let offset = (start / dtype.size() as u64) as i64;
            start += bytes(dtype);
            Operand::new(slot, *dtype, Layout { offset, ..layout.clone() })
        };
        (slot, dtypes.iter().map(place).collect())
    }
}
