//! Reading tables at computed positions. A table past one binding is read chunk by chunk, each bound
//! in place, and the answers are combined.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::dtype::DType;
use crate::expr::Invocation;
use crate::ir::Tensor;
use crate::layout::Layout;
use crate::program::Capabilities;

/// The most chunks of a table. A larger table is left whole, for its kernel to refuse.
const MAX_CHUNKS: u64 = 1 << 12;

/// The elements at `u32` positions in the bytes of the vertex behind `table`, read as `dtype`.
pub(crate) fn gather<'a>(table: &Tensor<'a>, positions: &Tensor<'a>, dtype: DType) -> Tensor<'a> {
    let chunks = chunks_of(table);
    let further = |earlier: Tensor<'a>, chunk: &Tensor<'a>| {
        let start =
            chunk.view.layout.offset as u64 * chunk.dtype.size() as u64 / dtype.size() as u64;
        positions
            .less(start)
            .select(&earlier, chunk.gather_within(&positions.subtract(start), dtype))
    };
    chunks[1..].iter().fold(chunks[0].gather_within(positions, dtype), further)
}

/// The `i32` place of each of `values` in a sorted vector: the sum of its places in all the chunks.
pub(crate) fn search<'a>(
    sorted: &Tensor<'a>,
    values: &Tensor<'a>,
    after_equals: bool,
) -> Tensor<'a> {
    let (builder, shape) = (sorted.builder, values.shape());
    let after_equals = builder.integer(after_equals.into(), DType::Bool, &shape);
    let call = Arc::new(Invocation {
        routine: Arc::new(crate::wgsl::search(sorted.dtype)),
        blocks: Vec::new(),
    });
    let within = |chunk| {
        builder.call(&call, &[chunk, values.clone(), after_equals.clone()], &shape).remove(0)
    };
    chunks_of(&sorted.dense())
        .into_iter()
        .map(within)
        .reduce(|sum, places| sum.add(places))
        .expect("no table is empty")
}

/// The runs of a dense vector that each fit a binding.
pub(super) fn table_chunks(
    len: u64,
    element_bytes: usize,
    device: &Capabilities,
) -> impl Iterator<Item = Layout> + use<> {
    let step = (device.max_binding_bytes / element_bytes as u64).min(len);
    (0..len.div_ceil(step)).map(move |n| run(n * step, step.min(len - n * step)))
}

/// The whole vertex behind a tensor, in runs that each fit a binding.
fn chunks_of<'a>(table: &Tensor<'a>) -> SmallVec<[Tensor<'a>; 1]> {
    let (device, vertex) =
        (table.builder.device, table.builder.vertex(table.vertex().expect("a table is a vertex")));
    let most =
        device.max_buffer_bytes.min(MAX_CHUNKS * device.max_binding_bytes).min(u32::MAX.into());
    if vertex.bytes() > most {
        return [table.with_layout(Layout::dense(&vertex.shape))].into();
    }
    table_chunks(vertex.count(), table.dtype.size(), device)
        .map(|run| table.with_layout(run))
        .collect()
}

fn run(start: u64, len: u64) -> Layout {
    Layout { offset: start as i64, ..Layout::dense(&[len as usize]) }
}
