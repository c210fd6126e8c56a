//! Finds the work to do in tiles: large values that a schedule stores only on the way to smaller ones,
//! such as the distances of all pairs before the least of each row.

use smallvec::SmallVec;

use super::place::Schedule;
use crate::ir::{Graph, Kind, Vertex, VertexId, View};
use crate::kernels::Pattern;
use crate::layout::Layout;
use crate::program::Capabilities;

/// A vertex, and an axis of its inputs along which it is cut. The vertex lacks an axis that it folds.
pub(super) type Member = (VertexId, usize);

/// Vertices that are computed tile by tile, for the sake of one that is much smaller.
pub(super) struct Region {
    /// The small vertex, and then the vertices that only its tiles read, each after its readers.
    pub members: Vec<Member>,
    /// The bytes in the largest member that would be stored.
    pub bytes: u64,
}

/// The regions of a graph, the one with the latest result first.
pub(super) fn regions(graph: &Graph, schedule: &Schedule, device: &Capabilities) -> Vec<Region> {
    let most_bytes = device.profile().untiled_bytes.min(device.max_binding_bytes);
    let stored = || schedule.groups.iter().flat_map(|group| &group.outputs).map(|x| x.vertex);
    let is_large_temporary = |vertex: &Vertex| vertex.bytes() > most_bytes && !vertex.usage.is_root;
    if !stored().any(|v| is_large_temporary(&graph.vertices[v])) {
        return Vec::new();
    }
    let (vertices, observable) = (&graph.vertices[..], &schedule.observable[..]);
    let facts = vec![Facts::default(); vertices.len()];
    let mut finder = RegionFinder { vertices, observable, device, most_bytes, facts };
    stored().for_each(|v| finder.facts[v].is_stored = true);
    for (v, vertex) in vertices.iter().enumerate() {
        finder.facts[v].source = finder.source(vertex);
        finder.facts[v].axes =
            finder.axes(v, finder.facts[v].is_stored && is_large_temporary(vertex));
        finder.facts[v].reduced_bytes = finder.reduced_bytes(vertex);
    }
    finder.regions()
}

/// The nth input of a vertex and its own axis, if cutting the vertex along `axis` cuts that input
/// in the same proportions. A reshape may make one of the two axes a multiple of the other.
pub(super) fn cut_input(
    vertices: &[Vertex],
    vertex: &Vertex,
    n: usize,
    axis: usize,
) -> Option<Member> {
    let View { layout, .. } = &vertex.inputs[n];
    let input = vertex.input(n).filter(|_| has_axes(vertex, n))?;
    let is_cut = |own: usize| {
        let (mut inner, mut outer) = (vertices[input].shape.clone(), layout.shape());
        let blocks = Some(inner[own].min(outer[axis])).filter(|&blocks| blocks > 1)?;
        for (shape, axis) in [(&mut inner, own), (&mut outer, axis)] {
            shape[axis] = shape[axis].is_multiple_of(blocks).then(|| shape[axis] / blocks)?;
            shape.insert(axis, blocks);
        }
        let block =
            Layout::coordinate(&inner, own).compose(inner.len(), &layout.reshape(&outer)?)?;
        (block == Layout::coordinate(&outer, axis)).then_some((input, own))
    };
    (0..vertices[input].shape.len()).find_map(is_cut)
}

/// Whether the nth input has the axes of the vertex, and is not a table that is read whole.
pub(super) fn has_axes(vertex: &Vertex, n: usize) -> bool {
    match vertex.kind.kernel().map(|kernel| kernel.traits) {
        Some(traits) => traits.pattern.contracts() || traits.hook_of(n) == 0,
        None => n >= vertex.kind.tables(),
    }
}

/// Whether each part of a vertex along an axis can be computed from the same part of its inputs.
fn can_cut(vertex: &Vertex, axis: usize) -> bool {
    match &vertex.kind {
        Kind::View | Kind::Map(_) | Kind::Gather | Kind::Call(..) | Kind::Materialize => true,
        Kind::Kernel(kernel, _) => match kernel.traits.pattern {
            Pattern::Reduction | Pattern::Product | Pattern::Selection => true,
            Pattern::Scan(sweep) => axis != sweep.axis,
            Pattern::Rows(row) => axis != row,
            _ => false,
        },
        _ => false,
    }
}

