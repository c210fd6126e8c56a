//! The table of templates, which are the hand-written algorithms in `shaders/`.
//!
//! Kernels name a [`Template`] in each key, and `wgsl` embeds the files of the same row. A new
//! template needs only a row here.

/// Hands the rows of the table to the macro `$reader`.
///
/// A row has the variant of [`Template`], the label that `explain` and the profiler show, and the
/// files in `shaders/` that make up the template. A variant that holds a [`ReduceStrategy`] lists
/// its files for each strategy.
macro_rules! template_table {
    ($reader:ident) => {
        $reader! {
            /// Computes and stores each element of an index space.
            Map: "map", ["map"];
            /// A map whose packs run on from one row into the next.
            MapFlat: "map", ["map_flat"];
            /// Folds the inner axes, with a team of threads for each result.
            Reduce(ReduceStrategy): "reduce",
                Tree ["reduce", "folding", "teams/tree"],
                Subgroups ["reduce", "folding", "teams/subgroups", "teams/butterfly"],
                Lanes ["reduce", "folding", "teams/lanes", "teams/butterfly"];
            /// A map that first folds its own rows, such as a softmax.
            Rowwise(ReduceStrategy): "rowwise",
                Tree ["rowwise", "folding", "teams/tree", "teams/broadcast"],
                Subgroups ["rowwise", "folding", "teams/subgroups", "teams/butterfly"],
                Lanes ["rowwise", "folding", "teams/lanes", "teams/butterfly"];
            /// A map that first combines the items that a reduction has left for the parts of its rows.
            RowPartsSubgroups: "map", ["row_parts", "teams/subgroups", "teams/butterfly"];
            /// As `RowPartsSubgroups`, through workgroup memory alone.
            RowPartsTree: "map", ["row_parts", "teams/tree", "teams/broadcast"];
            /// Combines each item with all before it along an axis, with a thread for each part.
            ScanSerial: "scan", ["scan/serial"];
            /// A scan with a team for each part of a row, which shuffles within subgroups.
            ScanSubgroups: "scan", ["scan/teams", "scan/tile", "scan/subgroups"];
            /// A scan with a team for each part of a row, through workgroup memory alone.
            ScanRaking: "scan", ["scan/teams", "scan/tile", "scan/raking"];
            /// A scan of long rows in one pass, which shuffles within subgroups.
            LookBackSubgroups: "scan", ["scan/look_back", "scan/tile", "scan/subgroups"];
            /// A scan of long rows in one pass, with no subgroups.
            LookBackRaking: "scan", ["scan/look_back", "scan/tile", "scan/raking"];
            /// Sorts short rows in workgroup memory.
            Bitonic: "sort", ["sort/bitonic"];
            /// Sorts short rows in registers, with exchanges through workgroup memory.
            BitonicRegisters: "sort", ["sort/bitonic_registers"];
            /// A pass of a radix sort in which each thread has a part of a row to itself.
            RadixSerial: "radix", ["sort/radix_serial", "sort/radix"];
            /// Counts the digits of a radix pass, with a workgroup for each part of a row.
            RadixCount: "radix", ["sort/radix_count", "sort/radix"];
            /// Sums the counts of `RadixCount` over the parts.
            RadixSums: "radix", ["sort/radix_sums"];
            /// Moves the items of a radix pass in tiles, which subgroups rank.
            RadixBallots: "radix", ["sort/radix_move", "sort/rank_ballots", "sort/radix"];
            /// Moves the items of a radix pass in tiles, which are ranked in workgroup memory.
            RadixMasks: "radix", ["sort/radix_move", "sort/rank_masks", "sort/radix"];
            /// Finds the first few items of a sort, in lists that threads hold in registers.
            Top: "top_k", ["select/top"];
            /// Finds a key of low rank in each short row, by an insertion network in registers.
            Insertion: "select", ["select/rank", "select/insertion"];
            /// Finds a key of any rank in each window, by bisecting on its bits.
            Bisection: "select", ["select/rank", "select/bisection"];
            /// Counts into a few bins, of which each thread has a copy.
            Tally: "tally", ["select/tally"];
            /// Adds words into bins, or keeps the largest in each, with atomics.
            AtomicScatter: "atomic_scatter", ["atomic_scatter", "scatter/words"];
            /// Adds floats into fixed-point bins, with atomics on integers.
            ExactScatter: "exact_scatter", ["atomic_scatter", "scatter/exact"];
            /// A matrix product with no workgroup memory.
            ProductRegisters: "matmul", ["product/registers", "product/blocks", "product/tiles"];
            /// A row times a matrix, for software drivers.
            ProductVector: "matmul", ["product/vector", "product/blocks", "product/tiles"];
            /// A matrix product through slabs in workgroup memory.
            ProductShared: "matmul", ["product/shared", "product/blocks", "product/tiles"];
            /// A product of `f16` matrices by the device's cooperative matrices.
            ProductCooperative: "matmul", ["product/cooperative", "product/tiles"];
            /// The mean of values under a softmax of products, with no scores in memory.
            Attention: "attention", ["attention"];
            /// Sums of sliding windows, from a tile with its halo in workgroup memory.
            FilterShared: "filter", ["filter/blocks", "filter/shared", "filter/sums", "filter/operands"];
            /// Sums of sliding windows, with no workgroup memory.
            FilterRegisters: "filter", ["filter/blocks", "filter/registers", "filter/sums", "filter/operands"];
            /// As `FilterShared`, with a few taps in registers and a strip of results for each thread.
            StripsShared: "filter", ["filter/strips", "filter/shared", "filter/sums", "filter/operands"];
            /// As `StripsShared`, with no workgroup memory.
            StripsRegisters: "filter", ["filter/strips", "filter/registers", "filter/sums", "filter/operands"];
            /// Fourier transforms of rows that fit workgroup memory.
            Fourier: "fft", ["fourier/rows", "fourier/butterflies"];
            /// Fourier transforms with one looped butterfly, which compiles faster where floats are
            /// emulated.
            FourierCompact: "fft", ["fourier/rows", "fourier/compact"];
            /// Fourier transforms that pass through registers, with one kernel for most lengths.
            FourierStockham: "fft", ["fourier/stockham", "fourier/slots"];
            /// Cholesky's factorisation of matrices in workgroup memory.
            Cholesky: "cholesky", ["linalg/elimination", "linalg/cholesky"];
            /// LU factorisation of matrices in workgroup memory, which may go on to solve.
            Lu: "lu", ["linalg/elimination", "linalg/lu"];
            /// LU factorisation of some columns of matrices in a buffer.
            LuPanel: "lu", ["linalg/lu_panel", "linalg/lu"];
            /// Solves triangular systems in workgroup memory.
            Triangular: "solve_triangular", ["linalg/elimination"];
            /// Solves by a small triangle, with a thread for each right side.
            Substitution: "solve_triangular", ["linalg/substitution"];
            /// Householder's QR of a panel of each matrix, with a team for each.
            Householder: "qr", ["linalg/householder"];
            /// Rounds of Jacobi's method, with a workgroup for each pair of blocks of rows.
            Jacobi: "jacobi", ["linalg/jacobi"];
            /// No template at all: the injected code of a raw kernel is the algorithm.
            Raw: "raw", [];
            /// A transpose through a tile in workgroup memory.
            TransposeTile: "transpose", ["transpose_tile", "tiling"];
            /// A transpose in which each thread turns a 4×4 block in its registers.
            TransposeRegisters: "transpose", ["transpose_registers", "tiling"];
        }
    };
}
pub(crate) use template_table;

