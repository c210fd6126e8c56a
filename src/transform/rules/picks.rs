//! A selection with its indices. Rules turn gathers into scatters and back with it, and batch both.

use std::sync::Arc;

use crate::error::Result;
use crate::layout::{Axis, Layout, Shape, count};
use crate::ops::DynArray;
use crate::trace::{Combiner, Primitive, Selection, Type};
use crate::transform::program::{Batched, emit};

#[derive(Clone)]
pub(super) struct Picks {
    selection: Selection,
    indices: Vec<DynArray>,
}

impl Picks {
    pub fn new(selection: &Selection, indices: &[DynArray]) -> Picks {
        Picks { selection: selection.clone(), indices: indices.into() }
    }

    /// The elements at some row-major `u32` positions in an array of `count` elements.
    pub fn at(count: u64, positions: DynArray) -> Picks {
        let mut layout = Layout::uniform(positions.shape());
        layout.axes.insert(0, Axis::new(count as usize, 1));
        Picks { selection: Selection::new(layout, 0..positions.ndim()), indices: vec![positions] }
    }

    /// The selections of `size` examples, whose arrays start `stride` elements apart.
    pub fn batched(selection: &Selection, indices: &[Batched], size: usize, stride: u64) -> Picks {
        let Selection { mut layout, picked, is_guarded } = selection.clone();
        layout.axes.insert(indices.len(), Axis::new(size, stride as i64));
        let start = if indices.iter().any(|index| index.is_batched) { 0 } else { picked.start + 1 };
        let aligned = |Batched { array, is_batched }: &Batched| match is_batched {
            true => {
                let own = &array.shape()[1..];
                array.reshaped(&[&[size], &vec![1; picked.end - own.len()][..], own].concat())
            }
            false => array.clone(),
        };
        let indices = indices.iter().map(aligned).collect();
        Picks {
            selection: Selection { layout, picked: start..picked.end + 1, is_guarded },
            indices,
        }
    }

    /// The shape of the selected elements.
    pub fn shape(&self) -> Shape {
        self.selection.layout.shape()[self.indices.len()..].into()
    }

    /// Whether the indices can name an element twice.
    pub fn may_repeat(&self) -> bool {
        count(&self.shape()[self.selection.picked.clone()]) > 1
    }

    pub fn gather(&self, table: &DynArray) -> Result<DynArray> {
        let operands = [std::slice::from_ref(table), &self.indices].concat();
        let primitive = Primitive::Gather(Arc::new(self.selection.clone()));
        Ok(emit(primitive, &operands, &[Type::new(table.dtype(), &self.shape())])?.remove(0))
    }

    pub fn scatter(
        &self,
        base: &DynArray,
        values: &DynArray,
        combiner: Option<Combiner>,
    ) -> Result<DynArray> {
        let Picks { selection, indices } = self.for_scatter()?;
        let operands =
            [vec![base.clone(), values.broadcast_to(&self.shape()[..])?], indices].concat();
        Ok(emit(Primitive::Scatter(Arc::new(selection), combiner), &operands, &[base.ty()])?
            .remove(0))
    }

    /// The same elements, selected so that updates collide only where their indices agree, which is
    /// how a scatter finds collisions. Each picked axis that moves becomes an index.
    fn for_scatter(&self) -> Result<Picks> {
        let (
            Picks { selection: Selection { mut layout, mut picked, is_guarded }, mut indices },
            shape,
        ) = (self.clone(), self.shape());
        let mut selected = layout.axes.drain(indices.len()..).collect::<Vec<_>>();
        let repeats = |k: usize| !picked.contains(&k) && shape[k] > 1 && selected[k].stride == 0;
        if self.may_repeat() && self.selection.layout.overlaps() || (0..shape.len()).any(repeats) {
            indices.iter_mut().for_each(|x| *x = x.with_trailing_axes(shape.len() - picked.end));
            picked = 0..shape.len();
        }
        let own = &shape[picked.clone()];
        for (k, axis) in
            selected[picked.clone()].iter_mut().enumerate().filter(|axis| axis.1.stride != 0)
        {
            layout.axes.push(std::mem::replace(axis, Axis::new(axis.size, 0)));
            let mut coordinate = Layout::coordinate(own, k);
            // A scatter's indices must move forward.
            if layout.axes[indices.len()].stride < 0 {
                layout.flip(indices.len());
                coordinate.flip(k);
            }
            indices.push(DynArray::iota(indices[0].device(), coordinate));
        }
        layout.axes.extend(selected);
        let indices = indices.iter().map(|index| index.broadcast_to(own)).collect::<Result<_>>()?;
        Ok(Picks { selection: Selection { layout, picked, is_guarded }, indices })
    }
}
