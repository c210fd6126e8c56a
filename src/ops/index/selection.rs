//! Indices that may hold arrays, and the elements that they select.

use std::borrow::Cow;

use crate::dtype::{DType, Kind};
use crate::error::{Error, Result, within_limit};
use crate::expr::Function;
use crate::layout::{Axis, Layout, Shape, Slice, broadcast_shapes, check_shape};
use crate::ops::{DynArray, common_device};
use crate::program::Effect;
use crate::trace::{Primitive, Selection};

/// One part of an index: a [`Slice`], an array of positions, a mask or a `bool`. The
/// [`s!`](crate::s) macro builds a list of them.
#[derive(Clone, Debug)]
pub struct Index(Part);

#[derive(Clone, Debug)]
enum Part {
    Slice(Slice),
    Array(DynArray),
    /// A mask with no axes, whose value the host knows.
    Flag(bool),
}

impl<S: Into<Slice>> From<S> for Index {
    fn from(slice: S) -> Index {
        Index(Part::Slice(slice.into()))
    }
}

impl From<bool> for Index {
    fn from(flag: bool) -> Index {
        Index(Part::Flag(flag))
    }
}

impl From<DynArray> for Index {
    fn from(array: DynArray) -> Index {
        Index(Part::Array(array))
    }
}

impl From<&DynArray> for Index {
    fn from(array: &DynArray) -> Index {
        array.clone().into()
    }
}

impl Index {
    pub(crate) fn array(&self) -> Option<&DynArray> {
        if let Part::Array(array) = &self.0 { Some(array) } else { None }
    }

    pub(crate) fn mask(&self) -> Option<&DynArray> {
        self.array().filter(|array| array.dtype() == DType::Bool)
    }

    /// How many axes this part indexes, unless it is the ellipsis.
    fn span(&self) -> usize {
        match self.0 {
            Part::Slice(Slice::NewAxis | Slice::Ellipsis) | Part::Flag(_) => 0,
            _ => self.mask().map_or(1, DynArray::ndim),
        }
    }
}

/// The index with whole axes in the place of its arrays.
pub(crate) fn basic(index: &[Index]) -> Vec<Slice> {
    let slices = |part: &Index| match part.0 {
        Part::Slice(slice) => std::iter::repeat_n(slice, 1),
        _ => std::iter::repeat_n((..).into(), part.span()),
    };
    index.iter().flat_map(slices).collect()
}

/// For each part of an index that fits `rank` axes: the first axis that it indexes, and the first
/// that it leaves in the view of [`basic`].
pub(crate) fn places(index: &[Index], rank: usize) -> Vec<(usize, usize)> {
    let left_over = rank - index.iter().map(Index::span).sum::<usize>();
    let (mut axis, mut kept) = (0, 0);
    let place = |part: &Index| {
        let (takes, leaves) = match part.0 {
            Part::Slice(Slice::Ellipsis) => (left_over, left_over),
            Part::Slice(Slice::NewAxis) => (0, 1),
            Part::Slice(Slice::At(_)) => (1, 0),
            _ => (part.span(), part.span()),
        };
        (axis, kept) = (axis + takes, kept + leaves);
        (axis - takes, kept - leaves)
    };
    index.iter().map(place).collect()
}

/// The elements that an index of slices and integer arrays selects.
pub(super) struct Selected {
    pub selection: Selection,
    /// The checked `u32` positions along each indexed axis.
    pub indices: Vec<DynArray>,
    pub shape: Shape,
}

impl Selected {
    /// An index that is out of range has `effect`.
    pub fn new(
        op: &'static str,
        x: &DynArray,
        index: &[Index],
        effect: Effect,
    ) -> Result<Selected> {
        common_device(op, index.iter().filter_map(Index::array).chain([x]))?;
        let mut layout = Layout::dense(x.shape()).slice(op, &basic(index))?;
        let places = places(index, x.ndim());
        let (mut indices, mut indexed) = (Vec::new(), Vec::new());
        for (part, &(axis, kept)) in index.iter().zip(&places) {
            let Some(array) = part.array() else { continue };
            let along = layout.axes.remove(kept - indices.len());
            indices.push(array.positions_within(op, axis, along.size, effect)?);
            indexed.push(along);
        }
        let is_guarded = effect == Effect::GuardsWrite;
        if indices.is_empty() {
            indices.push(DynArray::full(&x.device, [], 0, DType::U32)?);
            indexed.push(Axis::UNIT);
        }
        let picked = broadcast_shapes(op, indices.iter().map(DynArray::shape))?;

        // NumPy puts the picked axes first, unless the arrays and integers stand side by side.
        let picks_any =
            |&n: &usize| matches!(index[n].0, Part::Array(_) | Part::Slice(Slice::At(_)));
        let picking: Shape = (0..index.len()).filter(picks_any).collect();
        let together = picking.windows(2).all(|pair| pair[1] == pair[0] + 1);
        let first = picking.first().filter(|_| together).map_or(0, |&n| places[n].1);
        layout.axes.insert_from_slice(first, &Layout::uniform(&picked).axes);
        let shape = layout.shape();
        check_shape(op, &shape)?;
        layout.axes.insert_from_slice(0, &indexed);
        Ok(Selected {
            selection: Selection { layout, picked: first..first + picked.len(), is_guarded },
            indices,
            shape,
        })
    }
}

