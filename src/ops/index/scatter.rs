//! Writing at computed positions. Every result repeats bit for bit: where updates can meet, they
//! go through atomics on integers, or are sorted and then combined in order.

use super::selection::{Index, Selection};
use crate::dtype::{Constant, DType, Kind as DTypeKind};
use crate::error::Result;
use crate::expr::{Merge, Method, Reducer};
use crate::graph::{Kind, View};
use crate::layout::{Axis, Layout, Shape};
use crate::ops::{DynArray, DynOperand, Scan};

/// A position that no array has.
pub(crate) const NOWHERE: u32 = u32::MAX;

const SIGN: u32 = 1 << 31;
/// The bits of -∞, inverted.
const BELOW_NUMBERS: u32 = 0x007f_ffff;

/// Updates in which every value counts, even if the index repeats a position, as with NumPy's
/// `add.at`. The values are broadcast and cast as for [`assign`](Self::assign).
impl DynArray {
    /// This array with `values` added at `index`. Float results repeat bit for bit.
    #[doc(alias = "index_add", alias = "segment_sum")]
    pub fn scatter_add<'a>(
        &self,
        index: impl AsRef<[Index]>,
        values: impl Into<DynOperand<'a>>,
    ) -> Result<DynArray> {
        self.scatter("scatter_add", Reducer::Sum, index.as_ref(), values.into())
    }

    /// This array, lowered to `values` at `index`.
    pub fn scatter_min<'a>(
        &self,
        index: impl AsRef<[Index]>,
        values: impl Into<DynOperand<'a>>,
    ) -> Result<DynArray> {
        self.scatter("scatter_min", Reducer::Min, index.as_ref(), values.into())
    }

    /// This array, raised to `values` at `index`.
    pub fn scatter_max<'a>(
        &self,
        index: impl AsRef<[Index]>,
        values: impl Into<DynOperand<'a>>,
    ) -> Result<DynArray> {
        self.scatter("scatter_max", Reducer::Max, index.as_ref(), values.into())
    }

    pub(crate) fn assigned_by_arrays(&self, index: &[Index], value: &DynArray) -> Result<DynArray> {
        let selection = Selection::new("assign", self, &Layout::dense(self.shape()), index)?;
        let values = value.fitted("assign", &selection.origins.shape())?;
        let (mut positions, moves) = (selection.positions()?, &selection.moves);
        if values.node.view().layout.axes[selection.picked.clone()].iter().any(|a| a.stride != 0) {
            positions =
                selection.aligned(&moves.is_last(selection.reach)?).select(positions, NOWHERE)?;
        }
        Ok(self.overwritten(&positions, &values))
    }

    /// Whether no later element equals each of these, which are below `limit`.
    fn is_last(&self, limit: u64) -> Result<DynArray> {
        if self.suits_tally(limit) {
            let turns = DynArray::positions(&self.device, Layout::dense(self.shape()));
            return self.tally(Merge::Max, &turns, limit as usize)?.at(self).equal(turns);
        }
        let flat = self.flatten()?;
        let order = flat.order_below(limit)?;
        let ends = flat.at(&order).differs_from_neighbour(-1)?;
        Ok(ends.placed(&order, flat.shape()[0]).reshaped(self.shape()))
    }

    /// Whether these updates are worth a pass over so many bins. If not, they are sorted.
    fn suits_tally(&self, bins: u64) -> bool {
        bins <= (32 * self.size()).max(1 << 16)
            && 4 * bins <= self.device.capabilities().max_binding_bytes
    }

    fn scatter(
        &self,
        op: &'static str,
        reducer: Reducer,
        index: &[Index],
        values: DynOperand<'_>,
    ) -> Result<DynArray> {
        let selection = Selection::new(op, self, &Layout::dense(self.shape()), index)?;
        let values = self.operand(op, values)?.fitted(op, &selection.origins.shape())?;
        let (dtype, adds) = (self.dtype(), reducer == Reducer::Sum);
        if values.size() == 0 {
            return Ok(self.clone());
        }
        if dtype.size() > 4
            || (adds && dtype.kind() == DTypeKind::Float)
            || !values.suits_tally(self.size())
        {
            let in_order = || Ok(vec![self.scatter_in_order(op, reducer, &selection, &values)?]);
            return Ok(DynArray::as_one_operation(op, &[self.clone(), values.clone()], in_order)?
                .remove(0));
        }

        let (positions, bins) = (selection.positions()?, self.size() as usize);
        let tally = |merge, amounts: DynArray| -> Result<DynArray> {
            Ok(positions.tally(merge, &amounts, bins)?.reshaped(self.shape()))
        };
        if adds {
            return self.add(tally(Merge::Add, values.cast(DType::U32))?.cast(dtype));
        }
        let upward = |x: &DynArray| match reducer {
            Reducer::Min => x.widened().in_reverse_order(),
            _ => Ok(x.widened()),
        };
        let best = tally(Merge::Max, upward(&values)?.to_rank()?)?.rank_to(dtype.widened())?;
        Ok(upward(&upward(self)?.maximum(best)?)?.cast(dtype))
    }

    /// Sorts the updates by position, and scans each run of them.
    fn scatter_in_order(
        &self,
        op: &'static str,
        reducer: Reducer,
        selection: &Selection,
        values: &DynArray,
    ) -> Result<DynArray> {
        let moves = selection.moves.flatten()?;
        let order = moves.order_below(selection.reach)?;
        let moves = moves.at(&order);

        // One axis for the updates, and then those of each.
        let (picked, mut origins) = (selection.picked.clone(), selection.origins.clone());
        origins.axes.drain(picked.clone());
        origins.axes.insert(0, Axis::new(moves.shape()[0], 0));
        let others = (0..values.ndim()).filter(|axis| !picked.contains(axis));
        let axes: Shape = picked.clone().chain(others).collect();
        let (shape, column) =
            (origins.shape(), |x: DynArray| x.with_trailing_axes(origins.rank() - 1));
        let values = values.permute_dims(&axes[..])?.reshaped(&shape);
        let values = values.gather(&shape, vec![(0, column(order))])?.widened();

        let runs = Scan::along(0).segmented(column(moves.differs_from_neighbour(1)?));
        let ends = column(moves.differs_from_neighbour(-1)?);
        let moves = column(moves.scaled(selection.unit)?);
        let positions = DynArray::positions(&self.device, origins).add(moves)?;
        let function = reducer.function().expect("a scatter has one field");
        let operands = [self.at(&positions).into(), values.scan_by(op, reducer, runs)?.into()];
        let results = DynArray::apply(function, &operands)?.cast(self.dtype());
        Ok(self.overwritten(&ends.select(positions, NOWHERE)?, &results))
    }

    /// This array with `values` at `u32` positions in row-major order. Both have one shape.
    pub(crate) fn overwritten(&self, positions: &DynArray, values: &DynArray) -> DynArray {
        if values.size() == 0 {
            return self.clone();
        }
        let [positions, values] = [positions, values].map(|piece| self.ahead_of_write(piece));
        let inputs = [View::whole(&self.node.owner()), positions, values];
        DynArray::computed(&self.device, self.dtype(), self.shape(), Kind::Scatter, inputs)
    }

    /// The vector that has each of these elements at its position. The positions must cover it.
    pub(crate) fn placed(&self, positions: &DynArray, len: usize) -> DynArray {
        let nothing = View::constant(Constant::whole(0, self.dtype()), &[len]);
        let inputs = [nothing, positions.node.view(), self.node.view()];
        DynArray::computed(&self.device, self.dtype(), &[len], Kind::Scatter, inputs)
    }

    /// Merges `u32` amounts into the bins that this array names, dropping those of no bin.
    pub(crate) fn tally(&self, merge: Merge, amounts: &DynArray, bins: usize) -> Result<DynArray> {
        if self.size() == 0 {
            return DynArray::full(&self.device, bins, 0, DType::U32);
        }
        let inputs = [self.node.view(), amounts.broadcast_view("tally", self.shape())?];
        Ok(self.result(Method::Tally(merge), 0, &inputs, DType::U32, &[bins]))
    }

    /// A `u32` that rises with these 32-bit numbers, from 0 for the lowest. NaN is above them all.
    fn to_rank(&self) -> Result<DynArray> {
        let bits = self.reinterpret(DType::U32)?;
        match self.dtype() {
            DType::U32 => Ok(bits),
            DType::I32 => bits.bitwise_xor(SIGN),
            _ => {
                let key =
                    bits.less(SIGN)?.select(bits.bitwise_xor(SIGN)?, bits.bitwise_invert()?)?;
                key.subtract(BELOW_NUMBERS)
            }
        }
    }

    /// Undoes [`to_rank`](Self::to_rank).
    fn rank_to(&self, dtype: DType) -> Result<DynArray> {
        let bits = match dtype {
            DType::U32 => self.clone(),
            DType::I32 => self.bitwise_xor(SIGN)?,
            _ => {
                let key = self.add(BELOW_NUMBERS)?;
                key.less(SIGN)?.select(key.bitwise_invert()?, key.bitwise_xor(SIGN)?)?
            }
        };
        bits.reinterpret(dtype)
    }
}
