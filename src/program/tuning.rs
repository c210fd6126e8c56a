//! Every number that was chosen for speed, in one table with a column for each [`Tuning`].
//!
//! Numbers that a shader's text or a device's limits dictate stand beside the code that needs them.

use std::ops::RangeInclusive;

use super::shapes::{
    AttentionShape, FilterShape, LoopShape, ProductShape, TeamShape, filter, fitted_teams,
    lone_threads, looping, product, strips, whole_teams,
};

/// The family of kernel shapes to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tuning {
    /// Many threads with little work each, coalesced accesses and shared-memory tiles.
    Gpu,
    /// Few threads with long loops and few barriers, for software drivers such as lavapipe.
    Cpu,
}

/// A row reads `name: type = value;` or `name: type = value for a GPU, value for a CPU;`.
macro_rules! profiles {
    ($($(#[$doc:meta])+ $name:ident: $type:ty = $gpu:expr $(, $cpu:expr)?;)*) => {
        /// The thread counts, thresholds and work budgets of one [`Tuning`].
        #[derive(Clone, Debug)]
        pub(crate) struct TuningProfile {$($(#[$doc])+ pub $name: $type,)*}

        static GPU: TuningProfile = TuningProfile {$($name: $gpu,)*};
        static CPU: TuningProfile = TuningProfile {$($name: profiles!(@last $gpu $(, $cpu)?),)*};
    };
    (@last $($gpu:expr)?, $cpu:expr) => { $cpu };
    (@last $both:expr) => { $both };
}

impl TuningProfile {
    /// Whether writing so many elements into a `whole` array should spare a copy of the array.
    pub fn is_small_write(&self, written: u64, whole: u64) -> bool {
        whole >= self.cheap_copy_elements.max(self.small_update_ratio * written)
    }

    /// Whether rows of this length repay the counters of a radix selection of so many ranks.
    pub fn suits_radix_selection(&self, len: u64, ranks: usize) -> bool {
        len > self.select_sorted_row && len / self.select_keys_per_counter >= 256 * ranks as u64
    }

    /// A length of at most `most` for the chunks of an axis, which keeps packs and tiles whole.
    pub fn chunk_len(&self, most: usize) -> usize {
        let unit = (most / 4).clamp(1, self.chunk_multiple).next_power_of_two();
        most.max(1) / unit * unit
    }
}

impl Tuning {
    pub(crate) fn profile(self) -> &'static TuningProfile {
        match self {
            Tuning::Gpu => &GPU,
            Tuning::Cpu => &CPU,
        }
    }
}

profiles! {
    // ---- Evaluating unasked ----

    /// A formula this deep is evaluated unasked. Such a chain about fills one kernel.
    auto_eval_depth: u32 = 120;
    /// An array that is worth tiles and far larger than its sources, such as all pairs, is likely to be reduced
    /// soon. So its formula may grow this many times deeper.
    auto_eval_patience: u32 = 4;
    /// A formula of this many operations is evaluated unasked, which bounds the host's memory.
    auto_eval_operations: u32 = 2048;
    /// A value this many times larger than its sources is virtual: no stage of a program stores it.
    virtual_ratio: u64 = 4;
    /// A held formula less deep than this costs little to repeat, so a cut leaves it lazy. So
    /// does a formula as shallow that is far larger than its sources.
    short_depth: u32 = 16;
    /// Memory that laziness may waste however small the arrays are, since saving it takes launches.
    slack_bytes: u64 = 256 << 10;
    /// How many dropped arrays lazy ones may keep alive. With fewer, a formula of fresh uploads
    /// would not fuse.
    pinned_arrays: u64 = 2;
    /// Memory is short, and no dropped array is kept, once a budget has room for fewer arrays than this.
    roomy_arrays: u64 = 32;
    /// The intermediate arrays that a plan may always hold at once. An iterated stencil needs two.
    intermediate_arrays: u64 = 2;
    /// A plan with more intermediates has at most this many arrays in all, which leaves a loop in 8.
    plan_arrays: u64 = 7;
    /// Held arrays are stored unasked if they are less than this many times larger than the memory
    /// that storing them frees.
    release_ratio: u64 = 2;
    /// Memory at stake of this many bytes repays looking at one more lazy array.
    survey_bytes: u64 = 4096;
    /// The operations in a step that is evaluated by itself. Shorter steps, such as the factors of
    /// a product, are no loop to their user, and each algorithm tries every length.
    loop_operations: RangeInclusive<usize> = 4..=1024;

    // ---- Choosing algorithms ----

    /// Tiles pay only where each element of a product's operands is used this often.
    product_least_reuse: u64 = 2;
    /// Tiles pay only where a product's matrix has this many results, which is one thread's block.
    product_least_results: u64 = 16;
    /// The three `f64` transforms of one limb of an integer convolution cost about this many direct
    /// products for each point.
    limb_products: u64 = 1024;
    /// As `limb_products`, where `f64` is emulated.
    emulated_limb_products: u64 = 3072;
    /// Fewer direct products than this do not repay the launches and the compiles of the limbs.
    least_limb_products: u64 = 1 << 26;
    /// The filter algorithm pays where the same taps serve this many results in a line, which is a pack.
    filter_least_results: usize = 4;
    /// With more taps than this for each result, a reduction keeps more threads busy than a filter.
    filter_taps_per_result: u64 = 16;
    /// An atomic scatter passes over all its bins, which pays up to this many bins for each update.
    atomic_bins_per_update: u64 = 32;
    /// An atomic scatter's pass over this many bins is cheaper than sorting even a few updates.
    atomic_cheap_bins: u64 = 1 << 16;
    /// Floats are always summed in fixed point if there are at most this many bins.
    exact_sum_cheap_bins: u64 = 4096;
    /// More fixed-point bins pay up to this many words for each index, about a sort's scratch.
    exact_sum_words_per_index: u64 = 8;
    /// Below this many elements, copying an array costs less than a kernel that saves the copy.
    cheap_copy_elements: u64 = 1 << 16;
    /// Values this many times smaller than the array that they are written to are stored first,
    /// which lets the write be in place.
    small_update_ratio: u64 = 8;
    /// The gradient of sliding windows adds up to this many shifted pieces. Beyond that it is a scatter.
    overlapping_pieces: usize = 128;
    /// A view this many times smaller than a lazy reduction or product is stored before it is
    /// reduced, so that the rest is never computed.
    small_view_ratio: u64 = 4;
    /// A part this many times smaller than a lazy array is computed by itself, without the rest.
    small_part_ratio: u64 = 2;
    /// A reduction of up to this many elements may be unrolled. Longer ones fill a loop's packs well.
    unrolled_len: u64 = 16;
    /// The most additions that an unrolled reduction may cost, so that it about fits one kernel.
    unrolled_cost: u32 = 112;
    /// The most results, such as coordinates, that get a reduction each. Their items must fit one
    /// kernel, even in `f64`.
    unrolled_results: usize = 4;
    /// Writes of at most this many elements cost less than their launches, and so share one.
    patch_elements: u64 = 1 << 14;
    /// The most pieces that writes which share a launch are cut into. A grid's borders make eight.
    patch_pieces: usize = 12;
    /// Up to this many formulas that differ only in scalars are merged wherever the scalars are
    /// equal. Three can be equal in five ways, each a kernel of its own, and four in fifteen.
    merged_lookalikes: usize = 3;
    /// The multiplications that take as long as storing an element and loading it again, by which
    /// `einsum` weighs the results of its products.
    einsum_result_cost: f64 = 16.0;
    /// `einsum` tries every order of up to this many operands. The search triples with each.
    einsum_searched_operands: usize = 7;

    /// A large table of roots of unity is the product of a coarse table and a fine one of 2 to this
    /// power, so that both stay in the cache.
    fine_root_bits: u32 = 11;
    /// A long transform takes three passes once two would need rows within this factor of the longest,
    /// which leave workgroup memory no room for neighbouring columns.
    fourier_row_margin: usize = 2;

    // ---- Fusing ----

    /// Larger kernels take long to compile and run out of registers.
    kernel_operations: usize = 128;
    /// A function counts as one more of `kernel_operations` for each so many additions that it costs.
    operation_cost: u32 = 32;
    /// The share of `kernel_operations` of an index check, and the most that a routine's cost adds.
    bulky_operations: usize = 8;
    /// A new output considers joining this many of the latest kernels, which keeps planning linear.
    join_candidates: usize = 64;
    /// Arithmetic of at most this many additions is about as cheap as a load, and has no loop.
    trivial_cost: u32 = 12;
    /// The most additions in all the copies of a trivial value in one kernel, which leaves room for
    /// their readers.
    trivial_copies_cost: u32 = 64;
    /// The most additions in all the slices of a value that one kernel computes. It is above
    /// `unrolled_cost`, because it counts trivial operands that are broadcast too.
    sliced_cost: u32 = 256;
    /// The most additions that are worth repeating to save a kernel.
    light_cost: u32 = 48;
    /// The most loads that are worth repeating to save a kernel.
    light_loads: u32 = 2;
    /// The additions that take about as long as a launch.
    launch_cost: u64 = 1 << 18;
    /// The most additions that are worth repeating for each element in place of once for its row.
    row_finish_cost: u32 = 20;
    /// A value past one binding, and this many times larger than its sources, is computed again
    /// wherever it is read, because loading it would cost more.
    blow_up_ratio: u64 = 16;
    /// A map that folds its own rows has one workgroup for each row. Rows up to this length always
    /// repay the launches saved.
    rowwise_short_row: u64 = 4096;
    /// A map folds its own longer rows only if there are this many, enough to fill a GPU.
    rowwise_many_rows: u64 = 256;
    /// The longest row that a softmax passes over twice before its store, if it has a running maximum for
    /// longer rows. Two passes take less arithmetic, and such a row is held in registers.
    two_pass_row: Option<u64> = Some(8192), None;
    /// A longer row than this leaves the cache before a map's next pass over the row.
    rowwise_long_row: u64 = 1 << 16;
    /// A software driver spends more on starting shorter rows than fusing their folds saves.
    rowwise_least_row: u64 = 0, 128;
    /// In an array of at most this many elements launches are what counts, so any row's fold fuses.
    rowwise_small_array: u64 = 1 << 15;

    // ---- Tiling ----

    /// A larger value on the way to a smaller one is computed in tiles, if it can be.
    untiled_bytes: u64 = 32 << 20;
    /// The largest value of a tile. It fills a GPU, and a few of them fit a small memory budget.
    tile_bytes: u64 = 16 << 20;
    /// Past this many tiles, the tiles grow in place of their number, which bounds the time to plan
    /// them.
    max_tiles: u64 = 1024;
    /// A value with more readers than this is not computed again for each, unless it cannot be stored.
    tiled_readers: usize = 4;

    // ---- Splitting ----

    /// The most simple operations in one launch or one submission. A weak integrated GPU, of 100
    /// GFLOP/s and 12 GB/s, takes a tenth of a second; watchdogs end work from 0.6 s on.
    max_work: u64 = 1 << 33;
    /// `max_work` on a discrete card. A weak one, of 1 TFLOP/s and 50 GB/s, takes at most a third of a
    /// second. The `cpu` tuning's kernels would leave most of any card idle.
    discrete_max_work: u64 = 1 << 37, 1 << 33;
    /// The operations that the weak integrated GPU does in the time of moving one byte.
    work_per_byte: u64 = 8;
    /// The operations that find the address of a strided read.
    work_per_read: u64 = 2;
    /// The work of a gather, which may fetch a whole cache line for one element.
    work_per_gather: u64 = 32;
    /// The work of an atomic update, which may have to wait for other threads.
    work_per_atomic: u64 = 32;
    /// The work for each element of a 32-bit sort or transform, which makes several passes.
    work_per_row_element: u64 = 64;
    /// How many times a scan applies its operator for each element, over all its passes.
    scan_combines: u32 = 5;
    /// How many times more work `f64` is than its cost, natively and emulated. That makes an addition
    /// 32 of `f32` on a GPU, as most are 16 to 64 times slower, and 128 where it is emulated.
    f64_slowdown: [u64; 2] = [8, 32], [1, 32];
    /// As `f64_slowdown`, for `i64` and `u64`, which a GPU builds from 32-bit instructions.
    i64_slowdown: [u64; 2] = [2, 8], [1, 8];
    /// How many times less work a product is than a sum of products, since a tile shares its loads.
    product_speedup: u64 = 6;
    /// The products that a long filter makes of each element that it loads.
    filter_reuse: u64 = 64;
    /// The iterations that one thread's loops may take in all. If each waits half a microsecond for
    /// memory, they end well before a watchdog acts. A driver with the quirk `loop-limit` gets fewer.
    loop_iterations: u64 = 1 << 18;
    /// More chunks along one axis would be too thin, so the next cut may choose another axis.
    chunks_per_axis: u64 = 16;

    /// Chunks are multiples of up to this many indices, which keeps packs and tiles whole.
    chunk_multiple: usize = 256;

    // ---- Kernels ----

    /// Maps. A software driver gets one SIMD register of threads, so that a workgroup streams
    /// through memory in order.
    map: LoopShape = looping(256, 1 << 19, [1, 2]), looping(8, 1024, [32, 1024]);
    /// The widest element for which a reversed run, or one at an odd offset, is read as whole vectors.
    /// Software drivers pay for each word that they load, so there four single words are cheaper.
    widest_shifted_bytes: usize = 8, 2;
    /// Where rows are not whole packs, a map reads up to this many operands by single elements, so
    /// as to store whole vectors.
    flat_map_reads: usize = 2, 0;
    /// A map with `flat_map_reads` also takes transposed operands, if its rows have at most this
    /// many elements.
    flat_map_transposed_columns: usize = 7;
    /// A map into a view whose rows start or end within a vector gives those edges launches of their
    /// own, and stores whole vectors between them. The view must have this many elements, in rows of
    /// this many.
    peeled_map_least: Option<[u64; 2]> = Some([1 << 22, 64]), None;

    /// Whether a transpose goes through workgroup memory. A software driver's barriers cost more
    /// than turning 4×4 blocks in registers.
    transposes_in_workgroup_memory: bool = true, false;
    /// The rows of a transpose's tile. A processor's cache does better with fewer, longer lines.
    transpose_tile_rows: u64 = 32, 16;
    /// Matrices of fewer elements leave a tile mostly empty, and are copied by a plain map.
    transpose_least_elements: u64 = 256;

    /// Rows shorter than this fill no two packs, and are better folded side by side.
    fold_least_row: usize = 8;
    /// Teams use subgroups in workgroups of this size or more, in which every subgroup is full.
    subgroup_least_threads: u64 = 128;
    /// The items that a thread combines between two barriers, where a team has no subgroups.
    tree_fan_in: u64 = 16, 2;
    /// Reductions along memory. A software driver's team is one SIMD register, with no barrier.
    reduce_rows: TeamShape = fitted_teams(4, 1024, [8, 4096]), whole_teams(8, 64, [256, 1024]);
    /// Reductions across memory. A part's most loads keep chains of float additions short.
    reduce_columns: TeamShape = fitted_teams(4, 1024, [8, 4096]), whole_teams(8, 64, [64, 1024]);
    /// The packs of columns that a workgroup folds side by side, so that its loads share cache lines.
    reduce_columns_abreast: u64 = 32, 8;
    /// The elements that a part of a reduction across memory may span, if it is limited. So many
    /// lie in few enough pages for a processor's TLB.
    reduce_columns_span: Option<u64> = None, Some(64 << 10);
    /// Reductions of rows with fewer loads than this shape's most. On a GPU even their teams share
    /// cache lines. A software driver spends more on combining a team's results than on the row.
    reduce_short_rows: Option<TeamShape> = Some(fitted_teams(1, 1, [16, 16])), Some(lone_threads(64, 1, [256, 256]));
    /// As `reduce_short_rows`, across memory.
    reduce_short_columns: Option<TeamShape> = None, Some(lone_threads(64, 1, [32, 32]));
    /// Reductions along memory that must keep their order, so that each thread folds a run. On a
    /// processor, runs that are no power of two fall in different cache sets.
    reduce_rows_in_order: TeamShape = lone_threads(64, 4096, [16, 64]), lone_threads(8, 1, [1036, 1036]);
    /// As `reduce_rows_in_order`, across memory.
    reduce_columns_in_order: TeamShape = lone_threads(64, 4096, [16, 64]), lone_threads(8, 1, [64, 64]);
    /// The team of a map that folds its own rows, where `reduce_rows` would pass `loop_iterations`.
    rowwise_large_team: Option<u64> = None, Some(64);
    /// The packs of its row that each thread of a map that folds its own rows holds in registers,
    /// until the team fills a workgroup.
    rowwise_held_packs: u64 = 4;
    /// The most registers in which a thread holds its share of a row. A processor has its cache instead.
    rowwise_held_words: u64 = 64, 0;
    /// Maps whose rows are too few or too long for a workgroup each, and so are folded in parts.
    rowwise_parts: Option<TeamShape> = Some(whole_teams(256, 1024, [2, 4096])), None;

    /// Scans along memory. The most loads keep chains of float additions short. On a processor,
    /// parts that are no power of two fall in different cache sets.
    scan_rows: TeamShape = fitted_teams(1, 1024, [4, 256]), lone_threads(8, 1, [268, 268]);
    /// The words of items that a member of a scan's team holds at once: 4, 8, 16 or 32. More of them
    /// put more loads in flight and share a tile's barriers, but take registers.
    scan_member_words: u64 = 16;
    /// The smallest team whose members hold several packs. Its loads still fill cache lines.
    scan_least_team: u64 = 16;
    /// A scan that costs more additions for each element holds one pack at a time, since a compiler
    /// would not unroll a loop over several.
    scan_unrolled_cost: u32 = 48;
    /// The threads of a team's workgroup where items are large or the operator is costly. Fewer
    /// threads have fewer totals to store and combine.
    scan_heavy_threads: u64 = 64;
    /// An operator of more additions than this is costly to a scan.
    scan_heavy_cost: u32 = 32;
    /// How often a scan in one pass finds an earlier tile unpublished before it reduces that tile
    /// itself. So many reads take about as long as the reduction.
    scan_tries: u64 = 16;
    /// Scans across memory, in which neighbouring threads share cache lines with no team.
    scan_columns: TeamShape = lone_threads(256, 256, [32, 256]), lone_threads(8, 1, [256, 256]);

    /// The threads of a bitonic sort. Its many barriers are free within one SIMD register.
    bitonic_threads: u64 = 256, 8;
    /// The fewest keys that a thread of a bitonic sort holds in registers, if any: a power of two.
    /// With more, it passes fewer barriers. Any row that fits workgroup memory is then sorted so.
    bitonic_thread_keys: Option<u64> = Some(8), None;
    /// The elements that a workgroup sorts at once. With no keys in registers, a longer row is sorted
    /// by radix, which counts into 1 KiB for each row. A shorter row does not repay that.
    bitonic_elements: u64 = 2048, 256;
    /// An array of at most this many elements has longer rows sorted at once too, to save launches.
    bitonic_small_array: u64 = 4096;
    /// Radix sorts, whose `workgroups` counts teams. A lone thread takes at least 256 loads, so that
    /// its counts take no more room than its keys.
    radix: TeamShape = whole_teams(256, 1024, [8, 256]), lone_threads(8, 64, [256, 2048]);
    /// The keys for each thread in a tile of a radix pass, if it has tiles: 8 or more, as far as
    /// workgroup memory allows. A larger tile stores longer runs, and takes more registers.
    radix_thread_keys: Option<u64> = Some(8), None;
    /// The most threads that sum one digit's counts: a power of two that leaves each load 32 bytes.
    radix_sum_runs: u64 = 32;
    /// A radix pass loads twice, so a formula too costly for this many loads gets its own kernel.
    radix_least_loads: u64 = 256;

    /// Folds for the largest few of each row. The longer a thread's share, the fewer items it inserts.
    top: TeamShape = whole_teams(64, 1024, [16, 4096]), lone_threads(8, 4, [1024, 8192]);
    /// A row of fewer loads does not repay merging the lists of a team.
    top_team_loads: u64 = 256;
    /// Where `top` cannot hold the k largest, they are selected before they are sorted if the row
    /// is this many times longer than k.
    top_sort_ratio: usize = 4;
    /// The threads of a kernel that selects from short rows, four to a thread.
    rank_threads: u64 = 64;
    /// The most words of each of its four rows that a thread of `rank_threads` holds in registers.
    rank_held_words: u64 = 32;
    /// The most keys that a thread of `rank_threads` reads for all the ranks of a row. A sort suits
    /// longer rows.
    rank_short_row: u64 = 64;
    /// A row of at most this length is sorted and not selected from, which on a GPU is one launch.
    select_sorted_row: u64 = 2048;
    /// A pass of a radix selection has this many keys for each counter, to repay summing the counters.
    select_keys_per_counter: u64 = 4;
    /// The most bits in a digit of a radix selection. So many counters fit workgroup memory.
    select_digit_bits: u32 = 12;
    /// The passes of a radix selection with few counters, if each thread should have its own
    /// counters. A software driver's atomics take longer than all else.
    select_tally: Option<LoopShape> = None, Some(looping(8, 64, [2048, 8192]));
    /// More quantiles come from a sort, since each pass of a selection compares with two ranks of each.
    selected_quantiles: usize = 9;
    /// A partition at more ranks is a sort, since each element is compared with all of them.
    partition_ranks: usize = 8;

    /// Atomic scatters. Long loops repay clearing and merging a workgroup's copy of the bins.
    atomic: LoopShape = looping(256, 1 << 17, [16, 64]), looping(8, 128, [512, 2048]);
    /// The words in a workgroup's copy of the bins. The largest fills 16 KiB.
    atomic_local_bins: [u64; 2] = [256, 4096];
    /// The share of `loop_iterations` for each float that is added by exchanges. A try fails only if
    /// another thread's succeeds, and Mesa 22 runs at most 16 registers of 8 threads at once.
    float_atomic_tries: u32 = 512;

    /// Products that stage slabs in workgroup memory, whose shader needs 256 threads. On a software
    /// driver the barriers cost more than the cache saves.
    product_shared: Option<ProductShape> = Some(product(256, 256, 256, [24, 24])), None;
    /// A thread of `product_shared` takes 8×8 or 8×4 results only if that leaves this many tiles,
    /// enough to fill a GPU.
    product_least_large_tiles: u64 = 128;
    /// Large tiles may cover more than small ones would by one part in this many.
    product_overhang_ratio: u64 = 4;
    /// An axis is by itself the rows or the columns of a product if tiles of this side lie mostly
    /// within it. Otherwise it forms a group with the other axes of its side.
    product_lone_axis: u64 = 64, 32;
    /// Tiles may cover more than an axis of `product_lone_axis` by one part in this many.
    product_lone_overhang_ratio: u64 = 8;
    /// Products of `f16` with this many rows and columns fill enough of a tile of cooperative matrices.
    product_cooperative_side: u64 = 64;
    /// Products in which a SIMD register of threads shares the left operand.
    product_wide: Option<ProductShape> = None, Some(product(8, 8, 8, [0, 16]));
    /// A row times a stored matrix of at least so many rows and columns. A GPU finds the row in its
    /// cache, so there a map and a sum are as quick as reading the matrix.
    product_vector: Option<ProductShape> = None, Some(product(8, 8, 4, [64, 128]));
    /// The packs of results in a thread of `product_vector`, where the packs of the matrix lie side by
    /// side, and where they lie along the inner dimension.
    product_vector_packs: [u64; 2] = [4, 1];
    /// Products of small matrices, with a 4×4 block for each thread.
    product_small: ProductShape = product(64, 1, 1 << 15, [0, 0]), product(8, 1, 32, [0, 0]);
    /// An inner axis this long is cut into parts, which keeps chains of float additions short and
    /// gives a few results many threads.
    product_long_axis: u64 = 2048;
    /// The shortest part, which repays storing its results, and the longest, which keeps a thread
    /// within `loop_iterations`.
    product_part: [u64; 2] = [256, 16_384];
    /// For accuracy alone, parts are made only while their results have no more elements than this.
    product_cheap_partials: u64 = 1 << 21;
    /// An operand at an odd offset whose every element is used this often repays an aligned copy.
    product_aligns_from: Option<u64> = None, Some(256);

    /// Attention. On a software driver each load of a key or a value serves four queries.
    attention: AttentionShape =
        AttentionShape { threads: 64, team: 1, queries: 1, total_threads: 1 << 14, least_keys: 64 },
        AttentionShape { threads: 8, team: 8, queries: 4, total_threads: 64, least_keys: 1024 };

    /// The shapes among which a filter takes the quickest. On a GPU, a block of several packs stores
    /// with gaps, which only long rows of taps repay. The last must fit any device.
    filter_shapes: &'static [FilterShape] = &[
        filter(128, 16, [4, 1]),
        FilterShape { least_taps: 9, ..filter(128, 128, [1, 5]) },
        filter(128, 128, [1, 1]),
        filter(128, 8, [1, 1]),
    ], &[
        strips(8, [64, 4]),
        strips(8, [16, 4]),
        strips(8, [16, 1]),
        filter(8, 8, [4, 8]),
        filter(8, 8, [1, 16]),
        filter(8, 8, [1, 12]),
        filter(8, 8, [2, 4]),
        filter(8, 8, [1, 4]),
        filter(8, 8, [1, 1]),
        filter(8, 1, [1, 1]),
    ];
    /// Whether every filter loads its tile into workgroup memory. On a software driver that memory is
    /// no quicker than a buffer, and only spares computing a costly input again.
    filters_in_workgroup_memory: bool = true, false;
    /// The most workgroup memory for a filter of 32-bit elements, which leaves room for other workgroups.
    filter_tile_bytes: usize = 16 << 10;
    /// The fewest and the most packs in a row of a piece of a wide filter.
    filter_piece_packs: [u64; 2] = [8, 64];
    /// The most taps that a filter's inner loop has written out: a multiple of four.
    filter_run: u64 = 8;
    /// The most packs of an input row that a thread holds. With more, lavapipe filters bytes at half the speed.
    filter_window_packs: u64 = 19;
    /// The most rows of taps for strips, which hold a row of sums for each.
    filter_strip_height: u64 = 9;
    /// A long filter of floats sums this many taps at a time, which keeps chains of additions short.
    filter_chain: u64 = 128;
    /// The products of a pack that take as long as reading one.
    filter_move_cost: u64 = 4, 32;
    /// With fewer threads a filter gains nothing from large blocks, which also compile slowly.
    filter_busy_threads: u64 = 1 << 15, 1024;
    /// An axis this long fills enough of a filter's tile to be its columns.
    filter_least_side: usize = 16;
    /// The most additions in all the copies of a filter's store hook, one for each pack of a block's row.
    filter_epilogues_cost: u64 = 512;
    /// The longest window of an image filter whose sum or extreme is folded, and not taken from two scans.
    longest_folded_window: u64 = 64, 32;
    /// From this many elements on, a filter copies its image by vectors and gathers only the border.
    /// On a GPU the copy's traffic would cost more than the gathers.
    copied_image_least: Option<u64> = None, Some(1 << 16);

    /// The tile that the rows of a Stockham transform share, with a thread for each 16 elements. A
    /// software driver does better in place, with few threads and only the butterflies that it needs.
    stockham_tile_bytes: Option<usize> = Some(32 << 10), None;
    /// Short rows of a transform in place share a workgroup until they have this many elements.
    fourier_tile: usize = 1024;
    /// Columns that are transformed together, so that their loads share cache lines.
    fourier_columns_abreast: usize = 16;
    /// The elements for each thread of a transform, which make one butterfly of the largest radix.
    fourier_thread_elements: u64 = 8;
    /// The fewest threads of a transform: a whole subgroup of any GPU.
    fourier_least_threads: u64 = 64;
    /// The threads of a transform where `loop_iterations` allows so few: one SIMD register.
    fourier_few_threads: Option<u64> = None, Some(8);

    /// The teams for a matrix in workgroup memory: the first with a thread for each row, or else the last.
    elimination_teams: &'static [u64] = &[8, 32, 64], &[8];
    /// Smaller `elimination_teams` share a workgroup of this many threads.
    elimination_threads: u64 = 32, 8;
    /// The least and the most workgroup memory for the matrices of `elimination_teams`. Small tiles
    /// let a GPU hold many workgroups.
    elimination_tile_bytes: [usize; 2] = [2 << 10, 32 << 10], [32 << 10, 32 << 10];
    /// The columns in a panel of a blocked Cholesky's or LU factorisation: a power of two.
    panel_width: usize = 32;
    /// The threads that factor a panel of LU, where `loop_iterations` allows so few.
    panel_threads: u64 = 256, 8;
    /// The columns, in whole panels, after which LU updates the rest of the matrix by one deep product.
    lu_block_width: usize = 128;
    /// The right sides that a workgroup solves by the triangle of a panel.
    substitution_threads: u64 = 64, 8;

    /// The width of a panel of a QR, which is a cache line of a GPU: a power of two from 64.
    qr_panel_bytes: usize = 128;
    /// The threads in a workgroup that factors panels.
    qr_threads: u64 = 256, 64;
    /// The most threads that share the rows of a panel. Each of them adds up the sums of all.
    qr_members: u64 = 32;
    /// A panel has one of its `qr_members` for each so many rows.
    qr_member_rows: u64 = 8, 32;
    /// The rows in a block of a tall QR. A matrix of up to two blocks is factored whole.
    qr_block_rows: usize = 512;
    /// A block of a tall QR has at least so many rows for each column, so that each level of the
    /// tree is much smaller than the last.
    qr_block_ratio: usize = 8;

    /// The most rows in a pair of blocks of Jacobi's method: 8, 16, 24 or 32. Fewer take more launches.
    jacobi_side: usize = 32;
    /// The threads that rotate a pair of blocks. Their many barriers are free within one SIMD
    /// register.
    jacobi_threads: usize = 256, 8;
    /// The side of a thread's tile of the pair's Gram matrix, which leaves a tile for each thread.
    jacobi_tile: usize = 2, 4;
    /// The rows that a thread updates at once: 4, 8 or all. With all, threads load the same factors.
    jacobi_thread_rows: usize = 8, 32;
    /// For the SVD of a larger square matrix, QR first saves more sweeps than it costs.
    svd_unreduced_side: usize = 32;

    // ---- Submitting and caching ----

    /// The fewest and the most steps of a conditional loop between two looks by the host. A look
    /// idles the device, and a skipped step still costs its launches.
    steps_per_look: [usize; 2] = [16, 256];
    /// Within `steps_per_look`, the steps so far are this many times the steps until the next look.
    look_ratio: usize = 8;
    /// A batch starts unasked once it has this many commands, so that the device works while the
    /// host goes on.
    submit_commands: usize = 128;
    /// A batch starts unasked once it moves this many bytes, which repays a submission.
    submit_bytes: u64 = 64 << 20;
    /// A batch starts unasked once its uploads hold this much staging memory, to free that memory.
    submit_staging_bytes: u64 = 4 << 20;
    /// The staging memory that a driver may hold for even the smallest upload.
    least_staging_bytes: u64 = 64 << 10;
    /// Past this many unfinished batches the host waits, which bounds their memory.
    batches_in_flight: usize = 4;
    /// A large upload goes in parts of this size, which stay in the processor's cache.
    upload_part_bytes: u64 = 4 << 20;
    /// An upload of this size skips the staging copy where memory is unified. A smaller one would
    /// not repay mapping its buffer.
    direct_upload_bytes: u64 = 1 << 20;
    /// A large read goes in larger parts than an upload, because a frame may get only one.
    read_part_bytes: u64 = 16 << 20;
    /// Idle buffers are kept for reuse up to this many bytes, or as many as are live.
    idle_bytes: u64 = 512 << 20;
    /// Buffers come in this many sizes between one power of two and the next, so that nearby sizes
    /// share buffers and little is wasted.
    buffer_size_classes: u64 = 16;
    /// A plan reuses a slot whose size is off by at most one part in this many.
    slot_size_tolerance: u64 = 8;
    /// The most idle buffers, since each allocation searches them.
    idle_buffers: usize = 256;
    /// The size of all cached plans, in equations of a few hundred bytes each. A command counts as eight.
    cached_plan_weight: usize = 1 << 14;
    /// The bind groups to keep, which serve the commands of two full batches.
    cached_bind_groups: usize = 2048;
    /// The constant vectors of Fourier transforms to keep, at two to five for each length.
    cached_constants: usize = 64;
    /// The most bytes in the cached constant vectors: one binding under WebGPU's limits.
    cached_constant_bytes: u64 = 128 << 20;
}