impl DynArray {
    /// This array and `index`, rewritten so that every mask has axes and elements, and fits. As in
    /// NumPy, a mask with no axes selects along a new axis, and an empty one fits any length.
    pub(super) fn with_plain_masks<'a>(
        &'a self,
        op: &'static str,
        index: &'a [Index],
    ) -> Result<(Cow<'a, DynArray>, Cow<'a, [Index]>)> {
        if !index.iter().any(|part| part.mask().is_some() || matches!(part.0, Part::Flag(_))) {
            return Ok((Cow::Borrowed(self), index.into()));
        }
        common_device(op, index.iter().filter_map(Index::array).chain([self]))?;
        Layout::dense(self.shape()).slice(op, &basic(index))?;
        let zeros = |len: usize| DynArray::full(&self.device, len, 0, DType::I32).map(Index::from);
        let (own, mut shape, mut parts) = (self.shape(), self.node.shape.clone(), Vec::new());
        for (part, (axis, _)) in index.iter().zip(places(index, self.ndim())) {
            let fits = |(&len, &own): (&usize, &usize)| len == own || len == 0;
            let mut add_axis = || shape.insert(axis + shape.len() - own.len(), 1);
            match (&part.0, part.mask()) {
                (&Part::Flag(flag), _) => {
                    add_axis();
                    parts.push(zeros(flag.into())?);
                }
                (_, Some(mask)) if mask.ndim() == 0 => {
                    add_axis();
                    parts.push(mask.reshaped(&[1]).into());
                }
                (_, Some(mask)) if !mask.shape().iter().zip(&own[axis..]).all(fits) => {
                    let given = mask.shape();
                    let reason = format!(
                        "a mask of shape {given:?} does not fit shape {own:?} at axis {axis}"
                    );
                    return Err(Error::invalid(op, reason));
                }
                (_, Some(mask)) if mask.size() == 0 => parts.extend(vec![zeros(0)?; mask.ndim()]),
                _ => parts.push(part.clone()),
            }
        }
        check_shape(op, &shape)?;
        let x = if shape.len() == own.len() { self.clone() } else { self.reshaped(&shape) };
        Ok((Cow::Owned(x), parts.into()))
    }

    /// These indices into an axis, as `u32`. A negative one counts from the end, and one out of
    /// range is an error when a result is read.
    pub(crate) fn positions_within(
        &self,
        op: &'static str,
        axis: usize,
        len: usize,
        effect: Effect,
    ) -> Result<Self> {
        within_limit(op, len as u64, "elements along an indexed axis", i32::MAX as u64)?;
        let bits = self.as_indices(op)?.cast(DType::U32);
        if len == 0 && self.size() > 0 {
            return Err(Error::invalid(
                op,
                format!("any index is out of range for the empty axis {axis}"),
            ));
        }
        let positions = bits.derived(Primitive::Elementwise(Function::FromEnd), [bits.number(len)]);
        Ok(positions.checked(len, effect, out_of_range(op, axis, len)))
    }

    /// These `u32` bits of indices from [`as_indices`](Self::as_indices), on the condition that
    /// each is from 0 up to but without `len`.
    pub(crate) fn indices_below(&self, op: &'static str, axis: usize, len: usize) -> DynArray {
        self.below(len, out_of_range(op, axis, len))
    }

    /// These integers as `i32`, or as the nearest that there is.
    pub(crate) fn as_indices(&self, op: &'static str) -> Result<DynArray> {
        match self.dtype() {
            dtype if dtype.kind() != Kind::Integer => {
                Err(Error::invalid(op, format!("needs an array of integers, not of {dtype}")))
            }
            dtype if dtype.can_cast(DType::I32) => Ok(self.cast(DType::I32)),
            _ => Ok(self.clip(i32::MIN, i32::MAX)?.cast(DType::I32)),
        }
    }
}

/// Describes an index that is out of range, given its `u32` bits.
fn out_of_range(op: &'static str, axis: usize, len: usize) -> impl Fn(u32) -> Error {
    move |bits| match bits as i32 {
        i32::MIN | i32::MAX => {
            let index = "an index at or past the limits of int32";
            Error::invalid(op, format!("{index} is out of range for axis {axis} of length {len}"))
        }
        index => Error::Index { op, index: index.into(), axis, len },
    }
}

/// The effect of a bad position in a write at `index`. Only the user's integer arrays can have one.
pub(super) fn effect_on_write(index: &[Index]) -> Effect {
    match index.iter().any(|part| part.array().is_some() && part.mask().is_none()) {
        true => Effect::GuardsWrite,
        false => Effect::Spoils,
    }
}