/// What the search for regions knows about a vertex.
#[derive(Clone, Default)]
struct Facts {
    is_stored: bool,
    /// The most elements of any one array that the vertex is made from.
    source: u64,
    /// The axes along which cutting the vertex leads to cutting a large stored vertex.
    axes: SmallVec<[usize; 4]>,
    /// If this vertex is a much smaller result of a large one, or a map of such a result: the bytes
    /// in the large vertex. Otherwise 0.
    reduced_bytes: u64,
    /// Each region that would have the vertex as a member, and along which axis.
    claims: SmallVec<[(usize, usize); 1]>,
    /// Whether something needs the whole vertex, and not its tiles.
    is_needed: bool,
}

struct RegionFinder<'a> {
    vertices: &'a [Vertex],
    observable: &'a [bool],
    device: &'a Capabilities,
    /// A stored vertex of more bytes than this is worth tiles.
    most_bytes: u64,
    facts: Vec<Facts>,
}

impl RegionFinder<'_> {
    /// Visits the vertices from the roots back, so that all claims on a vertex are known at its
    /// turn.
    fn regions(mut self) -> Vec<Region> {
        let mut regions: Vec<Region> = Vec::new();
        for (v, vertex) in self.vertices.iter().enumerate().rev() {
            let (may_join, mut is_needed) = (self.may_join(v), self.is_needed(v));
            for (r, axis) in std::mem::take(&mut self.facts[v].claims) {
                if may_join && can_cut(vertex, axis) {
                    let stored_bytes = if self.facts[v].is_stored { vertex.bytes() } else { 0 };
                    regions[r].bytes = regions[r].bytes.max(stored_bytes);
                    regions[r].members.push((v, axis));
                    self.claim_inputs(vertex, r, axis);
                } else {
                    is_needed = true;
                }
            }
            if is_needed && let Some(axis) = self.axis_of_region(v) {
                self.claim_inputs(vertex, regions.len(), axis);
                regions.push(Region { members: vec![(v, axis)], bytes: 0 });
            } else if is_needed {
                vertex.sources().for_each(|input| self.facts[input].is_needed = true);
            }
        }
        regions.retain(|region| region.bytes > self.most_bytes);
        regions
    }

    fn claim_inputs(&mut self, vertex: &Vertex, region: usize, axis: usize) {
        for n in 0..vertex.inputs.len() {
            let Some(input) = vertex.input(n) else { continue };
            let facts = &mut self.facts[input];
            match cut_input(self.vertices, vertex, n, axis) {
                Some((_, own)) if facts.claims.contains(&(region, own)) => {}
                Some((_, own)) => facts.claims.push((region, own)),
                None => facts.is_needed = true,
            }
        }
    }

    fn is_needed(&self, v: VertexId) -> bool {
        self.facts[v].is_needed || self.vertices[v].usage.is_root
    }

    /// Whether the regions that claim a vertex should each compute their tiles of it.
    fn may_join(&self, v: VertexId) -> bool {
        let (vertex, facts, profile) = (&self.vertices[v], &self.facts[v], self.device.profile());
        let (bytes, readers) = (vertex.bytes(), facts.claims.len());
        if !facts.is_stored || bytes > self.device.max_buffer_bytes {
            return bytes > self.most_bytes || !facts.axes.is_empty();
        }
        if self.is_needed(v) || facts.axes.is_empty() {
            return false;
        }
        let is_blown_up = facts.source < vertex.count() / profile.blow_up_ratio;
        if is_blown_up && bytes > self.device.max_binding_bytes {
            return readers <= profile.tiled_readers;
        }
        // Otherwise no work is repeated. Like a map, a blown-up vertex is kept once it is needed
        // again.
        let is_kept = self.observable[v] && (!is_blown_up || vertex.usage.was_inlined);
        readers == 1 && !(is_kept && bytes > self.most_bytes)
    }

    /// The axis along which to cut a vertex, if the vertex should end a region. It should if it is
    /// much smaller than a large input, or is a map of several such results, whose tiles then share
    /// that input.
    fn axis_of_region(&self, v: VertexId) -> Option<usize> {
        let (vertex, reduced_bytes) = (&self.vertices[v], self.facts[v].reduced_bytes);
        let (n, lead) = self.lead(vertex).filter(|_| reduced_bytes > 0)?;
        let (shape, kept) = (vertex.inputs[n].layout.shape(), vertex.shape.len());
        let operator = vertex.kind.kernel().and_then(|kernel| kernel.operator.as_ref());
        let can_fold = |axis| operator.is_some_and(|x| x.commutative || axis == kept);
        let axes = (0..shape.len())
            .filter(|&axis| (axis < kept || can_fold(axis)) && self.leads_on(vertex, n, axis));
        // The first axis that is long enough keeps tiles contiguous, and folds nothing twice.
        let tiles = reduced_bytes.div_ceil(self.device.profile().tile_bytes.min(self.most_bytes));
        let axis = axes.rev().max_by_key(|&axis| tiles.min(shape[axis] as u64))?;
        let is_other =
            |input| Some(input) != vertex.input(n) && self.facts[input].reduced_bytes > 0;
        let joins = vertex.sources().any(is_other) && shape[axis] as u64 >= tiles;
        (self.is_far_larger(lead, vertex) || joins).then_some(axis)
    }

    /// The [`Facts::reduced_bytes`] of a vertex.
    fn reduced_bytes(&self, vertex: &Vertex) -> u64 {
        match (self.lead(vertex), &vertex.kind) {
            (Some((_, lead)), _) if self.is_far_larger(lead, vertex) => lead.bytes(),
            (Some((n, _)), Kind::Map(_)) => {
                vertex.input(n).map_or(0, |v| self.facts[v].reduced_bytes)
            }
            _ => 0,
        }
    }

    fn is_far_larger(&self, input: &Vertex, vertex: &Vertex) -> bool {
        input.bytes() > self.most_bytes && input.count() >= 2 * vertex.count()
    }

    /// The [`Facts::axes`] of a vertex.
    fn axes(&self, v: VertexId, is_large_temporary: bool) -> SmallVec<[usize; 4]> {
        let vertex = &self.vertices[v];
        let all = (0..vertex.shape.len()).filter(|&axis| can_cut(vertex, axis));
        let lead = self.lead(vertex);
        let leads_on = |&axis: &usize| lead.is_some_and(|(n, _)| self.leads_on(vertex, n, axis));
        let axes: SmallVec<_> = all.clone().filter(leads_on).collect();
        if axes.is_empty() && is_large_temporary { all.collect() } else { axes }
    }

    /// The index and the vertex of the largest input that leads to a large stored vertex and is no
    /// smaller than `vertex`.
    fn lead(&self, vertex: &Vertex) -> Option<(usize, &Vertex)> {
        let inputs = (0..vertex.inputs.len()).filter_map(|n| {
            let input = vertex.input(n).filter(|&input| !self.facts[input].axes.is_empty())?;
            Some((n, &self.vertices[input])).filter(|input| input.1.count() >= vertex.count())
        });
        inputs.max_by_key(|input| input.1.count())
    }

    /// Whether cutting a vertex along an axis leads, through its nth input, to a large stored
    /// vertex.
    fn leads_on(&self, vertex: &Vertex, n: usize, axis: usize) -> bool {
        can_cut(vertex, axis)
            && has_axes(vertex, n)
            && cut_input(self.vertices, vertex, n, axis)
                .is_some_and(|(input, own)| self.facts[input].axes.contains(&own))
    }

    /// The [`Facts::source`] of a vertex. A product starts afresh from stored operands, or a deep
    /// network would be computed over and over.
    fn source(&self, vertex: &Vertex) -> u64 {
        if vertex.kind.is_input() || vertex.kind.is_always_stored() {
            return vertex.count();
        }
        let is_product = vertex.kind.kernel().is_some_and(|x| x.traits.pattern == Pattern::Product);
        let read = |view: &View| {
            let facts = &self.facts[*view.array()?];
            let source = if is_product && facts.is_stored { u64::MAX } else { facts.source };
            Some(source.min(view.layout.footprint()))
        };
        vertex.inputs.iter().filter_map(read).max().unwrap_or(0)
    }
}