/// Defines [`Template`] and its labels from the rows of [`template_table`].
macro_rules! define_template {
    ($(
        $(#[$doc:meta])*
        $name:ident $(($choice:ident))?: $label:literal $(, $($case:ident)? [$($file:literal),*])+;
    )*) => {
        /// A hand-written algorithm in `shaders/`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Template {
            $($(#[$doc])* $name $(($choice))?,)*
        }

        impl Template {
            pub const ALL: &[Template] = &[$($(Template::$name $((ReduceStrategy::$case))?,)+)*];

            /// The word that starts the label of each kernel made from the template.
            pub fn label(self) -> &'static str {
                match self {
                    $(Template::$name { .. } => $label,)*
                }
            }
        }
    };
}
template_table!(define_template);

impl Template {
    /// Whether the threads of a workgroup read what others have written to the template's own buffers.
    /// naga's barriers make such a write visible only if the buffer is `@coherent` (wgpu issue 9221).
    pub fn exchanges_through_buffers(self) -> bool {
        matches!(self, Template::Householder | Template::LuPanel | Template::Jacobi)
    }
}

/// How a team, which is the threads that share one row of a reduction, combines their results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ReduceStrategy {
    /// By a tree in workgroup memory.
    Tree,
    /// By shuffles within each subgroup, and through workgroup memory where a team spans several.
    Subgroups,
    /// By shuffles alone, where the team, the workgroup and the subgroup are the same threads.
    Lanes,
}
