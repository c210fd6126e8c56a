//! Rewrites a graph so that each region is computed tile by tile.
//!
//! A tile is a copy of the region's vertices, narrowed along one axis. Groups run depth first, so
//! each tile is done before the next starts, and takes over its slots. Tiles differ only in offsets,
//! so they share their pipelines too.

use std::ops::Range;

use super::place::Schedule;
use super::regions::{Member, Region, cut_input, has_axes, regions};
use crate::ir::{Builder, Graph, Tensor, Vertex, VertexId};
use crate::layout::{Axis, Shape};
use crate::program::Capabilities;
use crate::trace::{Views, renamed};

/// The graph with tiles in place of the large values that its schedule stores, if any can be spared.
pub(crate) fn tiled(graph: &Graph, schedule: &Schedule, device: &Capabilities) -> Option<Graph> {
    let mut regions = regions(graph, schedule, device);
    if regions.is_empty() {
        return None;
    }
    let builder = Builder::new(device, graph.vertices.len());
    let mut tiler = Tiler { vertices: &graph.vertices, builder: &builder, moved: Vec::new() };
    for (v, vertex) in graph.vertices.iter().enumerate() {
        let new = match regions.pop_if(|region| region.members[0].0 == v) {
            Some(region) => tiler.assemble(&region).vertex().expect("no vertex is empty"),
            None => tiler.keep(vertex),
        };
        let copy = &mut builder.since(new)[0];
        (copy.value, copy.usage, copy.expense) = (vertex.value, vertex.usage, vertex.expense);
        copy.original = vertex.original.map(|original| tiler.moved[original]);
        tiler.moved.push(new);
    }
    Some(builder.finish())
}

/// A range of blocks of an axis, and the number of equal blocks in the whole axis.
struct Share(Range<usize>, usize);

impl Share {
    /// The indices along an axis of this length.
    fn of(&self, len: usize) -> Range<usize> {
        let Share(Range { start, end }, blocks) = *self;
        len / blocks * start..len / blocks * end
    }
}

struct Tiler<'a> {
    vertices: &'a [Vertex],
    builder: &'a Builder<'a>,
    /// Where each of the vertices so far is in the new graph.
    moved: Vec<VertexId>,
}

impl<'a> Tiler<'a> {
    fn keep(&self, vertex: &Vertex) -> VertexId {
        let next = self.builder.next();
        let kind = vertex.kind.in_family(|old| self.moved.get(old).copied().unwrap_or(next));
        let inputs = renamed(&vertex.inputs, |&input| self.moved[input]);
        self.builder.push(vertex.dtype, vertex.shape.clone(), kind, inputs)
    }

    /// The result of a region, put together from its tiles.
    fn assemble(&self, region: &Region) -> Tensor<'a> {
        let (builder, (v, axis)) = (self.builder, region.members[0]);
        let (vertex, device, profile) =
            (&self.vertices[v], builder.device, builder.device.profile());
        let (kept, lens) = (vertex.shape.len(), region.members.iter().map(|&x| self.len(x)));
        let blocks = lens.fold(0, greatest_common_divisor);
        let count = region.bytes.div_ceil(profile.tile_bytes.min(device.max_binding_bytes));
        let step = profile.chunk_len(blocks / count.min(profile.max_tiles) as usize);
        let tile =
            |start: usize| self.tile(region, &Share(start..blocks.min(start + step), blocks));
        let tiles = Vec::from_iter((0..blocks).step_by(step).map(tile));
        let joined = |n: usize| {
            builder.concat(&Vec::from_iter(tiles.iter().map(|x| x[n].clone())), axis.min(kept))
        };
        if axis < kept {
            return joined(0);
        }
        let items = (0..vertex.inputs.len()).map(|n| joined(n).view).collect();
        builder.compute(
            vertex.dtype,
            &vertex.shape,
            vertex.kind.in_family(|_| builder.next()),
            items,
        )
    }

    /// The length of the axis along which a member is cut.
    fn len(&self, (v, axis): Member) -> usize {
        let Vertex { shape, inputs, .. } = &self.vertices[v];
        shape.get(axis).copied().unwrap_or_else(|| inputs[0].layout.axes[axis].size)
    }

    /// One tile of a region's result. A tile along a folded axis has each field of an item, with a
    /// further axis of length 1.
    fn tile(&self, region: &Region, share: &Share) -> Vec<Tensor<'a>> {
        let (builder, first, mut copies) = (self.builder, self.builder.next(), Vec::new());
        let copy = |vertex: &Vertex, axis: usize, inputs| {
            let mut shape = Shape::from_slice(&vertex.shape);
            shape[axis] = share.of(shape[axis]).len();
            builder.compute(vertex.dtype, &shape, vertex.kind.in_family(|_| builder.next()), inputs)
        };
        for &(v, axis) in region.members[1..].iter().rev() {
            let inputs = self.inputs(&self.vertices[v], axis, share, &copies);
            copies.push(((v, axis), copy(&self.vertices[v], axis, inputs)));
        }
        let (v, axis) = region.members[0];
        let (vertex, kept) = (&self.vertices[v], self.vertices[v].shape.len());
        let mut inputs = self.inputs(vertex, axis, share, &copies);
        let results = match vertex.kind.kernel().filter(|_| axis >= kept) {
            None => vec![copy(vertex, axis, inputs)],
            Some(kernel) => {
                inputs.iter_mut().for_each(|input| input.layout.axes.insert(kept, Axis::UNIT));
                let fields = Vec::from_iter(inputs.into_iter().map(|input| builder.tensor(input)));
                let (result, shape) = (builder.run(kernel.clone(), &fields), fields[0].shape());
                fields
                    .iter()
                    .enumerate()
                    .map(|(n, x)| result(n, x.dtype, &shape[..=kept]))
                    .collect()
            }
        };
        builder.since(first).iter_mut().for_each(|vertex| vertex.tile = Some(first));
        results
    }

    /// The inputs of a vertex for a share of an axis, given the tile's copies so far.
    fn inputs(
        &self,
        vertex: &Vertex,
        axis: usize,
        share: &Share,
        copies: &[(Member, Tensor<'a>)],
    ) -> Views<VertexId> {
        let mut inputs = renamed(&vertex.inputs, |&input| self.moved[input]);
        for (n, input) in inputs.iter_mut().enumerate().filter(|(n, _)| has_axes(vertex, *n)) {
            let member = cut_input(self.vertices, vertex, n, axis);
            let indices = share.of(input.layout.axes[axis].size);
            let Some(((v, own), copy)) = copies.iter().find(|copy| Some(copy.0) == member) else {
                input.layout.narrow(axis, indices.start, indices.len());
                continue;
            };
            // The same view, as if the copy went on for the whole length of the vertex.
            let mut whole = copy.view.layout.clone();
            whole.axes[*own].size = self.vertices[*v].shape[*own];
            input.layout.narrow(axis, 0, indices.len());
            let layout = whole.compose(whole.rank(), &input.layout).expect("blocks stay whole");
            *input = copy.with_layout(layout).view;
        }
        inputs
    }
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
