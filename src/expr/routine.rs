//! Functions that bring their own WGSL. `custom` makes them from users' text, and `wgsl` makes the
//! built-in ones and includes both kinds in shaders.

use std::sync::Arc;

use crate::dtype::DType;

/// WGSL for particular dtypes: a function of some scalars, or the whole of a raw kernel.
///
/// Every name in the source starts with [`Routine::PREFIX`], which each use replaces by a unique
/// prefix. The source declares `own_Results`, with the fields `f0`, `f1` and so on, and unless the
/// routine is raw, a function `own_main` that returns them. These functions are generated for the
/// routine:
///
/// - `own_tableN(position)` and `own_lengthN()` for its nth table;
/// - `own_blockN()` for its nth block;
/// - in a raw one, `own_loadN(at)` for its nth input, and `own_store(at, results)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Routine {
    pub name: String,
    pub source: String,
    pub tables: Vec<DType>,
    /// The WGSL types of the parameters that the routine takes as whole blocks of memory.
    pub blocks: Vec<String>,
    pub results: Vec<DType>,
    /// For a raw kernel: the types of its inputs, and the length of the array `at`.
    pub raw: Option<(Vec<DType>, usize)>,
    /// The work of one call, in the units of [`Function::cost`](crate::expr::Function::cost).
    pub cost: u32,
    /// Whether the source is the library's own.
    pub is_built_in: bool,
    /// Whether the source has a loop that a user wrote.
    pub has_user_loop: bool,
    /// Whether one call holds so many values that a thread should not take a pack of four.
    pub is_wide: bool,
}

impl Routine {
    pub const PREFIX: &str = "own_";
    /// The cost of a loop that a user wrote. Nothing says how long such a loop runs, so a thread
    /// gets as few elements as can be.
    pub const UNBOUNDED: u32 = 8192;
}

/// A routine with the contents of its blocks, each padded to four words.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Invocation {
    pub routine: Arc<Routine>,
    pub blocks: Vec<Vec<u32>>,
}
